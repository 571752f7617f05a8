"""A click reads only the courses on its card, and must be as careful as if it had read them all."""

import random
from collections import Counter

import pytest
from bson import ObjectId

from tests.support.faults import calls_of
from tests.support.team import NEXT_YEAR, SEPTEMBER, SOURCE, course_names

FILLER = [f"BA Subject {number}" for number in range(30)]
OUTDATED = "has changed since this was shown"
MAPPING = {"source": "university", "name": "title", "intake": "start", "fee": "fee", "aliases": "aka", "active": "live"}


@pytest.fixture
def large(team):
    """With findings of each kind."""
    law = {"name": "MSc Law", "fee": "£9,000"}
    team.catalogue_holds(*FILLER, law, {"name": "MSc Film", "fee": "£8,000"}, "MSc Dance", "MSc Geology")
    changed = {"name": "MSc Law", "fee": "£9,500"}, {"name": "MSc Film", "fee": "£8,300"}
    team.site_lists(*FILLER, *changed, "PhD Astronomy", "BA Ballet", "MSc Geologgy")
    assert team.run().status == "ok"
    with team.with_large_sources():
        yield team


def waiting(team):
    return sum(part.size for part in team.source().backlog)


def test_clicks_are_carried_out_without_reconciling_and_the_rest_catches_up(large):
    with calls_of("reconciling") as reconciling:
        for name, action in (("MSc Law", "confirm"), ("MSc Dance", "confirm"), ("MSc Geologgy", "rename")):
            assert large.undo(large.decide(name, action)).decided == 1
        assert (large.stored("MSc Law")["fee"], waiting(large)) == ("£9,000", 6)
        assert large.decide("MSc Dance", "alias", large.finding("BA Ballet").id).decided == 1
        assert waiting(large) == 4
        for finding in large.findings():
            assert large.decide(finding, "confirm").decided == 1
    assert (reconciling.call_count, waiting(large)) == (0, 0)
    assert large.stored("MSc Law")["fee"] == "£9,500"
    assert large.stored("MSc Geology")["aliases"] == ["MSc Geologgy"]
    assert large.stored("MSc Dance")["aliases"] == ["BA Ballet"]
    assert large.stored("PhD Astronomy")["active"]
    large.reviewers_pause()
    assert (large.asked(), large.source().tally.counts["matched"]) == ([], len(FILLER) + 5)


@pytest.mark.parametrize(
    ("clicked", "target"), [("BA Ballet", "msc dance"), ("BA Ballet", "its id"), ("MSc Dance", "ba ballet")]
)
def test_an_alias_finds_its_target_by_id_or_by_name(large, clicked, target):
    target = str(large.stored("MSc Dance")["_id"]) if target == "its id" else target
    with calls_of("reconciling") as reconciling:
        assert large.decide(clicked, "alias", target).decided == 1
    assert reconciling.call_count == 0
    assert {name for _, name in large.asked()}.isdisjoint({"BA Ballet", "MSc Dance"})


def test_matching_stays_one_to_one_between_refreshes(large):
    assert "already matched to the site's “MSc Law”" in large.decide("BA Ballet", "alias", "MSc Law").skipped[0].reason
    large.decide("PhD Astronomy", "confirm")
    assert "already matched" in large.decide("BA Ballet", "alias", "PhD Astronomy").skipped[0].reason
    large.decide("MSc Geologgy", "confirm")
    assert "already matched" in large.decide("BA Ballet", "alias", "MSc Geology").skipped[0].reason


def test_an_alias_settles_the_courses_other_intakes_before_they_can_be_added(team):
    team.catalogue_holds(*FILLER, "MSc Dance", {"name": "MSc Dance", "intake_month": 1})
    team.site_lists(*FILLER, "BA Ballet", {"name": "BA Ballet", "intake": f"January {NEXT_YEAR}"})
    team.run()
    first, second = (finding for finding in team.findings() if finding.kind == "new")
    with team.with_large_sources():
        team.decide(first, "alias", "MSc Dance")
        assert team.decide(second, "confirm").decided == 0
    assert len(team.active()) == len(FILLER) + 2


def test_a_rule_is_kept_and_undone_without_reconciling_and_counts_for_the_next_click(team):
    names = course_names(6)
    team.catalogue_holds(*FILLER, *names)
    team.site_lists(*FILLER, *(f"{name} (Hons)" for name in names))
    team.run()
    [group], member = team.groups(), team.findings()[0]
    with team.with_large_sources():
        with calls_of("reconciling") as reconciling:
            assert team.undo(team.keep_as_rule(group)).decided == 1
            assert team.keep_as_rule(group).decided == 1
            assert "already" in team.keep_as_rule(group).skipped[0].reason
        assert reconciling.call_count == 0
        assert "no longer a question" in team.decide(member, "confirm").skipped[0].reason


