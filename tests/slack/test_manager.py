"""What a manager reads: a run's headline, and the digest's backlog and live fee changes."""

import io

import pytest
from openpyxl import load_workbook

from tests.support.catalogues import decide_group
from tests.support.team import FIRST, NEXT_YEAR, SECOND, course_names

pytestmark = pytest.mark.slow


def test_a_headline_counts_what_needs_a_person_after_a_rollover(bot, team):
    names = course_names(6)
    team.catalogue_holds(*({"name": name, "intake_year": NEXT_YEAR - 2} for name in names))
    team.site_lists(*names)
    team.run()
    decide_group(team)
    team.site_lists(*names, "BA Welsh")

    parent, terminal = bot.run(), team.intake("run", "northfield").out

    for told in (parent.visible, terminal):
        assert "1 finding to review: 1 new. 6 listings matched." in told
        assert "deleted" not in told.lower()
    assert team.json("run", "northfield")["counts"]["deleted"] == 6


def test_the_digest_gives_the_backlog_by_owner_and_the_large_fee_changes_that_are_live(bot, team):
    fees = {"MA Small": 11_000, "MA Large": 11_500, "MA Doubted": 15_000, "MA Undone": 12_500, "MA Open": 16_000}
    steady = [{"name": name, "fee": "£9,000"} for name in course_names(18)]
    team.catalogue_holds(*steady, *({"name": name, "fee": "£10,000"} for name in fees))
    team.add_source(owner=SECOND)
    team.site_lists(*steady, *({"name": name, "fee": f"£{fee:,}"} for name, fee in fees.items()))
    team.site_lists("BA Welsh", source="southgate")
    team.run()
    team.run("southgate")
    for name in ("MA Small", "MA Large", "MA Doubted"):
        team.decide(name, "confirm")
    team.undo(team.decide("MA Undone", "confirm"))

    bot.first.command("/intake digest")

    digest = bot.slack.wait_for_message("Large fee changes now live: 2")
    for told in (digest.visible, team.intake("digest", "--xlsx", "digest.xlsx").out):
        assert ": 2 open, 1 with a caution" in told
        assert "Nobody: 1 open" in told
        live = told.partition("now live: 2")[2]
        assert [name for name in fees if name in live] == ["MA Large", "MA Doubted"]
    book = load_workbook(io.BytesIO((team.folder / "digest.xlsx").read_bytes()))
    assert [*book["Backlog by owner"].values][1:] == [(SECOND, 2, 1, 0), ("Nobody", 1, 0, 0)]
    rows = [(row[1], row[4], bool(row[5]), row[6]) for row in book["Large fee changes live"].values][1:]
    assert rows == [("MA Doubted", 50, True, FIRST), ("MA Large", 15, False, FIRST)]


def test_a_fee_is_live_once_a_copy_holds_it_and_not_while_its_decision_is_pending(team):
    course = {"title": "MA Art", "uni": "northfield", "start": f"September {NEXT_YEAR - 2}", "price": "£10,000"}
    fields = {"name": "title", "source": "uni", "intake": "start", "fee": "price", "active": "live"}
    team.use_collection([course | {"live": True}], fields=fields)
    team.site_lists({"name": "MA Art", "fee": "£12,000"})
    team.run()
    assert team.decide("MA Art", "confirm").pending == 1
    assert team.json("digest")["live_fee_changes"] == []

    team.use_collection(fields=fields, allow_writes=True)
    team.intake("pending", "--write")

    [live] = team.json("digest")["live_fee_changes"]
    assert (live["change"]["before"], live["change"]["after"]) == ("£10,000", "£12,000")


def test_a_corrected_fee_is_judged_by_what_was_typed_and_not_by_the_sites_caution(team):
    steady = [{"name": name, "fee": "£9,000"} for name in course_names(18)]
    typed = {"MA Art": "£10,300", "MA Logic": "£12,000"}
    team.catalogue_holds(*steady, *({"name": name, "fee": "£10,000"} for name in typed))
    team.site_lists(*steady, *({"name": name, "fee": "£0"} for name in typed))
    team.run()

    for name, fee in typed.items():
        finding = team.finding(name)
        assert finding.caution
        team.decide(finding, "confirm", fee=fee)

    [live] = team.json("digest")["live_fee_changes"]
    assert (live["change"]["after"], bool(live["change"]["caution"])) == ("£12,000", False)


def test_scraped_text_stays_text_in_the_digest_and_in_why(bot, team):
    name = "MA <!channel> *Art* <https://evil.example|here>"
    team.catalogue_holds({"name": name, "fee": "£10,000"})
    team.site_lists({"name": name, "fee": "£12,000"})
    team.run()
    team.decide(name, "confirm")

    bot.first.command("/intake digest")
    digest = bot.slack.wait_for_message("Large fee changes now live: 1")
    bot.first.command("/intake why MA channel Art https evil.example here")
    why = bot.first.wait_for_ephemeral("Matched on")

    for message in (digest, why):
        assert "MA <!channel> ∗Art∗ <https://evil.example|here>" in message
        assert message.pings == {f"@{FIRST}"}
    assert name in team.intake("digest").out
