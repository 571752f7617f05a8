"""A key that is typed into a path or a body is used, and never shown."""

import pytest

from tests.support.scraping import API, SIMPLE, failure, names, new_scraper, results, scrape, source_at
from tests.support.site import Reply, Site, course_list
from tests.support.team import SOURCE

KEY = "f3a9Kq71mZx04bTe"


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("/v1/{}/courses", KEY),
        ("/feeds/{}.json", "0b1c77de-52aa-4f10-9c3e-8d20a1f4be65"),
        ("/apikey/{}/courses", "tulip77"),
        ("/api-key/{}/courses", "tulips"),
        ("/{}/courses", "OUR_SECRET_WORD"),
        ("/{}", "QwErTyUiOpAsDfGhJkLzXcVbNm"),
    ],
)
def test_a_message_hides_a_key_in_a_path(site, path, key):
    steps = []
    message = failure(scrape(site, SIMPLE, path=path.format(key), on_step=steps.append))
    assert site.url(path.format("(hidden)")) in message
    assert key not in str(steps)


@pytest.mark.parametrize(
    "path",
    [
        "/2031-32/key-stage-2-pgce",
        "/code/U6UNUBAS1F",
        "/secretarial-studies-2",
        "/signature/courses",
        "/%E8%AF%BE%E7%A8%8B%E8%A1%A8",
    ],
)
def test_an_ordinary_path_is_shown(site, path):
    assert site.url(path) in failure(scrape(site, SIMPLE, path=path))


def test_a_key_that_the_site_repeats_from_the_body_is_hidden(site):
    site["/courses"] = lambda request: {"error": f"No such account: {request.json['login']['password']}"}
    assert "No such account: (hidden)" in failure(scrape(site, API, "body: {login: {password: tulips}}"))


@pytest.mark.parametrize(("setting", "sent"), [("body", b'{"key":"a\\"b&c-def"}'), ("form", b"key=a%22b%26c-def")])
def test_a_body_may_name_a_secret_which_goes_only_to_its_hosts(site, setting, sent):
    def scraped(hosts):
        scraper = new_scraper(secrets={"INTAKE_SECRET_A": 'a"b&c-def', "INTAKE_SECRET_A_HOSTS": hosts})
        return scraper.scrape(source_at(site.url("/courses"), API, setting + ": {key: '${INTAKE_SECRET_A}'}"))

    site["/courses"] = lambda request: results(["BA Art"] if request.body == sent else [])
    assert "may not be sent" in failure(scraped("other.example"))
    assert names(scraped("127.0.0.1")) == ["BA Art"]


def with_keys(team):
    """A stored source with keys in its path, its body and a header. Gives the file as it is shown."""
    team.university[f"/{KEY}/list"] = lambda request: (
        course_list(["MSc Law"]) if request.json["token"] == "tulips" else Reply("", 403)
    )
    team.add_source(
        url=team.university.url(f"/{KEY}/list"),
        body={"token": "tulips", "q": 'all(apiKey: "roses")'},
        headers={"Cookie": "session_token=lilies"},
    )
    return team.intake("source", "show", SOURCE).out


def test_a_file_is_shown_without_its_keys_and_can_be_saved_again(team):
    shown = with_keys(team)
    (team.folder / "edited.yml").write_text(f"{shown}\nstop_words: [online]\n")

    team.intake("source", "add", "edited.yml")

    assert not any(key in shown for key in (KEY, "tulips", "roses", "lilies"))
    assert "MSc Law" in team.intake("source", "test", SOURCE).out


@pytest.mark.parametrize(
    "edit",
    [
        lambda shown: shown.replace("127.0.0.1", "localhost"),
        lambda shown: shown.replace("token:", "colour:"),
        lambda shown: f"{shown}\nfee_audience: (hidden-1)\n",
        lambda shown: shown.replace(SOURCE, "another"),
    ],
    ids=["to another host", "out of its place", "copied", "into another source"],
)
def test_an_edit_cannot_move_a_hidden_key(team, edit):
    (team.folder / "edited.yml").write_text(edit(with_keys(team)))
    assert "Type the key again" in team.intake("source", "add", "edited.yml", status=2).err


@pytest.mark.slow
def test_slack_shows_none_of_them(bot, team):
    with_keys(team)
    bot.run()
    del team.university[f"/{KEY}/list"]
    assert "answered 404" in bot.run()
    bot.first.command(f"/intake edit {SOURCE}")
    bot.slack.wait_for(lambda: "hidden-1" in str(bot.first.modal and bot.first.modal.as_json()), "a form")

    shown = bot.slack.transcript() + str(bot.first.modal.as_json())
    assert not any(key in shown for key in (KEY, "tulips", "roses", "lilies"))


@pytest.mark.slow
def test_a_repair_hides_the_key_in_the_address_that_it_found(team):
    team.catalogue_holds("MSc Law", "MA Art", "MSc Optics")
    team.add_source(url=team.university.url("/old"))
    team.university[f"/{KEY}/list"] = course_list(["MSc Law", "MA Art", "MSc Optics"])

    said = team.intake("source", "repair", SOURCE, "--url", team.university.url(f"/{KEY}/list")).err

    assert f"The list has moved to {team.university.url('/(hidden)/list')}" in said
    assert KEY not in said
