"""A queue shared by a team: owners, filters, hundreds of sources, and ticking several findings."""

import pytest
import yaml

from tests.support.team import FIRST, NEXT_YEAR, SECOND, course_names


def lists_one(team, source, name, month="September", **settings):
    team.add_source(source, **settings)
    team.site_lists({"name": name, "intake": f"{month} {NEXT_YEAR}"}, source=source)
    team.run(source)


def reprices(team, fees, *others, source="northfield"):
    """Each fee was £10,000. Steady courses keep the run from being held."""
    steady = [{"name": name, "fee": "£9,000"} for name in course_names(12)]
    team.catalogue_holds(*steady, *({"name": name, "fee": "£10,000"} for name in fees), source=source)
    team.site_lists(*steady, *({"name": name, "fee": fee} for name, fee in fees.items()), *others, source=source)
    assert team.run(source).status == "ok"


def settings_in(source_file):
    loaded = yaml.safe_load(source_file)
    return loaded[0] if isinstance(loaded, list) else loaded


def shown(view, *names):
    return sorted((name for name in names if name in view), key=view.visible.index)


def test_a_queue_opens_on_own_sources_then_unowned_with_everything_one_click_away(bot, team):
    bot.slack.add_group("S0DESK", [FIRST])
    lists_one(team, "mine", "MA Mine", "November", owner=FIRST)
    lists_one(team, "desk", "BA Desk", "October", owner="S0DESK")
    lists_one(team, "theirs", "LLM Theirs", "January", owner=SECOND)
    lists_one(team, "loose", "BSc Loose", "March")
    lists_one(team, "named", "MBA Named", "April", owner="Admissions")
    names = ("MA Mine", "BA Desk", "LLM Theirs", "BSc Loose", "MBA Named")

    bot.first.open_home()
    home = bot.first.wait_for_home("First the 2 in your sources, then 2 that nobody owns")
    assert shown(home, *names) == ["BA Desk", "MA Mine", "BSc Loose", "MBA Named"]

    bot.first.click("Show everything")
    home = bot.first.wait_for_home("The team's queue")
    assert shown(home, *names) == ["LLM Theirs", "BSc Loose", "MBA Named", "BA Desk", "MA Mine"]
    bot.first.click("Confirm", near="LLM Theirs")
    assert "The team's queue" in bot.first.wait_for_home("1 decision made")
    bot.second.command("/intake queue")
    assert shown(bot.second.wait_for_ephemeral("sources have 2"), *names) == ["BSc Loose", "MBA Named"]


def test_cautions_lead_and_trivia_trail_whether_grouped_or_not(bot, team):
    blank = [{"name": name, "intake_month": 1} for name in ("BA Welsh", "BA Irish")]
    team.catalogue_holds(*blank)
    filled = [{"name": each["name"], "intake": f"January {NEXT_YEAR}", "fee": "£8,000"} for each in blank]
    reprices(team, {"MA Art": "£10,300", "MA Logic": "£10,400", "LLM Tax": "£15,000", "LLM Sea": "£15,500"}, *filled)

    bot.first.command("/intake queue")

    queue = bot.first.wait_for_ephemeral("6 findings, ⚠️ 2 with a caution")
    assert shown(queue, "MA Art", "LLM Tax", "BA Welsh") == ["LLM Tax", "MA Art", "BA Welsh"]


@pytest.mark.slow
def test_field_and_caution_filter_slack_and_the_terminal_alike(bot, team):
    reprices(team, {"MA Art": "£10,300", "LLM Tax": "£15,000"}, "BA Welsh")
    names = ("MA Art", "LLM Tax", "BA Welsh")
    bot.first.command("/intake queue")

    bot.first.select("Fee", bot.first.wait_for_ephemeral("3 findings"))
    queue = bot.first.wait_for_ephemeral("2 findings")
    assert shown(queue, *names) == ["LLM Tax", "MA Art"]
    bot.first.select("Routine only", queue)
    assert shown(bot.first.wait_for_ephemeral("1 finding"), *names) == ["MA Art"]
    bot.second.command("/intake queue cautions Northfield fee")
    assert shown(bot.second.wait_for_ephemeral("1 finding"), *names) == ["LLM Tax"]

    assert [card["title"] for card in team.json("queue", "--field", "fee", "--routine")["cards"]] == [
        "Modified: MA Art"
    ]
    assert "1 finding, ⚠️ 1 with a caution" in team.intake("queue", "northfield", "--cautions").out
    assert "no field called" in team.intake("queue", "--field", "fees", status=2).err


