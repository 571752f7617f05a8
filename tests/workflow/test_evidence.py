"""What runs see besides the list: deleted courses' pages, changes with their words, and values that flip."""

import random
from itertools import pairwise

import pytest

from tests.support.faults import limit
from tests.support.site import Reply, Site, course_list
from tests.support.team import SEPTEMBER, SOURCE, course_names

STAYING = course_names(11)
LIST = f"/{SOURCE}/"
KEEPS_FLIPPING = "the site keeps switching between these values"
PAGE_IS_UP, PAGES_ARE_GONE = "the course's page is still up", "the course's page is gone"


def delete(team, links):
    """The catalogue has these courses, with these paths or links, and the site's list does not."""
    urls = {name: link if "//" in link else team.university.url(link) for name, link in links.items()}
    staying = course_names(max(5 * len(links), len(STAYING)))
    team.catalogue_holds(*staying, *({"name": name, "url": url} for name, url in urls.items()))
    team.site_lists(*staying)


def page(heading, body=""):
    return f"<html><title>{heading} | Northfield</title><body><h1>{heading}</h1>{body}</body></html>"


def moved(path):
    return Reply(status=301, headers={"Location": path})


def drawn(team):
    return str(team.card_blocks())


def run_with_fee(team, fee):
    team.site_lists({"name": "MSc Law", "fee": fee}, *({"name": name, "fee": "£5,000"} for name in STAYING))
    run = team.run()
    assert run.status == "ok", run.reasons


def explained(team, name="MSc Law", place=0):
    return team.json("why", name)["listings"][place]


def observed(team, name="MSc Law", place=0):
    return [(each["field"], each["before"], each["after"]) for each in explained(team, name, place)["observed"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "is_up"),
    [
        (page("Welsh Poetry BA (Hons)"), True),
        (page("Welsh Poetry"), True),
        (moved("/renamed"), True),
        (Reply("", 404), False),
        (Reply("", 410), False),
        (page("Page not found", "BA Welsh Poetry"), False),
        (moved(LIST), False),
        (moved("/"), False),
        (moved("/study/"), False),
        (moved("/similar"), None),
        (moved("/robots-closed"), None),
        (page("Find a course", "<h2>BA Welsh Poetry</h2>"), None),
        (page("Just a moment"), None),
        (Reply(page("BA Welsh Poetry"), 403), None),
        (Reply("", 503), None),
        (Reply("", 404, {"cf-mitigated": "challenge"}), None),
    ],
)
def test_a_deleted_courses_page_is_up_or_gone_or_says_nothing(team, reply, is_up):
    delete(team, {"BA Welsh Poetry": "/study/welsh"})
    team.university.pages |= {
        "/study/welsh": reply,
        "/": page("Welcome"),
        "/study/": page("Our subjects"),
        "/renamed": page("BA Welsh Poetry"),
        "/similar": page("BA Welsh Poetry and Drama"),
        "/robots.txt": "User-agent: *\nDisallow: /robots-closed",
    }

    assert team.run().status == "ok"

    finding = team.finding("BA Welsh Poetry")
    assert (finding.caution == PAGE_IS_UP, finding.group == PAGES_ARE_GONE) == (is_up is True, is_up is False)
    assert explained(team, "BA Welsh Poetry")["page"]["is_up"] is is_up
    assert "/robots-closed" not in team.university.paths


@pytest.mark.slow
def test_gone_pages_share_a_card_and_a_page_is_looked_at_again_without_asking_again(team, local_slack):
    delete(team, {"BA Welsh": "/welsh", "LLM Tax": "/tax", "MEng Mining": "/mining"})
    team.university["/welsh"] = page("BA Welsh")
    with team.serving(local_slack) as bot:
        bot.run()
        assert "its page answered 404 Not Found" in bot.card("2 courses: the course's page is gone")
        assert "its page was still up" in bot.card(PAGE_IS_UP)
        bot.click("Confirm all", "2 courses")
        assert sorted(team.university.paths) == ["/mining", LIST, "/tax", "/welsh"]

        shown = team.finding("BA Welsh")
        team.university["/welsh"] = Reply("", 503)
        bot.run()
        assert team.finding("BA Welsh").caution == PAGE_IS_UP
        team.university["/welsh"] = page("Find a course")
        bot.run()
        assert team.finding("BA Welsh").caution == ""
        del team.university["/welsh"]
        bot.run()

        [card] = [each for each in local_slack.messages() if each.thread_ts and "BA Welsh" in each]
        assert "answered 404" in card
        assert PAGE_IS_UP not in card
    assert team.finding("BA Welsh").opened_at == shown.opened_at
    assert team.database.page_checks.count_documents({}) == 1


