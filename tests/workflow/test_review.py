"""What each button means, and what later runs remember of it."""

import time
from datetime import UTC, datetime

import pytest

from tests.support.catalogues import decide_group, documents, only_group, reasons, run_with
from tests.support.faults import bug_in, refused
from tests.support.site import Reply
from tests.support.team import FIRST, NEXT_YEAR, SECOND, SEPTEMBER, SOURCE, course_names
from tests.support.traffic import before_first_write

JANUARY = f"January {NEXT_YEAR + 1}"
LAW = {"name": "MSc Law", "fee": "£18,000"}
DEARER_LAW = LAW | {"fee": "£19,000"}
NAMES = course_names(3)


def in_year(year, names=NAMES, **values):
    return [{"name": name, "intake": f"September {year}", **values} for name in names]


def edit(team, name, **fields):
    team.collection.update_one({"name": name}, {"$set": fields})


# One queue, with memory


def test_a_question_is_one_finding_however_many_runs_see_it_and_closes_when_it_fixes_itself(team):
    team.catalogue_holds(LAW)
    opened = [run_with(team, DEARER_LAW).opened for _ in range(2)]
    assert opened == [{"modified": 1}, {}]
    assert team.asked() == [("modified", "MSc Law")]

    run_with(team, LAW)

    assert team.asked() == []


def test_what_was_rejected_stays_quiet_until_the_site_changes_again(team):
    team.catalogue_holds(LAW, "MA Latin")
    run_with(team, DEARER_LAW, "BEng Robotics")
    for finding in team.findings():
        team.decide(finding, "reject")

    run_with(team, LAW | {"fee": "GBP 19000"}, "Robotics (BEng)")
    assert team.asked() == []
    run_with(team, LAW | {"fee": "£20,000"}, {"name": "BEng Robotics", "fee": "£9,000"})
    assert team.asked() == [("new", "BEng Robotics"), ("modified", "MSc Law")]


def test_a_confirmed_change_that_is_reverted_by_hand_is_news_again(team):
    team.catalogue_holds(LAW)
    run_with(team, DEARER_LAW)
    team.decide("MSc Law", "confirm")
    edit(team, "MSc Law", fee=LAW["fee"])

    assert team.run().opened == {"modified": 1}
    assert team.finding("MSc Law").answer is None


@pytest.mark.parametrize("action", ["confirm", "alias"])
def test_a_tie_needs_a_choice_and_then_stays_settled(team, action):
    team.catalogue_holds(LAW | {"campus": "Leeds"}, LAW | {"campus": "London"})
    leeds, london = (str(document["_id"]) for document in documents(team))
    run_with(team, LAW)
    assert team.finding("MSc Law").result.tie
    assert "several catalogue listings fit" in reasons(team.decide("MSc Law", "confirm"))

    team.decide("MSc Law", action, london)
    run_with(team, DEARER_LAW)

    asked = {(finding.kind, finding.result.catalogue.id) for finding in team.findings()}
    assert asked == {("modified", london), ("deleted", leeds)}


def test_a_retired_listing_that_returns_is_reactivated_each_time(team):
    team.catalogue_holds(LAW, "MA Latin")
    for _ in range(2):
        assert run_with(team, "MA Latin").opened == {"deleted": 1}
        team.decide("MSc Law", "confirm")
        assert team.stored("MSc Law")["active"] is False

        run_with(team, "MA Latin", DEARER_LAW)
        assert any("reactivates" in card.promise for card in team.cards())
        team.decide("MSc Law", "confirm")

        assert (team.stored("MSc Law")["active"], team.stored("MSc Law")["fee"]) == (True, "£19,000")
        assert team.asked() == []


def test_a_month_with_no_year_is_the_next_such_intake_and_past_ones_are_not_news(team):
    team.clock.set(datetime(NEXT_YEAR, 3, 1, tzinfo=UTC))
    team.catalogue_holds(*(LAW | {"intake_year": NEXT_YEAR + years} for years in (-1, 0, 1)))
    run_with(team, DEARER_LAW | {"intake": "September"})

    team.decide("MSc Law", "confirm")

    assert [document["fee"] for document in documents(team)] == ["£18,000", "£19,000", "£18,000"]
    assert team.asked() == []


def test_a_site_listing_with_no_intake_deletes_none_of_its_courses_intakes(team):
    team.catalogue_holds(LAW, LAW | {"intake_month": 1, "intake_year": NEXT_YEAR + 1})

    run_with(team, LAW | {"intake": ""})

    assert team.asked() == []