@pytest.mark.slow
def test_the_filter_and_the_list_reach_every_one_of_many_sources(bot, team):
    names = [f"college {number:03}" for number in range(130)]
    team.write("all.yml", "---\n".join(team.source_file(name, owner=SECOND) for name in names))
    team.intake("source", "add", "all.yml")
    lists_one(team, names[-1], "MA Last")
    lists_one(team, names[0], "MA First")
    bot.first.command("/intake queue")
    queue = bot.first.wait_for_ephemeral("2 findings")

    assert len(bot.first.search("", queue).payload["options"]) == 100
    bot.first.search("129 coll", queue)
    bot.first.select(names[-1], queue)
    assert "MA Last" in bot.first.wait_for_ephemeral("1 finding")

    bot.second.command("/intake sources")
    seen = ""
    for first in (1, 41, 81, 121):
        page = bot.second.wait_for_ephemeral(f"{first} to ")
        seen += page.visible
        if "Next" in page.buttons:
            bot.second.click("Next", page)
    assert [name for name in names if name not in seen] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout",
    [
        "# Ask Dee first\nname: one\nurl: {url}  # the list\nitem: li\nfields: {{name: h3}}\n",
        "name: one\nowner: U0OLD  # Ask Dee first\nurl: {url}\nitem: li\nfields: {{name: h3}}",
        "---\n- name: one\n  url: {url}\n  item: li  # Ask Dee first\n  fields: {{name: h3}}\n",
        "{{name: one, url: '{url}', item: li, fields: {{name: h3}}}}  # Ask Dee first",
    ],
)
def test_handing_over_a_source_keeps_the_rest_of_its_file(bot, team, layout):
    text = layout.format(url=team.university.url("/one/"))
    team.save_source(text)

    bot.first.command("/intake sources one")
    bot.first.click("Hand over", bot.first.wait_for_ephemeral("Never scraped"))
    bot.first.wait_for_modal("New owner")
    bot.first.pick_user(SECOND, into="New owner")
    bot.first.submit()

    bot.first.wait_for_modal("now owns 1 source")
    state = team.source("one")
    assert (state.owner, "# Ask Dee first" in state.text) == (SECOND, True)
    assert settings_in(state.text) == settings_in(text) | {"owner": SECOND}


def test_several_sources_are_handed_over_at_once_and_only_by_a_reviewer(bot, team):
    for name, owner in {"ash": FIRST, "birch": FIRST, "cedar": "", "damson": ""}.items():
        team.add_source(name, owner=owner)
    bot.visitor.command("/intake handover")
    bot.visitor.wait_for_ephemeral("Only reviewers")

    bot.first.command("/intake handover")
    bot.first.wait_for_modal("New owner")
    bot.first.search("ced")
    bot.first.select("cedar")
    bot.first.pick_user(FIRST, into="And every source")
    bot.first.pick_user(SECOND, into="New owner")
    bot.first.submit()

    bot.first.wait_for_modal("now owns 3 sources")
    assert [team.source(name).owner for name in team.source_names()] == [SECOND, SECOND, SECOND, ""]


def open_list(bot):
    bot.first.command("/intake queue")
    bot.first.click("Decide several", bot.first.wait_for_ephemeral("Your queue"))
    return bot.first.wait_for_modal("Your answer")


def test_ticked_findings_of_two_sources_are_decided_and_undone_in_one_click(bot, team):
    bot.slack.rules.untouched_fields = "missing"
    reprices(team, {"MA Art": "£10,300", "LLM Tax": "£15,000"}, "BA Welsh")
    lists_one(team, "southgate", "MBA Retail")
    modal = open_list(bot)
    assert "LLM Tax" not in modal
    assert "Confirm sets fee to “£10,300”" in modal

    bot.first.tick("Tick", near="MA Art")
    bot.first.tick("Tick", near="MBA Retail")
    bot.first.select("Confirm them")
    bot.first.submit()

    queue = bot.first.wait_for_ephemeral("2 decisions made")
    assert team.asked() == [("new", "BA Welsh"), ("modified", "LLM Tax")]
    assert team.stored("MA Art")["fee"] == "£10,300"
    bot.first.click("Undo", queue)
    bot.first.wait_for_ephemeral("2 decisions undone")
    assert (len(team.asked()), team.stored("MA Art")["fee"]) == (4, "£10,000")


def test_a_tick_on_something_that_has_changed_since_is_refused(bot, team):
    reprices(team, {"MA Art": "£10,300"}, "BA Welsh")
    open_list(bot)
    steady = [{"name": name, "fee": "£9,000"} for name in course_names(12)]
    team.site_lists(*steady, {"name": "MA Art", "fee": "£15,000"}, "BA Welsh", "BSc Later")
    team.run()

    bot.first.tick("All 2 above")
    bot.first.select("Confirm them")
    bot.first.submit()

    assert "has changed since" in bot.first.wait_for_ephemeral("1 decision made")
    assert team.asked() == [("new", "BSc Later"), ("modified", "MA Art")]


@pytest.mark.slow
@pytest.mark.parametrize("untouched", ["reported", "empty", "missing"])
def test_reviewing_a_group_confirms_the_untouched_however_slack_reports_them(bot, team, untouched):
    bot.slack.rules.untouched_fields = untouched
    reprices(team, {f"BA Weaving {letter}{number}": "£10,300" for letter in "ABCDE" for number in range(7)})
    bot.first.command("/intake queue")
    bot.first.click("Review", bot.first.wait_for_ephemeral("35 fees"))
    boxes = bot.first.wait_for_modal("1 to 10 of 35").blocks[1]["element"]["options"]
    left_out, put_back = (box["text"]["text"] for box in boxes[:2])

    bot.first.tick(left_out)
    bot.first.tick(put_back)
    bot.first.click("Next")
    bot.first.wait_for_modal("Left out so far: 2")
    bot.first.click("Previous")
    bot.first.wait_for_modal("Put back")
    bot.first.tick(f"Put back: {put_back}")
    bot.first.submit()

    bot.first.wait_for_ephemeral("34 decisions made")
    assert team.asked() == [("modified", left_out)]
