"""One HTTP exchange, bounded in time and size. It connects only where the guard allows, and any wait can be ended."""

import http.client
import io
import os
import re
import socket
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar
from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import DecodeError, HTTPError, ReadTimeoutError

from scraping.config.schema import Limits
from scraping.errors import PageFailed, PageRefused, ScrapeError, Stopped, TryAgain
from scraping.web.guard import Guard, PrivateAddress
from scraping.web.pacing import CHECK_SECONDS

CONNECT_SECONDS = 10
_CHUNK_BYTES = 1 << 17
_PROXY_WANTS_LOGIN = 407

Check = Callable[[], None]
"""Raises if the wait is to end."""
_LOADING = threading.Lock()


class Reply(NamedTuple):
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes
    downloaded: int


class Transport:
    """Uses a requests adapter with no Session, which would take proxies and .netrc logins from the environment,
    and read a redirect's body with no limit.
    """

    def __init__(self, guard: Guard, limits: Limits, connections: int, check: Check) -> None:
        self._guard = guard
        self._limits = limits
        self._cookies = RequestsCookieJar()
        self._check = check
        self._adapter = _Adapter(guard, connections, check)

    def exchange(self, method: str, address: str, headers: dict[str, str], body: bytes | None, url: str) -> Reply:
        """`address` is asked for. `url` is the same without its secrets, and is the one that messages show."""
        # A library's own message can quote the request's headers, so none is passed on.
        try:
            return self._exchange(method, address, headers, body, url)
        except PrivateAddress as host:
            reason = f"is on a private network. To scrape it, add {host} to INTAKE_ALLOW_HOSTS"
            raise PageFailed(url, reason) from None
        except requests.exceptions.ProxyError as error:
            # The status of a refused tunnel is given only in the error's wording.
            status = re.search(r"Tunnel connection failed: (\d{3})", str(error))
            raise _proxy_failure(url, int(status[1]) if status else None) from None
        except (requests.ReadTimeout, ReadTimeoutError):
            raise PageRefused(url, f"took more than {self._limits.seconds:g} s (limits.seconds)") from None
        except requests.exceptions.SSLError:
            raise PageRefused(url, "has no secure connection that can be trusted: check its certificate") from None
        except DecodeError:
            raise PageFailed(url, "sent a reply that cannot be decompressed") from None
        except ValueError:
            raise PageFailed(url, "is not a usable address") from None
        except (OSError, HTTPError):
            raise TryAgain(url, "could not be reached, or broke off its reply") from None

    def close(self) -> None:
        self._adapter.close()

    def _exchange(self, method: str, address: str, headers: dict[str, str], body: bytes | None, url: str) -> Reply:
        request = requests.PreparedRequest()
        with self._cookies._cookies_lock:  # type: ignore[attr-defined]
            request.prepare(method, address, headers, data=body, cookies=self._cookies)
        timeout = min(CONNECT_SECONDS, self._limits.seconds), self._limits.seconds
        proxies = self._proxies(request, url)
        with self._adapter.send(request, stream=True, timeout=timeout, proxies=proxies) as response:
            raw = response.raw
            if proxies and url.lower().startswith("http:") and raw.status == _PROXY_WANTS_LOGIN:
                raise _proxy_failure(url, raw.status)
            if "Set-Cookie" in raw.headers:
                extract_cookies_to_jar(self._cookies, request, raw)  # type: ignore[no-untyped-call]
            chunks, size = [], 0
            for chunk in raw.stream(_CHUNK_BYTES, decode_content=True):
                chunks.append(chunk)
                size += len(chunk)
                check_size(url, size, self._limits)
            return Reply(raw.status, raw.headers, b"".join(chunks), raw.tell() or size)

    def _proxies(self, request: requests.PreparedRequest, url: str) -> dict[str, str]:
        """The proxy to use, if any, once the guard has passed the very host that the proxy will be given."""
        host = urlsplit(str(request.url)).hostname or ""
        proxy = self._guard.proxy_for(host)
        if not proxy:
            return {}
        try:
            _wait_for(partial(self._guard.check_for_proxy, host), self._check)
        except socket.gaierror:
            reason = f"was not sent to the proxy, since {host} cannot be looked up here to check that it is public"
            raise TryAgain(url, reason) from None
        return {"all": proxy}


def check_size(url: str, size: int, limits: Limits) -> None:
    if size > limits.megabytes * 1_000_000:
        raise PageFailed(url, f"is larger than {limits.megabytes:g} MB (limits.megabytes)")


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
        self.fp = io.BufferedReader(_ReaderWithDeadline(sock, self.fp.detach(), check), _CHUNK_BYTES)


class _Connection(HTTPConnection):
    """With no guard it is to the proxy, which the operator chose, and which is usually on a private network."""

    def __init__(self, *args: Any, guard: Guard | None, check: Check, **options: Any) -> None:
        super().__init__(*args, **options)
        self._guard, self._check = guard, check
        self.response_class = partial(_Response, check=check)  # type: ignore[assignment]

    def connect(self) -> None:
        _wait_for(super().connect, self._check)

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


class _Adapter(HTTPAdapter):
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

    def build_response(self, req: requests.PreparedRequest, resp: Any) -> requests.Response:
        """Only the raw reply is used, so its headers and cookies are not copied."""
        response = requests.Response()
        response.raw = resp
        return response

    def cert_verify(self, *_: Any) -> None:
        """The shared context does the checking. This would load the authorities again for each connection."""

    def _pools(self, guard: Guard | None) -> dict[str, Any]:
        return {
            "http": partial(_Pool, guard=guard, check=self._check),
            "https": partial(_SecurePool, guard=guard, check=self._check),
        }


def _proxy_failure(url: str, status: int | None) -> ScrapeError:
    if status is None:
        return TryAgain(url, "could not be reached, since the proxy in INTAKE_PROXY does not answer")
    if status in (_PROXY_WANTS_LOGIN, 401):  # Tinyproxy answers a wrong password with 401.
        return Stopped("The proxy refused the login. Check the user and password in INTAKE_PROXY")
    reason = f"could not be reached, since the proxy answered {status}"
    return TryAgain(url, reason) if status >= 500 else PageRefused(url, reason)


def _wait_for(call: Callable[[], None], check: Check) -> None:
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


@cache
def _trusting(authorities: str) -> ssl.SSLContext:
    context = urllib3.util.create_urllib3_context()
    if Path(authorities).is_dir():
        context.load_verify_locations(capath=authorities)
    else:
        context.load_verify_locations(authorities)
    return context
