"""The value is written and not the sentence around it, whole or in parts; and what counts as stating a value."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.matching import declared, offering, stored_like, tracked

FEE, DURATION = tracked("fee"), tracked("duration")
AUTUMN = offering("September 2028", "Full-time", "3 years")


@pytest.mark.parametrize(
    ("kind", "stored", "site", "written"),
    [
        ("date", "30 June 2028", "Apply by 31 July 2028", "31 July 2028"),
        ("date", "30th June 2028", "Closes 1 August 2028 at 23:59", "1st August 2028"),
        ("date", "Apply by 30 June 2028", "2028-07-31", "Apply by 31 July 2028"),
        ("date", "Friday 30 June 2028", "31 July 2028", "Monday 31 July 2028"),
        ("date", "30 June", "Please apply before 31 July.", "31 July"),
        ("date", None, "Applications open 1 May 2028 and close on July 31, 2028", "July 31, 2028"),
        ("number", "IELTS 6.5", "You need IELTS 7.0 overall, with 6.0 in each part", "IELTS 7.0"),
        ("number", "IELTS 6.5", "TOEFL 90", "TOEFL 90"),
        ("number", None, "An overall score of 7.0 is required", "7.0"),
        ("duration", "1 year", "The course takes two years to finish", "2 years"),
        ("duration", "12 months full-time", "2 years full-time, 4 years part-time", "24 months full-time"),
        ("duration", "1 year", "The course lasts 18 months", "18 months"),
        ("duration", "4 Semester", "Regelstudienzeit: 6 Semester", "6 Semester"),
        ("duration", "1 year", "You may take up to 2 years", "You may take up to 2 years"),
        ("flag", None, "Yes, in year 3", "Yes"),
        ("money", "£18,000", "The tuition fee for this course is £18,500 per year.", "£18,500"),
        ("money", None, "The tuition fee for this course is £18,500 per year.", "£18,500 per year"),
        ("money", None, "Fees are AUD 40,000. A deposit of AUD 2,000 is required.", "AUD 40,000"),
        ("money", None, "2027/28: £18,000; 2028/29: £18,900", "£18,900 (2028/29)"),
        ("money", "£18,000", "£0 per semester", "£0 per semester"),
        ("money", "£5,800", "£6,000 + VAT", "£6,000 + VAT"),
        ("money", "£18,000", "From £18,500", "From £18,500"),
    ],
)
def test_text_is_written_in_the_stored_values_own_form(kind, stored, site, written):
    field = declared(kind, period="year") if kind == "money" else declared(kind)
    assert field.write(site, stored_like(stored), AUTUMN) == written
    assert not field.is_change(written, site, AUTUMN)


@pytest.mark.parametrize(
    "wording",
    [
        "£6,000 + VAT",
        "£6,000 plus 20% VAT",
        "£6,000 (excl. VAT)",
        "£6,000 ex VAT",
        "£6,000. Fees do not include VAT.",
        "£6,000 (VAT not included)",
        "6.000 € zzgl. MwSt.",
        "6 000 € HT",
        "£6,000 + £1,200 VAT",
        "£6,000 plus £500 per module",
        "£6,000 per instalment",
        "Instalments of £6,000",
        "£6,000 in each of 3 instalments",
        "3 instalments of £6,000",
        "Three equal payments of £6,000",
        "3 x £6,000",
        "£6,000 x 3",
        "2 semesters at £6,000",
        "12 monthly payments of £6,000",
        "3 Raten à 6.000 €",
    ],
)
def test_a_part_of_the_fee_neither_agrees_with_a_bare_number_nor_is_written_as_one(wording):
    assert FEE.is_change("6000", wording) and FEE.doubt("6000", wording)
    assert FEE.write(wording, stored_like(Decimal(5800))) is None


@pytest.mark.parametrize(
    "wording",
    [
        "3 instalments of £6,000",
        "£18,000, payable in 3 instalments of £6,000",
        "£18,000 (or 3 x £6,100)",
        "£18,000, paid in three instalments",
        "£3,000 deposit and 3 instalments of £5,000",
        "£3,000 deposit + 3 x £5,000",
        "3 instalments of £5,000 plus a deposit of £3,000",
        "First instalment £12,000, then 2 instalments of £3,000",
        "£18,000 (£3,000 deposit and 3 instalments of £5,000)",
        "3 instalments of £6,000. Application fee: £50",
        "Home: £9,000; International: 3 instalments of £6,000",
        "£18,000 including VAT",
        "£15,000 + VAT (£18,000 inc. VAT)",
    ],
)
def test_the_whole_fee_is_found_beside_its_parts(wording):
    assert FEE.verifies("18000", wording) and FEE.is_change("17000", wording)


@pytest.mark.parametrize(
    "wording", ["Deposit: £2,000. 3 instalments of £6,000", "3 instalments of £6,000, including a £2,000 deposit"]
)
def test_a_deposit_that_may_be_within_the_instalments_is_not_added_to_them(wording):
    assert not FEE.verifies("20000", wording) and not FEE.is_change("18000", wording)


@pytest.mark.parametrize(
    ("kind", "stored", "site", "verifies"),
    [
        ("money", "18000", "£18,000 per year", True),
        ("money", "£24,000 (overseas)", "Home £9,000; International £24,000", True),
        ("money", "18000", "See website", False),
        ("money", "TBC", "TBC", False),
        ("money", "18000", "£18,000 (2027/28)", False),
        ("money", "18000", "Part-time: £18,000", False),
        ("money", "International: £24,000", "Home: £9,000; International: TBC", False),
        ("money", "Home £9,000; International £24,000", "Home: £9,000", False),
        ("duration", "2 years", "24 months", True),
        ("duration", "2 years", "120 credits", False),
        ("date", "30 June 2028", "Apply by 30 June", True),
        ("text", "", "Postgraduate", False),
    ],
)
def test_a_value_is_verified_only_by_wording_that_states_it(kind, stored, site, verifies):
    assert declared(kind).verifies(stored, site, AUTUMN) is verifies


@pytest.mark.parametrize(
    ("before", "now", "share"),
    [
        ("£18,000", "£18,900", 0.05),
        ("Home: £9,000; International: £24,000", "Home: £9,180; International: £25,200", 0.05),
        ("Home: £9,000; International: £24,000", "Home: £8,900; International: £25,200", None),
        ("Home: £9,000; International: £24,000", "Home: £9,300", None),
        ("£18,000", "£18,500 per credit", None),
        ("£18,000", "2019/20: £18,500", None),
        ("£18,000", "From £18,500", None),
        ("£18,000", "£18,500 + VAT", None),
        ("£18,000", "€18,500", None),
        ("£18,000", "£0", None),
    ],
)
def test_a_move_is_like_for_like_only_if_nothing_but_the_number_differs(before, now, share):
    assert FEE.relative_change(before, now, AUTUMN, like_for_like=True) == pytest.approx(share)


def forms(**examples):
    """A list is the document's own value, followed by those of other documents."""
    given = {name: each if isinstance(each, list) else [each] for name, each in examples.items()}
    return {name: stored_like(each[0])._replace(others=each) for name, each in given.items()}


