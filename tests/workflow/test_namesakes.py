"""Names that share a key, and names that carry a notice, from the page to the catalogue."""

import pytest

from tests.support.catalogues import run_with

ALIKE = [("MA Women in Film", "MA Film in Women"), ("BA Tiếng Hàn", "BA Tiếng Hán")]


@pytest.mark.parametrize(("site", "stored"), ALIKE)
def test_an_alias_settles_names_that_differ_only_in_shape(team, site, stored):
    team.catalogue_holds(stored)
    run_with(team, site)
    assert team.asked() == [("suggested", site)]

    team.decide(site, "alias", stored)

    assert team.stored(stored)["aliases"] == [site]
    assert (team.run().counts["matched"], team.asked()) == (1, [])


@pytest.mark.parametrize(("one", "other"), ALIKE)
def test_a_decision_about_one_leaves_the_other_alone(team, one, other):
    team.catalogue_holds(one, other)
    run_with(team, "MA Cinema", other)
    team.decide("MA Cinema", "alias", one)
    assert (team.stored(one)["aliases"], team.stored(other)["aliases"]) == (["MA Cinema"], [])


def test_rejecting_one_does_not_hide_the_other(team):
    one, other = ALIKE[0]
    run_with(team, one)
    team.decide(one, "reject")
    run_with(team, one, other)
    assert team.asked() == [("new", other)]


def test_an_import_does_not_overwrite_one_with_the_other(team):
    sheet = team.folder / "sheet.csv"
    for name, fee in zip(ALIKE[0], (100, 200), strict=True):
        sheet.write_text(f"source,name,fee\nnorth,{name},{fee}\n", encoding="utf-8")
        team.intake("import", sheet, "--update", "--add-similar")
    assert [document["name"] for document in team.active()] == list(ALIKE[0])


def test_a_notice_reaches_neither_an_alias_nor_a_new_document(team):
    team.catalogue_holds("MSc Cyber Resiliance")
    run_with(team, "MSc Cyber Resilience (suspended)", "BA Latin - Applications closed")

    team.decide("MSc Cyber Resilience", "alias", "MSc Cyber Resiliance")
    team.decide("BA Latin", "confirm")

    assert team.stored("MSc Cyber Resiliance")["aliases"] == ["MSc Cyber Resilience"]
    assert team.stored("BA Latin")["availability"] == "closed"


def test_a_course_is_closed_and_then_reopened_by_losing_its_mark(team):
    team.catalogue_holds("BA Latin")
    for title, state in (("BA Latin (not recruiting)", "closed"), ("BA Latin", "open")):
        run_with(team, title)
        team.decide("BA Latin", "confirm")
        assert team.stored("BA Latin")["availability"] == state