def test_an_open_deletion_closes_once_its_intake_has_passed(team):
    team.catalogue_holds(LAW, {"name": "MA Latin", "intake_year": NEXT_YEAR + 1})
    run_with(team, {"name": "MA Latin", "intake": f"September {NEXT_YEAR + 1}"})
    assert team.asked() == [("deleted", "MSc Law")]

    team.clock.set(datetime(NEXT_YEAR, 11, 1, tzinfo=UTC))
    team.run()

    assert team.asked() == []
    assert team.stored("MSc Law")["active"] is True


def test_a_failed_detail_page_leaves_its_open_finding_alone(team):
    steady = course_names(40)[18:]
    team.catalogue_holds(LAW, *steady)
    team.add_source(
        fields={"name": "h3", "intake": ".start", "url": "a::attr(href)"}, detail={"fields": {"fee": ".fee"}}
    )
    for name in ("MSc Law", *steady):
        team.university["/course/" + "-".join(name.lower().split())] = "<p class=fee>£19,000</p>"
    run_with(team, "MSc Law", *steady)
    asked, before = team.findings(), documents(team)
    law = next(finding for finding in asked if finding.result.listing.name == "MSc Law")

    team.university["/course/msc-law"] = Reply("Forbidden", 403)
    assert team.run().status == "ok"

    assert team.findings() == asked
    assert "its page failed" in reasons(team.decide(law, "confirm"))
    assert documents(team) == before


# Alias


def test_an_alias_names_every_intake_of_the_course_in_that_source_only(team):
    team.catalogue_holds(LAW, LAW | {"intake_month": 1, "intake_year": NEXT_YEAR + 1})
    team.catalogue_holds(LAW, source="elsewhere")
    run_with(team, {"name": "Jurisprudence", "intake": f"{SEPTEMBER}, {JANUARY}"})

    team.decide(team.findings()[0], "alias", "MSc Law")

    assert [document["aliases"] for document in documents(team)] == [["Jurisprudence"], ["Jurisprudence"], []]
    assert team.asked() == []


def test_a_rejected_pair_can_still_be_joined_by_alias(team):
    team.catalogue_holds("MSc Cyber Resiliance")
    run_with(team, "MSc Cyber Resilience")
    team.decide("MSc Cyber Resilience", "reject")

    team.decide("MSc Cyber Resilience", "alias", "MSc Cyber Resiliance")

    assert team.asked() == []


def test_a_deleted_listing_that_is_a_new_one_in_another_intake_moves_there(team):
    team.catalogue_holds(LAW)
    run_with(team, {"name": "Jurisprudence", "intake": JANUARY, "fee": "£19,000"})

    team.decide("MSc Law", "alias", "Jurisprudence")

    stored = team.stored("MSc Law")
    assert (stored["intake_month"], stored["aliases"], stored["fee"]) == (1, ["Jurisprudence"], "£18,000")
    assert team.asked() == [("modified", "Jurisprudence")]


def test_a_link_ends_when_its_document_moves_to_another_intake(team):
    team.catalogue_holds(LAW)
    run_with(team, "Jurisprudence")
    team.decide("Jurisprudence", "alias", "MSc Law")

    edit(team, "MSc Law", intake_month=12)

    assert team.run().counts["matched"] == 0


def test_alias_to_none_splits_a_match(team):
    team.catalogue_holds(LAW)
    run_with(team, DEARER_LAW)

    team.decide("MSc Law", "alias", "none")

    assert sorted(team.asked()) == [("deleted", "MSc Law"), ("new", "MSc Law")]


def test_an_alias_cannot_take_a_listing_that_is_matched(team):
    team.catalogue_holds(LAW)
    run_with(team, LAW, "Jurisprudence")

    assert "one to one" in reasons(team.decide("Jurisprudence", "alias", "MSc Law"))
    assert team.stored("MSc Law")["aliases"] == []


def test_adding_one_intake_of_a_new_course_does_not_outdate_the_card_of_the_next(team):
    run_with(team, {"name": "MSc Law", "intake": f"{SEPTEMBER}, {JANUARY}"})

    assert [team.decide(finding, "confirm").decided for finding in team.findings()] == [1, 1]


# Outdated cards


@pytest.mark.parametrize(
    "change",
    [
        lambda team: run_with(team, LAW | {"fee": "£20,000"}),
        lambda team: edit(team, "MSc Law", fee="£18,500"),
        lambda team: edit(team, "MSc Law", active=False),
        lambda team: team.collection.delete_many({}),
    ],
    ids=["site", "edited", "retired", "removed"],
)
def test_an_outdated_card_never_writes(team, change):
    team.catalogue_holds(LAW)
    run_with(team, DEARER_LAW)
    shown = team.finding("MSc Law")
    change(team)
    before = documents(team)

    assert "has changed since this was shown" in reasons(team.decide(shown, "confirm"))
    assert documents(team) == before
    assert team.finding("MSc Law").fingerprint != shown.fingerprint


