"""Reaching Slack over HTTPS, and fetching the files that people hand over."""

import re
import shutil
import ssl
import subprocess

import certifi
import pytest

from tests.support.slack.local import LocalSlack
from tests.support.team import SOURCE

SHEET = b"name\nMSc Law\n"


def upload(team, bot, data=SHEET):
    team.add_source()
    bot.first.command(f"/intake upload {SOURCE}")
    bot.first.wait_for_modal()
    bot.first.attach("list.csv", SHEET).data = data
    bot.first.submit()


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
def test_calls_replies_and_downloads_trust_both_sets_of_authorities(
    team, secure_slack, certificate, monkeypatch, known_to
):
    if known_to == "certifi":
        monkeypatch.setattr(certifi, "where", lambda: str(certificate))
    else:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))

    with team.serving(secure_slack) as bot:
        assert "Here is what I can do" in bot.first.answer_to("/intake help")
        upload(team, bot)
        secure_slack.wait_for_message("1 new")

    assert secure_slack.calls("response_url")


def test_an_unknown_authority_is_named_as_the_cause(team, secure_slack):
    assert re.search(r"CERTIFICATE_VERIFY_FAILED.*set SSL_CERT_FILE", team.refusal("serve", **secure_slack.env))


def test_the_token_follows_a_file_to_another_of_slacks_servers(team, bot):
    bot.slack.move_files()

    upload(team, bot)

    bot.slack.wait_for_message("1 new")


def test_the_token_follows_a_file_nowhere_else(team, local_slack):
    local_slack.move_files(host="localhost")

    with team.serving(local_slack) as bot:
        upload(team, bot)
        bot.first.wait_for_modal("localhost sent something other than the file")

    assert [refusal.error for refusal in local_slack.refused] == ["not_authed"]


def test_a_failed_download_gives_its_status_and_blames_no_scope(team, bot):
    bot.slack.fail("download", status=502)

    upload(team, bot)

    assert "scope" not in bot.first.wait_for_modal("fetched from Slack (HTTP Error 502: Bad Gateway).")


def test_a_file_past_slacks_limit_is_not_fetched(team, bot):
    upload(team, bot, bytes(11_000_000))

    bot.first.wait_for_modal("limit of 10 MB")
    assert bot.slack.calls("download") == []
