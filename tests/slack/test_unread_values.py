"""Values that were read before, and are not any more, get one notice with an offer to find them again."""

import pytest

from tests.support.courses import make_courses
from tests.support.team import SEPTEMBER, SOURCE

pytestmark = pytest.mark.slow

COURSES = make_courses()
NOTICE = "earlier runs read"


def site_shows(team, without=0, source=SOURCE):
    """The first few courses have no fee."""
    fees = ["" if n < without else f"£{course.fee:,}" for n, course in enumerate(COURSES)]
    team.site_lists(*({"name": one.name, "fee": fee} for one, fee in zip(COURSES, fees, strict=True)), source=source)


def watch(team, source=SOURCE):
    team.catalogue_holds(*({"name": course.name, "fee": course.fee} for course in COURSES), source=source)
    site_shows(team, source=source)
    assert team.run(source).status == "ok"


def notices(bot):
    return [message for message in bot.slack.messages() if NOTICE in message]


def test_each_loss_is_told_once_and_no_surface_calls_the_source_healthy(team, bot):
    watch(team)
    site_shows(team, without=4)
    team.run()  # A terminal's run leaves the notice to the next one that has a channel.

    parent = bot.run()

    [notice] = notices(bot)
    assert "the fee of 4 listings" in notice and COURSES[0].name in notice and team.asked() == []
    assert "Could not read the fee of 4 listings" in parent and "✅ *northfield" not in str(parent.blocks)
    bot.run()
    site_shows(team, without=6)
    bot.run()
    bot.run()
    assert ["the fee of 2 listings" in each for each in notices(bot)] == [False, True]
    for command in ("status", "sources", f"sources {SOURCE}"):
        seen = len(bot.visitor.ephemerals)
        bot.visitor.command(f"/intake {command}")
        [answer] = bot.slack.wait_for(lambda seen=seen: bot.visitor.ephemerals[seen:])
        assert "the fee of 6 listings" in answer and "✅" not in answer
    bot.visitor.command("/intake coverage")
    assert "fee: 6 unread" in bot.visitor.wait_for_ephemeral("Not fully verified")


def test_a_field_that_was_never_read_gets_no_notice(team, bot):
    team.catalogue_holds({"name": "MA Art", "campus": "Leeds"})
    team.site_lists("MA Art")

    assert "Could not read the campus of 1 listing" in bot.run()
    assert notices(bot) == []


def test_a_scheduled_run_with_nothing_else_to_say_tells_of_a_loss(team, bot):
    watch(team)
    site_shows(team, without=4)

    team.add_source(every="daily")
    team.clock.advance(days=1)

    assert "the fee of 4 listings" in bot.slack.wait_for_message(NOTICE, timeout=60)


def test_a_sweep_has_one_notice_for_all_of_its_sources(team, bot):
    for source, without in ((SOURCE, 2), ("southgate", 5)):
        watch(team, source)
        site_shows(team, without, source)

    summary = bot.run("all")

    [notice] = notices(bot)
    assert notice.visible.index("southgate") < notice.visible.index(SOURCE)
    assert "Could not read some values of 2 sources" in summary


def test_fees_that_have_moved_on_the_page_are_found_again_with_two_clicks(team, bot):
    watch(team)
    items = (
        f"<li class=course><h3>{course.name}</h3><p class=start>{SEPTEMBER}</p>"
        f"<p>Tuition fee: <b class={'price' if n % 3 == 0 else 'fee'}>£{course.fee:,}</b></p></li>"
        for n, course in enumerate(COURSES)
    )
    team.university[f"/{SOURCE}/"] = f"<ul>{''.join(items)}</ul>"
    bot.run()

    bot.first.click("Find them again…", notices(bot)[0])
    bot.first.wait_for_modal("Accept and run", timeout=60)
    bot.first.submit()

    bot.slack.wait_for(lambda: not team.source().missed, timeout=60)
    bot.settle()
    assert "Could not read" not in bot.slack.parents()[-1]


def test_fees_that_the_site_no_longer_shows_lead_to_no_mended_file(team, bot):
    watch(team)
    site_shows(team, without=6)
    bot.run()

    bot.first.click("Find them again…", notices(bot)[0])

    bot.first.wait_for_modal("The site may no longer show them", timeout=60)
    assert team.source().offer is None
