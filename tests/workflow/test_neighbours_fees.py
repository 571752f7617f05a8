"""A standing approval leaves to a person a rise that may be a neighbour's fee, and still writes ordinary ones."""

from random import Random

import pytest

from tests.support.catalogues import run_with
from tests.support.team import NEXT_YEAR, course_names

pytestmark = pytest.mark.slow

NAMES = course_names(12)
SORTED = [18_000 + 400 * step for step in range(12)]
SCATTERED = [18_000, 18_600, 19_450, 24_100, 20_650, 23_200, 22_750, 31_000, 15_300, 27_900, 16_850, 29_400]
BANDS = [19_000] * 4 + [20_000] * 4 + [21_000] * 4


def priced(fees, names=NAMES):
    return [{"name": name, "fee": f"£{fee:,}" if fee else ""} for name, fee in zip(names, fees, strict=True)]


def approved_after(team, before, now):
    """The names of the courses whose fees were written with no click."""
    team.catalogue_holds({"name": "MA Latin", "fee": "£10,000"}, source="southgate")
    team.site_lists({"name": "MA Latin", "fee": "£10,100"}, source="southgate")
    team.run("southgate")
    team.approve_fee_rises(team.finding("MA Latin"), 10, everywhere=True)
    team.catalogue_holds(*before)
    run_with(team, *before)
    assert run_with(team, *now).status == "ok"
    kept = {(each["name"], each["fee"]) for each in before} | {("MA Latin", "£10,100")}
    return {each["name"] for each in team.active() if (each["name"], each.get("fee")) not in kept}


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (SCATTERED, [18_600, *SCATTERED[1:]]),
        (SORTED, [*SORTED[:4], *SORTED[5:8], *SORTED[7:]]),
        (SORTED, [*SORTED[1:], 22_800]),
        (SORTED, [*SORTED[:9], 22_150, 22_700, 0]),
        (BANDS, [*BANDS[1:], 21_000]),
        (BANDS, [*BANDS[2:], 21_000, 21_000]),
    ],
    ids=["one row", "three rows", "even steps", "rising as they slip", "bands by a row", "bands by two"],
)
def test_a_fee_that_may_be_a_neighbours_waits_and_its_card_says_why(team, before, now):
    slipped = [name for name, old, new in zip(NAMES[:-1], before, now, strict=False) if new > old]

    assert approved_after(team, priced(before), priced(now)).isdisjoint(slipped)
    for name in slipped:
        [reason] = team.card_for(team.finding(name)).objections
        assert "may be another course's" in reason


def test_a_neighbours_new_fee_waits_while_the_rest_rise(team):
    raised = [round(fee * 1.03) for fee in SCATTERED]

    assert approved_after(team, priced(SCATTERED), priced([raised[1], *raised[1:]])) == set(NAMES[2:])


def test_the_fee_of_a_course_that_has_gone_is_a_neighbours_too(team):
    now = priced([18_600, *SCATTERED[2:]], [NAMES[0], *NAMES[2:]])

    assert approved_after(team, priced(SCATTERED), now) == set()


def test_so_is_the_fee_of_a_new_course(team):
    now = priced([18_900, 18_900, *SCATTERED[1:]], [NAMES[0], "BA Welsh", *NAMES[1:]])

    assert approved_after(team, priced(SCATTERED), now) == set()


def test_so_is_the_fee_of_the_same_courses_other_intake(team):
    def listed(first):
        later = {"name": NAMES[0], "intake": f"November {NEXT_YEAR}", "intake_month": 11, "fee": "£18,900"}
        return [*priced([first], NAMES[:1]), later, *priced(SCATTERED[3:], NAMES[3:])]

    approved_after(team, listed(18_000), listed(18_900))

    assert team.asked() == [("modified", NAMES[0])]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (BANDS, [fee + 1_000 for fee in BANDS]),
        (BANDS, [20_000] * 8 + BANDS[8:]),
        (BANDS, [19_500] * 4 + [21_400] * 4 + [21_700] * 4),
        (SORTED, [round(fee * 1.03) for fee in SORTED]),
        (SCATTERED, [18_300, *SCATTERED[1:]]),
    ],
    ids=["each band to the next", "two bands join", "each band its own", "a sorted list", "one course"],
)
def test_ordinary_rises_are_written(team, before, now):
    risen = {name for name, old, new in zip(NAMES, before, now, strict=True) if new > old}

    assert approved_after(team, priced(before), priced(now)) == risen


@pytest.mark.parametrize("seed", range(4))
def test_a_short_slip_in_a_sorted_list_is_never_written(team, seed):
    random = Random(seed)
    before = sorted(random.choices(range(20_000, 22_000, 200), k=len(NAMES)))
    start, size, offset = random.randrange(7), random.randint(1, 3), random.randint(1, 2)
    now = [before[place + offset] if start <= place < start + size else fee for place, fee in enumerate(before)]

    assert approved_after(team, priced(before), priced(now)) == set()
