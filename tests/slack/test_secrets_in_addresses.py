"""A secret in an address reaches the site, and nowhere else."""

import io
import logging
import zipfile
import zlib
from urllib.parse import quote

import pytest

from tests.support.scraping import PAGED, source_at
from tests.support.site import Reply, Site, course_list
from tests.support.team import SOURCE

MARK = "Zq7hunter2"
KEY = f"{MARK}/x+y="
ENCODED = quote(KEY, safe="")
NAMED = "${INTAKE_SECRET_LIST}"
SECRETS = {"INTAKE_SECRET_LIST": KEY, "INTAKE_SECRET_LIST_HOSTS": "127.0.0.1"}


def echoing(request):
    """Two pages that need the key, and repeat it in every link."""
    if request.query.get("api_key") != KEY:
        return Reply("", 403)
    is_first = "page" not in request.query
    course = {"name": "MSc Law" if is_first else "MA Art", "url": f"/course?id={int(is_first)}&api_key={ENCODED}"}
    return Reply(course_list([course], f"?api_key={ENCODED}&page=2" if is_first else None), headers={"ETag": "1"})


def everything_kept(team):
    """The database but for the sources' own files, with cached pages and workbooks unpacked."""
    database, kept = team.database, []
    for name in database.list_collection_names():
        kept += map(str, database[name].find({}, {"text": 0} if name == "sources" else None))
    for page in database.pages.find():
        kept.append(str(zlib.decompress(page["value"])))
    for chunk in database["files.chunks"].find():
        if chunk["data"].startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(chunk["data"]))
            kept += [str(archive.read(part)) for part in archive.namelist()]
    return "\n".join(kept)


@pytest.mark.slow
def test_a_source_runs_and_its_key_is_neither_shown_nor_kept(team, local_slack, monkeypatch, caplog):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    caplog.set_level(logging.INFO, "bot")
    team.university["/list"] = echoing
    fields = {"name": "h3", "url": "a"}
    team.add_source(url=team.university.url(f"/list?api_key={NAMED}"), next="a.next", fields=fields)

    printed = [team.intake("source", command, SOURCE) for command in ("show", "test")]
    with team.serving(local_slack) as bot:
        assert "2 new" in bot.run()
        team.university["/list"] = Reply("", 404)
        assert "/list?api_key=${INTAKE" in bot.run()
        bot.first.command(f"/intake edit {SOURCE}")
        bot.slack.wait_for(lambda: "api_key" in str(bot.first.modal and bot.first.modal.as_json()), "a form")
        editor = str(bot.first.modal.as_json())

    assert [finding.result.listing.url for finding in team.findings()] == [
        team.university.url(f"/course?id={number}") for number in (0, 1)
    ]
    assert team.database.pages.count_documents({}) == 3  # Two pages, and what is known of their validators.
    shown = [local_slack.transcript(), editor, caplog.text, *(each.out + each.err for each in printed)]
    assert MARK not in "".join([*shown, everything_kept(team)])


def test_a_stored_source_with_a_typed_key_opens_but_does_not_run_until_the_key_is_a_secret(team, caplog):
    team.university["/list"] = echoing
    text = team.source_file(url=team.university.url(f"/list?api_key={ENCODED}"))
    team.add_source()
    team.database.sources.update_one({"_id": SOURCE}, {"$set": {"text": text}})

    shown, ran = team.intake("source", "show", SOURCE), team.intake("run", SOURCE, status=1)

    assert shown.out.strip() == text.replace(ENCODED, "(hidden)").strip()
    assert "${INTAKE_SECRET_NAME} in its place" in " ".join((ran.out + ran.err).split())
    assert team.university.requests == []
    assert MARK not in "".join([ran.out, ran.err, caplog.text, everything_kept(team)])


