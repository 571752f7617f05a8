"""A course's code is the first key."""

import pytest

from tests.support.matching import compare, course, having, pairs, remembering, source_rules, suggested

SUBJECTS = ("Marine Biology", "Urban Planning", "Applied Linguistics")


@pytest.mark.parametrize(("one", "other"), [("ab-101", "AB 101"), ("00742", "742"), ("G.400", "g400")])
def test_case_spaces_punctuation_and_leading_zeros_do_not_count(one, other):
    [result] = compare([course(code=one)], [course(code=other)])
    assert (result.outcome, result.matched_on) == ("matched", ("code", "name"))


def test_the_same_code_and_name_match_ahead_of_any_other_listing_of_that_name():
    catalogue = [course(campus="Leeds"), course(code="A1", campus="York"), course(code="B2", campus="Leeds")]
    assert pairs(compare([course(code="A1", campus="Leeds")], catalogue)) == {("s1", "c2")}


def test_codes_settle_a_tie():
    results = compare([course(code="A1"), course(code="B2")], [course(code="B2"), course(code="A1")])
    assert pairs(results) == {("s1", "c2"), ("s2", "c1")}


def test_one_code_still_pairs_each_intake_and_campus_with_its_own():
    listings = [course(code="A1", intake=when, campus=where) for when in ("Jan", "Sep") for where in ("Leeds", "York")]
    assert pairs(compare(listings, listings[::-1])) == {("s1", "c4"), ("s2", "c3"), ("s3", "c2"), ("s4", "c1")}


def test_the_same_code_under_another_name_is_the_first_suggestion():
    catalogue = ["MSc Data Science", course("MSc Analytics", code="A1")]
    [new] = having("new", compare([course(code="A1")], catalogue))
    assert (new.plausible, suggested(new)) == (True, ["c2", "c1"])
    assert new.suggestions[0].reason == "the same code under another name"


def test_the_same_code_with_the_same_words_in_another_shape_is_a_suggestion_too():
    [new] = having("new", compare([course("Women in Film", code="A1")], [course("Film in Women", code="A1")]))
    assert (new.plausible, new.suggestions[0].reason) == (True, "the same code under another name")


def test_a_sources_renamed_courses_form_a_group():
    site, catalogue = (
        [course(name, code=f"A{at}") for at, name in enumerate(names)] for names in (("Art", "Law", "Music"), SUBJECTS)
    )
    new = having("new", compare(site, catalogue))
    assert {result.group for result in new} == {("code", "the same code under another name", "")}
    assert [suggested(result)[0] for result in new] == ["c1", "c2", "c3"]


def test_the_same_name_with_a_different_code_is_suggested_as_registered_again():
    new, deleted = compare([course(code="B2", url="a.example/1")], [course(code="A1", url="a.example/1")])
    assert (new.outcome, deleted.outcome, new.plausible) == ("new", "deleted", True)
    assert new.suggestions[0].reason.endswith("registered again under a new code")
    assert new.suggestions[0].changes == {"code": ("A1", "B2")}


def test_neither_an_alias_nor_a_kept_rule_nor_a_missing_intake_joins_different_codes():
    assert not pairs(compare([course("Big Data", code="B2")], [course(code="A1", aliases=("Big Data",))]))
    rules = source_rules(kept=('["words", ["hons"], []]',))
    assert pairs(compare([course("Music Hons", code="A1")], [course("Music", code="A1")], rules=rules))
    assert not pairs(compare([course("Music Hons", code="B2")], [course("Music", code="A1")], rules=rules))
    catalogue = [course(intake="Sep 2027", code="A1"), course(intake="Jan 2028", code="B2")]
    assert pairs(compare([course(code="A1")], catalogue)) == {("s1", "c1")}


def test_a_reviewers_link_joins_different_codes_but_does_not_pass_to_a_third():
    memory = remembering(links=[(course(code="B2"), "c1")])
    assert pairs(compare([course(code="B2")], [course(code="A1")], memory=memory))
    assert not pairs(compare([course(code="C3")], [course(code="A1")], memory=memory))


def test_a_code_on_one_side_matches_by_name_and_is_offered_as_a_change():
    [result] = compare([course(code="A1")], [course()])
    assert (result.outcome, result.changes) == ("modified", {"code": ("", "A1")})
    [result] = compare([course()], [course(code="A1")])
    assert result.outcome == "matched"


def test_a_code_on_one_side_does_not_match_by_name_if_another_listing_has_it():
    coded, uncoded, renamed = course(code="A1"), course(), course("MSc Analytics", code="A1")
    assert not pairs(compare([coded], [uncoded, renamed]))
    assert not pairs(compare([uncoded, renamed], [coded]))


def test_a_code_that_several_courses_share_counts_for_nothing():
    site = [course(name, code="FAC1") for name in SUBJECTS]
    catalogue = [course(SUBJECTS[0], code="A1"), course(SUBJECTS[1], code="FAC1"), course("Dentistry", code="FAC1")]
    results = compare(site, catalogue)
    assert pairs(results) == {("s1", "c1"), ("s2", "c2")}
    assert not having("new", results)[0].plausible


def test_a_code_is_shared_only_within_a_source():
    site = [course("Art", code="A1", source="north"), course("Law", code="A1", source="south")]
    [new] = [result for result in compare(site, [course("Music", code="A1", source="north")]) if result.plausible]
    assert new.site.name == "Art"


def test_a_retired_listing_is_offered_by_its_code():
    [new] = compare([course(code="A1")], [course("MSc Analytics", code="A1", active=False)])
    assert (new.plausible, new.suggestions[0].reason) == (True, "a retired listing of the same code")
