"""Every limit ends the work, and one source's trouble is no other's."""

import multiprocessing
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.faults import limit, refused
from tests.support.operations import statuses
from tests.support.scraping import (
    PAGED,
    SIMPLE,
    courses,
    every_worker_busy,
    failure,
    names,
    new_scraper,
    repair,
    scrape,
    source_at,
)
from tests.support.site import course_list
from tests.support.team import SOURCE

COSTLY = "//*[count(//*[count(//*[count(//*[count(//*)])])])]"
LONG_PAGE = course_list(courses(100))
# Each step doubles the lists, and the last goes through them all.
COSTLY_JSON = "[@, @] | " * 40 + "length(@" + "[*]" * 40 + ")"
SHORT = "limits: {minutes: 0.03}"


@pytest.fixture
def silence():
    """A page that does not answer while the test lasts."""
    ended = threading.Event()
    yield lambda request: ended.wait(60) and ""
    ended.set()


@pytest.fixture(autouse=True)
def started_workers():
    with every_worker_busy(seconds=0):
        pass


def with_details(site, page, count=8):
    site["/courses"] = course_list({"name": name, "url": f"/course?{name[-1]}"} for name in courses(count))
    site["/course"] = page


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "layout"),
    [
        (LONG_PAGE, f"item: li\nfields: {{name: '{COSTLY}'}}"),
        ("<div>" * 250 + "x", "item: html\nfields: {name: '" + "div:has(" + "div " * 60 + "b)'}"),
        ([1], f"kind: json\nitem: '@'\nfields: {{name: '{COSTLY_JSON}'}}"),
    ],
    ids=["XPath", "CSS", "JMESPath"],
)
def test_a_costly_selector_ends_at_the_time_limit(site, page, layout):
    site["/courses"], began = page, time.monotonic()
    result = scrape(site, layout, SHORT)
    assert failure(result) == "The scrape needs more than 0.03 minutes (limits.minutes)."
    assert time.monotonic() - began < 10


@limit("seconds to read a page", 1)
def test_one_page_has_a_time_limit_of_its_own(site):
    site["/courses"] = LONG_PAGE
    assert "/courses took more than 1 s to read" in failure(scrape(site, f"item: '{COSTLY}'\nfields: {{name: h3}}"))


@pytest.mark.slow
def test_a_silent_site_ends_at_the_time_limit(site, silence):
    with_details(site, silence)
    began = time.monotonic()
    assert "limits.minutes" in failure(scrape(site, SIMPLE, "detail: {fields: {fee: p}}", SHORT))
    assert time.monotonic() - began < 10


@pytest.mark.slow
def test_a_handshake_that_is_never_answered_ends_at_the_time_limit():
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        source, began = source_at(f"https://127.0.0.1:{deaf.getsockname()[1]}/", SIMPLE, SHORT), time.monotonic()
        assert "limits.minutes" in failure(new_scraper().scrape(source))
        assert time.monotonic() - began < 8


def test_a_costly_source_leaves_workers_for_the_others(site, elsewhere):
    with_details(site, LONG_PAGE)
    elsewhere["/"], cancelled, scraper = course_list(["BA Art"]), threading.Event(), new_scraper()
    costly = source_at(site.url("/courses"), SIMPLE, f"detail: {{fields: {{fee: '{COSTLY}'}}}}")
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(scraper.scrape, costly, cancelled=cancelled)
        until(lambda: len(site.paths) == 5)
        assert names(scraper.scrape(source_at(elsewhere.url(), SIMPLE))) == ["BA Art"]
        assert not slow.done()
        cancelled.set()
        assert "cancelled" in failure(slow.result(5))


@pytest.mark.slow
def test_waiting_for_a_worker_uses_none_of_the_time_limit(site):
    site["/courses"] = course_list(["BA Art"])
    with every_worker_busy(seconds=3):
        assert names(scrape(site, SIMPLE, "detail: {fields: {fee: p}}", SHORT)) == ["BA Art"]


@pytest.mark.slow
def test_sources_on_one_host_take_turns_and_the_wait_uses_none_of_their_time(site):
    with_details(site, "<p>£9</p>", count=2)
    scraper, source = (
        new_scraper(),
        source_at(site.url("/courses"), SIMPLE, "detail: {fields: {fee: p}}", SHORT, delay=0.1),
    )
    with ThreadPoolExecutor(12) as threads:
        assert list(map(names, threads.map(scraper.scrape, [source] * 12))) == [courses(2)] * 12
    assert site.requests[-1].at - site.requests[0].at > 35 * 0.1


def test_its_own_pace_does_use_a_scrapes_time(site):
    with_details(site, "<p>£9</p>")
    source = source_at(site.url("/courses"), SIMPLE, "detail: {fields: {fee: p}}", SHORT, delay=0.4)
    assert "limits.minutes" in failure(new_scraper().scrape(source))


