"""An audience or a period means the same in a fee and in a sheet's header."""

import itertools

import pytest

from tests.support.matching import fee_in, read_sheet

AUDIENCES = ("Overseas", "Non-EU", "Drittstaaten", "NRI", "Non-Malaysian", "Out-of-state")
PERIODS = {"annual": "year", "pro Semester": "semester", "per 20 credits": "20 credits", "total": "course"}


@pytest.mark.parametrize(("audience", "period"), list(itertools.product(AUDIENCES, PERIODS)))
def test_a_header_says_what_the_same_words_say_in_a_fee(audience, period):
    [listing] = read_sheet(f"Course;Fee {audience} {period} (EUR)\nMSc Law;9000\n".encode()).listings

    for wording in (listing.value("fee"), f"{audience}: EUR 9000 {period}"):
        [amount] = fee_in(wording, "international").amounts
        assert (amount.number, amount.currency, amount.period) == (9000, "EUR", PERIODS[period])
        assert amount.audiences == {"international"}
