from datetime import date

import pytest

from tests.support.matching import (
    EXPIRED,
    KEPT,
    PAGE_FAILED,
    UNDATED,
    compare,
    course,
    explained,
    having,
    identity_of,
    pairs,
    remembering,
    suggested,
)

TODAY = date(2027, 3, 1)


def test_there_are_four_outcomes():
    results = compare(
        ["BA Law", course("BA Art", fee="£18,500"), "BA Music"],
        ["BA Law", course("BA Art", fee="£18,000"), "MSc Optics"],
    )
    assert [(result.outcome, result.listing.name, result.changes) for result in results] == [
        ("matched", "BA Law", {}),
        ("modified", "BA Art", {"fee": ("£18,000", "£18,500")}),
        ("new", "BA Music", {}),
        ("deleted", "MSc Optics", {}),
    ]


def test_matching_never_crosses_sources():
    assert pairs(compare([course(source="north")], [course(source="south")])) == set()


def test_a_precise_key_is_tried_on_every_listing_before_a_vague_one():
    site = [course(intake="Sep 2027"), course(intake="Sep 2027", campus="Leeds", duration="1 year")]
    catalogue = [
        course(intake="09/2027", campus="LEEDS", duration="12 months"),
        course(intake="09/2027", campus="York"),
    ]
    results = compare(site, catalogue)
    assert pairs(results) == {("s1", "c2"), ("s2", "c1")}
    assert [result.matched_on for result in results] == [("name", "intake"), ("name", "intake", "campus", "duration")]


def test_names_in_the_same_order_match_first():
    names = ["BA French and German", "BA German and French"]
    assert pairs(compare(["German and French BA"], names)) == {("s1", "c2")}


def test_an_alias_counts_as_a_name_but_yields_to_a_listings_own():
    known = course("MSc Analytics", aliases=("MSc Big Data", "MSc Data Science", "Data Science MSc"))
    [result] = compare([course()], [known])
    assert result.matched_on == ("name", "alias")
    assert pairs(compare([course(), "MSc Analytics"], [known])) == {("s2", "c1")}
    assert pairs(compare([course()], [known, course()])) == {("s1", "c2")}


def test_two_aliases_cannot_take_one_listing_twice():
    results = compare(["MSc Big Data", "MSc Data"], [course(aliases=("MSc Big Data", "MSc Data"))])
    assert [result.tie for result in having("new", results)] == [True, True]


def test_a_tie_goes_to_a_reviewer_with_what_tells_the_candidates_apart():
    [tie] = having("new", compare([course()], [course(campus="Leeds"), course(campus="York"), "MSc Data Sciences"]))
    assert (tie.tie, tie.plausible, suggested(tie)) == (True, True, ["c1", "c2"])
    assert [each.reason for each in tie.suggestions] == ["same name; campus Leeds", "same name; campus York"]


def test_a_tied_listing_does_not_fall_through_to_a_vaguer_key():
    site = [course(campus="Leeds", study_mode="Full-time")]
    catalogue = [course(campus="Leeds"), course(campus="Leeds"), course(campus="York", study_mode="Full-time")]
    assert pairs(compare(site, catalogue)) == set()


def test_link_and_then_fee_break_a_tie():
    catalogue = [
        course(url="a.example/1", fee="100"),
        course(url="a.example/1", fee="200"),
        course(url="a.example/2", fee="300"),
    ]
    assert pairs(compare([course(url="a.example/2?utm_id=1", fee="100")], catalogue)) == {("s1", "c3")}
    assert pairs(compare([course(url="a.example/1", fee="£200")], catalogue)) == {("s1", "c2")}
    assert pairs(compare([course(url="a.example/1", fee="300")], catalogue)) == set()


def test_equal_fees_do_not_pair_variants_crosswise_when_fees_have_moved():
    def priced(*fees):
        return [course(fee=f"£{fee},000") for fee in fees]

    for site, catalogue in (((20, 19), (19, 18)), ((19, 18), (20, 19)), ((21, 20, 19), (20, 19, 18, 17))):
        results = compare(priced(*site), priced(*catalogue))
        assert (pairs(results), {result.tie for result in having("new", results)}) == (set(), {True})
    assert pairs(compare(priced(19, 30), priced(19, 28))) == {("s1", "c1"), ("s2", "c2")}
    assert pairs(compare(priced(19), priced(19, 18))) == {("s1", "c1")}
    # The rest of the list has risen, so the one variant that is left may have too.
    results = compare([*priced(19), course("BA Law", fee="105")], [*priced(19, 18), course("BA Law", fee="100")])
    assert pairs(results) == {("s2", "c3")}


LONDON = {"campus": "London", "study_mode": "Full-time", "duration": "1 year", "fee": "£18,000"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        (
            {"campus": "Dubai", "study_mode": "Part-time", "duration": "2 years", "fee": "AED 90,000"},
            "another campus, study mode, duration and fee",
        ),
        ({"study_mode": "Part-time", "duration": "2 years"}, "another study mode and duration"),
        ({"campus": "Dubai", "fee": "AED 90,000"}, "another campus and fee"),
        ({"campus": "Online", "fee": "£6,000"}, "another campus and fee"),
    ],
)
def test_another_variant_does_not_take_over_a_document(changes, reason):
    new, deleted = compare([course(**LONDON | changes)], [course(**LONDON)])
    assert (new.outcome, deleted.outcome, new.plausible) == ("new", "deleted", True)
    assert new.suggestions[0].reason == f"same name; {reason}"


