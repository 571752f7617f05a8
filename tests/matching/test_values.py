from datetime import date
from decimal import Decimal

import pytest

from tests.support.matching import changed_values, course, fee_in, intakes_in, months_in


def intakes(text, **rules):
    return [str(intake) for intake in intakes_in(text, **rules)]


@pytest.mark.parametrize(
    "text",
    [
        "Sept 2027",
        "sep. 2027",
        "Sep-27",
        "Sep '27",
        "09/2027",
        "20/09/2027",
        "9/20/2027",
        "2027-09-20T00:00",
        "2027年9月",
        "20th September, 2027",
        "20-Sep-2027",
        "septiembre de 2027",
        "2027 entry: September",
        "Autumn (September 2027)",
        "September 2027, apply by 30 June 2027",
        "1 September 2027 to 30 June 2028",
        "Sep 2027 – Aug 2028",
        "01/09/2027 - 30/06/2028",
        "2027-09-01 to 2028-06-30",
        "Sep 2027 (applications close Jun 2027)",
        "1 września 2027",
        "1 сентября 2027",
        "Eylül 2027",
        "tháng 9 năm 2027",
        "กันยายน 2570",
    ],
)
def test_a_month_and_year_in_any_common_spelling(text):
    assert intakes(text) == ["September 2027"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jan, May, Sep", ["January", "May", "September"]),
        ("January and May 2028", ["January 2028", "May 2028"]),
        ("September 2027, January 2028", ["September 2027", "January 2028"]),
        ("September 2027 or 2028", ["September 2027", "September 2028"]),
        ("Winter and summer semester", ["Winter semester", "Summer semester"]),
        ("Wintersemester 2027/28", ["Winter semester 2027"]),
        ("Semesters 1 and 2", ["Semester 1", "Semester 2"]),
        ("Semester 1 (March), Semester 2 (July)", ["March", "July"]),
        ("2027/28", ["2027"]),
        ("Jan 2027 - May 2027 - Sep 2027", ["January 2027", "May 2027", "September 2027"]),
        ("2027年4月・10月", ["April 2027", "October 2027"]),
        ("WiSe 27/28, SS 2028", ["Winter semester 2027", "Summer semester 2028"]),
        ("Fall '27", ["Autumn semester 2027"]),
        ("HT27, VT 2028", ["HT semester 2027", "VT semester 2028"]),
        ("Dates may vary", []),
        ("See course page", []),
    ],
)
def test_intakes_are_read_without_inventing_a_month_or_year(text, expected):
    assert intakes(text) == expected


def test_a_source_says_which_month_its_terms_start_in():
    terms = (("Fall", 9), ("Rentrée", 10))
    assert intakes("Autumn term 2027, Spring 2028", terms=terms) == ["September 2027", "Spring semester 2028"]
    assert intakes("Fall '27", terms=terms) == ["September 2027"]
    assert intakes("Rentree 2027", terms=terms) == ["October 2027"]


def test_a_source_says_whether_the_day_comes_first():
    assert intakes("03/04/2027", day_first=True) == ["April 2027"]
    assert intakes("03/04/2027", day_first=False) == ["March 2027"]


def test_an_intake_passes_when_its_month_is_over_and_never_without_a_year():
    today = date(2027, 9, 30)
    assert [
        each.has_passed(today)
        for each in intakes_in("August 2027") + intakes_in("September 2027") + intakes_in("January")
    ] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "£12,500",
        "12500.0",
        "12.500 €",
        "12 500,00 EUR",
        "CHF 12'500",
        "£12.5k",
        "1.25E+04",
        "1万2500円",
        "1.25万元",
        "£12,500¹",
        "£12,500 (was £12,000)",
        "Deposit: £2,000. Tuition: £12,500",
        "2027/28: £12,500",
        "12500 (2027 entry)",
        "$12,500 for 2 years, 120 credits",
    ],
)
def test_a_fee_is_its_amount(text):
    assert fee_in(text).amount == Decimal(12_500)


@pytest.mark.parametrize(
    "text",
    ["Home: £9,000; International: £21,000", "£21,000 (overseas), £9,000 (UK)", "UK/EU £9,000 Non-EU students £21,000"],
)
def test_a_source_says_whose_fee_it_tracks(text):
    assert fee_in(text).amount is None
    assert (fee_in(text, "home").amount, fee_in(text, "International").amount) == (9_000, 21_000)


