"""The socket to Slack, supervised: the library's own reconnecting misses a silent socket and a revoked token."""

import json
import logging
import time
from contextlib import suppress
from http.client import HTTPException

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from bot.slack.app import LISTENER_THREADS
from bot.slack.errors import BAD_TOKEN, code_of, token_refused
from matching.errors import BadInput

log = logging.getLogger(__name__)

PING_SECONDS = 5.0
MISSED_PINGS = 4
TOKEN_CHECK_PINGS = 6
TIMEOUT_SECONDS = 20


def web_client(token: str, api_url: str) -> WebClient:
    # The default handler would repeat a post whose reply was lost.
    return WebClient(token, base_url=api_url.rstrip("/") + "/", timeout=TIMEOUT_SECONDS, retry_handlers=[])


def identify(client: WebClient) -> tuple[str, list[str]]:
    """The bot token's workspace and scopes."""
    try:
        reply = client.auth_test()
    except SlackApiError as error:
        if code_of(error) in BAD_TOKEN:
            raise token_refused("SLACK_BOT_TOKEN", code_of(error)) from None
        raise SlackUnreachable(f"Slack is not answering properly ({code_of(error)}). Try again shortly.") from None
    except (OSError, ValueError, SlackClientError, HTTPException):
        raise SlackUnreachable("Cannot reach Slack. Check the network, and SLACK_API_URL if it is set.") from None
    headers = {name.lower(): value for name, value in reply.headers.items()}
    return reply["team_id"], headers.get("x-oauth-scopes", "").replace(",", " ").split()


class SlackUnreachable(BadInput):
    """Unlike a refused token, this may pass."""


class Connection:
    def __init__(self, app: App, app_token: str, ping_seconds: float = PING_SECONDS) -> None:
        self._web = app.client
        self._ping_seconds = ping_seconds
        self._handler = SocketModeHandler(app, app_token, concurrency=LISTENER_THREADS, ping_interval=ping_seconds)
        self._socket = self._handler.client
        self._socket.on_message_listeners.append(self._on_frame)
        self._greeted_at = self._tried_at = self._token_checked_at = 0.0

    def is_alive(self) -> bool:
        session = self._socket.current_session
        heard_at = max(self._greeted_at, (session and session.last_ping_pong_time) or 0)
        return self._socket.is_connected() and time.time() - heard_at < self._ping_seconds * MISSED_PINGS

    def supervise(self) -> None:
        """Connect if need be. Raises BadInput if a token is refused, since no retry will mend that."""
        if time.time() - self._token_checked_at > self._ping_seconds * TOKEN_CHECK_PINGS:
            self._token_checked_at = time.time()
            with suppress(SlackUnreachable):
                identify(self._web)
        if self.is_alive() or time.time() - self._tried_at < self._ping_seconds:
            return
        self._tried_at = time.time()
        try:
            self._socket.connect_to_new_endpoint(force=True)
        except SlackApiError as error:
            if code_of(error) in {*BAD_TOKEN, "missing_scope"}:
                raise token_refused("SLACK_APP_TOKEN", code_of(error)) from None
            log.warning("Slack would not open a socket: %s", code_of(error))
        except (OSError, SlackClientError, HTTPException) as error:
            log.warning("Cannot reach Slack: %s", type(error).__name__)

    def close(self) -> None:
        self._socket.close()

    def _on_frame(self, frame: str) -> None:
        if '"hello"' in frame[:200] and (greeting := json.loads(frame)).get("type") == "hello":
            self._greeted_at = time.time()
            log.info("Connected to Slack")
            if (count := greeting.get("num_connections", 1)) > 1:
                log.warning(
                    "The app has %d connections. Each gets a share of the clicks, so all must use this database", count
                )
