"""The embedded database: one SecantusDB child process, shared by every process that uses the same data folder.

Each user holds a shared lock on one file. The server waits for the exclusive lock on that file and stops when it
gets it, so it outlives its users however they end, and a newcomer waits until a stopping server has gone.
"""

import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import IO
from urllib.parse import quote

from matching.errors import BadInput, IntakeError

if sys.platform != "win32":
    import fcntl

log = logging.getLogger(__name__)

SOCKET = "db.sock"
USERS_LOCK = "users.lock"
LONGEST_SOCKET_PATH = 103  # bytes, on macOS; Linux allows 107
SECONDS_BETWEEN_CHECKS = 1.0
LEAST_FREE_BYTES = 20 * 2**20
"""The server's journal grows by 10 MB at a time."""
DISK_IS_FULL = "The disk that holds the embedded database (INTAKE_DATA_DIR) is full. Free some space on it."


def is_available() -> bool:
    return sys.platform != "win32" and find_spec("secantus") is not None


def is_disk_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < LEAST_FREE_BYTES


@contextmanager
def embedded_uri(data_dir: Path) -> Iterator[str]:
    """Yield the MongoDB URI of the server for `data_dir`, starting it if need be, and again should it die.

    The last user to leave waits for the server to close its files, so the folder can then be copied or removed.
    """
    if not is_available():
        raise BadInput(
            "The embedded database needs Python 3.11, 3.12 or 3.13, on Linux or an Apple-silicon Mac. Install with one "
            "of those, or set MONGODB_URI to a MongoDB server."
        )
    with ExitStack() as stack:
        try:
            folder = _private_folder(data_dir)
            address = stack.enter_context(_socket_path(folder))
            stack.enter_context(_counted_as_user(folder, address))
            _ensure_running(folder, address)
        except OSError as error:
            raise BadInput(
                f"Cannot keep the database in {data_dir}: {error.strerror}. Set INTAKE_DATA_DIR to a folder of yours."
            ) from error
        stack.enter_context(_kept_running(folder, address))
        yield f"mongodb://{quote(str(address), safe='')}/"


def _private_folder(data_dir: Path) -> Path:
    """A subfolder, because `data_dir` may be one that the person already uses and shares."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = data_dir.resolve() / "database"
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    return folder


@contextmanager
def _socket_path(folder: Path) -> Iterator[Path]:
    """The socket's path, through a short private link if it is too long for a socket address."""
    if len(os.fsencode(folder / SOCKET)) <= LONGEST_SOCKET_PATH:
        yield folder / SOCKET
        return
    # TMPDIR can be too long itself.
    with tempfile.TemporaryDirectory(prefix="intake-", dir="/tmp") as short:
        link = Path(short, "database")
        link.symlink_to(folder)
        yield link / SOCKET


@contextmanager
def _counted_as_user(folder: Path, address: Path) -> Iterator[None]:
    with (folder / USERS_LOCK).open("a") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            yield
        finally:
            fcntl.flock(users, fcntl.LOCK_UN)
            while _is_unlocked(users) and _is_listening(address):
                time.sleep(0.01)
            # Granted at once beside other users; otherwise when the stopping server has gone.
            fcntl.flock(users, fcntl.LOCK_SH)


def _is_unlocked(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    fcntl.flock(file, fcntl.LOCK_UN)
    return True


def _is_listening(address: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(address)) == 0


def _ensure_running(folder: Path, address: Path) -> None:
    with (folder / "start.lock").open("a") as starting:
        fcntl.flock(starting, fcntl.LOCK_EX)
        if not _is_listening(address):
            _start(folder, starting)


def _start(folder: Path, starting: IO[str]) -> None:
    program = Path(__file__).with_name("server.py")
    log_path = folder / "server.log"
    with log_path.open("w") as log_file:
        server = subprocess.Popen(
            [sys.executable, "-P", program, folder, SOCKET, USERS_LOCK],
            stdin=starting,  # it keeps the lock until it listens, even if this process is killed meanwhile
            stdout=subprocess.PIPE,
            stderr=log_file,
            start_new_session=True,  # out of reach of Ctrl-C in this terminal
        )
    threading.Thread(target=server.wait, name="embedded-reaper", daemon=True).start()
    assert server.stdout is not None
    with server.stdout:
        if not server.stdout.readline():
            cause = DISK_IS_FULL if is_disk_full(folder) else f"The cause is in {log_path}."
            raise IntakeError(f"The embedded database did not start. {cause}")


@contextmanager
def _kept_running(folder: Path, address: Path) -> Iterator[None]:
    leaving = threading.Event()

    def watch() -> None:
        last_fault = ""
        while not leaving.wait(SECONDS_BETWEEN_CHECKS):
            try:
                _ensure_running(folder, address)
                last_fault = ""
            except (IntakeError, OSError) as error:
                if str(error) != last_fault:
                    log.error("%s It is tried again every second.", error)
                last_fault = str(error)

    watcher = threading.Thread(target=watch, name="embedded-watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        leaving.set()
        watcher.join()
