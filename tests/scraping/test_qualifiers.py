"""What a page's context says of a value reaches the listing, in words that the field's kind reads back."""

import itertools
import random

import pytest

from tests.support.pages import amounts_in, caution_on_fee, intakes_in, is_fee_change, row_on, value_on

AUDIENCES = {"UK students": "home", "Domestic": "home", "Overseas": "international", "Non-EU": "international"}
PERIODS = {"": "", "per year": "year", "per semester": "semester", "per 20 credits": "20 credits", "total": "course"}
YEARS = {"": "", "2031": "2031", "2031/32": "2031/32", "2032-2033": "2032/33", "2033 entry": "2033"}
MODES = {"": "", "Full-time": "full-time", "Part time": "part-time"}


def under_headings(fees, period):
    sections = (
        f"<h3>{year}</h3><h4>{mode}</h4><dl><dt>{audience}</dt><dd>£{amount:,}</dd></dl>"
        for (year, mode, audience), amount in fees.items()
    )
    return f"<h2>Tuition fees {period}</h2>" + "".join(f"<div>{each}</div>" for each in sections)


def in_a_table(fees, period):
    years = list(dict.fromkeys(year for year, _, _ in fees))
    rows = "".join(
        f"<tr><th>{audience} {mode}</th>{''.join(f'<td>£{fees[year, mode, audience]:,}</td>' for year in years)}</tr>"
        for mode, audience in dict.fromkeys(each[1:] for each in fees)
    )
    heads = "".join(f"<th>Fee {year}</th>" for year in years)
    return f"<table><caption>Tuition fees {period}</caption><tr><th></th>{heads}</tr>{rows}</table>"


def in_lines(fees, period):
    lines = (f"<p>{who} {mode}: £{amount:,} {period} {year}</p>" for (year, mode, who), amount in fees.items())
    return f"<h2>Tuition fees</h2>{''.join(lines)}"


@pytest.mark.parametrize("layout", [under_headings, in_a_table, in_lines])
def test_the_kind_reads_from_the_listing_all_that_the_page_said_of_each_fee(layout):
    for seed in range(40):
        rng = random.Random(seed)
        audiences = rng.sample([rng.choice(list(AUDIENCES)[:2]), rng.choice(list(AUDIENCES)[2:])], 2)
        years = rng.choice([[""], rng.sample(list(YEARS)[1:], 1), rng.sample(list(YEARS)[2:], 2)])
        options = list(itertools.product(years, rng.choice([[""], list(MODES)[1:]]), audiences))
        fees = dict(zip(options, rng.sample(range(3000, 40_000, 50), len(options)), strict=True))
        period = rng.choice(list(PERIODS))

        wording = value_on(f"<h1>MSc Optics</h1>{layout(fees, period)}", find="fee")

        read = {
            (*each.audiences, each.option, each.period, each.year, each.remark): each.number
            for each in amounts_in(wording)
        }
        said = {
            (AUDIENCES[who], MODES[mode], PERIODS[period], YEARS[year], ""): fee
            for (year, mode, who), fee in fees.items()
        }
        assert read == said, (seed, wording)


@pytest.mark.parametrize("locator", [{"find": "fee"}, {"label": "Tuition fee"}])
@pytest.mark.parametrize(
    "fees",
    [
        "<table><tr><td><th>2031/32<th>2032/33<tr><th>Tuition fee<td>£18,000<td>£18,900</table>",
        "<h2>2032/33 entry</h2><p>Tuition fee: £18,900</p><h2>2031/32 entry</h2><p>Tuition fee: £18,000</p>",
        "<p>Tuition fee 2031/32: £18,000</p><p>Tuition fee 2032/33: £18,900</p>",
        "<p>Tuition fee: £18,000 (2031 entry), £18,900 (2032 entry)</p>",
    ],
)
def test_two_years_fees_are_each_their_own_intakes(fees, locator):
    wording = value_on(f"<h1>MSc Optics</h1>{fees}", **locator)

    assert not is_fee_change("£18,000", wording, "September 2031")
    assert not is_fee_change("£18,900", wording, "September 2032")
    assert is_fee_change("£18,000", wording, "September 2032")


