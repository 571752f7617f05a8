"""The socket to Slack, supervised.

The library's own reconnecting is switched off. It retries a revoked token for ever, spins on a socket that Slack
has hung up, and reads nothing for up to three seconds after a refresh. Here each socket has a client of its own,
so the next is being read before the last is closed.
"""

import json
import logging
import socket
import threading
import time
from contextlib import suppress

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.errors import BAD_TOKEN, NO_ANSWER, SlackUnreachable, code_of, retry_after, token_refused

log = logging.getLogger(__name__)

PING_SECONDS = 5.0
MISSED_PINGS = 4
TOKEN_CHECK_PINGS = 6
TIMEOUT_SECONDS = 20
ACK_SECONDS = 3
REQUESTS_AT_ONCE = 32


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
        raise SlackUnreachable(code_of(error)) from None
    except (*NO_ANSWER, ValueError):
        raise SlackUnreachable from None
    headers = {name.lower(): value for name, value in reply.headers.items()}
    return reply["team_id"], headers.get("x-oauth-scopes", "").replace(",", " ").split()


def socket_address(client: WebClient, app_token: str) -> str:
    """Good for one connection."""
    try:
        return str(client.apps_connections_open(app_token=app_token)["url"])
    except SlackApiError as error:
        if code_of(error) in {*BAD_TOKEN, "missing_scope"}:
            raise token_refused("SLACK_APP_TOKEN", code_of(error)) from None
        raise SlackUnreachable(code_of(error), retry_after(error)) from None
    except (*NO_ANSWER, ValueError):
        raise SlackUnreachable from None


class Connection:
    def __init__(self, app: App, app_token: str, ping_seconds: float = PING_SECONDS) -> None:
        self._app, self._app_token, self._ping_seconds = app, app_token, ping_seconds
        self._socket: _Socket | None = None
        self._next_try = self._next_token_check = 0.0

    def is_alive(self) -> bool:
        return self._socket is not None and self._socket.is_alive()

    def supervise(self) -> None:
        """Connect if need be. Raises BadInput if a token is refused, since no retry will mend that."""
        if time.monotonic() >= self._next_try and not (self._socket and self._socket.will_last()):
            try:
                self._replace_socket()
                self._next_try = time.monotonic() + self._ping_seconds / 4
            except SlackUnreachable as fault:
                log.warning("No socket. %s", fault)
                self._next_try = time.monotonic() + max(self._ping_seconds, fault.wait)
        if time.monotonic() >= self._next_token_check:
            self._next_token_check = time.monotonic() + self._ping_seconds * TOKEN_CHECK_PINGS
            with suppress(SlackUnreachable):
                identify(self._app.client)

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def _replace_socket(self) -> None:
        old = self._socket
        if old and not old.is_alive():
            old.close()
        address = socket_address(self._app.client, self._app_token)
        self._socket = _Socket(self._app, self._app_token, address, self._ping_seconds, is_first=old is None)
        if old:  # It stays a little, to acknowledge what it has received.
            farewell = threading.Timer(ACK_SECONDS, old.close)
            farewell.daemon = True
            farewell.start()


class _Socket:
    def __init__(self, app: App, app_token: str, address: str, ping_seconds: float, is_first: bool) -> None:
        self._client = SocketModeHandler(
            app,
            app_token,
            auto_reconnect_enabled=False,
            ping_interval=ping_seconds,
            concurrency=REQUESTS_AT_ONCE,
            receive_buffer_size=65_536,  # The library recurses once for each buffer of a frame.
        ).client
        # The library calls this on a "disconnect" frame, whatever `auto_reconnect_enabled` says.
        self._client.connect_to_new_endpoint = self._on_notice  # type: ignore[method-assign]
        self._client.on_message_listeners.append(self._on_frame)
        self._patience = ping_seconds * MISSED_PINGS
        self._expected_connections = 1 if is_first else 2  # Slack may still count the one that this replaces.
        self._has_notice = self._is_closed = False
        self._client.wss_uri = address
        self._client.connect()
        self._opened_at = time.time()

    def is_alive(self) -> bool:
        session = self._client.current_session
        if self._is_closed or not session or not (wire := session.sock) or _has_hung_up(wire):
            return False
        return time.time() - (session.last_ping_pong_time or self._opened_at) < self._patience

    def will_last(self) -> bool:
        return self.is_alive() and not self._has_notice

    def close(self) -> None:
        """Returns at once: the library would wait for each of its threads to wake."""
        if self._is_closed:
            return
        self._is_closed = True
        if (session := self._client.current_session) and (wire := session.sock):
            with suppress(OSError):
                wire.shutdown(socket.SHUT_RDWR)
        threading.Thread(target=self._client.close, name="socket-closer", daemon=True).start()

    def _on_notice(self, force: bool = False) -> None:
        self._has_notice = True

    def _on_frame(self, frame: str) -> None:
        if '"hello"' in frame and (greeting := json.loads(frame)).get("type") == "hello":
            log.info("Connected to Slack")
            if (count := greeting.get("num_connections", 1)) > self._expected_connections:
                log.warning(
                    "The app has %d connections. Each gets a share of the clicks, so all must use this database", count
                )


def _has_hung_up(wire: socket.socket) -> bool:
    """The library takes the end of the stream for a pause. Peeking at a duplicate leaves its TLS undisturbed."""
    try:
        with socket.fromfd(wire.fileno(), wire.family, wire.type) as duplicate:
            duplicate.setblocking(False)
            return not duplicate.recv(1, socket.MSG_PEEK)
    except BlockingIOError:
        return False
    except OSError:
        return True
