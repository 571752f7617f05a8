"""Reaching Slack over HTTPS, and fetching the files that people hand over."""

import shutil
import ssl
import subprocess

import certifi
import pytest

from bot.slack.client import download, identify, is_slack, send_to_url, web_client
from bot.slack.errors import SlackUnreachable, one_line
from bot.slack.views.blocks import notice
from matching.errors import IntakeError
from tests.support.slack.local import LocalSlack
from tests.support.slack.payloads import Payloads

SHEET = b"name\nMSc Law\n"


def client_of(slack):
    return web_client(slack.bot_token, slack.api_url)


def handed_over(slack, data=SHEET):
    return slack.workspace.new_file("list.csv", data=data, completed=True).id


@pytest.fixture
def certificate(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=local -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *words.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=tmp_path, check=True)
    return tmp_path / "cert.pem"


@pytest.fixture
def secure_slack(certificate, monkeypatch):
    """Over TLS, and seen from a Python that has no certificate authorities of its own."""
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(certificate.with_name("nothing")))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with LocalSlack(tls=tls) as slack:
        yield slack


@pytest.mark.parametrize("known_to", ["certifi", "the system"])
def test_calls_replies_and_downloads_trust_both_sets_of_authorities(secure_slack, certificate, monkeypatch, known_to):
    if known_to == "certifi":
        monkeypatch.setattr(certifi, "where", lambda: str(certificate))
    else:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    client, person = client_of(secure_slack), secure_slack.user("U0ANY")
    command = Payloads(secure_slack.workspace, person.id).command("/intake", secure_slack.channel)

    assert identify(client)[0] == secure_slack.team
    assert send_to_url(client, command["response_url"], notice("Hello"))
    assert download(client, handed_over(secure_slack)) == SHEET


def test_an_unknown_authority_is_named_as_the_cause(secure_slack):
    with pytest.raises(SlackUnreachable, match=r"CERTIFICATE_VERIFY_FAILED.*set SSL_CERT_FILE"):
        identify(client_of(secure_slack))


def test_the_token_follows_a_file_to_another_of_slacks_servers(local_slack):
    local_slack.move_files()

    assert download(client_of(local_slack), handed_over(local_slack)) == SHEET


def test_the_token_follows_a_file_nowhere_else(local_slack):
    local_slack.move_files(host="localhost")

    with pytest.raises(IntakeError, match="localhost sent something other than the file"):
        download(client_of(local_slack), handed_over(local_slack))
    assert [refusal.error for refusal in local_slack.refused] == ["not_authed"]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.csv", True),
        ("https://files-origin.slack.com/a.csv", True),
        ("http://files.slack.com/a.csv", False),
        ("https://notslack.com/a.csv", False),
        ("https://files.slack.com.example/a.csv", False),
        ("https://files.slack.com@other.example/a.csv", False),
        ("file:///a.csv", False),
    ],
)
def test_only_https_hosts_under_slack_com_count_as_slack(url, expected):
    assert is_slack(url, "https://slack.com/api/") is expected


def test_a_failed_download_gives_its_status_and_blames_no_scope(local_slack):
    local_slack.fail("download", status=502)

    with pytest.raises(IntakeError, match=r"fetched from Slack \(HTTP Error 502: Bad Gateway\)\.$"):
        download(client_of(local_slack), handed_over(local_slack))


def test_a_file_past_slacks_limit_is_not_fetched(local_slack):
    with pytest.raises(IntakeError, match="10 MB"):
        download(client_of(local_slack), handed_over(local_slack, bytes(11_000_000)))
    assert local_slack.calls("download") == []


def test_a_proxys_password_is_left_out_of_a_cause():
    assert one_line("Failed (proxy: http://me:p@ss@proxy.example:80,\n 407)") == (
        "Failed (proxy: http://proxy.example:80, 407)"
    )