@pytest.mark.parametrize(
    "changes",
    [
        {"campus": "Leeds", "fee": "£19,000"},
        {"duration": "2 years", "fee": "£36,000"},
        {"campus": "London; Leeds", "study_mode": "Full-time or part-time"},
    ],
)
def test_one_contradiction_or_a_longer_list_is_an_ordinary_change(changes):
    [result] = compare([course(**LONDON | changes)], [course(**LONDON)])
    assert result.changes.keys() == changes.keys()


@pytest.mark.parametrize("name", ["MSc Data Science", "MSc Data Sciences"])
@pytest.mark.parametrize("intake", ["", "September"])
def test_a_listing_with_no_year_is_not_a_change_to_an_intake_that_passed_long_ago(name, intake):
    new, deleted = compare([course(name, intake, fee="200")], [course(intake="Sep 2023", fee="100")], today=TODAY)
    assert (new.outcome, new.plausible, deleted.note) == ("new", False, EXPIRED)


def test_a_listing_with_no_intake_stands_for_one_that_has_just_begun_but_not_for_older_ones():
    results = compare([course()], [course(intake="Sep 2026"), course(intake="Sep 2023")], today=TODAY)
    assert [(result.outcome, result.note) for result in results] == [("matched", ""), ("deleted", EXPIRED)]


def test_a_cell_with_several_intakes_is_one_listing_each():
    results = compare([course(intake="Sep 2027, Jan 2028")], [course(intake="2027-09; 2028-05")])
    assert [(result.outcome, result.listing.id, result.listing.intake) for result in results] == [
        ("matched", "s1", "September 2027"),
        ("new", "s1", "January 2028"),
        ("deleted", "c1", "May 2028"),
    ]
    assert (results[1].sibling.id, results[1].plausible) == ("c1", False)


def test_a_month_with_no_year_matches_the_earliest_that_has_not_passed():
    catalogue = [course(intake=intake) for intake in ("Sep 2028", "Sep 2026", "Sep 2027", "Jan 2028")]
    results = compare([course(intake="September")], catalogue, today=TODAY)
    assert pairs(results) == {("s1", "c3")}
    assert [result.note for result in having("deleted", results)] == [UNDATED, EXPIRED, ""]
    assert pairs(compare([course(intake="September")], catalogue)) == {("s1", "c2")}
    assert pairs(compare([course(intake="September")], catalogue[1:2], today=TODAY)) == set()


def test_a_catalogue_that_gives_less_of_the_intake_still_matches():
    for stored in ("September", "2027", ""):
        assert pairs(compare([course(intake="Sep 2027")], [course(intake=stored)])) == {("s1", "c1")}


def test_a_site_listing_with_no_intake_keeps_all_of_its_courses():
    catalogue = [course(intake="Jan 2028", fee="200"), course(intake="Sep 2027", fee="100")]
    results = compare([course(fee="150")], catalogue, today=TODAY)
    assert [(result.outcome, result.catalogue.id) for result in results] == [("modified", "c2"), ("matched", "c1")]


def test_a_site_with_no_intakes_can_still_drop_a_campus():
    catalogue = [course(intake="Sep 2027", campus=campus) for campus in ("Leeds", "York")]
    [gone] = having("deleted", compare([course(campus="Leeds")], catalogue))
    assert (gone.catalogue.value("campus"), gone.note) == ("York", "")


def test_a_noted_listing_can_match_and_otherwise_keeps_its_note():
    results = compare(["BA Law"], [course("BA Law", note=KEPT), course("BA Art", note=KEPT)])
    assert [(result.outcome, result.note) for result in results] == [("matched", ""), ("deleted", KEPT)]


def test_a_retired_listing_never_matches_but_is_offered_when_it_returns():
    retired = [course(active=False), course("BA Art", active=False)]
    [result] = compare([course()], retired)
    assert (result.outcome, result.plausible, suggested(result)) == ("new", True, ["c1"])


def test_a_failed_detail_page_neither_deletes_nor_modifies_its_course():
    catalogue = [course(intake=intake, url="a.example/old") for intake in ("Sep 2027", "Jan 2028")]
    results = compare([course(url="a.example/new", note=PAGE_FAILED), course("BA Art", note=PAGE_FAILED)], catalogue)
    assert [result.outcome for result in results] == ["matched", "matched", "new"]
    assert {result.note for result in results} == {PAGE_FAILED}


def test_a_failed_page_is_not_asked_about_even_as_a_tie():
    results = compare([course(note=PAGE_FAILED)], [course(campus="Leeds"), course(campus="York")])
    assert [result.note for result in results] == [PAGE_FAILED] * 3