def test_a_group_that_was_drawn_earlier_does_not_confirm_a_course_whose_page_is_back(team):
    delete(team, {"BA Welsh": "/welsh", "LLM Tax": "/tax", "MEng Mining": "/mining"})
    team.run()
    [card] = team.cards()
    team.university["/welsh"] = page("BA Welsh")
    team.clock.advance(days=8)
    team.run()

    assert team.redrawn(card).open == 2
    assert team.decide_group(card).decided == 2
    assert team.asked() == [("deleted", "BA Welsh")]


def test_an_uploaded_list_fetches_nothing(team):
    delete(team, {"BA Welsh": "/welsh"})
    team.save_source(f"name: {SOURCE}\nupload: true")
    team.write("list.csv", "name,intake\n" + "".join(f"{name},{SEPTEMBER}\n" for name in STAYING))

    team.intake("run", SOURCE, "--sheet", "list.csv")

    assert (team.asked(), team.university.requests) == ([("deleted", "BA Welsh")], [])


def test_only_the_sources_own_site_is_asked_and_without_its_headers(team, monkeypatch):
    monkeypatch.setenv("INTAKE_SECRET_KEY", "open-sesame")
    monkeypatch.setenv("INTAKE_SECRET_KEY_HOSTS", "127.0.0.1")
    team.restart(INTAKE_ALLOW_HOSTS="127.0.0.1,localhost")
    with Site() as other:
        elsewhere = f"http://localhost:{other.port}/mining"
        delete(team, {"BA Welsh": "/welsh", "LLM Tax": other.url("/tax"), "MEng Mining": elsewhere, "BA Art": "/art"})
        team.university["/art"] = moved(elsewhere)
        team.add_source(headers={"X-Key": "${INTAKE_SECRET_KEY}", "X-Team": "us"})

        assert team.run().status == "ok"

        assert other.requests == []
    sent = {each.path: (each.headers["X-Key"], each.headers["X-Team"]) for each in team.university.requests}
    assert (sent[LIST], sent["/welsh"]) == (("open-sesame", "us"), (None, None))


def test_a_link_that_names_a_secret_does_not_get_it(team, monkeypatch):
    monkeypatch.setenv("INTAKE_SECRET_KEY", "open-sesame")
    monkeypatch.setenv("INTAKE_SECRET_KEY_HOSTS", "127.0.0.1")
    team.restart()
    delete(team, {"BA Welsh": "/welsh?key=${INTAKE_SECRET_KEY}"})
    team.add_source(url=team.university.url(LIST + "?key=${INTAKE_SECRET_KEY}"))

    assert team.run().status == "ok"
    assert ["open-sesame" in path for path in team.university.paths] == [True, False]


@limit("deleted pages checked in a run", 2)
def test_a_run_looks_at_a_bounded_number_of_pages_and_the_next_goes_on(team):
    delete(team, {"BA Welsh": "/welsh", "LLM Tax": "/tax", "MEng Mining": "/mining"})
    looked = []
    for _ in range(3):
        team.run()
        looked.append(len([path for path in team.university.paths if path != LIST]))
    assert looked == [2, 3, 3]


def test_a_site_that_refuses_is_soon_left_alone(team):
    links = {f"BA {subject}": f"/{subject}" for subject in ("Welsh", "Irish", "Manx", "Cornish", "Breton")}
    delete(team, links)
    team.university.pages |= dict.fromkeys(links.values(), Reply("", 403))

    assert team.run().status == "ok"
    assert len(team.university.paths) == 1 + 3


def test_a_run_that_is_cancelled_while_it_looks_leaves_nothing(team):
    delete(team, {"BA Welsh": "/welsh"})

    def cancel_it(request):
        team.cancel(team.database.runs.find_one()["_id"])
        return Reply("", 404)

    team.university["/welsh"] = cancel_it

    assert team.run().status == "cancelled"
    assert (team.asked(), team.database.files.files.count_documents({})) == ([], 0)


@pytest.mark.slow
def test_why_says_when_a_fee_changed_and_what_the_page_said(team, local_slack):
    team.catalogue_holds({"name": "MSc Law", "fee": "£9,000"}, *STAYING)
    run_with_fee(team, "£9,000")
    team.clock.advance(days=30)
    listed = course_list([{"name": "MSc Law", "intake": SEPTEMBER, "fee": "£9,400"}])
    others = course_list({"name": name, "intake": SEPTEMBER, "fee": "£5,000"} for name in STAYING)
    team.university[LIST] = listed.replace("</li>", "<p>Now with &lt;!channel&gt; *books*</p></li>") + others
    team.run()

    [change] = team.json("why", "MSc Law")["listings"][0]["observed"]
    assert (change["field"], change["before"], change["after"]) == ("fee", "£9,000", "£9,400")
    assert change["words"] == f"MSc Law · {SEPTEMBER} · £9,400 · Now with <!channel> *books*"
    assert f"{team.clock():%Y-%m-%d} · Fee: £9,000 → £9,400" in team.intake("why", "MSc Law").out
    with team.serving(local_slack) as bot:
        bot.visitor.command("/intake why MSc Law")
        told = bot.visitor.wait_for_ephemeral("Fee: £9,000 → £9,400")
    assert "Now with &lt;!channel&gt; ∗books∗" in str(told.blocks)


