"""What the words around an amount, a length or a date do to it."""

import time
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.matching import (
    compare,
    course,
    declared,
    every_field,
    fee_in,
    first_stored_day,
    intakes_in,
    offering,
    stored_like,
    tracked,
)

FEE = tracked("fee")
YEARLY = declared("money", period="year", currency="GBP", audience="international")
AUTUMN = offering("September 2028", "Full-time", "3 years")


@pytest.mark.parametrize(
    "wording",
    [
        "£19,500 per year. £85 application fee.",
        "£19,500 including a £2,000 deposit",
        "£19,500 plus £500 bench fee",
        "£19,500 (deposit required)",
        "£19,500 Deposit £2,000",
        "£50 application fee £19,500 tuition",
        "Was £21,000, now £19,500",
        "£19,500 (scholarships of up to £3,000 available)",
        "£19,500 (2027: £18,000)",
        "£18,000 (2027/28), £19,500 (2028/29), £21,000 (2029/30)",
        "£18,000 (27/28), £19,500 (28/29)",
        "£19,500 (previous year: £18,000)",
        "Full time - £19,500 Part time - £9,750",
        "Annual fee: £19,500 Total: £58,500",
        "£9,000 for home and EU students, £19,500 for international students",
        "Home: £9,000 full-time, £4,500 part-time; Overseas: £19,500 full-time, £9,750 part-time",
        "EU: free; non-EU: 19.500 GBP pro Jahr",
        "19,500 pounds (€23,000)",
        "Year 1: £19,500; Year 2: £20,500",
        "19500",
    ],
)
def test_the_one_amount_that_applies_is_compared_and_written(wording):
    assert YEARLY.write(wording, stored_like(Decimal(18000)), AUTUMN) == 19500
    assert YEARLY.is_change("18000", wording, AUTUMN) and not YEARLY.is_change("19500", wording, AUTUMN)
    assert YEARLY.relative_change("15000", wording, AUTUMN) == pytest.approx(0.3)


@pytest.mark.parametrize(
    "wording",
    ["From £19,500", "£900 per module", "3 instalments of £6,000", "£18-20k", "19,500 zkm", "2027/28: £19,500"],
)
def test_an_amount_that_is_not_plainly_the_fee_is_not_written_as_a_number(wording):
    assert YEARLY.write(wording, stored_like(Decimal(18000)), AUTUMN) is None


@pytest.mark.parametrize(
    "wording",
    [
        "2028 fees TBC (2027: £17,000)",
        "Home: £9,535 International: see website",
        "Part-time: £9,000",
        "A deposit of £2,000 is required towards your tuition fees",
        "Tuition to be confirmed. Uniform and kit: £300",
        "Frais de dossier 50 €",
        "Semesterbeitrag: 320 €",
    ],
)
def test_a_text_with_no_amount_for_the_listing_changes_nothing(wording):
    assert not YEARLY.is_change("18000", wording, AUTUMN)


@pytest.mark.parametrize(
    ("stored", "site"),
    [
        ("Home £9,500, International £24,000", "Home £24,000, International £9,500"),
        ("MSc £12,000; PGDip £8,000", "MSc £8,000; PGDip £12,000"),
        ("£9,535 (Home)", "International: £9,535"),
        ("£18,000", "£18,000 to £22,000"),
        ("£18,000", "£19,500 (£18,000 if paid early)"),
        ("£900 per year", "£900 per module"),
        ("£18,000", "18,000 ₸"),
    ],
)
def test_the_same_figure_for_something_else_is_a_change(stored, site):
    assert FEE.is_change(stored, site)


def test_a_bare_number_is_in_the_units_of_most_of_the_sources_fees():
    def outcome(usual):
        others = [course(f"MSc {subject}", fee=f"£17,000 {usual}") for subject in ("Optics", "Botany", "Logic")]
        site, stored = course("MA Law", fee="£18,000 per semester"), course("MA Law", fee="£18,000")
        return next(each.outcome for each in compare([site, *others], [stored, *others]) if each.site.name == "MA Law")

    assert (outcome("per year"), outcome("per semester")) == ("modified", "matched")