@pytest.mark.parametrize("locator", [{"find": "fee"}, {"label": "Tuition fee"}])
@pytest.mark.parametrize("zero", ["£0", "£0.00", "0 €", "EUR 0", "0"])
def test_a_fee_of_nought_reaches_the_listing(zero, locator):
    assert caution_on_fee("£18,000", value_on(f"<h1>MSc Optics</h1><p>Tuition fee: {zero}</p>", **locator))


def test_a_templates_nought_gives_way_to_a_real_fee():
    assert value_on("<p>Tuition fee: £18,000</p><h2>Calculator</h2><p>Tuition fee: £0</p>", find="fee") == "£18,000"


@pytest.mark.parametrize("band", ["Band 2", "Laboratory"])
def test_a_band_is_read_by_its_label(band):
    page = f"<h2>Fees</h2><dl><dt>Fee band</dt><dd>{band}</dd><dt>Deposit</dt><dd>£2,000</dd></dl>"

    assert value_on(page, label="Fee band") == band


START = '<p>Start date: <span class="start">September, January</span></p>'
DATED, BARE = ["September 2032", "January 2033"], ["September", "January"]


@pytest.mark.parametrize("locator", [{"find": "intake"}, {"label": "Start date"}, {"select": ".start"}])
@pytest.mark.parametrize(
    ("page", "intakes"),
    [
        (f"<h1>MSc Optics (2032 entry)</h1>{START}", DATED),
        (f"<title>MSc Optics 2032/33 | Northfield</title><h1>MSc Optics</h1>{START}", DATED),
        (f"<h1>MSc Optics</h1><h2>Key facts for 2032 entry</h2>{START}", DATED),
        (f"<h1>MSc Optics</h1><p>2032 entry</p><a href=/next>2033 entry</a><h2>About</h2>{START}", DATED),
        (f"<h1>MSc Optics</h1><dl><dt>Year of entry<dd>2032/33</dl><h2>About</h2>{START}", DATED),
        (f"<h1>MSc Optics</h1><button role=tab aria-controls=a>2032/33</button><div id=a>{START}</div>", DATED),
        (f"<h1>MSc Optics (2019)</h1>{START}<p>© 2032 Northfield</p>", BARE),
        (f"<h1>MSc Optics</h1>{START}<h2>Fees</h2><h3>2031 entry</h3><p>£18,000</p>", BARE),
        (f"<h1>MSc Optics</h1>{START}<p>Tuition fee: £18,900 (2032/33 entry)</p>", BARE),
        (f"<h1>MSc Optics</h1><p>2032 entry</p><p>2033 entry</p><h2>About</h2>{START}", BARE),
        (f"<h1>MSc Optics</h1><h2>Ranked first in 2030</h2>{START}", BARE),
    ],
)
def test_a_bare_month_takes_the_year_that_plainly_applies(page, intakes, locator):
    assert intakes_in(row_on(page, intake=locator)["intake"]) == intakes


def test_an_item_takes_the_year_of_its_heading_and_never_another_items():
    card = "<li><h3>{}</h3><p class=start>May</p>{}</li>"
    page = f"<ul>{card.format('MA Film', '')}{card.format('MA Law', '<p>2033 entry</p>')}</ul>"

    assert row_on(page, item="li", intake={"select": ".start"}) == {"intake": "May"}
    assert row_on(f"<h2>Courses for 2032 entry</h2>{page}", item="li", intake={"select": ".start"}) == {
        "intake": "May 2032"
    }


def test_a_value_that_is_too_long_is_unread_and_never_cut():
    page = f"<h1>MSc Optics</h1><p>{'Home: £9,000. ' * 150}International: £19,000</p>"

    assert row_on(page, name={"select": "h1"}, fee={"select": "p"}) == {"name": "MSc Optics"}
