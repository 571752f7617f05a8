"""A database that cannot be opened is explained by its real cause, and never with the password."""

import os
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

import bson
import certifi
import dns.resolver
import pytest
from pymongo import MongoClient

from tests.support.faults import instead_of, limit
from tests.support.mongo import Mongod
from tests.support.site import Site
from tests.support.tls import self_signed
from tests.support.traffic import before_each_command

OP_QUERY = 2004
TLS_INTERNAL_ERROR = bytes.fromhex("15 0303 0002 02 50")


@pytest.fixture
def impatient():
    with limit("milliseconds to reach the database", 1_000):
        yield


def refusal(uri, terminal):
    message = terminal.refusal("history", MONGODB_URI=uri)
    assert "hunter2" not in message
    return message


@contextmanager
def ending_every_handshake():
    """Answers as Atlas does to an address that is not on its list. Gives its port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65_536)
            self.request.sendall(TLS_INTERNAL_ERROR)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@contextmanager
def refusing_every_request(reply, tls=None):
    """Greets as a MongoDB server does, and then gives this reply to everything. Gives its port."""
    greeting = {"ok": 1, "ismaster": True, "isWritablePrimary": True, "maxWireVersion": 21, "minWireVersion": 0}

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), tls.wrap_socket(self.request, server_side=True) if tls else self.request as peer:
                received = peer.makefile("rb")
                while head := received.read(16):
                    length, number, _, kind = struct.unpack("<4i", head)
                    asked = received.read(length - 16).lower()
                    answer = bson.encode(greeting if b"ismaster" in asked or b"hello" in asked else {"ok": 0} | reply)
                    kind, lead = (1, struct.pack("<iqii", 0, 0, 0, 1)) if kind == OP_QUERY else (kind, bytes(5))
                    peer.sendall(struct.pack("<4i", 16 + len(lead + answer), 0, number, kind) + lead + answer)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.mark.parametrize(
    ("code", "words", "advice"),
    [
        (8000, "bad auth : Authentication failed.", "Check the password"),
        (8000, "user is not allowed to do action [find] on [intake.meta]", "needs the readWrite role"),
        (8000, "you are over your space quota, using 513 MB of 512 MB", "over your space quota"),
        (13, "not authorized on intake", "needs the readWrite role"),
        (14031, "out of disk space", "out of disk space"),
    ],
)
def test_a_refusal_is_put_down_to_its_own_cause(terminal, code, words, advice):
    with refusing_every_request({"code": code, "errmsg": words}) as port:
        assert advice in refusal(f"mongodb://127.0.0.1:{port}/", terminal)


@pytest.mark.slow
@pytest.mark.parametrize("known_to", ["certifi", ".env"])
def test_tls_works_on_a_python_with_no_authorities_of_its_own(terminal, monkeypatch, known_to):
    tls, certificate = self_signed(terminal.folder, "localhost")
    if known_to == "certifi":
        monkeypatch.setenv("SSL_CERT_FILE", str(terminal.folder / "nothing"))
        monkeypatch.setattr(certifi, "where", lambda: str(certificate))
    else:
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        terminal.write(".env", f"SSL_CERT_FILE={certificate}")

    with refusing_every_request({"code": 2, "errmsg": "heard you"}, tls) as port:
        assert "heard you" in refusal(f"mongodb://localhost:{port}/?tls=true", terminal)


@pytest.mark.parametrize("option", ["readPreferenceTags=nodeType:ANALYTICS", "maxStalenessSeconds=120"])
def test_an_address_made_for_reading_secondaries_works_and_reads_the_primary(uri, terminal, option):
    asked_for = set()
    with before_each_command(lambda command: asked_for.add(command.get("$readPreference", {}).get("mode"))):
        terminal.intake("history", MONGODB_URI=f"{uri}?readPreference=secondary&{option}")
    assert asked_for == {None}


@pytest.mark.parametrize("failure", [dns.resolver.NXDOMAIN, dns.resolver.NoResolverConfiguration])
def test_a_failed_look_up_is_not_called_a_bad_address(monkeypatch, terminal, failure):
    def resolve(*_, **__):
        raise failure

    monkeypatch.setattr(dns.resolver, "resolve", resolve)
    message = refusal("mongodb+srv://bot:hunter2@cluster.db.example/intake", terminal)
    assert f"Cannot look up the host in MONGODB_URI ({failure.__name__})" in message


def test_a_bad_address_is_still_called_one(terminal):
    assert "not a usable MongoDB address" in refusal("mongodb://bot:hunter2@x@127.0.0.1/", terminal)


def test_a_refused_handshake_points_to_the_access_list(terminal, impatient):
    with ending_every_handshake() as port:
        assert "IP access list" in refusal(f"mongodb://bot:hunter2@127.0.0.1:{port}/?tls=true", terminal)


@pytest.mark.slow
def test_an_untrusted_certificate_is_named(terminal, impatient):
    tls, _ = self_signed(terminal.folder, "localhost")
    with Site(tls=tls) as server:
        assert "tlsCAFile" in refusal(f"mongodb://bot:hunter2@127.0.0.1:{server.port}/?tls=true", terminal)


@pytest.mark.real_mongodb
@pytest.mark.skipif(not os.environ.get("TEST_MONGOD"), reason="needs a server with users")
def test_a_login_that_fails_because_the_path_changed_points_to_auth_source(terminal):
    with Mongod(os.environ["TEST_MONGOD"], terminal.folder) as server, MongoClient(server.uri) as client:
        client.shop.command("createUser", "bot", pwd="hunter2", roles=[{"role": "readWrite", "db": "intake"}])
        moved = f"mongodb://bot:hunter2@127.0.0.1:{server.port}/intake"
        assert "authSource" in refusal(moved, terminal)
        terminal.intake("history", MONGODB_URI=f"{moved}?authSource=shop")
        assert client.intake.meta.find_one()


@pytest.mark.real_mongodb
@pytest.mark.skipif(not os.environ.get("TEST_MONGOD"), reason="needs a server with users")
def test_without_the_embedded_database_the_demo_needs_no_right_to_drop_one(terminal):
    with Mongod(os.environ["TEST_MONGOD"], terminal.folder, "--auth") as server, MongoClient(server.uri) as anyone:
        anyone.admin.command("createUser", "root", pwd="hunter2", roles=["root"])
        login = f"mongodb://%s:hunter2@{server.host}/intake?authSource=admin"
        with MongoClient(login % "root") as root, instead_of("finding the embedded database", lambda *_: False):
            root.admin.command("createUser", "narrow", pwd="hunter2", roles=[{"role": "readWrite", "db": "intake"}])
            root.admin.command("createUser", "wide", pwd="hunter2", roles=["readWriteAnyDatabase"])

            assert "readWriteAnyDatabase" in terminal.refusal("demo", MONGODB_URI=login % "narrow")
            terminal.intake("demo", MONGODB_URI=login % "wide")
            assert [name for name in root.list_database_names() if "demo" in name] == []
