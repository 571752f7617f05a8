"""The connection to the database: opening it, what its user may do, and telling an outage from a refusal.

The database is the server that the settings name, or else the embedded one. After an outage, such as a failover, a
write may or may not have been made. Nothing has failed: the work is done again.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

from dns.exception import DNSException
from pymongo import MongoClient, ReadPreference
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import BulkWriteError, ConnectionFailure, OperationFailure, PyMongoError, WriteConcernError

from matching.errors import BadInput
from storage.embedded.client import embedded_uri, is_available

DEFAULT_NAME = "intake"
FORMAT_VERSION = 3
CONNECT_TIMEOUT_MS = 5_000
# A replica set that loses its primary usually has another within 12 seconds.
ELECTION_TIMEOUT_MS = 20_000
REPLY_TIMEOUT_MS = 120_000
EMBEDDED_CONNECTIONS = 3
"""That server works on one core, and gets less done the more requests it has in hand."""
UNAUTHORIZED = 13
_AUTHENTICATION_FAILED = 18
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


def address_of(database: Handle) -> DatabaseAddress:
    assert isinstance(database.client, _Client)
    return DatabaseAddress(database.client.uri, database.name)


def reopen(address: DatabaseAddress) -> Handle:
    return _client(address.uri, "MONGODB_URI")[address.name]


@contextmanager
def open_database(uri: str | None, data_dir: Path, setting: str = "MONGODB_URI") -> Iterator[Database[Document]]:
    with ExitStack() as stack:
        uri = uri or f"{stack.enter_context(embedded_uri(data_dir))}?maxPoolSize={EMBEDDED_CONNECTIONS}"
        client = stack.enter_context(_client(uri, setting))
        database = client.get_default_database(DEFAULT_NAME)
        try:
            _wait_for_any_server(client)
            with recognising_outages():
                _check_format(database)
        except DatabaseDown:
            raise BadInput(_why_unreachable(client, setting)) from None
        except OperationFailure as error:
            raise BadInput(_why_refused(error, database.name, setting)) from None
        yield database


@contextmanager
def throwaway_database(uri: str | None, folder: Path) -> Iterator[Database[Document]]:
    """An embedded database in the folder. Only where there is none is one made, and dropped, on the server."""
    with open_database(None if is_available() else uri, folder) as database:
        throwaway = database.client[f"intake_demo_{uuid4().hex[:8]}"]
        try:
            yield throwaway
        finally:
            database.client.drop_database(throwaway)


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


def _client(uri: str, setting: str) -> MongoClient[Document]:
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
    if error.code == _AUTHENTICATION_FAILED:
        return (
            f"MongoDB refused the login in {setting}. Check the password, and that authSource names the database "
            "in which the user was created, as in ?authSource=admin. Without authSource, MongoDB looks for the user "
            "in the database that the path names."
        )
    cause = (error.details or {}).get("codeName", error.code)
    return f"MongoDB refused the user in {setting} ({cause}). It needs the readWrite role on {database!r}."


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
