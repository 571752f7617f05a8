"""A database that cannot be opened is explained by its real cause, and never with the password."""

import os
import socketserver
import threading
from contextlib import contextmanager

import dns.resolver
import pytest
from pymongo import MongoClient

from tests.support.faults import limit
from tests.support.mongo import Mongod
from tests.support.site import Site
from tests.support.tls import self_signed
from tests.support.traffic import before_each_command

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
