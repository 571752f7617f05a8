"""The connection to the database: opening it, what its user may do, and telling an outage from a refusal.

The database is the server that the settings name, or else the embedded one. After an outage, such as a failover, a
write may or may not have been made. Nothing has failed: the work is done again.
"""

import os
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import certifi
from dns.exception import DNSException
from pymongo import MongoClient, ReadPreference
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import BulkWriteError, ConnectionFailure, OperationFailure, PyMongoError, WriteConcernError

from matching.errors import BadInput
from storage.embedded.client import DISK_IS_FULL, embedded_uri, is_available, is_disk_full

DEFAULT_NAME = "intake"
FORMAT_VERSION = 3
CONNECT_TIMEOUT_MS = 5_000
# A replica set that loses its primary usually has another within 12 seconds.
ELECTION_TIMEOUT_MS = 20_000
REPLY_TIMEOUT_MS = 120_000
EMBEDDED_CONNECTIONS = 3
"""That server works on one core, and gets less done the more requests it has in hand."""
_UNAUTHORIZED = 13
_AUTHENTICATION_FAILED = 18
_ATLAS_ERROR = 8000
"""Atlas gives this one code to a wrong password and a missing role alike, so only its words tell them apart."""
_MEMBER_CHANGED_STATE = {91, 189, 10107, 11600, 11602, 13435, 13436}
_MEMBER_OUT_OF_REACH = {6, 7, 89, 133, 134, 262, 9001}
_CURSOR_OR_OPERATION_KILLED = {43, 175, 237, 11601}
_PASSING_CODES = _MEMBER_CHANGED_STATE | _MEMBER_OUT_OF_REACH | _CURSOR_OR_OPERATION_KILLED
_WRITING = ("insert", "update", "remove")

Document = dict[str, Any]
Handle = Database[Document]
DatabaseFault = PyMongoError
DatabaseDown = ConnectionFailure
DatabaseRefusal = OperationFailure


@dataclass(frozen=True)
class DatabaseAddress:
    """All that a child process needs to open the same database. Printing it shows no password."""

    uri: str = field(repr=False)
    name: str


class _Client(MongoClient[Document]):
    def __init__(self, uri: str, **options: Any) -> None:
        super().__init__(uri, **options)
        self.uri = uri
        self.embedded_in: Path | None = None


def address_of(database: Handle) -> DatabaseAddress:
    assert isinstance(database.client, _Client)
    return DatabaseAddress(database.client.uri, database.name)


def is_embedded(database: Handle) -> bool:
    assert isinstance(database.client, _Client)
    return database.client.embedded_in is not None


def reopen(address: DatabaseAddress) -> Handle:
    return _client(address.uri, "MONGODB_URI")[address.name]


@contextmanager
def open_database(uri: str | None, data_dir: Path, setting: str = "MONGODB_URI") -> Iterator[Handle]:
    """The bot's own."""
    with _connected(uri, data_dir, setting, _check_format) as database:
        yield database


def open_team_database(uri: str, setting: str) -> AbstractContextManager[Handle]:
    """Nothing is asked of it but the login, since its user may have no right beyond reading one collection."""
    return _connected(uri, Path(), setting, lambda database: database.command("ping"))


@contextmanager
def throwaway_database(uri: str | None, folder: Path) -> Iterator[Handle]:
    """An embedded database in the folder. Only where there is none is one made, and emptied, on the server."""
    if is_available() or not uri:
        with open_database(None, folder) as database:
            yield database
        return
    with open_database(uri, folder) as database:
        throwaway = database.client[f"intake_demo_{uuid4().hex[:8]}"]
        if rights_lacking_to_write(throwaway.meta):
            raise BadInput(
                "This needs a throwaway database, and the user in MONGODB_URI may not make one. Use a user with the "
                "readWriteAnyDatabase role, or Python 3.11 to 3.13 on Linux or an Apple-silicon Mac, which has an "
                "embedded database."
            )
        try:
            yield throwaway
        finally:
            # No readWrite role may drop a database, but a database goes with its last collection.
            for name in throwaway.list_collection_names():
                throwaway.drop_collection(name)


