import threading

import pytest

from tests.support.faults import limit
from tests.support.scraping import SIMPLE, courses, failure, names, scrape
from tests.support.site import Reply

pytestmark = pytest.mark.usefixtures("chromium")

LOAD_MORE = SIMPLE + "browser: true\nload_more: button.more\n"
FETCH = "const more = await (await fetch('/more?page=' + ++page)).json();"


@pytest.fixture(autouse=True)
def short_waits(chromium):
    with limit("looks at a quiet page", 3):
        yield


def finder(site, on_click, *batches):
    site["/courses"] = f"""<!doctype html><ul></ul><button class=more>Load more</button>
        <div style="position: fixed; inset: 0">We use cookies</div><script>
        let page = 0; const list = document.querySelector("ul"), button = document.querySelector("button");
        const add = names => names.forEach(name => list.innerHTML += `<li class=course><h3>${{name}}</h3>`);
        add({courses(2)}); button.onclick = async () => {{ {on_click} }}</script>"""
    site["/more"] = lambda request: [*batches, []][int(request.query["page"]) - 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "on_click",
    [
        FETCH + "add(more)",
        "button.hidden = true; await new Promise(go => setTimeout(go, 400));"
        + FETCH
        + "add(more); if (more.length == 2) setTimeout(() => button.hidden = false, 400)",
    ],
    ids=["the button stays", "the button hides while it loads, and goes"],
)
def test_the_button_is_clicked_until_the_list_is_whole(site, on_click):
    finder(site, on_click, courses(2, 2), courses(1, 4))
    result = scrape(site, LOAD_MORE)
    assert names(result) == courses(5)
    assert result.lists[0].pages == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("on_click", "second", "reason"),
    [
        (f"try {{ {FETCH} add(more) }} catch {{ button.remove() }}", Reply("", 404), "answered 404"),
        (FETCH + "add(more)", "<h1>Please wait</h1>", "scripts failed"),
        (FETCH + "list.innerHTML = ''; add(more)", [], "took courses off the page"),
        ("", [], "nothing happened"),
    ],
)
def test_a_failed_click_fails_the_scrape(site, on_click, second, reason):
    finder(site, on_click, courses(2, 2), second)
    assert reason in failure(scrape(site, LOAD_MORE))


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["pages: 3", "megabytes: 0.002"])
def test_a_list_without_end_fails_at_a_limit(site, limit):
    finder(site, "add(['MSc ' + 'x'.repeat(400) + ++page])")
    assert f"limits.{limit.partition(':')[0]}" in failure(scrape(site, LOAD_MORE, f"limits: {{{limit}}}"))


@pytest.mark.slow
def test_cancelling_stops_the_clicks(site):
    cancelled = threading.Event()
    finder(site, FETCH + "add(more)")
    site["/more"] = lambda request: cancelled.set() or courses(2, 2)
    assert "cancelled" in failure(scrape(site, LOAD_MORE, cancelled=cancelled))
    assert site.paths == ["/courses", "/more?page=1"]
