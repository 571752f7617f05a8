"""Where a mapping names only a fee's amount, no document is given an amount without the rest."""

import pytest

from tests.support.catalogues import confirm_all, documents, promise_of, site_offers
from tests.support.team import NEXT_YEAR, SOURCE

SEP, NEXT_SEP = f"Sep {NEXT_YEAR}", f"Sep {NEXT_YEAR + 1}"
GROUPED = {"fee": {"amount": 9000, "currency": "GBP"}}


def use(team, each, amount, fees, **mapping):
    inside = f"{each}." if each else ""
    elements = {title: {"start": SEP, "live": True} | fee for title, fee in fees.items()}
    courses = [{"uni": SOURCE, "title": title} | ({each: [one]} if each else one) for title, one in elements.items()]
    paths = {"intake": "start", "active": "live", "fee": amount}
    fields = {"source": "uni", "name": "title"} | {field: inside + path for field, path in paths.items()}
    team.use_collection(courses, each=each, fields=fields, allow_writes=True, **mapping)
    return documents(team)


def listed(name, start=SEP, fee="£9,000"):
    return {"name": name, "intake": start, "fee": fee}


@pytest.mark.parametrize("each", [None, "intakes"])
def test_courses_with_no_fee_do_not_excuse_an_amount_with_no_currency(team, each):
    fees = {"MSc Law": GROUPED, "MA Film": GROUPED, "BA Art": {"fee": None}, "BSc Physics": {}}
    before = use(team, each, "fee.amount", fees)
    site_offers(team, *map(listed, ("MSc Law", "MA Film", "BA Art", "PhD Dance")), listed("BSc Physics", NEXT_SEP))

    for name in ("PhD Dance", "BA Art", "BSc Physics"):
        assert "refused because it would lack “fee currency”" in promise_of(team, name)
    assert (team.decide_together(team.findings(), "confirm").decided, documents(team)) == (0, before)


def test_a_copy_does_not_keep_a_year_that_lies_beside_the_amount(team):
    fee = {"feeAmount": 9000, "feeYear": NEXT_YEAR}
    use(team, None, "feeAmount", {"MSc Law": fee, "MA Film": fee})
    site_offers(team, listed("MSc Law", fee="£9,400"), listed("MA Film", NEXT_SEP, "£9,400"))

    assert "would keep the year of the old fee" in promise_of(team, "MA Film")
    assert promise_of(team, "MSc Law").startswith("Confirm sets fee")


def test_a_default_completes_a_new_courses_fee(team):
    use(team, None, "fee.amount", {"MSc Law": GROUPED, "MA Film": GROUPED}, defaults={"fee.currency": "GBP"})
    site_offers(team, *map(listed, ("MSc Law", "MA Film", "PhD Dance")))

    confirm_all(team)

    assert [each["fee"] for each in documents(team)] == [GROUPED["fee"]] * 3