@pytest.mark.parametrize(
    ("stored", "site", "doubt"),
    [
        ("18000", "0", "0 rarely means free"),
        ("£18,000", "€18,500", "the currency is another one"),
        ("£18,000 per year", "£9,000 per semester", "the amount is for another period"),
        ("54000", "£18,900", "one amount may be for a year and the other for the whole course"),
        ("£18,000", "£55,500", "one amount may be for a year and the other for the whole course"),
        ("£24,000 (overseas)", "Home: £9,535", "a home fee stands in place of an international one"),
        ("24000", "UK: £9,535", "a home fee stands in place of an international one"),
        ("18000", "24000", "a move of over 30% is rare"),
        ("18000", "£19,800 per year", ""),
        ("9250", "Home £9,535, International £24,000", ""),
        ("Home £9,250, International £23,000", "Home £9,535, International £24,000", ""),
        ("£54,000 total", "£55,500 for 3 years", ""),
        ("", "£18,000", ""),
    ],
)
def test_a_likely_misreading_is_doubted(stored, site, doubt):
    assert FEE.doubt(stored, site, AUTUMN) == doubt


FEES = st.builds(
    "{}{}{:,}{}".format,
    st.sampled_from(["", "Home: ", "International: ", "From ", "2028/29: ", "Deposit ", "UK £9,000; Overseas "]),
    st.sampled_from(["", "£", "€", "$", "SAR ", "₪"]),
    st.integers(100, 99_000),
    st.sampled_from(["", " per year", " per month", " for 3 years", " per 20 credits", " (Home)", ".50", " total"]),
)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from([FEE, YEARLY]), FEES | st.integers(0, 99_000).map(Decimal), FEES)
def test_reading_back_what_was_written_gives_the_sites_fee(field, example, wording):
    written = field.write(wording, stored_like(example), AUTUMN)
    if written is not None:
        assert not field.is_change(field.kind.wording_of(field, written), wording, AUTUMN)
    if isinstance(written, Decimal) and not field.working(str(example), wording, AUTUMN):
        assert written in {amount.number for amount in fee_in(wording).amounts}


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(1, 99), *[st.sampled_from(["weeks", "months", "semesters", "years"])] * 2)
def test_reading_back_what_was_written_gives_the_sites_duration(count, said_in, kept_in):
    duration = tracked("duration")
    written = duration.write(f"{count} {said_in}", stored_like(Decimal(1), unit=kept_in))
    assert written is None or not duration.is_change(f"{written} {kept_in}", f"{count} {said_in}")


@pytest.mark.parametrize(
    "wording",
    [
        "2 years. Must be completed within 6 years.",
        "You have up to 6 years to complete; normally 2 years",
        "4 Semester (Höchststudiendauer 8 Semester)",
        "twenty-four months",
        "deux ans",
        "2 years (six 12-week terms)",
        "2 years, 1 day a week",
        "2 years including a 6-month placement",
        "2 years (3 years with placement)",
        "P2Y0M0DT0H0M0S",
        "2",
    ],
)
def test_a_limit_a_load_or_a_part_is_not_the_duration(wording):
    duration = tracked("duration")
    assert not duration.is_change("2 years", wording) and duration.is_change("6 years", wording)


