"""Slack over HTTPS: the Web API's client, the two tokens, private replies, and files that people hand over."""

import logging
import ssl
from http.client import HTTPMessage
from typing import IO
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

import certifi
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from bot.slack.errors import BAD_TOKEN, NO_ANSWER, code_of, one_line, reason_of, token_refused, unreachable
from bot.slack.views.blocks import LARGEST_FILE_MB, Post, fitted, simplified
from matching.errors import BadInput, IntakeError

TIMEOUT_SECONDS = 20
log = logging.getLogger(__name__)

REPLY_TIMEOUT_SECONDS = 10


def web_client(token: str, api_url: str) -> WebClient:
    # The system's authorities may include a company's own. Python from python.org has none on macOS.
    authorities = ssl.create_default_context()
    authorities.load_verify_locations(certifi.where())
    # The default retry handler would repeat a post whose reply was lost.
    return WebClient(
        token, base_url=api_url.rstrip("/") + "/", timeout=TIMEOUT_SECONDS, ssl=authorities, retry_handlers=[]
    )


def identify(client: WebClient) -> tuple[str, list[str]]:
    """The bot token's workspace and scopes."""
    try:
        reply = client.auth_test()
    except (SlackApiError, *NO_ANSWER, ValueError) as error:
        if isinstance(error, SlackApiError) and code_of(error) in BAD_TOKEN:
            raise token_refused("SLACK_BOT_TOKEN", code_of(error)) from None
        raise unreachable(error) from None
    headers = {name.lower(): value for name, value in reply.headers.items()}
    return reply["team_id"], headers.get("x-oauth-scopes", "").replace(",", " ").split()


def socket_address(client: WebClient, app_token: str) -> str:
    """Good for one connection."""
    try:
        return str(client.apps_connections_open(app_token=app_token)["url"])
    except (SlackApiError, *NO_ANSWER, ValueError) as error:
        if isinstance(error, SlackApiError) and code_of(error) in {*BAD_TOKEN, "missing_scope"}:
            raise token_refused("SLACK_APP_TOKEN", code_of(error)) from None
        raise unreachable(error) from None


def download(client: WebClient, file_id: str) -> bytes:
    file = client.files_info(file=file_id)["file"]
    if file.get("is_external") or not is_slack(file["url_private"], client.base_url):
        raise BadInput("That is a link to a file kept elsewhere. Upload the file itself.")
    if file["size"] > LARGEST_FILE_MB * 2**20:
        raise BadInput(f"The file is over Slack's limit of {LARGEST_FILE_MB} MB. Use the terminal for it.")
    opener = build_opener(HTTPSHandler(context=client.ssl), _Redirects(client))
    try:
        with opener.open(_signed(Request(file["url_private"]), client), timeout=TIMEOUT_SECONDS) as reply:
            data, host = bytes(reply.read(file["size"] + 1)), urlsplit(reply.url).hostname
    except NO_ANSWER as error:
        raise IntakeError(f"The file could not be fetched from Slack ({reason_of(error)}).") from None
    # Without the right to read it, Slack answers with its sign-in page and status 200.
    if len(data) != file["size"]:
        raise IntakeError(f"{host} sent something other than the file. Check that the app has the files:read scope.")
    return data


def is_slack(url: str, api_url: str) -> bool:
    """Whether an address may be sent the token: it is on the Web API's own host, or https and under its domain."""
    address, api = urlsplit(url), urlsplit(api_url)
    if (address.scheme, address.hostname) == (api.scheme, api.hostname):
        return True
    return address.scheme == "https" and f".{address.hostname}".endswith((".slack.com", f".{api.hostname}"))


def send_to_url(client: WebClient, url: str, post: Post, replace: bool = False) -> bool:
    """A private answer, through the address that came with a command or click.

    False if it did not arrive: the address is good for five uses and half an hour.
    """
    if not url:
        return False
    webhook = WebhookClient(url, timeout=REPLY_TIMEOUT_SECONDS, ssl=client.ssl)
    try:
        for text, blocks in (fitted(post), simplified(post)):
            reply = webhook.send(text=text, blocks=blocks, response_type="ephemeral", replace_original=replace)
            if reply.status_code == 200:
                return True
            log.warning("Slack refused a private reply (HTTP %d): %s", reply.status_code, one_line(reply.body))
    except NO_ANSWER as error:
        log.warning("A private reply did not get through: %s", reason_of(error))
    return False


class _Redirects(HTTPRedirectHandler):
    """On Enterprise Grid a file's address leads to another of Slack's hosts, which wants the token too."""

    def __init__(self, client: WebClient) -> None:
        self._client = client

    def redirect_request(
        self, req: Request, fp: IO[bytes], code: int, msg: str, headers: HTTPMessage, newurl: str
    ) -> Request | None:
        following = super().redirect_request(req, fp, code, msg, headers, newurl)
        return _signed(following, self._client) if following else None


def _signed(request: Request, client: WebClient) -> Request:
    if is_slack(request.full_url, client.base_url):
        request.add_unredirected_header("Authorization", f"Bearer {client.token}")
    return request
