"""Settling an unsure field with a click: in a new draft, a stored source, a repair, and a sheet's queue."""

import io
import threading

import pytest
from openpyxl import load_workbook

from tests.support.courses import fill, make_courses, show
from tests.support.team import FIRST, SECOND, SEPTEMBER, SOURCE

pytestmark = pytest.mark.slow

COURSES = make_courses()[:6]
START = f"<p>Starts: {SEPTEMBER}</p>"
TWO_FEES = START + "<h2>Band A</h2><p>Tuition fee: £{fee}</p><h2>Band B</h2><p>Tuition fee: £{other}</p>"
QUESTION = "Which of these is the fee?"
BAND_A, BAND_B = f"£{COURSES[0].fee:,}", "£31,000"


@pytest.fixture
def confusing(team):
    """A site with two fees, and a catalogue that does not say which is tracked."""
    team.catalogue_holds(*(course.name for course in COURSES))
    show(team.university, COURSES, TWO_FEES)


@pytest.fixture
def by_hand(team, confusing):
    add_by_hand(team, intake={"label": "Starts"})
    return team.source().text


def add_by_hand(team, **on_pages):
    fields = {"name": "a", "url": "a::attr(href)"}
    team.add_source(url=team.university.url("/courses/"), item="main li", fields=fields, detail={"fields": on_pages})


def add(person, team):
    """A new source's pages are fetched a second apart."""
    person.command(f"/intake add {team.university.url('/courses/')} {SOURCE}")
    return person.wait_for_modal("listings found", timeout=90)


def use(person, value, on=None):
    surface = on or person.modal
    choices = [block["text"]["text"] for block in surface.blocks if "Use this" in str(block.get("accessory"))]
    [place] = [place for place, text in enumerate(choices) if value in text]
    person.click("Use this", surface, nth=place)


def check_fields(person):
    person.click("Check its fields…", person.answer_to(f"/intake sources {SOURCE}"))
    return person.wait_for_modal(QUESTION)


def first_fee(team, name=SOURCE):
    return team.json("source", "test", name)["listings"][0]["fee"]


def upload(person, rows, every=""):
    person.command("/intake onboard")
    person.wait_for_modal("Hand over a sheet")
    person.attach("sites.csv", "\n".join(["name,url,delay", *(f"{name},{url},0" for name, url in rows)]).encode())
    person.type(every)
    person.submit()


def plain_sites(team, *names):
    for name in names:
        team.catalogue_holds(*({"name": course.name, "fee": course.fee} for course in COURSES), source=name)
    item = "<li><h3>{name}</h3>" + START + "<p>Tuition fee: £{fee}</p></li>"
    team.university["/plain/"] = f"<main><ul>{''.join(fill(item, course) for course in COURSES)}</ul></main>"
    return [(name, team.university.url("/plain/")) for name in names]


def test_a_new_source_is_settled_with_one_click_and_is_not_asked_about_again(confusing, bot, team):
    asked = add(bot.first, team)
    for words in (QUESTION, BAND_A, BAND_B, COURSES[1].name, "Band B", "None of these", "A trial of 6 courses"):
        assert words in asked

    use(bot.first, BAND_B)
    assert QUESTION not in bot.first.wait_for_modal("is settled", timeout=90)
    bot.first.close_modal()
    assert QUESTION not in add(bot.second, team)
    assert team.source_names() == []
    bot.second.submit()

    bot.second.wait_for_modal("Saved")
    assert BAND_B in first_fee(team)
    assert QUESTION not in bot.first.answer_to(f"/intake sources {SOURCE}")


def test_a_source_made_by_hand_is_changed_under_the_reviewers_name_and_can_be_changed_back(by_hand, bot, team):
    check_fields(bot.second)
    use(bot.second, BAND_A)
    bot.second.wait_for_modal("is settled")
    assert (team.source().changed_by, team.source().earlier_text) == (SECOND, by_hand)
    assert BAND_A in first_fee(team)

    bot.second.click("Undo")

    bot.second.wait_for_modal(QUESTION)
    assert team.source().text == by_hand


def test_a_field_that_nobody_is_asked_about_can_be_read_another_way(bot, team):
    team.catalogue_holds(*({"name": course.name, "fee": course.fee} for course in COURSES))
    show(team.university, COURSES, TWO_FEES)
    add_by_hand(team, intake={"label": "Starts"}, fee={"find": "fee", "under": "Band A"})
    bot.first.click("Check its fields…", bot.first.answer_to(f"/intake sources {SOURCE}"))
    assert QUESTION not in bot.first.wait_for_modal("Change the fee…")

    bot.first.click("Change the fee…")
    bot.first.wait_for_modal(QUESTION)
    use(bot.first, BAND_B)

    assert "Change the fee…" in bot.first.wait_for_modal("is settled")
    assert BAND_B in first_fee(team)
    assert QUESTION not in bot.second.answer_to(f"/intake sources {SOURCE}")