def test_an_edit_between_the_check_and_the_write_survives(team):
    team.catalogue_holds(*(LAW | {"name": name} for name in NAMES))
    run_with(team, *in_year(NEXT_YEAR, fee="£19,000"))

    with before_first_write("listings", lambda: edit(team, NAMES[1], fee="£1")):
        receipt = decide_group(team)

    assert reasons(receipt) == f"{NAMES[1]}: its document was edited at the same moment"
    assert [document["fee"] for document in documents(team)] == ["£19,000", "£1", "£19,000"]
    assert team.finding(NAMES[1]).result.changes == {"fee": ("£1", "£19,000")}


def test_a_click_that_cannot_be_planned_does_not_block_its_source(team):
    run_with(team, LAW)
    with bug_in("planning a decision"):
        assert "unexpected ZeroDivisionError" in reasons(team.decide("MSc Law", "confirm"))

    assert team.decide("MSc Law", "confirm").decided == 1


# Undo


@pytest.mark.slow
def test_undo_reverses_every_kind_of_decision_and_reopens_its_question(team):
    team.catalogue_holds(LAW, "MA Latin", "MSc Cyber Resiliance", "MA Film")
    run_with(team, DEARER_LAW, "BEng Robotics", "MSc Cyber Resilience", "MA Film")
    before, asked = team.active(), team.asked()
    aliases = {"MSc Law": "none", "MA Latin": "BEng Robotics"}

    for finding in team.findings():
        for action in ("confirm", "reject", "alias"):
            target = aliases.get(finding.result.listing.name, "MA Latin") * (action == "alias")
            receipt = team.decide(finding, action, target)
            assert receipt.decided == 1 and team.asked() != asked
            assert team.undo(receipt).decided == 1
            assert (team.active(), team.asked()) == (before, asked)
    with refused("nothing to undo"):
        team.undo(receipt)


def test_confirming_again_after_undo_adds_no_duplicate_and_the_listing_lives_on_as_any_other(team):
    run_with(team, LAW, "MA Film")
    team.undo(team.decide("MSc Law", "confirm"))
    assert team.stored("MSc Law")["active"] is False

    team.decide("MSc Law", "confirm")
    assert team.stored("MSc Law")["active"] is True
    run_with(team, "MA Film")
    team.decide("MSc Law", "confirm")
    run_with(team, "MA Film", LAW)

    assert team.finding("MSc Law").result.suggestions[0].listing.id == str(team.stored("MSc Law")["_id"])


def test_undo_refuses_a_field_edited_since_but_not_for_an_edit_elsewhere(team):
    team.catalogue_holds(*(LAW | {"name": name} for name in NAMES))
    run_with(team, *in_year(NEXT_YEAR, fee="£19,000"))
    receipt = decide_group(team)
    edit(team, NAMES[0], fee="£25,000")
    edit(team, NAMES[1], blurb="Rewritten")

    undone = team.undo(receipt)

    assert reasons(undone) == f"{NAMES[0]}: fee has been edited since: it was set to “£19,000” and is now “£25,000”"
    assert [document["fee"] for document in documents(team)] == ["£25,000", "£18,000", "£18,000"]
    assert team.stored(NAMES[1])["blurb"] == "Rewritten"
    assert team.json("history")[1]["state"] == "1 still stand"


def test_undo_refuses_to_retire_an_added_listing_that_was_edited_since(team):
    run_with(team, LAW)
    receipt = team.decide("MSc Law", "confirm")
    edit(team, "MSc Law", campus="Leeds")

    assert "campus has been edited since" in reasons(team.undo(receipt))
    assert team.stored("MSc Law")["active"] is True


# Groups


def test_a_group_leaves_out_unticked_outdated_and_later_members(team):
    names = course_names(5)
    team.catalogue_holds(*(LAW | {"name": name} for name in names))
    run_with(team, *in_year(NEXT_YEAR, names[:4], fee="£19,000"), LAW | {"name": names[4]})
    card = only_group(team)
    run_with(team, *in_year(NEXT_YEAR, names, fee="£19,000"))
    edit(team, names[1], fee="£18,500")

    receipt = decide_group(team, card, unticked=[0])

    assert (receipt.decided, [skip.name for skip in receipt.skipped]) == (2, [names[1]])
    assert [name for _, name in team.asked()] == [names[0], names[1], names[4]]
    team.run()
    assert team.finding(names[0]).group == ""
    assert decide_group(team, card).decided == 0


