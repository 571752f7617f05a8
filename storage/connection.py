"""Opens the database: the server that the settings name, or else the embedded one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

from pymongo import MongoClient
from pymongo.database import Database
from pymongo.errors import ConnectionFailure, OperationFailure, PyMongoError

from matching.errors import BadInput
from storage.embedded.client import embedded_uri

DEFAULT_NAME = "intake"
FORMAT_VERSION = 1
CONNECT_TIMEOUT_MS = 5_000
REPLY_TIMEOUT_MS = 120_000

Document = dict[str, Any]
Handle = Database[Document]
DatabaseFault = PyMongoError
DatabaseDown = ConnectionFailure
DatabaseRefusal = OperationFailure


@contextmanager
def open_database(uri: str | None, data_dir: Path, setting: str = "MONGODB_URI") -> Iterator[Database[Document]]:
    with ExitStack() as stack:
        client = stack.enter_context(_client(uri or stack.enter_context(embedded_uri(data_dir)), setting))
        database = client.get_default_database(DEFAULT_NAME)
        try:
            _check_format(database)
        except ConnectionFailure:
            hosts = ", ".join(f"{host}:{port}" for host, port in client.topology_description.server_descriptions())
            raise BadInput(f"Cannot reach MongoDB at {hosts}. Check {setting}, and that the server is up.") from None
        except OperationFailure as error:
            cause = (error.details or {}).get("codeName", error.code)
            raise BadInput(f"MongoDB refused the user in {setting} ({cause}). Check its password and roles.") from None
        yield database


@contextmanager
def throwaway_database(uri: str | None, folder: Path) -> Iterator[Database[Document]]:
    """An embedded database in the folder. Only where there is none is one made, and dropped, on the server."""
    with open_database(None if find_spec("secantus") else uri, folder) as database:
        throwaway = database.client[f"intake_demo_{uuid4().hex[:8]}"]
        try:
            yield throwaway
        finally:
            database.client.drop_database(throwaway)


def _client(uri: str, setting: str) -> MongoClient[Document]:
    try:
        return MongoClient(
            uri,
            appname="intake-watcher",
            tz_aware=True,
            datetime_conversion="DATETIME_AUTO",
            # An acknowledged decision must survive a crash and a failover, and be what the next read sees.
            w="majority",
            journal=True,
            readPreference="primary",
            serverSelectionTimeoutMS=CONNECT_TIMEOUT_MS,
            connectTimeoutMS=CONNECT_TIMEOUT_MS,
            socketTimeoutMS=REPLY_TIMEOUT_MS,
        )
    except OSError as error:
        raise BadInput(f"{setting} names a certificate file that cannot be read: {error.strerror}.") from None
    except (PyMongoError, ValueError):
        # pymongo's own message can quote part of the password.
        raise BadInput(
            f"{setting} is not a usable MongoDB address. It looks like mongodb://user:password@host:27017/intake, "
            "with any @, : or / in the password percent-encoded."
        ) from None


def _check_format(database: Database[Document]) -> None:
    stored = database.meta.find_one({"_id": "format"})
    if stored and stored["version"] > FORMAT_VERSION:
        raise BadInput(
            f"This database is in format {stored['version']}, and this release reads format {FORMAT_VERSION}. "
            "Upgrade Intake Watcher."
        )