def why_down(database: Handle) -> str:
    """The cause of an outage."""
    assert isinstance(database.client, _Client)
    folder = database.client.embedded_in
    return DISK_IS_FULL if folder and is_disk_full(folder) else "The database cannot be reached."


def is_unauthorized(reply: Mapping[str, Any] | None) -> bool:
    """Whether the server's reply, or one write error in it, says that the user lacks a role."""
    code, words = (reply or {}).get("code"), str((reply or {}).get("errmsg"))
    return code == _UNAUTHORIZED or (code == _ATLAS_ERROR and "is not allowed to do action" in words)


def in_servers_words(error: OperationFailure) -> str:
    return f"MongoDB refused a request: {(error.details or {}).get('errmsg', error.code)!s:.200}"


def is_outage(error: BaseException) -> bool:
    """pymongo tries most commands twice, but not a cursor's next batch or a write to many documents."""
    match error:
        case ConnectionFailure() | WriteConcernError():
            return True
        case BulkWriteError():
            codes = {fault.get("code") for fault in error.details["writeErrors"]}
            return bool(error.details["writeConcernErrors"] or codes & _PASSING_CODES)
        case OperationFailure():
            return error.code in _PASSING_CODES
        case _:
            return False


@contextmanager
def recognising_outages() -> Iterator[None]:
    """Raises every outage as DatabaseDown. pymongo gives many of them the types that it gives refusals."""
    try:
        yield
    except OperationFailure as error:
        if is_outage(error):
            raise DatabaseDown(f"MongoDB was interrupted (code {error.code})") from error
        raise


def rights_lacking_to_write(collection: Collection[Document]) -> list[str]:
    """In MongoDB's own words. Without a login there are no roles, and nothing is lacking."""
    login = collection.database.command("connectionStatus", showPrivileges=True)["authInfo"]
    if not login["authenticatedUsers"]:
        return []
    allowed = {
        action
        for privilege in login.get("authenticatedUserPrivileges", ())
        if _covers(privilege["resource"], collection.database.name, collection.name)
        for action in privilege["actions"]
    }
    return [] if "anyAction" in allowed else [action for action in _WRITING if action not in allowed]


@contextmanager
def _connected(uri: str | None, data_dir: Path, setting: str, check: Callable[[Handle], object]) -> Iterator[Handle]:
    with ExitStack() as stack:
        if uri:
            _trust_some_authorities()
            client = _client(uri, setting)
        else:
            embedded = f"{stack.enter_context(embedded_uri(data_dir))}?maxPoolSize={EMBEDDED_CONNECTIONS}"
            client = _client(embedded, setting)
            client.embedded_in = data_dir
        stack.callback(client.close)
        database = client.get_default_database(DEFAULT_NAME)
        try:
            _wait_for_any_server(client)
            with recognising_outages():
                check(database)
        except DatabaseDown:
            raise BadInput(_why_unreachable(client, setting) if uri else why_down(database)) from None
        except OperationFailure as error:
            raise BadInput(_why_refused(error, database.name, setting)) from None
        yield database


def _trust_some_authorities() -> None:
    """Python from python.org knows none on macOS. pymongo's own option would also turn TLS on, for every address."""
    if not ssl.get_default_verify_paths().cafile:
        os.environ["SSL_CERT_FILE"] = certifi.where()