def test_only_the_first_answer_of_a_reviewer_counts(by_hand, bot, team):
    check_fields(bot.first)
    team.university.requests.clear()
    seen_by_visitor, seen_by_second = (
        each.answer_to(f"/intake sources {SOURCE}") for each in (bot.visitor, bot.second)
    )
    assert team.university.requests == []

    use(bot.visitor, BAND_B, seen_by_visitor)
    bot.visitor.wait_for_ephemeral("Only reviewers")
    use(bot.second, BAND_A, seen_by_second)
    bot.second.wait_for_modal("is settled")
    use(bot.first, BAND_B)

    bot.first.wait_for_modal("Nothing was changed")
    assert BAND_A in first_fee(team)


def test_an_answer_changes_nothing_if_the_file_is_edited_during_its_trial(by_hand, bot, team):
    check_fields(bot.first)
    page = team.university.pages["/courses/"]

    def edited_meanwhile(request):
        team.save_source(by_hand + "owner: U0OWNER\n")
        return page

    team.university["/courses/"] = edited_meanwhile
    use(bot.first, BAND_A)

    bot.first.wait_for_modal("Nothing was changed")
    assert team.source().text == by_hand + "owner: U0OWNER\n"


def test_none_of_these_drops_a_misread_field_is_remembered_and_holds_no_run(bot, team):
    courses = make_courses()
    team.catalogue_holds(*({"name": course.name, "fee": course.fee} for course in courses))
    show(team.university, courses, TWO_FEES)
    add_by_hand(team, intake={"label": "Starts"}, fee="main p:last-of-type")
    assert team.run().status == "ok"
    check_fields(bot.first)
    bot.first.click("None of these")
    bot.first.wait_for_modal("is settled")
    bot.first.close_modal()

    bot.first.click("Check its fields…", bot.first.answer_to(f"/intake sources {SOURCE}"))

    assert QUESTION not in bot.first.wait_for_modal("A trial of")
    assert not first_fee(team)
    assert team.run().status == "ok"


def test_a_field_is_learnt_from_one_typed_value(by_hand, bot, team):
    check_fields(bot.first)
    bot.first.type("<!channel> £1")
    assert QUESTION in bot.first.wait_for_modal("⚠️")
    assert team.source().text == by_hand

    bot.first.close_modal()
    bot.first.type(BAND_B, bot.first.answer_to(f"/intake sources {SOURCE}"))

    bot.first.wait_for_modal("is settled")
    fees = [listing["fee"] for listing in team.json("source", "test", SOURCE)["listings"]]
    assert "£31,050" in fees[1]


def test_a_field_that_was_not_found_can_be_pointed_out(bot, team):
    show(team.university, COURSES, START + "<p>Tuition fee: £{fee}</p><p>Wo: <b>{campus}</b></p>")
    add_by_hand(team, intake={"label": "Starts"}, fee={"label": "Tuition fee"})
    bot.second.click("Check its fields…", bot.second.answer_to(f"/intake sources {SOURCE}"))
    bot.second.wait_for_modal("Not found on the site: campus")

    bot.second.click("Point it out…")
    bot.second.wait_for_modal("Does the site show the campus?")
    bot.second.type(COURSES[0].campus)

    bot.second.wait_for_modal("is settled")
    listings = team.json("source", "test", SOURCE)["listings"]
    assert [each["campus"] for each in listings[:5]] == [course.campus for course in COURSES[:5]]


def test_an_answer_keeps_what_was_typed_in_the_editor(confusing, bot, team):
    add(bot.first, team)
    [editor] = [block["element"] for block in bot.first.modal.blocks if block.get("element", {}).get("multiline")]
    bot.first.type(editor["initial_value"] + "owner: U0OWNER\ndelay: 0\n", into="Source file")

    use(bot.first, BAND_A)
    bot.first.wait_for_modal("is settled")
    bot.first.submit()

    bot.first.wait_for_modal("Saved")
    assert team.source().owner == "U0OWNER"


def test_in_the_queue_a_colleagues_answer_stands_until_it_is_undone(confusing, bot, team):
    upload(bot.first, [(SOURCE, team.university.url("/courses/"))])
    message = bot.slack.wait_for_message("1 to check")
    bot.first.close_modal()
    for reviewer in (bot.first, bot.second):
        reviewer.click("Check 1 draft…", message)
        reviewer.wait_for_modal(QUESTION)

    use(bot.first, BAND_A)
    bot.first.wait_for_modal("end of the queue")
    use(bot.second, BAND_B)
    assert QUESTION not in bot.second.wait_for_modal("Nothing was changed")
    bot.slack.wait_for_message("1 ready")
    bot.first.click("Undo")

    bot.first.wait_for_modal(QUESTION)
    bot.slack.wait_for_message("1 to check")


