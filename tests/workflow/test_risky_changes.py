"""On a list of forty, a change that only looks routine reaches neither an approval nor a routine card."""

from random import Random

import pytest

from tests.support.catalogues import course, documents, run_with, use_courses
from tests.support.team import course_names

pytestmark = pytest.mark.slow

NAMES = course_names(40)
SCATTERED = Random(1).sample(range(18_000, 24_000, 50), 40)
THREE_BANDS = [19_000] * 15 + [20_000] * 15 + [21_000] * 10


def priced(fees, words=""):
    return [{"name": name, "fee": f"£{fee:,} {words}"} for name, fee in zip(NAMES, fees, strict=True)]


def raised(fees):
    return [round(fee * 1.03 / 50) * 50 for fee in fees]


def stored_fees(team):
    by_name = {document["courseTitle"]: document["fees"]["intl"] for document in documents(team)}
    return [by_name[name] for name in NAMES]


def verify(team, fees, words=""):
    """The catalogue holds bare numbers, a run has verified them, and rises of up to 10% are approved."""
    use_courses(team, *(course(name, fees={"intl": fee}) for name, fee in zip(NAMES, fees, strict=True)))
    team.collection.update_one({"courseTitle": NAMES[0]}, {"$inc": {"fees.intl": -10}})
    run_with(team, *priced(fees, words))
    team.approve_fee_rises(team.finding(NAMES[0]), 10)


@pytest.mark.parametrize(
    ("fees", "mixed_up"),
    [
        (SCATTERED, raised([*SCATTERED[1:], SCATTERED[0]])),
        (SCATTERED, raised([*SCATTERED[:10], *SCATTERED[11:16], *SCATTERED[15:]])),
        (SCATTERED, [*SCATTERED[:12], *SCATTERED[13:16], *SCATTERED[15:]]),
        (SCATTERED, raised(Random(2).sample(SCATTERED, 40))),
        (THREE_BANDS, [*THREE_BANDS[1:], 21_000]),
        (THREE_BANDS, raised([*THREE_BANDS[2:], 21_000, 21_000])),
    ],
)
def test_an_approval_never_writes_one_courses_fee_onto_another(team, fees, mixed_up):
    verify(team, fees)
    team.site_lists(*priced(mixed_up))
    team.run()

    for was, own, now in zip(fees, raised(fees), stored_fees(team), strict=True):
        assert now == was or now == pytest.approx(own, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_ordinary_rises_are_written_among_a_few_other_moves(team, seed):
    verify(team, SCATTERED)
    fees = raised(SCATTERED)
    for place, factor in zip(Random(seed).sample(range(40), 4), (0.9, 0.95, 1.15, 1.25), strict=True):
        fees[place] = round(SCATTERED[place] * factor)
    team.site_lists(*priced(fees))

    assert team.run().approved == 36


@pytest.mark.parametrize(("before", "now"), [("", "per credit"), ("", "per semester"), ("per year", "per term")])
def test_a_whole_site_that_switches_period_is_held_and_then_has_a_caution(team, before, now):
    verify(team, SCATTERED, before)
    team.site_lists(*priced(raised(SCATTERED), now))
    held = team.run()
    assert "for another period" in held.reasons[0]

    team.accept(held)
    run_with(team, *priced([fee + 50 for fee in raised(SCATTERED)], now))

    assert [finding.caution for finding in team.findings()] == ["the amount is for another period"] * 40
    assert stored_fees(team) == SCATTERED


@pytest.mark.parametrize(("before", "now"), [("per semester", "per semester"), ("", "per year")])
def test_a_rise_for_the_period_that_a_site_always_meant_is_routine(team, before, now):
    verify(team, SCATTERED, before)
    team.site_lists(*priced(raised(SCATTERED), now))

    assert team.run().status == "ok"
    assert not any(finding.caution for finding in team.findings())