IN_PARTS = {"amount": Decimal(18000), "currency": "GBP", "period": ["Annual", "Per Semester"], "year": Decimal(2027)}


@pytest.mark.parametrize(
    ("examples", "site", "parts"),
    [
        ({}, "£18,900", (18900, "GBP", "Annual", 2028)),
        ({}, "£56,700 in total", (18900, "GBP", "Annual", 2028)),
        ({}, "€9,000 per semester (2028/29)", (9000, "EUR", "Per Semester", 2028)),
        (
            {"amount": "18000", "currency": "£", "period": "PER_YEAR", "year": "2027-28"},
            "GBP 18,900 p.a.",
            ("18900", "£", "PER_YEAR", "2028-29"),
        ),
        ({"currency": "aud"}, "$18,900", (18900, "aud", "Annual", 2028)),
        ({}, "£600 per credit", None),
        ({}, "£18,900 (2027/28)", None),
        ({}, "From £18,900", None),
    ],
)
def test_a_fee_is_split_into_the_collections_own_spellings(examples, site, parts):
    written = FEE.to_parts(site, forms(**IN_PARTS | examples), AUTUMN)
    assert (written and tuple(written.values())) == parts


@pytest.mark.parametrize(
    ("units", "site", "parts"),
    [
        (["Years"], "24 months", (2, "Years")),
        (["Years"], "18 months", (Decimal("1.5"), "Years")),
        (["Years", "Months"], "18 months", (18, "Months")),
        (["Years", "Year"], "12 months", (1, "Year")),
        (["Years"], "2 to 3 years", None),
    ],
)
def test_a_duration_is_split_into_the_collections_own_units(units, site, parts):
    written = DURATION.to_parts(site, forms(number=Decimal(3), unit=units), AUTUMN)
    assert (written and tuple(written.values())) == parts
    assert not written or DURATION.verifies(DURATION.from_parts(written), site)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.builds(
        "{}{:,}{}{}".format,
        st.sampled_from(["", "£", "€", "$", "SAR "]),
        st.integers(100, 99_000),
        st.sampled_from(["", ".50"]),
        st.sampled_from(["", " per year", " per semester", " in total", " per 20 credits", " (2028/29)"]),
    ),
    st.sampled_from([(), (("semester", 2), ("credit", 120))]),
)
def test_a_fee_written_in_parts_reads_back_as_the_sites(site, per_year):
    fee = tracked("fee", per_year=per_year)
    if parts := fee.to_parts(site, forms(**IN_PARTS), AUTUMN):
        assert fee.verifies(fee.from_parts(parts), site, AUTUMN)