def test_a_detail_pages_words_are_bounded_and_secret_free_and_outlast_a_failed_page(team, monkeypatch):
    monkeypatch.setenv("INTAKE_SECRET_KEY", "open/sesame")
    monkeypatch.setenv("INTAKE_SECRET_KEY_HOSTS", "127.0.0.1")
    team.restart()
    names = course_names(18)
    team.site_lists(*names)
    detail = {"url": "a", "fields": {"fee": ".price"}}
    team.add_source(fields={"name": "h3", "intake": ".start"}, detail=detail, headers={"X-Key": "${INTAKE_SECRET_KEY}"})

    def priced(name, fee):
        prose = "<p>" + "Lorem ipsum. " * 500 + "</p>"
        return page(name, f"<p>£19,400 in all</p>{prose}<p>Tuition <b class=price>{fee}</b> open&#47;sesame</p>{prose}")

    for name in names:
        team.university["/course/" + name.lower().replace(" ", "-")] = priced(name, "£9,000")
    for reply in (priced("MSc Law", "£9,000"), Reply("", 404), Reply("", 404), priced("MSc Law", "£9,400")):
        team.university["/course/msc-law"] = reply
        assert team.run().status == "ok"

    [change] = explained(team)["observed"]
    assert (change["before"], change["after"]) == ("£9,000", "£9,400")
    assert "Tuition £9,400 hidden" in change["words"]
    assert len(change["words"]) <= 300
    assert f"<{team.university.url('/course/msc-accounting')}|" in drawn(team)


def test_each_intake_has_its_own_history(team):
    for fee in ("£9,000", "£9,400"):
        january = {"name": "MSc Law", "intake": SEPTEMBER.replace("September", "January"), "fee": "£9,400"}
        team.site_lists({"name": "MSc Law", "fee": fee}, january, *STAYING)
        team.run()

    assert [observed(team, place=place) for place in (0, 1)] == [[("fee", "£9,000", "£9,400")], []]


def test_a_held_scrape_is_observed_only_once_it_is_accepted(team):
    team.catalogue_holds("MSc Law", *STAYING)
    run_with_fee(team, "£9,000")
    team.site_lists({"name": "MSc Law", "fee": "£9,400"})
    held = team.run()
    assert (held.status, observed(team)) == ("held", [])

    team.accept(held)

    assert observed(team) == [("fee", "£9,000", "£9,400")]
    assert observed(team, STAYING[0]) == [("on the list", "yes", "no")]


def test_a_value_that_goes_back_has_a_caution_until_it_moves_on(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£9,000"}, *({"name": name, "fee": "£5,000"} for name in STAYING))
    cautions = []
    for fee in ("£9,000", "£9,400", "£9,000", "£9,400", "£9,400", "£9,500", "", "£9,500"):
        run_with_fee(team, fee)
        cautions.append([finding.caution for finding in team.findings()])
    assert cautions == [[], [""], [], [KEEPS_FLIPPING], [KEEPS_FLIPPING], [""], [], [""]]

    team.clock.advance(days=100)
    run_with_fee(team, "£9,400")
    assert team.finding("MSc Law").caution == ""


@pytest.mark.slow
def test_storage_grows_with_changes_and_a_values_latest_change_outlasts_expiry(team):
    fees = random.Random(4).choices(["£9,000", "£9,200", "£9,400"], weights=[4, 1, 1], k=12)
    for fee in fees:
        run_with_fee(team, fee)
    changes = [("fee", old, new) for old, new in pairwise(fees) if old != new]

    assert observed(team) == changes[::-1]
    assert 1 < team.database.observations.count_documents({}) == len(changes)
    assert team.database.files.files.count_documents({}) == 1
    team.expire_old_records()
    assert observed(team) == changes[-1:]
    team.intake("source", "remove", SOURCE)
    team.expire_old_records()
    assert team.database.observations.count_documents({}) == 0


def test_cards_link_to_the_course_where_the_collection_has_no_url_and_else_to_the_list(team):
    documents = [{"uni": SOURCE, "title": name, "start": SEPTEMBER} for name in ("BA Welsh", *STAYING)]
    team.use_collection(documents, fields={"source": "uni", "name": "title", "intake": "start"})
    team.site_lists("LLM Tax", *STAYING)
    team.run()
    assert f"<{team.university.url(LIST)}|LLM Tax>" in drawn(team)

    team.add_source(fields={"name": "h3", "intake": ".start", "url": "a"})
    team.run()

    assert f"<{team.university.url('/course/llm-tax')}|LLM Tax>" in drawn(team)
    assert f"<{team.university.url(LIST)}|BA Welsh>" in drawn(team)