@pytest.mark.slow
def test_a_typed_credential_is_refused_at_every_door_without_being_shown(bot, team):
    address = team.university.url(f"/list?level=pg&api_key={MARK}")
    (team.folder / "source.yml").write_text(team.source_file(url=address))
    team.catalogue_holds("MSc Law")
    team.add_source()

    for words in (
        ("add", "source.yml"),
        ("test", "source.yml"),
        ("detect", address),
        ("repair", SOURCE, "--url", address),
    ):
        refusal = team.intake("source", *words, status=2)
        assert "INTAKE_SECRET_NAME" in refusal.err and MARK not in refusal.out + refusal.err
    bot.first.command(f"/intake add {address}")

    assert MARK not in bot.first.wait_for_modal("holds no credential").visible + bot.slack.transcript()
    assert team.university.requests == []


def test_a_failure_stored_by_the_last_release_is_shown_without_its_key(bot, team):
    team.add_source()
    reason = f"https://a.example/?api_key={MARK} answered 404 Not Found."
    team.database.sources.update_one({"_id": SOURCE}, {"$set": {"last_status": "failed", "last_reason": reason}})

    for command in ("status", f"sources {SOURCE}"):
        bot.first.command(f"/intake {command}")
    bot.slack.wait_for(lambda: len(bot.first.ephemerals) == 2, "both answers")

    assert all("?api_key=(hidden) answered 404" in answer for answer in bot.first.ephemerals)


def test_detect_takes_a_named_secret(team):
    courses = [{"name": f"MSc Subject {letter}", "url": "#"} for letter in "ABCDEFGH"]
    team.university["/list"] = lambda request: course_list(courses if request.query.get("api_key") == KEY else [])
    draft = team.intake("source", "detect", team.university.url(f"/list?api_key={NAMED}"), **SECRETS).out
    assert NAMED in draft and MARK not in draft


@pytest.mark.parametrize(
    "query",
    ["apiKey=a", "x-api-key=a", "access_token=a", "client_secret=a", "password=a", "key=AIzaSy4B8x", "key=(hidden)"],
)
@pytest.mark.parametrize(
    "setting",
    [
        "url: https://a.example/?q=1&QUERY",
        "url: https://a.example/\njob: {start: 'https://a.example/?QUERY', status: 'https://a.example/'}",
        "url: https://a.example/\ndetail: {url: {select: a, template: '/{}?QUERY'}}",
    ],
)
def test_credentials_are_known_in_every_kind_of_address(terminal, setting, query):
    terminal.write("source.yml", f"name: a\nitem: li\nfields: {{name: a}}\n{setting.replace('QUERY', query)}")

    assert "holds no credential" in terminal.refusal("source", "add", "source.yml")


@pytest.mark.parametrize(
    "query", ["key=nursing", "keyword=law2027x", "pageToken=Ab12Cd34", "code=MSC12345", "author=x"]
)
def test_other_parameters_are_left_alone(query):
    assert source_at(f"https://a.example/?{query}", PAGED).url == (f"https://a.example/?{query}",)


def test_an_address_carries_a_secret_only_to_its_own_hosts(terminal):
    def read(url, status, more=""):
        terminal.write("source.yml", f"name: a\nurl: {url}\ndelay: 0{PAGED}{more}")
        hosts = "127.0.0.1,localhost"
        return terminal.json("source", "test", "source.yml", status=status, INTAKE_ALLOW_HOSTS=hosts, **SECRETS)

    with Site() as site, Site(host="localhost") as other:
        assert "INTAKE_SECRET_LIST_HOSTS" in read(other.url(f"/?k={NAMED}"), status=1)["reasons"][0]
        assert other.requests == []

        site[f"/{ENCODED}/list"] = Reply(status=302, headers={"Location": other.url(f"/?k={ENCODED}")})
        other["/"] = course_list(["MSc Law"])
        [listing] = read(site.url(f"/{NAMED}/list"), status=0, more="hosts: localhost")["listings"]
        assert listing["name"] == "MSc Law" and MARK not in str(other.paths)
