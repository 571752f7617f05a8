"""The socket to Slack, supervised.

The library's own reconnecting is switched off. It retries a revoked token for ever, spins on a socket that Slack
has hung up, and reads nothing for up to three seconds after a refresh. Here each socket has a client of its own,
so the next is being read before the last is closed.
"""

import json
import logging
import re
import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler

from bot.slack.client import identify, socket_address
from bot.slack.errors import SlackUnreachable, one_line

log = logging.getLogger(__name__)

PING_SECONDS = 5.0
MISSED_PINGS = 4
TOKEN_CHECK_PINGS = 6
LONGEST_WAIT_PINGS = 4
ACK_SECONDS = 3
REQUESTS_AT_ONCE = 32


class SlackConnection:
    def __init__(self, app: App, app_token: str, ping_seconds: float = PING_SECONDS) -> None:
        self._app, self._app_token, self._ping_seconds = app, app_token, ping_seconds
        self._socket: Socket | None = None
        self._next_try = self._next_token_check = 0.0
        self._failures = 0

    def is_alive(self) -> bool:
        return self._socket is not None and self._socket.is_alive()

    def supervise(self) -> None:
        """Connect if need be. Raises BadInput if a token is refused, since no retry will mend that."""
        if time.monotonic() >= self._next_try and not (self._socket and self._socket.will_last()):
            try:
                self._replace_socket()
                self._failures = 0
                self._next_try = time.monotonic() + self._ping_seconds / 4
            except SlackUnreachable as fault:
                log.warning("No socket. %s", fault)
                self._failures += 1
                pause = self._ping_seconds * min(self._failures, LONGEST_WAIT_PINGS)
                self._next_try = time.monotonic() + max(pause, fault.wait)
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
        self._socket = Socket(self._app, self._app_token, self._ping_seconds)
        log.info("Connected to Slack")
        if self._socket.connections > (2 if old else 1):  # Slack may still count the one that this replaces.
            log.warning(
                "The app has %d connections. Each gets a share of the clicks, so all must use this database",
                self._socket.connections,
            )
        if old:  # It stays a little, to acknowledge what it has received.
            timer = threading.Timer(ACK_SECONDS, old.close)
            timer.daemon = True
            timer.start()


class Socket:
    """One connection, on which Slack has said hello. Raises SlackUnreachable, with the cause, if it will not."""

    def __init__(self, app: App, app_token: str, ping_seconds: float = PING_SECONDS) -> None:
        address = socket_address(app.client, app_token)
        complaints = _Complaints()
        self._client = SocketModeHandler(
            app,
            app_token,
            logger=complaints.logger,
            auto_reconnect_enabled=False,
            ping_interval=ping_seconds,
            concurrency=REQUESTS_AT_ONCE,
            receive_buffer_size=65_536,  # The library recurses once for each buffer of a frame.
        ).client
        # The library calls this on a "disconnect" frame, whatever `auto_reconnect_enabled` says.
        self._client.connect_to_new_endpoint = lambda force=False: None  # type: ignore[method-assign]
        self._client.on_message_listeners.append(self._on_frame)
        self._patience = ping_seconds * MISSED_PINGS
        self._is_closed = False
        self._notice = ""  # Slack's reason for ending the connection, once it has given one.
        self.connections = 0  # How many the app had when Slack said hello, this one included.
        self._client.wss_uri = address
        self._client.connect()
        self._opened_at = time.time()
        while not self.connections and self.will_last() and time.time() - self._opened_at < self._patience:
            time.sleep(0.02)
        if not self.connections:
            self.close()
            cause = self._notice or complaints.first or "Slack did not say hello"
            raise SlackUnreachable(
                f"The socket to {urlsplit(address).hostname} would not open ({cause}). "
                "Check that any firewall or proxy allows WebSockets to that host."
            )

    def is_alive(self) -> bool:
        session = self._client.current_session
        if self._is_closed or not session or not (wire := session.sock) or _has_hung_up(wire):
            return False
        return time.time() - (session.last_ping_pong_time or self._opened_at) < self._patience

    def will_last(self) -> bool:
        return self.is_alive() and not self._notice

    def close(self) -> None:
        """Returns at once: the library would wait for each of its threads to wake."""
        if self._is_closed:
            return
        self._is_closed = True
        if (session := self._client.current_session) and (wire := session.sock):
            with suppress(OSError):
                wire.shutdown(socket.SHUT_RDWR)
        threading.Thread(target=self._client.close, name="socket-closer", daemon=True).start()

    def _on_frame(self, text: str) -> None:
        frame = json.loads(text) if text.startswith("{") else {}
        if frame.get("type") == "hello":
            self.connections = frame.get("num_connections") or 1
        elif frame.get("type") == "disconnect":
            self._notice = frame.get("reason") or "disconnect"


class _Complaints(logging.Handler):
    """The library raises nothing when a handshake fails. It only logs why, so it is given a logger of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.first = ""
        self.logger = logging.Logger("slack-socket", logging.WARNING)
        self.logger.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if not self.first:
            text = record.getMessage()
            found = re.search(r"HTTP/1\.\d \d{3}.*|(?<=error: ).*(?=\)$)", text)
            self.first = one_line(found[0] if found else text)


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
