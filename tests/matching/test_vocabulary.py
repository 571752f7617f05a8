"""An audience or a period means the same in a fee and in a sheet's header."""

import itertools

import pytest

from bot.settings import read_declarations
from scraping.sheets.reader import read_listings

FIELDS = read_declarations("abroad: {kind: money, audience: international}", "fields.yml")
AUDIENCES = ("Overseas", "Non-EU", "Drittstaaten", "NRI", "Non-Malaysian", "Out-of-state")
PERIODS = {"annual": "year", "pro Semester": "semester", "per 20 credits": "20 credits", "total": "course"}


@pytest.mark.parametrize(("audience", "period"), list(itertools.product(AUDIENCES, PERIODS)))
def test_a_header_says_what_the_same_words_say_in_a_fee(audience, period):
    [listing] = read_listings(f"Course;Fee {audience} {period} (EUR)\nMSc Law;9000\n".encode()).listings

    for wording in (listing.value("fee"), f"{audience}: EUR 9000 {period}"):
        [amount] = FIELDS["abroad"].read(wording).meaning.amounts
        assert (amount.number, amount.currency, amount.period) == (9000, "EUR", PERIODS[period])
        assert amount.audiences == {"international"}
