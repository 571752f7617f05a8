"""Scraping through the operator's proxy. DNS is a table here, and every server is our own, on loopback."""

import logging
import socket
import time
from contextlib import closing

import pytest

from tests.support.faults import instead_of
from tests.support.proxy import Proxy
from tests.support.scraping import (
    SIMPLE,
    failure,
    names,
    new_scraper,
    source_at,
)
from tests.support.site import Reply, Site, course_list
from tests.support.team import SOURCE
from tests.support.tls import self_signed

ART = course_list(["BA Art"])
PASSWORD = "hunter2@/:"
# The first stands for a public address, so that nothing could leave this machine even if the guard failed.
PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"
DNS = {
    "uni.example": [PUBLIC],
    "inside.uni.example": [PRIVATE],
    "both.uni.example": [PUBLIC, PRIVATE],
    "0177.0.0.2": [PUBLIC],
    PRIVATE: [PRIVATE],
}


@pytest.fixture(autouse=True)
def made_up_internet(monkeypatch):
    def look_up(host, port, *_, **__):
        if host not in DNS:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in DNS[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with instead_of("telling a public address", lambda address: address == PUBLIC):
        yield


@pytest.fixture
def proxy():
    with closing(Proxy(PASSWORD)) as proxy:
        yield proxy


@pytest.fixture(params=["http", "https"])
def uni(request, proxy, tmp_path, monkeypatch):
    """A site that the proxy can reach as uni.example."""
    tls = None
    if request.param == "https":
        tls, certificate = self_signed(tmp_path, "uni.example")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    with Site({"/": ART}, tls=tls) as site:
        site.host = "uni.example"
        proxy.sites.append(site)
        yield site


def through(proxy, url, *settings, allow_hosts=(), **options):
    return new_scraper(proxy=proxy.url, allow_hosts=allow_hosts, **options).scrape(source_at(url, SIMPLE, *settings))


@pytest.mark.slow
def test_pages_come_through_the_proxy_and_the_site_never_sees_the_login(proxy, uni):
    assert names(through(proxy, uni.url())) == ["BA Art"]
    assert proxy.asked in ([f"GET {uni.url('/robots.txt')}", f"GET {uni.url()}"], [f"CONNECT uni.example:{uni.port}"])
    assert [request.headers["Proxy-Authorization"] for request in uni.requests] == [None, None]


@pytest.mark.slow
def test_the_browser_goes_the_same_way_under_the_same_guard(proxy, uni, chromium):
    inside = uni.url("/private").replace("uni.", "inside.uni.")
    uni["/"] = f"""<body><script>fetch("{inside}");
        fetch("/list").then(reply => reply.text()).then(list => document.body.innerHTML = list)</script>"""
    uni["/list"] = ART
    result = through(proxy, uni.url(), "browser: true")
    assert (names(result), uni.paths) == (["BA Art"], ["/", "/list"])
    assert "private network" in str(result.warnings)
    assert "inside" not in str(proxy.asked)


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("host", [PRIVATE, "inside.uni.example", "both.uni.example", "0177.0.0.2"])
def test_the_proxy_is_never_asked_for_a_private_address(proxy, site, scheme, host):
    assert "private network" in failure(through(proxy, f"{scheme}://{host}:{site.port}/"))
    assert (proxy.asked, site.requests) == ([], [])


def test_nor_after_a_redirect(proxy, uni):
    uni["/"] = Reply("", 302, {"Location": uni.url().replace("uni.", "inside.uni.")})
    assert "add inside.uni.example to INTAKE_ALLOW_HOSTS" in failure(through(proxy, uni.url()))
    assert "inside" not in str(proxy.asked)


def test_a_name_that_only_the_proxy_knows_must_be_allowed(proxy, site):
    site["/"], site.host = ART, "unknown.example"
    proxy.sites.append(site)
    assert "cannot be looked up here" in failure(through(proxy, site.url()))
    assert proxy.asked == []
    assert names(through(proxy, site.url(), allow_hosts=[site.host])) == ["BA Art"]


def test_a_host_can_be_left_out_of_the_proxy_but_not_out_of_the_guard(proxy, site):
    site["/"] = ART
    assert "private network" in failure(through(proxy, site.url(), no_proxy=[PRIVATE]))
    assert names(through(proxy, site.url(), no_proxy=[PRIVATE], allow_hosts=[PRIVATE])) == ["BA Art"]
    assert proxy.asked == []


def test_the_proxy_is_never_shown_a_secret(proxy, site):
    secrets = {"INTAKE_SECRET_API": "s3cret-key", "INTAKE_SECRET_API_HOSTS": PRIVATE}
    headers = "headers: {Authorization: '${INTAKE_SECRET_API}'}"
    assert "only over https" in failure(through(proxy, site.url(), headers, allow_hosts=[PRIVATE], secrets=secrets))
    assert proxy.asked == []


def test_a_wrong_password_is_named_and_not_shown(proxy, uni, caplog):
    caplog.set_level(logging.DEBUG)
    sent, proxy.login = proxy.login, "another"
    result = through(proxy, uni.url())
    assert failure(result) == "The proxy refused the login. Check the user and password in INTAKE_PROXY."
    assert not any(secret in f"{result} {caplog.text}" for secret in ("hunter2", sent))


@pytest.mark.parametrize("uni", ["https"], indirect=True)
def test_a_tunnel_refused_with_401_is_a_wrong_password_too(proxy, uni):
    proxy.login, proxy.wrong_login_status = "another", 401
    assert "The proxy refused the login" in failure(through(proxy, uni.url()))


def test_a_proxy_that_is_down_is_not_gone_round(proxy, site):
    proxy.close()
    assert "INTAKE_PROXY does not answer" in failure(through(proxy, site.url(), allow_hosts=[PRIVATE]))
    assert site.requests == []


@pytest.mark.parametrize("uni", ["https"], indirect=True)
def test_a_refused_tunnel_and_a_bad_certificate_are_told_apart(proxy, uni, monkeypatch):
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    assert "check its certificate" in failure(through(proxy, uni.url()))
    proxy.sites.clear()
    assert "the proxy answered 403" in failure(through(proxy, uni.url()))


@pytest.mark.slow
def test_a_dripping_reply_still_runs_out_of_time(proxy, uni):
    def drip(_):
        yield b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n"
        for _ in range(100):
            time.sleep(0.1)
            yield b"a"

    uni["/"] = drip
    assert "limits.seconds" in failure(through(proxy, uni.url(), "limits: {seconds: 1}"))


@pytest.mark.parametrize(
    "address",
    ["socks5://bot:hunter2@a:1", "bot:hunter2@a:1", "http://bot:hunter2/@a:1", "http://bot:hunter2@a:99999"],
)
def test_an_unusable_setting_is_refused_without_being_quoted(terminal, address):
    refusal = terminal.refusal("health", INTAKE_PROXY=address)
    assert "INTAKE_PROXY: give http://host:port" in refusal and "hunter2" not in refusal


def test_the_setting_reaches_the_terminals_scraper(terminal, proxy, site):
    site["/"] = ART
    proxy.sites.append(site)
    terminal.write("uni.yml", f"name: uni\nurl: {site.url()}\ndelay: 0{SIMPLE}")
    assert "BA Art" in terminal.intake("source", "test", "uni.yml", INTAKE_PROXY=proxy.url).out
    assert f"GET {site.url()}" in proxy.asked


def test_the_setting_reaches_a_run(team, proxy):
    team.site_lists("BA Art")
    proxy.sites.append(team.university)
    team.intake("run", SOURCE, INTAKE_PROXY=proxy.url)
    assert f"GET {team.university.url(f'/{SOURCE}/')}" in proxy.asked
