"""A real mongod on a free loopback port, which a test can stop, kill and start again."""

import socket
import subprocess
import time
from pathlib import Path

from pymongo import MongoClient
from pymongo.errors import ConnectionFailure

PATIENCE = 120  # seconds; an emulated server is slow


class Mongod:
    """`with Mongod(binary, folder) as server:` gives `server.uri`. The port and the data outlive restarts."""

    def __init__(self, binary, folder, *options):
        self.binary, self._options = binary, options
        self.folder = Path(folder)
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            self.port = placeholder.getsockname()[1]
        self.host = f"127.0.0.1:{self.port}"
        self.uri = f"mongodb://{self.host}/"
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Return once the server answers."""
        self.folder.mkdir(parents=True, exist_ok=True)
        log = self.folder / "mongod.log"
        options = ["--bind_ip=127.0.0.1", f"--port={self.port}", "--nounixsocket", "--wiredTigerCacheSizeGB=0.25"]
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [self.binary, f"--dbpath={self.folder}", *options, *self._options],
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        deadline = time.monotonic() + PATIENCE
        while not self._answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"mongod did not start:\n{log.read_text()[-2000:]}")

    def stop(self):
        """Shut down cleanly."""
        self._process.terminate()
        self._process.wait(PATIENCE)

    def kill(self):
        """End it as a crash would."""
        self._process.kill()
        self._process.wait(PATIENCE)

    def restart(self):
        self.stop()
        self.start()

    def _answers(self):
        with MongoClient(self.uri, directConnection=True, serverSelectionTimeoutMS=500) as client:
            try:
                client.admin.command("ping")
            except ConnectionFailure:
                return False
        return True
