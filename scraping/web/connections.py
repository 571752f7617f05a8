"""Connections that go only where the guard allows, and whose every wait can be called off."""

import http.client
import io
import os
import socket
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3.connection import HTTPConnection, HTTPSConnection

from scraping.web.allowance import CHECK_SECONDS
from scraping.web.guard import Guard

Check = Callable[[], None]
"""Raises if the wait is to end."""

_LOADING = threading.Lock()


def wait_for(call: Callable[[], None], check: Check) -> None:
    """For a call that nothing can interrupt, such as a look-up in DNS. If `check` raises, it is left to end alone."""
    outcome: Future[None] = Future()

    def make_call() -> None:
        try:
            call()
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=make_call, name="connecting", daemon=True)
    thread.start()
    thread.join(CHECK_SECONDS)
    while thread.is_alive():
        check()
        thread.join(CHECK_SECONDS)
    outcome.result()


class _ReaderWithDeadline(io.RawIOBase):
    """A socket's timeout restarts with each byte. This makes it cover the whole reply, headers included."""

    def __init__(self, sock: socket.socket, file: io.RawIOBase, check: Check) -> None:
        """`file` keeps the socket open. It is not read, since it cannot be read again after a timeout."""
        self._sock, self._file, self._check = sock, file, check
        self._seconds = sock.gettimeout() or 0
        self._deadline = time.monotonic() + self._seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (left := self._deadline - time.monotonic()) > 0:
            self._check()
            self._sock.settimeout(min(left, CHECK_SECONDS))
            with suppress(TimeoutError):
                return self._sock.recv_into(buffer)
        raise TimeoutError

    def close(self) -> None:
        with suppress(OSError):
            self._sock.settimeout(self._seconds)  # After a proxy's reply, the handshake needs its time.
        self._file.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, check: Check, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_ReaderWithDeadline(sock, self.fp.detach(), check))


class _Connection(HTTPConnection):
    """With no guard it is to the proxy, which the operator chose, and which is usually on a private network."""

    def __init__(self, *args: Any, guard: Guard | None, check: Check, **options: Any) -> None:
        super().__init__(*args, **options)
        self._guard, self._check = guard, check
        self.response_class = partial(_Response, check=check)  # type: ignore[assignment]

    def connect(self) -> None:
        wait_for(super().connect, self._check)

    def _new_conn(self) -> socket.socket:
        if self._guard is None:
            return super()._new_conn()
        for address in self._guard.addresses(self.host, self.port)[:4]:
            try:
                return urllib3.util.connection.create_connection(
                    (address, self.port), self.timeout, socket_options=self.socket_options
                )
            except OSError:
                continue
        raise ConnectionError


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


class Adapter(HTTPAdapter):
    """Makes requests use the connections above."""

    def __init__(self, guard: Guard, connections: int, check: Check) -> None:
        super().__init__(pool_maxsize=connections)
        self._check = check
        self._authorities = os.environ.get("REQUESTS_CA_BUNDLE") or DEFAULT_CA_BUNDLE_PATH
        self.poolmanager.pool_classes_by_scheme = self._pools(guard)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        manager = super().proxy_manager_for(proxy, **options)
        manager.pool_classes_by_scheme = self._pools(None)
        return manager

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        if host["scheme"] == "https":
            with _LOADING:
                options["ssl_context"] = _trusting(self._authorities)
        return host, options

    def cert_verify(self, *_: Any) -> None:
        """The shared context does the checking. This would load the authorities again for each connection."""

    def _pools(self, guard: Guard | None) -> dict[str, Any]:
        return {
            "http": partial(_Pool, guard=guard, check=self._check),
            "https": partial(_SecurePool, guard=guard, check=self._check),
        }


@cache
def _trusting(authorities: str) -> ssl.SSLContext:
    context = urllib3.util.create_urllib3_context()
    if Path(authorities).is_dir():
        context.load_verify_locations(capath=authorities)
    else:
        context.load_verify_locations(authorities)
    return context