@pytest.mark.parametrize(
    ("wording", "offered"),
    [
        ("Orientation 28 August 2028, classes start 4 September 2028", "September 2028"),
        ("28 August 2028 (orientation), 4 September 2028", "September 2028"),
        ("Deadline for September 2028 entry: 30 June 2028", "September 2028"),
        ("Enrolment day 28 August 2028; course starts 4 September 2028", "September 2028"),
        ("Apply by 30 June for September 2028", "September 2028"),
        ("Bewerbungsfrist 15. Juli 2028, Beginn Oktober 2028", "October 2028"),
        ("February 2028: not available July 2028: available", "July 2028"),
        ("Semester 1 (February), Semester 2 (July) - not offered", "February"),
        ("Semester 1: Yes, Semester 2: No", "Semester 1"),
        ("January 2028, September 2028 (cancelled)", "January 2028"),
        ("Not running in 2028; next start January 2029", "January 2029"),
        ("September 2028 postponed to January 2029", "January 2029"),
        ("September 2028 (no January intake)", "September 2028"),
        ("September 2028 (no interview)", "September 2028"),
        ("September 2028 (not available online)", "September 2028"),
        ("September 2028 (applications closed)", "September 2028"),
        ("Sep - Dec 2028", "September 2028"),
        ("Oct - Mar 2029", "October 2028"),
        ("September and January 2028/29", "September 2028, January 2029"),
        ("September, January 2029", "September 2028, January 2029"),
        ("2028 entry: September, January", "September 2028, January 2029"),
        ("Monthly from March to May 2028", "March 2028, April 2028, May 2028"),
        (
            "Every month except August and December",
            "January, February, March, April, May, June, July, September, October, November",
        ),
    ],
)
def test_only_the_starts_that_are_on_offer_are_intakes(wording, offered):
    assert ", ".join(map(str, intakes_in(wording))) == offered


@pytest.mark.parametrize(
    ("cell", "outcome"),
    [
        ("September 2028 - CANCELLED", "deleted"),
        ("Cancelled", "deleted"),
        ("All intakes except July", "matched"),
        ("Not available", "matched"),
    ],
)
def test_a_listing_whose_only_intake_is_called_off_is_not_offered(cell, outcome):
    results = compare([course(intake=cell)], [course(intake="September 2028")])
    assert [result.outcome for result in results] == [outcome]


def moments(*texts):
    return [datetime.fromisoformat(text).replace(tzinfo=UTC) for text in texts]


@pytest.mark.parametrize(
    ("starts", "deadlines", "day"),
    [
        (["2028-09-30 10:00"], [], "2028-09-30"),
        (["2028-09-30 12:00"], [], "2028-09-30"),
        (["2028-09-30 14:00", "2028-09-12 14:00", "2029-01-16 14:00"], [], "2028-09-30"),
        (["2028-09-30 14:00", "2029-01-31 13:00"], [], "2028-10-01"),
        (["2028-06-30 12:00", "2029-01-31 11:00"], [], "2028-07-01"),
        (["2028-09-30 22:00"], [], "2028-10-01"),
        ([], ["2028-06-30 17:00", "2028-01-15 17:00"], "2028-06-30"),
        ([], ["2028-06-29 16:00", "2028-01-14 16:00"], "2028-06-30"),
    ],
)
def test_a_sources_other_dates_show_whether_a_moment_is_a_local_midnight(starts, deadlines, day):
    assert str(first_stored_day(moments(*starts), moments(*deadlines))) == day


@pytest.mark.parametrize(
    ("field", "plain", "wording"),
    [
        (tracked("campus"), "Leeds, York", "Leeds Semester 1, Semester 2 York (September)"),
        (tracked("availability"), "closed", "Withdrawn"),
        *(
            (declared(kind), plain, wording)
            for kind, plain, wording in [
                ("number", "6.5", "6.5¹"),
                ("number", "6.5", "IELTS 6.5 (6.0 in each part)"),
                ("number", "6.5", "6.5, with no band below 5.5. Please see our website"),
                ("number", "0.5", ".5"),
                ("date", "2028-06-30", "Opens 1 October 2027, closes 30 June 2028¹"),
                ("date", "2028-06-30", "30 June 2028 (extended from 31 May) for September 2028 entry"),
                ("flag", "yes", "Sí: en el tercer año"),
            ]
        ),
    ],
)
def test_an_aside_is_no_part_of_a_value(field, plain, wording):
    assert field.key(wording) == field.key(plain) != ""


@pytest.mark.slow
@pytest.mark.parametrize("piece", ["£{0},000 home, ", "not May 20{0}, ", "{0} years or ", "( ", "{0} "])
def test_a_page_of_text_in_one_cell_is_read_quickly(piece):
    text = "".join(piece.format(10 + at % 80) for at in range(2000))[:5_000]
    started = time.process_time()
    for field in every_field():
        field.is_change(text[1:], text)
    assert time.process_time() - started < 3
