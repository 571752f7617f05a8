"""A click on a large source reconciles only its own courses, and must be as careful as any other."""

import random
from dataclasses import replace

import pytest

from bot.workflow.decisions import checking
from bot.workflow.decisions.catch_up import catch_up_with_clicks
from tests.support.team import NEXT_YEAR, SOURCE, course_names

FILLER = [f"BA Subject {number}" for number in range(checking.LARGE_SOURCE)]


@pytest.fixture
def large(team):
    """The bot's own way of working, with one finding of each kind."""
    team.catalogue_holds(
        *FILLER, {"name": "MSc Law", "fee": "£9,000"}, {"name": "MSc Film", "fee": "£8,000"}, "MSc Dance", "MSc Geology"
    )
    changed = {"name": "MSc Law", "fee": "£9,500"}, {"name": "MSc Film", "fee": "£8,300"}
    team.site_lists(*FILLER, *changed, "PhD Astronomy", "MSc Geologgy")
    assert team.run().status == "ok"
    team.context = replace(team.context, has_workers=True)
    return team


def awaits_refresh(team):
    return team.context.store.sources.get(SOURCE).refresh_at is not None


def catch_up(team):
    team.clock.advance(seconds=10)
    catch_up_with_clicks(team.context)
    assert not awaits_refresh(team)


def test_one_click_after_another_is_carried_out_before_the_source_is_reconciled_again(large):
    assert [kind for kind, _ in large.asked()] == ["deleted", "modified", "suggested", "modified", "new"]
    receipt = large.decide("MSc Law", "confirm")
    assert large.undo(receipt).decided == 1
    assert large.stored("MSc Law")["fee"] == "£9,000"
    for finding in large.findings():
        assert large.decide(finding, "confirm").decided == 1
        assert awaits_refresh(large)
    assert len(large.context.store.sources.get(SOURCE).since_refresh.batches) == 7
    assert large.context.store.sources.get(SOURCE).backlog == ()
    assert large.stored("MSc Law")["fee"] == "£9,500"
    assert large.stored("MSc Geology")["aliases"] == ["MSc Geologgy"]
    assert large.stored("PhD Astronomy")["active"]
    assert not large.stored("MSc Dance")["active"]
    catch_up(large)
    assert large.asked() == []


@pytest.mark.slow
def test_the_question_that_follows_a_rejection_comes_once_the_reviewer_pauses(large):
    large.decide("MSc Geologgy", "reject")
    catch_up_with_clicks(large.context)
    assert awaits_refresh(large)
    catch_up(large)
    assert {("new", "MSc Geologgy"), ("deleted", "MSc Geology")} <= set(large.asked())
    assert large.finding("MSc Geologgy").answer.action == "reject"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clicked", "edited", "edit"),
    [
        ("MSc Law", "MSc Law", {"fee": "£1"}),
        ("MSc Law", "BA Subject 7", {"name": "Law MSc", "fee": "£9,500"}),
        ("PhD Astronomy", "BA Subject 7", {"name": "PhD Astronommy"}),
        ("PhD Astronomy", "MSc Film", {"name": "PhD Astronomy"}),
    ],
    ids=["its value", "a twin", "a new suggestion", "the document just written"],
)
def test_a_card_that_someone_has_outdated_between_two_clicks_is_refused(large, clicked, edited, edit):
    large.decide("MSc Film", "confirm")
    large.collection.update_one({"name": edited}, {"$set": edit})
    if edited == "BA Subject 7":
        large.collection.insert_one(large.stored("BA Subject 8") | {"_id": "again", "name": "BA Subject 7"})
    before = large.active()
    receipt = large.decide(clicked, "confirm")
    assert (receipt.decided, large.active()) == (0, before)
    assert "has changed since this was shown" in receipt.skipped[0].reason


@pytest.mark.slow
def test_undoing_a_decision_from_before_the_last_refresh_reconciles_the_whole_source(large):
    receipt = large.decide("PhD Astronomy", "reject")
    large.catalogue_holds("PhD Astronommy")
    catch_up(large)
    assert large.undo(receipt).decided == 1
    assert not awaits_refresh(large)
    assert large.finding("PhD Astronomy").kind == "suggested"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1])
def test_quick_clicks_leave_the_catalogue_as_whole_reconciliations_would(team, monkeypatch, seed):
    def outcome(source, context):
        chance, stored, listed = random.Random(seed), [], []
        for name in course_names(12):
            for month in chance.sample([1, 5, 9], chance.randint(1, 2)):
                fee, rise = chance.randrange(9000, 9900), chance.choice([0, 300])
                if chance.random() < 0.8:
                    stored.append({"name": name, "intake_month": month, "fee": f"£{fee:,}"})
                if chance.random() < 0.8:
                    title = name if len(name) % 3 else f"{name} (Online)"
                    listed.append({"name": title, "intake": f"{month:02}/{NEXT_YEAR}", "fee": f"£{fee + rise:,}"})
        team.catalogue_holds(*FILLER, *stored, source=source)
        team.site_lists(*FILLER, *listed, source=source)
        team.context = context
        assert team.run(source).status == "ok"
        cards = [each for each in team.findings() if each.source == source]
        cards.sort(key=lambda each: each.result.listing.content())
        decided = [team.decide(card, chance.choice(["confirm", "confirm", "reject"])).decided for card in cards]
        documents = team.collection.find({"source": source}, {"_id": 0, "source": 0})
        return decided, sorted(str(sorted(document.items())) for document in documents)

    monkeypatch.setattr(checking, "LARGE_SOURCE", 10**9)  # Which no worker sees.
    whole = outcome("southgate", team.context)
    assert outcome(SOURCE, replace(team.context, has_workers=True)) == whole
    assert sum(whole[0]) > 5
