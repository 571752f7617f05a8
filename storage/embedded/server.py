"""The child process of client.py: SecantusDB on a Unix socket, for as long as it has users."""

import fcntl
import logging
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from secantus import SecantusDBServer


class Listener(socket.socket):
    """A Unix socket that gives SecantusDB the (host, port) pairs it expects."""

    def accept(self) -> tuple[socket.socket, tuple[str, int]]:
        connection, _ = super().accept()
        return connection, self.getsockname()

    def getsockname(self) -> tuple[str, int]:
        return "localhost", 0


class ExitOnStorageFault(logging.Handler):
    """After a failed write, as to a full disk, the storage engine may refuse everything until it is opened again.

    SecantusDB only logs that. Exiting makes it an outage, which the bot knows how to come through, and the server's
    users start it again.
    """

    def __init__(self, server: SecantusDBServer) -> None:
        super().__init__(logging.ERROR)
        self._server = server

    def emit(self, record: logging.LogRecord) -> None:
        is_disks_error = record.exc_info and isinstance(record.exc_info[1], OSError)
        if is_disks_error or not self._engine_answers():
            os._exit(1)

    def _engine_answers(self) -> bool:
        try:
            self._server.storage.list_databases()
        except Exception:
            return False
        return True


def serve(socket_path: Path, users_lock: Path) -> None:
    server = SecantusDBServer(storage_path="data", replica_set_name=None, enable_test_commands=False, durable=True)
    log = logging.getLogger("secantus.commands")
    log.addHandler(logging.StreamHandler())
    log.addHandler(ExitOnStorageFault(server))
    socket_path.unlink(missing_ok=True)
    listener = Listener(socket.AF_UNIX)
    listener.bind(str(socket_path))
    listener.listen()
    # Its own start() opens only TCP ports, which every user of the machine can reach. The version is pinned.
    server._socket = listener
    threading.Thread(target=server._serve_forever, daemon=True).start()

    with users_lock.open("a") as users:
        try:
            _announce_ready()
            fcntl.flock(users, fcntl.LOCK_EX)
        finally:
            socket_path.unlink(missing_ok=True)
            server.stop()


def _announce_ready() -> None:
    """Release the start lock, which is standard input, and tell the starter, if it is still there."""
    fcntl.flock(sys.stdin, fcntl.LOCK_UN)
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), b"ready\n")


if __name__ == "__main__":
    folder, socket_name, lock_name = sys.argv[1:]
    # A service manager signals every process at once, and the bot needs its database to hand back its work.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.umask(0o077)
    os.chdir(folder)  # a relative socket path is never too long
    serve(Path(socket_name), Path(lock_name))