def test_another_audiences_fee_is_not_taken_for_the_tracked_one():
    assert fee_in("UK students: £9,000", "international") is None


def test_a_duration_with_one_length_has_a_number_of_months():
    texts = ["1½ years", "78 weeks", "1 year, 6 months", "P1Y6M", "3 semesters", "1-2 years", "varies"]
    assert [months_in(text) for text in texts] == [18, 18, 18, 18, 18, None, None]


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("fee", "18500", "£18,500 per year"),
        ("fee", "none", "No tuition fees"),
        ("fee", "varied", "Tuition varies"),
        ("fee", "$900", "900 AUD"),
        ("fee", "9200.40", "9200"),
        ("fee", "£18,500", ""),
        ("fee", "£18,500", "See website for 2027 fees"),
        ("fee", "£18,500", "Fees vary"),
        ("fee", "£18,500", "Auf Anfrage"),
        ("fee", "250000", "₹2.5 lakh"),
        ("fee", "£18,500", "TBC, call 0161 496 0000"),
        ("fee", "£18,500", "Application fee of 75 EUR. See website"),
        ("duration", "1 year", "12 months"),
        ("duration", "104", "2 years"),
        ("duration", "2 lata", "4 semestry"),
        ("duration", "1年6ヶ月", "eighteen months"),
        ("duration", "2 years", "From September 2027 - 2 years"),
        ("campus", "King's Cross", "Kings Cross (see map)"),
        ("campus", "Leeds", "k. A."),
        ("study_mode", "Full-time, Part-time", "Full or part-time"),
        ("duration", "1 year", "One year full-time, two years part-time"),
        ("duration", "1 year full-time, 2 years part-time", "Part time: 24 months; Full time: 12 months"),
        ("duration", "1 year", "See website"),
        ("campus", "LEEDS; York", "York and Leeds campuses"),
        ("campus", "Leeds", "N/A"),
        ("study_mode", "FT", "Full-time"),
        ("study_mode", "Distance learning", "Online"),
        ("url", "http://www.a.example/law/", "https://A.example/law?utm_source=x&gclid=1#fees"),
        ("url", "https://a.example/c?id=1&v=2", "https://a.example/c?v=2&id=1"),
    ],
)
def test_rewording_or_saying_nothing_is_no_change(field, old, new):
    assert changed_values(course(**{field: old}), course(**{field: new})) == {}


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("fee", "£18,000", "£18,500"),
        ("fee", "£18,000", "€18,000"),
        ("fee", "£9,000 per year", "£9,000 per semester"),
        ("fee", "Free", "1,500"),
        ("fee", "Free", "Tuition varies"),
        ("fee", "", "£18,500"),
        ("duration", "1 year", "18 months"),
        ("duration", "1 year full-time, 2 years part-time", "2 years full-time, 1 year part-time"),
        ("fee", "Rp 15 juta", "Rp 17 juta"),
        ("fee", "53万円", "60万円"),
        ("fee", "1500", "Бесплатно"),
        ("duration", "30 hours", "45 hours"),
        ("duration", "104", "3 years"),
        ("duration", "2 years", "3 года"),
        ("campus", "Leeds", "York (see map)"),
        ("campus", "Wien", "Zell am See Campus"),
        ("study_mode", "Online", "Contact learning"),
        ("url", "https://a.example/c#course=1", "https://a.example/c#course=2"),
        ("campus", "Leeds", "Leeds; York"),
        ("study_mode", "Full-time", "Part-time"),
        ("url", "https://a.example/c?id=1", "https://a.example/c?id=2"),
    ],
)
def test_a_different_value_is_a_change_in_both_wordings(field, old, new):
    assert changed_values(course(**{field: old}), course(**{field: new})) == {field: (old, new)}


def test_a_listing_is_compared_with_the_duration_for_its_own_mode():
    site = course(study_mode="Part-time", duration="1 year full-time, 2 years part-time")
    assert changed_values(site.with_values({"duration": "24 months"}), site) == {}
    assert list(changed_values(site.with_values({"duration": "12 months"}), site)) == ["duration"]