def test_a_repair_asks_when_two_amounts_could_be_the_fee(bot, team):
    team.site_lists(*({"name": course.name, "fee": f"£{course.fee:,}"} for course in COURSES))
    team.catalogue_holds(*({"name": course.name, "fee": course.fee} for course in COURSES))
    team.run()
    before = team.source().text
    show(
        team.university,
        COURSES,
        lambda course: fill(
            TWO_FEES.replace("{other}", f"{course.fee * 1.05:,.0f}").replace("{fee}", f"{course.fee * 1.04:,.0f}"),
            course,
        ),
        at=f"/{SOURCE}/",
    )

    failed = bot.run()
    assert "needs your help with the fee" in failed
    bot.first.click("Compare…", failed)
    bot.first.wait_for_modal(QUESTION)
    use(bot.first, f"£{COURSES[0].fee * 1.04:,.0f}")
    assert "6 fees rose" in bot.first.wait_for_modal("is settled")
    bot.settle()
    assert "6 fees rose" in failed
    assert team.source().text == before
    bot.first.submit()

    bot.first.wait_for_modal("is mended")
    assert f"£{COURSES[0].fee * 1.04:,.0f}" in first_fee(team)


def test_a_sheet_is_drafted_added_and_answered_from_one_message(confusing, bot, team):
    url = team.university.url
    team.add_source("old")
    rows = [
        (SOURCE, url("/courses/")),
        ("<!here> gone", url("/gone/")),
        ("old", url("/plain/")),
        ("secret", url("/?api_key=hunter2hunter2")),
    ]
    upload(bot.first, [*plain_sites(team, "east", "west"), *rows], every="7 days")
    message = bot.slack.wait_for_message("2 ready · 1 to check · 2 cannot be drafted · 1 added")
    [workbook] = bot.slack.wait_for(bot.slack.files)
    assert load_workbook(io.BytesIO(workbook.data))["Ready"]["B2"].value.startswith("6 courses: 6 agree")
    assert "hunter2" not in message.visible + str(list(team.database.source_drafts.find()))
    assert message.pings == {f"@{FIRST}"}

    bot.visitor.click("Add 2 ready sources", message)
    bot.visitor.wait_for_ephemeral("Only reviewers")
    team.add_source("west")
    bot.second.click("Add 2 ready sources", message)
    bot.second.wait_for_ephemeral("Added 1 source")
    assert (team.source("east").changed_by, team.source("east").every) == (SECOND, "7 days")
    assert team.source("west").text == team.source_file("west")

    bot.first.close_modal()
    bot.first.click("Check 1 draft…", message)
    bot.first.wait_for_modal(QUESTION)
    use(bot.first, BAND_A)
    bot.first.wait_for_modal("end of the queue")
    bot.first.click("Add 1 ready source", bot.slack.wait_for_message("1 ready"))

    bot.slack.wait_for_message("4 added")
    assert team.source().changed_by == FIRST
    assert BAND_A in first_fee(team)


def test_drafting_goes_on_after_a_restart_and_a_second_upload_reads_no_site_again(team, local_slack):
    rows = plain_sites(team, "east", "west")
    page, asked, may_answer = team.university.pages["/plain/"], threading.Event(), threading.Event()

    def stalled(request):
        asked.set()
        may_answer.wait(60)
        return page

    team.university["/plain/"] = stalled
    with team.serving(local_slack) as bot:
        upload(bot.first, rows)
        message = bot.slack.wait_for_message("0 of 2 sites tried")
        assert asked.wait(60)
        assert "There are no sources" in bot.second.answer_to("/intake sources")
    may_answer.set()

    with team.serving(local_slack) as bot:
        assert bot.slack.wait_for_message("2 ready") is message
        assert local_slack.parents() == [message]
        team.university.requests.clear()
        upload(bot.second, rows)
        bot.slack.wait_for(lambda: [each for each in bot.slack.parents()[1:] if "2 ready" in each])
        assert team.university.requests == []

    team.expire_old_records()
    assert team.database.source_drafts.count_documents({}) == 0


@pytest.mark.parametrize(
    ("rows", "every", "complaint"), [([], "", "no sources under them"), ([("a", "")], "soon", "soon")]
)
def test_a_faulty_sheet_or_schedule_is_explained_and_posts_nothing(bot, rows, every, complaint):
    upload(bot.first, rows, every)

    bot.first.wait_for_modal(complaint)
    bot.settle()
    assert bot.slack.messages() == []