def test_a_kept_rule_matches_later_courses_until_it_is_undone(team, bot):
    team.catalogue_holds(*NAMES, "MSc Zoology")
    renamed = [f"{name} (Taught)" for name in NAMES]
    run_with(team, *renamed, "MSc Zoology")
    card = only_group(team)
    decide_group(team, card)

    kept = team.keep_as_rule(card)
    run_with(team, *renamed, "MSc Zoology (Taught)")

    assert team.asked() == []
    assert card.roster.label in bot.first.answer_to(f"/intake sources {SOURCE}")
    assert "rule of this source already" in reasons(team.keep_as_rule(card))
    team.undo(kept)
    assert team.asked() == [("suggested", "MSc Zoology (Taught)")]
    assert card.roster.label not in bot.first.answer_to(f"/intake sources {SOURCE}")


def test_each_years_rollover_is_one_card_that_copies_and_leaves_last_year_alone(team):
    team.catalogue_holds(*(LAW | {"name": name, "blurb": f"About {name}"} for name in NAMES))
    for year in range(NEXT_YEAR + 1, NEXT_YEAR + 4):
        team.clock.set(datetime(year - 1, 6 + year % 2 * 5, 1, tzinfo=UTC))  # Before or after last year's start.
        before = documents(team)
        run_with(team, *in_year(year, fee=f"£{year * 10:,}"))
        [card] = team.cards()
        assert card.roster.label.startswith(f"moved from September {year - 1} to September {year}")

        decide_group(team, card)

        assert documents(team)[: len(before)] == before
        copies = {(one["name"], one["blurb"], one["fee"]) for one in team.collection.find({"intake_year": year})}
        assert copies == {(name, f"About {name}", f"£{year * 10:,}") for name in NAMES}
        assert (team.run().opened, team.asked()) == ({}, [])


def test_a_rollover_can_be_undone_and_confirmed_again_without_duplicates(team):
    team.catalogue_holds(*NAMES)
    before = team.active()
    run_with(team, *in_year(NEXT_YEAR + 1))

    team.undo(decide_group(team))
    assert team.active() == before
    decide_group(team)

    assert len(team.active()) == len(documents(team)) == 6
    assert team.asked() == []


# Why, and history


def test_why_and_history_tell_a_courses_story_by_either_name(team):
    team.catalogue_holds(LAW)
    run_with(team, "Jurisprudence", "BEng Robotics")
    team.decide("Jurisprudence", "alias", "MSc Law")
    team.undo(team.decide("BEng Robotics", "reject"))

    for name in ("law, msc", "JURISPRUDENCE"):
        answer, story = team.json("why", name), ["“Jurisprudence” is “MSc Law”"]
        assert [listing["outcome"] for listing in answer["listings"]] == ["matched"]
        assert [entry["summary"] for entry in answer["decisions"]] == story
        assert [entry["summary"] for entry in team.json("history", name)] == story
    assert "Its finding is open." in team.intake("why", "BEng Robotics").out
    assert [(one["action"], one["who"], one["undoable"], one["state"]) for one in team.json("history", SOURCE)] == [
        ("undo", SECOND, False, None),
        ("reject", FIRST, False, "undone"),
        ("alias", FIRST, True, None),
    ]
    assert "Nearest: BEng Robotics" in team.refusal("why", "BEng Robotic")


def test_a_decision_records_who_when_before_and_after(team):
    team.catalogue_holds(LAW)
    run_with(team, DEARER_LAW)
    team.clock.set(datetime(NEXT_YEAR, 2, 3, 12, tzinfo=UTC))

    [decision] = team.decisions(team.decide("MSc Law", "confirm", by=SECOND))

    [write] = decision.writes
    assert (decision.by, decision.at.month, decision.at.day) == (SECOND, 2, 3)
    assert write[:3] == (team.stored("MSc Law")["_id"], (("fee", "£18,000"),), (("fee", "£19,000"),))


def test_a_listing_added_since_the_scrape_is_not_called_deleted_until_the_site_is_read_again(team):
    team.site_lists("MSc Law")
    team.run()
    time.sleep(1)  # An ObjectId counts whole seconds.
    team.catalogue_holds("MA Art")

    team.decide("MSc Law", "confirm")
    before_the_next_run = team.asked()
    team.run()

    assert (before_the_next_run, team.asked()) == ([], [("deleted", "MA Art")])
