"""Audiences, number words and asides, as sites in many countries word them."""

from dataclasses import replace
from decimal import Decimal

import pytest

from tests.support.matching import compare, course, intakes_in, stored_like, tracked

FEE, DURATION = tracked("fee"), tracked("duration")


@pytest.mark.parametrize(
    ("wording", "home", "international"),
    [
        ("England: £9,535 Overseas: £24,000", 9535, 24000),
        ("Indian students: ₹2,00,000; Foreign students: ₹6,00,000", 200000, 600000),
        ("Canadian citizens and permanent residents $7,200", 7200, None),
        ("Indian students: £15,000", None, None),
        ("Malaysian students RM 30,000 Non-Malaysians RM 42,000", 30000, 42000),
        ("UK / International: £9,535 / £24,000", 9535, 24000),
        ("£9,535 / £24,000 (Home / Overseas)", 9535, 24000),
        ("New South Wales: $40,000", 40000, 40000),
    ],
)
def test_each_audience_has_its_own_amount(wording, home, international):
    values = [replace(FEE, audience=audience).read(wording) for audience in ("home", "international")]
    assert [value and value.meaning.amount for value in values] == [home, international]


def test_two_home_fees_are_told_apart():
    site = "England £9,535; Scotland £1,820"
    for field in (FEE, replace(FEE, audience="home")):
        assert not field.is_change("Home £9,535", site) and field.is_change("England £1,820; Scotland £9,535", site)


@pytest.mark.parametrize(
    ("others", "outcome"),
    [
        (["24000", "24000", "24000"], "modified"),
        (["9000", "9000", "9000"], "matched"),
        (["9000", "24000", "24000"], "matched"),
    ],
)
def test_a_bare_number_is_for_the_audience_that_the_sources_other_fees_follow(others, outcome):
    names = ("MSc Optics", "MSc Botany", "MSc Logic")
    site = [course(name, fee="Home £9,000, International £24,000") for name in names]
    stored = [course(name, fee=fee) for name, fee in zip(names, others, strict=True)]
    site.append(course("MA Law", fee="Home £18,000, International £26,000"))
    stored.append(course("MA Law", fee="18000"))
    assert {each.site.name: each.outcome for each in compare(site, stored)}["MA Law"] == outcome


@pytest.mark.parametrize(
    ("field", "site", "same", "other"),
    [
        (FEE, "٤٥٬٠٠٠", "45000", "40000"),
        (FEE, "₹1.2 Cr", "INR 12,000,000", "INR 1.2"),
        (FEE, "VND 1.2 billion", "VND 1,200,000,000", "VND 1,200,000"),
        (FEE, "€6.000 je Semester", "€6,000 per semester", "€6,000 per year"),
        (FEE, "Continuing students: £18,000. New entrants: £19,500", "£19,500", "£18,000"),
        (FEE, "£19,500 for new and continuing students", "£19,500", "£18,000"),
        (DURATION, "6 terms", "2 years", "1 year"),
        (DURATION, "1 year", "3 terms", "6 terms"),
        (DURATION, "4 quarters", "1 year", "2 years"),
        (DURATION, "730 days", "2 years", "1 year"),
        (DURATION, "2 years full-time; must be completed in 6 years", "2 years", "6 years"),
        (tracked("campus"), "Leeds - Fall, Spring; Silver Spring", "Leeds, Silver Spring", "Leeds, Silver"),
    ],
)
def test_a_value_agrees_only_with_what_it_means(field, site, same, other):
    assert not field.is_change(same, site) and field.is_change(other, site)


@pytest.mark.parametrize(
    "wording",
    [
        "Fees not yet set. Living costs approx. £12,000 a year",
        "TBC (placement year fee £1,850)",
        "Tuition under review. Kit: £650",
        "Room and board $14,000",
    ],
)
def test_another_cost_is_not_the_fee(wording):
    assert not FEE.is_change("18000", wording)


@pytest.mark.parametrize(
    "wording",
    [
        "MSc Cyber Security fees: £19,500",
        "On-campus fee: £19,500",
        "Off-campus: £19,500",
        "Tuition and registration fee: £19,500",
        "£19,500 before any scholarship",
        "£19,500, eligible for a student loan",
        "£19,500 payable by instalment",
        "£19,500 No application fee",
    ],
)
def test_the_mention_of_another_cost_hides_no_rise(wording):
    assert FEE.is_change("18000", wording) and not FEE.is_change("19500", wording)


@pytest.mark.parametrize(
    ("stored", "site"),
    [
        ("£18,000 (deposit £2,000)", "£19,500"),
        ("£18,000 (was £17,000)", "£19,500"),
        ("£18,000 plus accommodation", "£19,500 including accommodation"),
        ("£18,000 per year", "£19,500+"),
    ],
)
def test_no_words_are_written_that_the_site_did_not_say_and_no_bound_is_lost(stored, site):
    assert FEE.write(site, stored_like(stored)) == site


@pytest.mark.parametrize(
    ("wording", "months"),
    [
        ("two-and-a-half years", 30),
        ("2¼ years", 27),
        ("one hundred and four weeks", 24),
        ("vingt-quatre mois", 24),
        ("treinta y seis meses", 36),
        ("二十四ヶ月", 24),
        ("4 x 6 months", 24),
        ("2 days on campus", None),
        ("18 years or older", None),
    ],
)
def test_a_length_is_written_whole_or_not_at_all(wording, months):
    assert DURATION.write(wording, stored_like(Decimal(12), unit="months")) == months


@pytest.mark.parametrize(
    "wording",
    [
        "September 2028. You may defer.",
        "September 2028. Placement starts January 2029",
        "With placement from September 2028",
        "Last day to enrol: 20 August 2028. Start date: 4 September 2028",
        "Application period: 1 March - 31 May 2028. Start: September 2028",
        "Portfolio submission 1 May 2028, start September 2028",
    ],
)
def test_other_dates_are_no_intakes(wording):
    assert list(map(str, intakes_in(wording))) == ["September 2028"]


def test_tags_in_a_stored_name_make_no_other_course():
    [result] = compare([course("MA Maps & Charts")], [course("<b>MA</b> Maps<br>&amp; Charts")])
    assert result.outcome == "matched"