@pytest.mark.slow
@limit("browsers at once", 1)
@limit("seconds of a turn with a browser", 0)
def test_a_long_scrape_gives_up_its_browser_to_one_that_waits(site, elsewhere, chromium):
    site["/courses"] = lambda request: course_list([f"BA {len(site.paths)}"], f"?{len(site.paths)}")
    elsewhere["/"], scraper, cancelled = course_list(["BA Art"]), new_scraper(), threading.Event()
    with ThreadPoolExecutor() as threads:
        source = source_at(site.url("/courses"), PAGED, "browser: true", "limits: {minutes: 1}")
        endless = threads.submit(scraper.scrape, source, cancelled=cancelled)
        until(lambda: len(site.paths) > 1)
        assert names(scraper.scrape(source_at(elsewhere.url(), SIMPLE, "browser: true"))) == ["BA Art"]
        asked = len(site.paths)
        until(lambda: len(site.paths) > asked)
        cancelled.set()
        assert "cancelled" in failure(endless.result())


@pytest.mark.slow
@limit("browsers at once", 1)
def test_only_a_few_browsers_run_at_once(site, elsewhere, chromium):
    site["/"], site["/ping"] = "<script>fetch('/ping').then(() => { for (;;); })</script>", ""
    elsewhere["/"], elsewhere["/ping"] = course_list(["BA Art"]) + "<script>fetch('/ping')</script>", ""
    scraper, cancelled = new_scraper(), threading.Event()
    with ThreadPoolExecutor() as threads:
        stuck = threads.submit(scraper.scrape, source_at(site.url(), SIMPLE, "browser: true"), cancelled=cancelled)
        until(lambda: "/ping" in site.paths)
        waiting = threads.submit(scraper.scrape, source_at(elsewhere.url(), SIMPLE, "browser: true"))
        time.sleep(3)
        assert elsewhere.paths == ["/"]
        cancelled.set()
        assert "cancelled" in failure(stuck.result(10))
        assert names(waiting.result()) == ["BA Art"]


@pytest.mark.slow
def test_a_costly_selector_ends_a_repair_at_the_time_limit(team):
    team.university["/list"] = LONG_PAGE
    team.catalogue_holds(*courses(8))
    team.add_source(url=team.university.url("/list"), fields={"name": COSTLY}, limits={"minutes": 0.05})
    assert "took more than 0.05 minutes" in team.intake("source", "repair", SOURCE, status=2).err


@pytest.mark.slow
@pytest.mark.parametrize("kills", [1, 3])
def test_detection_whose_process_is_killed_starts_again_and_in_the_end_says_so(terminal, site, kills):
    others = multiprocessing.active_children()

    def kill_it(request):
        if site.paths.count("/courses") <= kills:
            for child in set(multiprocessing.active_children()) - set(others):
                child.kill()
        return LONG_PAGE

    site["/courses"] = kill_it
    if kills == 1:
        assert "item:" in terminal.intake("source", "detect", site.url("/courses")).out
    else:
        assert "kept dying" in terminal.refusal("source", "detect", site.url("/courses"))
    until(lambda: set(multiprocessing.active_children()) <= set(others))


@pytest.mark.slow
def test_cancel_in_slack_ends_a_costly_selector(bot, team):
    team.university["/list"] = LONG_PAGE
    team.add_source(url=team.university.url("/list"), fields={"name": COSTLY})
    bot.first.command(f"/intake run {SOURCE}")
    until(lambda: team.university.paths)
    bot.first.command(f"/intake cancel {SOURCE}")
    began = time.monotonic()
    until(lambda: statuses(team) == ["cancelled"])
    assert time.monotonic() - began < 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "trouble"),
    [
        (f"run {SOURCE}", "selector"),
        (f"run {SOURCE}", "silence"),
        ("run --all", "selector"),
        ("run --all", "silence"),
        (f"source test {SOURCE}", "selector"),
        (f"source repair {SOURCE}", "selector"),
        ("source detect URL", "silence"),
        ("source onboard sites.csv", "silence"),
    ],
)
def test_ctrl_c_is_answered_at_once(team, silence, command, trouble):
    site = team.university
    with_details(site, silence if trouble == "silence" else LONG_PAGE)
    team.catalogue_holds(*courses(8))
    fields = {"name": COSTLY if "repair" in command else "h3", "url": "a"}
    team.add_source(url=site.url("/courses"), fields=fields, detail={"fields": {"fee": COSTLY}})
    (team.folder / "sites.csv").write_text(f"name,url\nother,{site.url('/courses')}\n")
    process = team.start(*command.replace("URL", site.url("/courses")).split())
    until(lambda: len(site.paths) >= (1 if "repair" in command else 2))
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    began = time.monotonic()
    try:
        _, said = process.communicate(timeout=20)
    finally:
        process.kill()
    assert time.monotonic() - began < 4  # Twice what is promised, for a busy machine.
    assert (process.returncode, "Traceback" in said) == (130, False), said


@pytest.mark.slow
@limit("browsers at once", 1)
def test_cancelling_a_repair_ends_its_browser_and_frees_its_place(site, chromium):
    site["/stuck"], site["/ping"] = "<script>fetch('/ping').then(() => { for (;;); })</script>", ""
    site["/courses"], scraper, cancelled = course_list(courses(8)), new_scraper(), threading.Event()
    known = scrape(site, SIMPLE).listings

    stuck_source, sound = (source_at(site.url(path), SIMPLE, "browser: true") for path in ("/stuck", "/courses"))

    with ThreadPoolExecutor() as threads:
        stuck = threads.submit(repair, scraper, stuck_source, known, cancelled)
        until(lambda: "/ping" in site.paths)
        cancelled.set()
        with refused("cancelled"):
            stuck.result(30)
    assert repair(scraper, sound, known).found == 8