def test_the_question_that_follows_a_rejection_comes_once_the_reviewer_pauses(large):
    large.decide("MSc Geologgy", "reject")
    assert ("new", "MSc Geologgy") not in large.asked()
    large.reviewers_pause()
    assert {("new", "MSc Geologgy"), ("deleted", "MSc Geology")} <= set(large.asked())
    assert large.finding("MSc Geologgy").answer.action == "reject"


@pytest.mark.parametrize(
    ("clicked", "edited", "edit"),
    [
        ("MSc Law", "MSc Law", {"fee": "£1"}),
        ("MSc Law", "MSc Law", {"active": False}),
        ("MSc Law", "MSc Law", {"source": "southgate"}),
        ("MSc Law", None, {"name": "Law MSc", "fee": "£9,500"}),
        ("MSc Dance", "MSc Dance", {"name": "BA Ballet"}),
        ("MSc Geologgy", "MSc Geology", {"intake_year": NEXT_YEAR + 3}),
        ("PhD Astronomy", None, {"name": "Doctor of Philosophy in Astronomy"}),
        ("PhD Astronomy", None, {"name": "PhD Astronommy"}),
        ("PhD Astronomy", None, {"_id": "typed by hand", "name": "PhD in Astronomy"}),
        ("PhD Astronomy", None, {"_id": ObjectId(b"0" * 12), "name": "PhD in Astronomy"}),
        ("PhD Astronomy", "MSc Dance", {"aliases": ["PhD Astronomy"]}),
        ("PhD Astronomy", "MSc Film", {"name": "PhD Astronomy"}),
    ],
)
def test_a_card_that_someone_has_outdated_between_two_clicks_writes_nothing(large, clicked, edited, edit):
    large.decide("MSc Film", "confirm")
    if edited:
        large.collection.update_one({"name": edited}, {"$set": edit})
    else:
        large.catalogue_holds(edit)
    before = large.active()
    receipt = large.decide(clicked, "confirm")
    assert (receipt.decided, large.active()) == (0, before)
    assert OUTDATED in receipt.skipped[0].reason


@pytest.mark.parametrize("has_own_ids", [False, True])
@pytest.mark.parametrize(
    ("edited", "title"), [(None, "Ph.D. Ástronomy"), ("Dance", "astronomy (Ph.D.)"), (None, "BA Weaving")]
)
def test_an_insert_never_duplicates_what_a_team_has_put_in_its_own_collection(team, has_own_ids, edited, title):
    def document(name):
        own_id = {"_id": name} if has_own_ids else {}
        return own_id | {"university": SOURCE, "title": name, "start": SEPTEMBER, "live": True}

    team.use_collection([*map(document, [*FILLER, "Dance"])], fields=MAPPING, allow_writes=True)
    team.site_lists(*FILLER, "PhD Astronomy")
    team.run()
    if edited:
        team.collection.update_one({"title": edited}, {"$set": {"title": title}})
    else:
        team.collection.insert_one(document(title))
    with team.with_large_sources():
        assert team.decide("PhD Astronomy", "confirm").decided == (title == "BA Weaving")


def test_undoing_a_decision_from_before_the_last_refresh_does_not_trust_its_old_card(large):
    card = large.finding("PhD Astronomy")
    receipt = large.decide(card, "reject")
    large.catalogue_holds("PhD Astronommy")
    large.reviewers_pause()
    assert large.undo(receipt).decided == 1
    assert OUTDATED in large.decide(card, "confirm").skipped[0].reason
    assert large.finding("PhD Astronomy").kind == "suggested"


def test_undoing_an_older_alias_outdates_the_cards_of_other_courses(team):
    team.catalogue_holds(*FILLER, "MSc Geology")
    team.site_lists(*FILLER, "BA Ballet")
    team.run()
    mistake = team.decide("BA Ballet", "alias", "MSc Geology")
    team.site_lists(*FILLER, "BA Ballet", "MSc Geologgy")
    team.run()
    card = team.finding("MSc Geologgy")
    with team.with_large_sources():
        assert team.undo(mistake).decided == 1
        assert OUTDATED in team.decide(card, "confirm").skipped[0].reason


def test_a_spoilt_document_keeps_no_other_from_being_undone_and_can_be_undone_once_mended(large):
    first = large.decide_together([large.finding("MSc Law"), large.finding("MSc Film")], "confirm")
    large.collection.update_one({"name": "MSc Law"}, {"$set": {"campus": {"city": "Leeds"}}})
    assert large.undo(first).decided == 2
    large.collection.update_one({"name": "MSc Law"}, {"$unset": {"campus": ""}})
    large.reviewers_pause()
    second = large.decide("MSc Law", "confirm")
    large.collection.update_one({"name": "MSc Law"}, {"$set": {"campus": {"city": "Leeds"}}})
    large.reviewers_pause()
    large.collection.update_one({"name": "MSc Law"}, {"$unset": {"campus": ""}})
    assert (large.undo(second).decided, large.stored("MSc Law")["fee"]) == (1, "£9,000")