def test_a_failed_page_with_no_name_is_known_by_its_link():
    catalogue = [course(intake="Sep 2027", url="a.example/1"), course(intake="Jan 2028"), "BA Art"]
    results = compare([course("", url="https://a.example/1", note=PAGE_FAILED)], catalogue)
    assert [result.note for result in having("deleted", results)] == [PAGE_FAILED, PAGE_FAILED, ""]


def test_a_failed_page_that_nothing_identifies_may_be_any_listing_without_a_link():
    catalogue = ["BA Art", course("BA Law", url="a.example/law")]
    results = compare([course("", url="https://a.example/1", note=PAGE_FAILED)], catalogue)
    notes = {result.listing.name: result.note for result in having("deleted", results)}
    assert notes == {"BA Art": PAGE_FAILED, "BA Law": ""}


def site_keys(*site):
    return [identity_of(result) for result in compare(site, [])]


def test_a_site_key_ignores_ids_rewording_and_fees():
    assert site_keys(course(fee="1", duration="1 year")) == site_keys(
        course("Data Science M.Sc.", id="x", fee="2", duration="12 months")
    )


def test_a_site_key_uses_the_fee_only_when_nothing_else_tells_listings_apart():
    by_link = [course(url="a.example/1", fee="100"), course(url="a.example/2", fee="200")]
    assert site_keys(*by_link) == site_keys(by_link[0], by_link[1].with_values({"fee": "300"}))
    assert len(set(site_keys(course(fee="100"), course(fee="200"), course(fee="200")))) == 2


def test_a_stored_link_is_tried_before_any_key_and_takes_the_fitting_intake():
    site = course(intake="Jan 2028")
    memory = remembering(links=[(site, "c2")])
    results = compare([site], [site, course("MSc Analytics", "Sep 2027, Jan 2028")], memory=memory)
    assert (results[0].catalogue.id, results[0].catalogue.intake) == ("c2", "January 2028")
    assert pairs(compare([site], [site, course("MSc Analytics", "May 2028")], memory=memory)) == {("s1", "c2")}


def test_a_link_to_a_missing_or_retired_listing_is_ignored():
    memory = remembering(links=[(course(), "c2")])
    for others in ([], [course("BA Art", active=False)]):
        assert pairs(compare([course()], [course(), *others], memory=memory)) == {("s1", "c1")}


def test_a_rejected_pair_is_never_matched_or_suggested_again():
    memory = remembering(apart=[(course(), "c1")])
    [new] = having("new", compare([course()], [course()], memory=memory))
    assert new.suggestions == ()
    assert pairs(compare([course()], [course(), course()], memory=memory)) == {("s1", "c2")}


def test_an_explanation_gives_the_words_the_key_the_level_and_the_alias():
    stored = course("MSc Analytics", "Sep 2027", campus="Leeds", fee="100", aliases=("Data Science MSc",))
    [result] = compare([course(intake="Sep 2027", campus="Leeds", fee="200")], [stored])
    assert explained(result, [result]) == [
        "Site: MSc Data Science (September 2027). Words: msc, data, science",
        "Catalogue: MSc Analytics (September 2027). Words: msc, analytics",
        "Key: msc data science",
        "Matched on name, intake, campus.",
        "Alias used: Data Science MSc",
        "Modified fee: 100 → 200",
    ]


def why(site, catalogue, outcome="new", **options):
    results = compare(site, catalogue, **options)
    return explained(having(outcome, results)[0], results)[2]


def test_an_explanation_says_why_nothing_matched():
    site = [course(intake="Sep 2027")]
    assert why(site, ["BA Art"]).startswith("New: no active catalogue listing has this key")
    assert why(site, ["BA Art"], "deleted").startswith("Deleted: no site listing has the key")
    assert why(site, [course(intake="Jan 2028")]).endswith("has this course (January 2028), but not in this intake.")
    assert why(site, [course(intake="Jan 2028")], "deleted").endswith("(same name; its intake is January 2028).")
    assert why(site, [course(), course()]).startswith("A tie")
    assert why(site, [course(active=False)]).startswith("New: only a retired listing has this key")


@pytest.mark.parametrize(
    ("site", "catalogue", "obstacle"),
    [
        ([course(code="A1")], [course(code="B2")], "is no exact match (same name; registered again under a new code)"),
        (["Women in Film"], ["Film in Women"], "is no exact match (the same words in another order)"),
        (["Hàn"], ["Hán"], "is no exact match (the accents differ)"),
        ([course(campus="Leeds"), course(campus="York")], [course(campus="York")], "is matched with MSc Data Science"),
    ],
)
def test_an_explanation_names_the_listing_that_has_the_same_key(site, catalogue, obstacle):
    assert f"has this key, but {obstacle}" in why(site, catalogue)
    assert f"has this key, but {obstacle}" in why(catalogue, site, "deleted")


def test_an_explanation_of_a_rejected_pair_does_not_deny_their_key():
    memory = remembering(apart=[(course(), "c1")])
    for outcome in ("new", "deleted"):
        assert "has this key, but a reviewer has kept" in why([course()], [course()], outcome, memory=memory)