def _client(uri: str, setting: str) -> _Client:
    try:
        return _Client(
            uri,
            appname="intake-watcher",
            connect=True,
            tz_aware=True,
            datetime_conversion="DATETIME_AUTO",
            # An acknowledged decision must survive a crash and a failover, and be what the next read sees.
            w="majority",
            journal=True,
            # Given as an object, it also overrides the URI's readPreferenceTags and maxStalenessSeconds.
            read_preference=ReadPreference.PRIMARY,
            serverSelectionTimeoutMS=ELECTION_TIMEOUT_MS,
            connectTimeoutMS=CONNECT_TIMEOUT_MS,
            socketTimeoutMS=REPLY_TIMEOUT_MS,
        )
    except OSError as error:
        raise BadInput(f"{setting} names a certificate file that cannot be read: {error.strerror}.") from None
    except (PyMongoError, ValueError) as error:
        if isinstance(error.__context__, DNSException):
            raise BadInput(
                f"Cannot look up the host in {setting} ({type(error.__context__).__name__}). Check its spelling, "
                "and that this machine's DNS answers the SRV and TXT queries that mongodb+srv:// needs. "
                "The cluster's mongodb:// address needs neither."
            ) from None
        # pymongo's own message can quote part of the password.
        raise BadInput(
            f"{setting} is not a usable MongoDB address. It looks like mongodb://user:password@host:27017/intake, "
            "with any @, : or / in the password percent-encoded."
        ) from None


def _wait_for_any_server(client: MongoClient[Document]) -> None:
    """A wrong address is reported sooner than an election could end."""
    deadline = time.monotonic() + CONNECT_TIMEOUT_MS / 1000
    while not client.topology_description.has_known_servers:
        if time.monotonic() > deadline:
            raise DatabaseDown
        time.sleep(0.005)


def _why_unreachable(client: MongoClient[Document], setting: str) -> str:
    topology = client.topology_description
    servers = topology.server_descriptions()
    hosts = ", ".join(f"{host}:{port}" for host, port in servers)
    if not servers:  # pymongo forgets each server that is not of the replica set that was asked for.
        return f"No server in {setting} belongs to the replica set {topology.replica_set_name!r}. Check replicaSet."
    if topology.has_known_servers and not topology.has_writable_server():
        return f"The replica set at {hosts} has no primary. Check that most of its members are up and within reach."
    # pymongo gives every failure to connect one type, so only its wording tells them apart.
    errors = " ".join(str(server.error) for server in servers.values())
    if "CERTIFICATE_VERIFY_FAILED" in errors:
        return (
            f"The certificate of MongoDB at {hosts} cannot be trusted. Check that it is in date and names that host, "
            f"or name its authority with tlsCAFile in {setting}."
        )
    if "SSL handshake failed" in errors:
        return (
            f"MongoDB at {hosts} answered, but the TLS handshake failed. On Atlas, add this machine's address to the "
            f"project's IP access list. Elsewhere, check that the TLS options in {setting} are the server's."
        )
    return f"Cannot reach MongoDB at {hosts}. Check {setting}, and that the server is up."


def _why_refused(error: OperationFailure, database: str, setting: str) -> str:
    if is_unauthorized(error.details):
        return f"MongoDB refused the user in {setting}. It needs the readWrite role on {database!r}."
    if error.code == _AUTHENTICATION_FAILED or (error.code == _ATLAS_ERROR and "auth" in str(error).lower()):
        return (
            f"MongoDB refused the login in {setting}. Check the password, and that authSource names the database "
            "in which the user was created, as in ?authSource=admin. Without authSource, MongoDB looks for the user "
            "in the database that the path names."
        )
    return in_servers_words(error)


def _check_format(database: Database[Document]) -> None:
    stored = database.meta.find_one({"_id": "format"})
    if stored and stored["version"] > FORMAT_VERSION:
        raise BadInput(
            f"This database is in format {stored['version']}, and this release reads format {FORMAT_VERSION}. "
            "Upgrade Intake Watcher."
        )


def _covers(resource: Document, database: str, collection: str) -> bool:
    """A blank name stands for every database, or every collection."""
    is_named = resource.get("db") in ("", database) and resource.get("collection") in ("", collection)
    return is_named or bool(resource.get("anyResource"))