@pytest.mark.parametrize("in_one_batch", [False, True])
@pytest.mark.parametrize("order", [("new", "modified"), ("modified", "new"), ("deleted", "new")])
def test_a_new_intake_gets_its_own_fee_whatever_was_just_done_to_its_sibling(team, order, in_one_batch):
    january = f"January {NEXT_YEAR + 1}"
    basics = {"university": SOURCE, "start": [SEPTEMBER], "fee": "£9,000", "live": True}
    team.use_collection([basics | {"title": name} for name in (*FILLER, "MSc Law")], fields=MAPPING, allow_writes=True)
    september = [] if "deleted" in order else [{"name": "MSc Law", "fee": "£9,500"}]
    team.site_lists(*FILLER, *september, {"name": "MSc Law", "fee": "£9,000", "intake": january})
    team.run()
    if team.findings()[0].kind == "suggested":
        team.decide("MSc Law", "reject")
    cards = [finding for kind in order for finding in team.findings() if finding.kind == kind]
    with team.with_large_sources():
        for part in [cards] if in_one_batch else [[card] for card in cards]:
            team.decide_together(part, "confirm")
        team.reviewers_pause()
        for finding in team.findings():  # Its card was outdated, and has been drawn again.
            if finding.kind == "new":
                team.decide(finding, "confirm")
    offered = [each for each in team.collection.find({"title": "MSc Law", "live": True}) if january in each["start"]]
    assert [each["fee"] for each in offered] == ["£9,000"]


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_hurried_clicks_and_outside_writes_adds_a_listing_twice(team, seed):
    chance, stored, listed = random.Random(seed), [], []
    for name in course_names(7):
        title = chance.choice([name, name, f"{name} (Online)", f"Cert {name[:3:-1]}"])
        for month in chance.sample([1, 5, 9], chance.randint(1, 3)):
            if chance.random() < 0.7:
                stored.append({"name": name, "intake_month": month, "fee": "£9,000"})
            if chance.random() < 0.8:
                listed.append({"name": title, "intake": f"{month:02}/{NEXT_YEAR}", "fee": "£9,300"})
    team.catalogue_holds(*FILLER, *stored)
    team.site_lists(*FILLER, *listed)
    assert team.run().status == "ok"

    def held():
        names = ((name, one) for one in team.active() for name in (one["name"], *one["aliases"]))
        return Counter((name.casefold(), one["intake_month"]) for name, one in names)

    cards, decided = sorted(team.findings(), key=lambda card: card.result.listing.content()), 0
    with team.with_large_sources():
        for card in chance.sample(cards, len(cards)):
            listing, action = card.result.listing, chance.choice(["confirm", "confirm", "confirm", "alias", "reject"])
            if card.kind == "new" and chance.random() < 0.3:
                month = {"Jan": 1, "May": 5, "Sep": 9}[listing.intake[:3]]
                team.catalogue_holds({"name": listing.name.upper(), "intake_month": month})
            before, size = held(), len(team.active())
            receipt = team.decide(card, action, chance.choice(stored)["name"] if action == "alias" else "")
            if len(team.active()) > size:
                assert all(key not in before for key in held() - before)
            if receipt.decided and chance.random() < 0.2:
                team.undo(receipt)
            decided += receipt.decided
        team.reviewers_pause()
    assert decided > 2
    assert waiting(team) == len(team.findings())


@pytest.mark.parametrize("held_as", [{"name": "BA Subject 7"}, {"source": "elsewhere"}])
def test_a_document_renamed_or_moved_in_under_another_spelling_is_not_duplicated(team, held_as):
    team.catalogue_holds({"name": "PHD  astronomy", "source": "elsewhere"}, *FILLER)
    team.site_lists(*FILLER, "PhD Astronomy")
    team.run()
    team.collection.update_one(held_as, {"$set": {"name": "PHD  astronomy", "source": SOURCE}})

    with team.with_large_sources():
        assert team.decide("PhD Astronomy", "confirm").decided == 0

    assert not team.collection.find_one({"name": "PhD Astronomy"})


def test_an_addition_can_be_confirmed_again_straight_after_its_undo(large):
    large.undo(large.decide("PhD Astronomy", "confirm"))

    assert large.decide("PhD Astronomy", "confirm").decided == 1
    assert large.stored("PhD Astronomy")["active"]
