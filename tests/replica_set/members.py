"""A real replica set on loopback: three members, users with passwords, and a primary that steps down on cue."""

import itertools
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

from pymongo import MongoClient
from pymongo.errors import ConnectionFailure, OperationFailure

from tests.support.mongo import IDLE, PATIENCE, Mongod

NAME = "tests"
PASSWORD = "hunter2"
HOLD_MS = 1_500
PARAMETERS = (
    "enableTestCommands=1",
    # Logging in is then quicker on a slow machine.
    "authenticationMechanisms=SCRAM-SHA-256",
    "scramSHA256IterationCount=5000",
)


class ReplicaSet:
    """Elections happen only when a test calls one, so that a busy machine causes none."""

    def __init__(self, binary, folder):
        key, self._key = folder / "key", secrets.token_hex(32)
        key.write_text(self._key)
        key.chmod(0o600)
        options = (f"--replSet={NAME}", f"--keyFile={key}", *IDLE, *(f"--setParameter={each}" for each in PARAMETERS))
        self._servers = [Mongod(binary, folder / f"member{number}", *options) for number in range(3)]

    def __enter__(self):
        with ExitStack() as stack:
            for server in self._servers:
                stack.callback(server.kill)
            with ThreadPoolExecutor() as pool:
                list(pool.map(Mongod.start, self._servers))
            # The members' own login is the only one that can call an election before there are users.
            login = {"username": "__system", "password": self._key, "authSource": "local", "directConnection": True}
            self._members = [stack.enter_context(MongoClient(each.uri, **login)).admin for each in self._servers]
            self._initiate()
            self.root = stack.enter_context(MongoClient(self.uri("root", "admin"), tz_aware=True))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def uri(self, user, database):
        hosts = ",".join(server.host for server in self._servers)
        return f"mongodb://{user}:{PASSWORD}@{hosts}/{database}?replicaSet={NAME}&authSource=admin"

    def set_roles(self, user, **role_by_database):
        roles = [{"role": role, "db": database} for database, role in role_by_database.items()]
        if self.root.admin.command("usersInfo", user)["users"]:
            self.root.admin.command("updateUser", user, roles=roles)
        else:
            self.root.admin.command("createUser", user, pwd=PASSWORD, roles=roles)

    @contextmanager
    def stepping_down_at(self, command, namespace, seconds_without_primary=0):
        """The body sets the bot going. Once its next such write is made, but not replicated, the primary steps down.

        So the bot cannot know whether that write will last. The new primary may catch up with it, or lose it.
        """
        primary, secondaries = self._primary, self._secondaries()
        entered = self._fail_command(command, namespace, {"times": 1}, blockConnection=True, blockTimeMS=HOLD_MS)
        yield
        primary.command({"waitForFailPoint": "failCommand", "timesEntered": entered + 1, "maxTimeMS": PATIENCE * 1000})
        for member in secondaries:
            member.command("configureFailPoint", "stopReplProducer", mode="alwaysOn")
        time.sleep(HOLD_MS / 1000 + 0.5)
        primary.command("replSetStepDown", 1, force=True)
        for member in secondaries:
            member.command("configureFailPoint", "stopReplProducer", mode="off")
        time.sleep(seconds_without_primary)
        self._elect(secondaries)

    @contextmanager
    def failing(self, command, namespace, times=1, **how):
        """The primary answers the bot's next such commands as `how` says, in the terms of MongoDB's failCommand."""
        entered = self._fail_command(command, namespace, {"times": times}, **how)
        try:
            yield
        finally:
            reply = self._primary.command("configureFailPoint", "failCommand", mode="off")
        assert reply["count"] > entered, f"The bot sent no {command} to {namespace}"

    def _fail_command(self, command, namespace, mode, **how):
        """Returns how often the fail point has been entered so far."""
        data = {"failCommands": [command], "namespace": namespace, "appName": "intake-watcher", **how}
        return self._primary.command("configureFailPoint", "failCommand", mode=mode, data=data)["count"]

    def _secondaries(self):
        return [member for member in self._members if member is not self._primary]

    def _elect(self, candidates):
        """A member that is behind the others loses, so each stands in turn."""
        deadline = time.monotonic() + PATIENCE
        for member in itertools.cycle(candidates):
            with suppress(OperationFailure, ConnectionFailure):
                member.command("replSetStepUp")
                break
            assert time.monotonic() < deadline, "No member could be elected"
            time.sleep(0.2)
        self._primary = member
        _wait_until(lambda: member.command("hello")["isWritablePrimary"])

    def _initiate(self):
        members = [{"_id": number, "host": server.host} for number, server in enumerate(self._servers)]
        settings = {"electionTimeoutMillis": 3_600_000}
        self._members[0].command("replSetInitiate", {"_id": NAME, "members": members, "settings": settings})
        self._elect(self._members)
        self._primary.command("createUser", "root", pwd=PASSWORD, roles=["root"])


def _wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "The replica set did not get ready"
        time.sleep(0.1)
