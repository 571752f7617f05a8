"""Standing approvals: given on a card, used by later runs within their bounds, summed up, undone and withdrawn."""

import pytest

from tests.support.catalogues import run_with
from tests.support.faults import refused
from tests.support.team import FIRST, SOURCE, course_names

NAMES = course_names(8)
APPROVE = "Approve such changes in advance"


def priced(*fees):
    """The first courses at these fees, and the rest at £20,000."""
    fees = [*fees, *[20_000] * len(NAMES)]
    return [{"name": name, "fee": f"£{fee:,}"} for name, fee in zip(NAMES, fees, strict=False)]


def fees(team):
    return [int(team.stored(name)["fee"][1:].replace(",", "")) for name in NAMES]


def approve(team, percent=6, everywhere=False):
    """On the card of the last course, whose fee has risen by 1%."""
    team.catalogue_holds(*priced())
    run_with(team, *priced(*[20_000] * 7, 20_200))
    return team.approve_fee_rises(team.finding(NAMES[-1]), percent, everywhere)


def verify(team, source):
    team.catalogue_holds(*priced(), source=source)
    team.site_lists(*priced(), source=source)
    team.run(source)


@pytest.mark.slow
def test_an_approval_given_on_a_card_is_used_summed_up_undone_and_withdrawn(bot, team):
    team.catalogue_holds(*priced())
    team.site_lists(*priced(20_400, 20_600))
    bot.run()

    bot.first.select(APPROVE, bot.card("2 fees rose by 2% to 3%"))
    bot.first.wait_for_modal("fee rises of up to")
    bot.first.select("6%")
    bot.first.submit()
    bot.first.wait_for_ephemeral("fee rises of up to 6%")
    assert fees(team)[:3] == [20_400, 20_600, 20_000]

    team.site_lists(*priced(20_400, 20_600, 21_200, 20_100, 21_201, 19_900))
    bot.run()

    assert fees(team)[2:6] == [21_200, 20_100, 20_000, 20_000]
    assert [name for _, name in team.asked()] == NAMES[4:6]
    used = team.database.decisions.find({"choice.approval": {"$gt": ""}})
    assert [decision["by"] for decision in used] == [FIRST, FIRST]

    summary = bot.click("Undo", "Standing approvals confirmed 2 changes", bot.second)
    assert "2 undone" in summary and "Undo" not in summary.buttons
    bot.run()
    assert fees(team)[2:4] == [20_000, 20_000]

    bot.second.command("/intake digest")
    bot.slack.wait_for_message(f"fee rises of up to 6%, by @{FIRST}: 2 confirmed, 2 undone")

    bot.second.command("/intake approvals")
    bot.second.click("Withdraw", bot.second.wait_for_ephemeral("1 standing approval"))
    bot.second.wait_for_ephemeral("is withdrawn")
    team.site_lists(*priced(20_400, 20_600, 21_200, 20_100, 21_201, 19_900, 20_100))
    bot.run()
    assert fees(team)[6] == 20_000


@pytest.mark.slow
def test_the_summary_of_many_shows_its_undo(bot, team):
    def listed(rise):
        return [{"name": name, "fee": f"£{20_000 + rise:,}"} for name in course_names(60)]

    team.catalogue_holds(*listed(0))
    run_with(team, listed(100)[0], *listed(0)[1:])
    team.approve_fee_rises(team.finding(NAMES[0]), 6)
    team.site_lists(*listed(100))
    bot.run()

    assert "59 undone" in bot.click("Undo", "Standing approvals confirmed 59 changes")


def test_only_routine_cards_offer_an_approval(bot, team):
    team.catalogue_holds(*priced(), "MA Latin")
    team.site_lists(*priced(0, 24_000, 19_000), "BA Welsh")

    parent = bot.run()

    assert len(team.asked()) == 5
    assert not any(APPROVE in str(message.blocks) for message in bot.slack.thread(parent))


def test_nothing_is_confirmed_without_an_approval_or_for_another_source(team):
    approve(team)
    verify(team, "southfield")
    team.site_lists(*priced(20_100), source="southfield")

    assert team.run("southfield").approved == 0
    assert team.asked() == [("modified", NAMES[0])]


@pytest.mark.slow
def test_an_approval_for_all_sources_reaches_another(team):
    approve(team, everywhere=True)
    verify(team, "southfield")
    team.site_lists(*priced(20_100), source="southfield")

    assert "southfield: standing approvals confirmed 1 change" in team.intake("run", "southfield").err
    assert team.asked() == []


def test_small_rises_cannot_add_up_unseen(team):
    approve(team)
    run_with(team, *priced(21_000, *[20_000] * 6, 20_200))

    assert run_with(team, *priced(22_000, *[20_000] * 6, 20_200)).approved == 0
    assert (fees(team)[0], team.asked()) == (21_000, [("modified", NAMES[0])])


def test_what_a_held_run_found_waits_for_a_person_even_after_the_next_run(team):
    approve(team)
    team.site_lists(*priced(20_100)[:2])
    held = team.run()
    assert held.status == "held"

    assert (team.accept(held).approved, team.run().approved) == (0, 0)
    assert fees(team)[0] == 20_000
    assert len(team.active()) == len(NAMES)


@pytest.mark.slow
def test_a_narrower_approval_replaces_a_wider_one_and_none_passes_a_tenth(team):
    team.undo(approve(team, percent=9))
    card = team.finding(NAMES[-1])

    with refused():
        team.approve_fee_rises(card, 11)
    team.approve_fee_rises(card, 2)

    *_, listed = team.intake("approvals").out.strip().splitlines()
    assert "fee rises of up to 2%" in listed
    team.intake("approvals", "--withdraw", listed.split()[-1])
    assert "There are no standing approvals" in team.intake("approvals").err


@pytest.mark.slow
def test_what_an_approval_confirms_while_read_only_is_shown_as_pending_and_never_as_undone(team, local_slack):
    documents = [{"uni": SOURCE, "name": name, "fee": "£20,000", "live": True} for name in NAMES]
    fields = {"source": "uni", "name": "name", "fee": "fee", "active": "live"}
    team.use_collection(documents, fields=fields)
    run_with(team, *priced(20_200))
    team.approve_fee_rises(team.finding(NAMES[0]), 6)
    team.site_lists(*priced(20_200, 20_400, 20_600))
    with team.serving(local_slack) as bot:
        bot.run()
        summary = bot.card("Standing approvals confirmed 2 changes")
        assert "2 pending" in summary

    team.use_collection(fields=fields, allow_writes=True)
    with team.serving(local_slack) as bot:
        bot.first.click("Confirm all 3", local_slack.wait_for_message("now allows writes"))
        local_slack.wait_for(lambda: "pending" not in summary)
        bot.settle()

    assert fees(team)[:3] == [20_200, 20_400, 20_600]
    assert "undone" not in summary and summary.buttons == []
    run_with(team, *priced(20_200, 20_800, 20_600))
    assert team.asked() == [("modified", NAMES[1])]
