"""A run that finds nothing changed reuses the last one's work. Any change at all must end that."""

import pytest

from tests.support.faults import calls_of, instead_of
from tests.support.team import NEXT_YEAR, SOURCE

SITE = ({"name": "MSc Law", "fee": "£9,500"}, "MSc Film")


@pytest.fixture
def first(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£9,000"}, "MSc Dance")
    team.site_lists(*SITE)
    return team.run()


def snapshot(team):
    return team.source().snapshot


def test_it_keeps_the_snapshot_and_reports_the_same_figures(team, first):
    kept, asked = snapshot(team), team.asked()
    again = team.run()
    assert (snapshot(team), team.asked()) == (kept, asked)
    assert (again.counts, again.asked, again.to_review) == (first.counts, 3, first.to_review)
    assert (again.opened, again.fee_changes, len(first.fee_changes)) == ({}, (), 1)


def test_its_figures_take_in_the_decisions_made_since(team, first):
    team.decide("MSc Law", "confirm")
    again = team.run()
    assert (again.counts["modified"], again.counts["matched"], again.asked) == (0, 1, 2)


def test_an_edit_to_the_catalogue_is_noticed(team, first):
    team.collection.update_one({"name": "MSc Law"}, {"$set": {"fee": "£9,500"}})
    team.run()
    assert team.asked() == [("deleted", "MSc Dance"), ("new", "MSc Film")]


def test_a_change_of_rules_is_noticed(team, first):
    team.add_source(synonyms={"film": "dance"})
    team.run()
    assert team.asked() == [("modified", "MSc Law")]


def test_the_passing_of_an_intake_is_noticed(team, first):
    team.clock.set(team.clock().replace(year=NEXT_YEAR, month=10, day=2))
    team.run()
    assert ("deleted", "MSc Dance") not in team.asked()


def test_a_run_does_not_reopen_what_was_closed_while_it_was_reconciling(team, first):
    card = team.finding("MSc Law")

    def meanwhile(*_):
        team.collection.update_one({"name": "MSc Law"}, {"$set": {"fee": "£9,500"}})
        assert team.decide(card, "confirm").decided == 0

    team.site_lists(*SITE, "MSc Physics")
    with instead_of("looking at deleted pages", meanwhile):
        assert team.run().status == "ok"
    assert ("modified", "MSc Law") not in team.asked()


def test_a_run_reconciles_once_for_its_deleted_pages_findings_and_workbook(team, first):
    team.university["/gone"] = "<h1>MSc Music</h1>"
    team.catalogue_holds({"name": "MSc Music", "url": team.university.url("/gone")})
    team.site_lists(*SITE, "MSc Physics")
    with calls_of("reconciling") as reconciling:
        team.intake("run", SOURCE, "--xlsx", "run.xlsx")
        assert (reconciling.call_count, team.finding("MSc Music").caution) == (1, "the course's page is still up")
        team.run()
        assert reconciling.call_count == 1
