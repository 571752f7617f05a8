"""Where a source may go, and where its secrets may. Every request goes to our own servers."""

import logging
import shutil
import ssl
import subprocess
import zlib

import pytest

from tests.support.courses import detect_at
from tests.support.faults import refused
from tests.support.scraping import LOOPBACK, PAGED, SIMPLE, Pages, failure, names, new_scraper, scrape, source_at
from tests.support.site import Reply, Site, course_list

ART = course_list(["BA Art"])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_gets_no_request_by_number_or_by_name(site, host):
    result = new_scraper(allow_hosts=[]).scrape(source_at(f"http://{host}:{site.port}/", SIMPLE))
    assert f"add {host} to INTAKE_ALLOW_HOSTS" in failure(result)
    assert site.requests == []


@pytest.mark.parametrize("path", ["/courses", "/robots.txt"])
def test_a_redirect_cannot_reach_a_private_address_even_one_in_hosts(site, elsewhere, path):
    elsewhere[path] = Reply("", 302, {"Location": site.url()})
    result = new_scraper(allow_hosts=["localhost"]).scrape(
        source_at(elsewhere.url("/courses"), SIMPLE, "hosts: 127.0.0.1")
    )
    assert "add 127.0.0.1 to INTAKE_ALLOW_HOSTS" in failure(result)
    assert (elsewhere.requests[-1].path, site.requests) == (path, [])


def test_a_file_is_never_read(site, tmp_path):
    (page := tmp_path / "courses.html").write_text(ART)
    site["/courses"] = Reply("", 302, {"Location": page.as_uri()})
    assert "not a web address" in failure(scrape(site, SIMPLE))
    with refused("not a web address"):
        detect_at(page.as_uri())


def test_a_proxy_in_the_environment_is_no_way_round(site, elsewhere, monkeypatch):
    monkeypatch.setenv("http_proxy", elsewhere.url())
    site["/courses"] = ART
    assert (names(scrape(site, SIMPLE)), elsewhere.requests) == (["BA Art"], [])


def test_a_source_stays_on_its_own_site_unless_it_lists_other_hosts(site, elsewhere):
    site["/courses"], elsewhere["/"] = course_list(["BA Law"], elsewhere.url()), ART
    assert "add localhost to the source's `hosts`" in failure(scrape(site, PAGED))
    assert elsewhere.requests == []
    assert names(scrape(site, PAGED, "hosts: localhost")) == ["BA Law", "BA Art"]


KEY = "s3cret/Key-42"
SECRETS = {"INTAKE_SECRET_API": KEY, "INTAKE_SECRET_API_HOSTS": "127.0.0.1"}
HEADERS = "headers: {Authorization: 'Bearer ${INTAKE_SECRET_API}', X-Plain: a}\nhosts: localhost"


def with_secret(url, secrets=SECRETS, cache=None):
    return new_scraper(cache, secrets=secrets).scrape(source_at(url, PAGED, HEADERS))


def sent(site):
    return [request.headers["Authorization"] for request in site.requests if request.path != "/robots.txt"]


def test_a_secret_follows_neither_a_redirect_nor_a_link_to_another_host(site, elsewhere):
    site["/"] = Reply("", 307, {"Location": elsewhere.url()})
    elsewhere["/"], elsewhere["/2"] = course_list(["BA Law"], "/2"), ART
    assert names(with_secret(site.url())) == ["BA Law", "BA Art"]
    assert (sent(site), sent(elsewhere)) == ([f"Bearer {KEY}"], [None, None])


def test_a_redirect_drops_a_secret_even_between_its_own_hosts(site, elsewhere):
    site["/"], elsewhere["/"] = Reply("", 307, {"Location": elsewhere.url()}), ART
    secrets = SECRETS | {"INTAKE_SECRET_API_HOSTS": "127.0.0.1, localhost"}
    new_scraper(secrets=secrets, allow_hosts=[*LOOPBACK, "localhost"]).scrape(source_at(site.url(), PAGED, HEADERS))
    assert sent(elsewhere) == [None]


def test_editing_a_source_cannot_send_a_secret_elsewhere(elsewhere):
    assert "INTAKE_SECRET_API_HOSTS" in failure(with_secret(elsewhere.url()))
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    ("secrets", "message"),
    [
        ({}, "INTAKE_SECRET_API, which is not set"),
        ({"INTAKE_SECRET_API": KEY}, "only to the hosts in INTAKE_SECRET_API_HOSTS"),
        ({"INTAKE_SECRET_API": KEY, "INTAKE_SECRET_API_HOSTS": "localhost"}, "only over https"),
        (SECRETS | {"INTAKE_SECRET_API": f"{KEY}\nX: y"}, "one line"),
    ],
)
def test_a_secret_that_cannot_be_sent_is_named_but_not_shown(elsewhere, secrets, message):
    text = failure(with_secret(elsewhere.url(), secrets))
    assert message in text
    assert KEY not in text


def test_an_echoed_secret_reaches_no_listing_message_cache_or_log(site, caplog):
    caplog.set_level(logging.DEBUG)
    site["/"] = lambda request: Reply(course_list([request.headers["Authorization"]], "/2"), headers={"ETag": "1"})
    site["/2"] = Reply("", 302, {"Location": f"/login?key={KEY}"})
    result = with_secret(site.url(), cache=(cache := Pages()))
    assert [listing.name for listing in result.listings] == ["Bearer hidden"]
    cached = {key: zlib.decompress(entry) for key, entry in cache.items()}
    assert b"Bearer hidden" in b"".join(cached.values())
    assert KEY not in f"{result} {cached} {caplog.text}"


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_https_checks_the_certificate_against_the_name_and_carries_a_secret(tmp_path, monkeypatch):
    making = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName=DNS:localhost"
    subprocess.run(["openssl", *making.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    secrets = SECRETS | {"INTAKE_SECRET_API_HOSTS": "localhost 127.0.0.1"}
    with Site({"/": ART}, "localhost", tls) as site:
        assert "check its certificate" in failure(with_secret(site.url(), secrets))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert"))
        assert "check its certificate" in failure(with_secret(f"https://127.0.0.1:{site.port}/", secrets))
        assert names(with_secret(site.url(), secrets)) == ["BA Art"]
        assert sent(site) == [f"Bearer {KEY}"]
        assert "private network" in failure(new_scraper(allow_hosts=[]).scrape(source_at(site.url(), SIMPLE)))
