"""The tests' database servers: the embedded one, or a real mongod that a test can stop, kill and start again."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from pymongo import MongoClient
from pymongo.errors import ConnectionFailure

from storage.connection import FORMAT_VERSION
from storage.embedded.client import embedded_uri

PATIENCE = 120  # seconds; an emulated server is slow
# These spare a slow machine work that no test is about.
IDLE = (
    "--quiet",
    "--slowms=60000",
    "--setParameter=diagnosticDataCollectionEnabled=false",
    "--setParameter=disableLogicalSessionCacheRefresh=true",
    "--setParameter=ttlMonitorEnabled=false",
)


@contextmanager
def server_in(folder):
    """Yields the address of a real MongoDB if TEST_MONGOD names its binary, else of the embedded one."""
    if binary := os.environ.get("TEST_MONGOD"):
        with Mongod(binary, folder, *IDLE) as mongod:
            yield mongod.uri
    else:
        with embedded(folder) as uri:
            yield uri


def embedded(data_dir):
    """The server that the bot itself starts for this INTAKE_DATA_DIR."""
    return embedded_uri(data_dir)


def empty(client, kept):
    """Drops every database but `kept`. There the bot's collections stay, since making their indexes again is slow."""
    for name in set(client.list_database_names()) - {kept, "admin", "config", "local"}:
        client.drop_database(name)
    database = client[kept]
    for name in database.list_collection_names():
        if name == "courses":
            database.drop_collection(name)
        else:
            database[name].delete_many({"$or": [{"_id": {"$ne": "format"}}, {"version": {"$ne": FORMAT_VERSION}}]})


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
