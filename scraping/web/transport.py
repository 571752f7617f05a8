"""One HTTP exchange, bounded in time and size, over connections that the guard has approved."""

import re
import socket
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
import urllib3
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar
from urllib3.exceptions import DecodeError, HTTPError, ReadTimeoutError

from scraping.config.sections import Limits
from scraping.errors import PageFailed, PageRefused, ScrapeError, Stopped, TryAgain
from scraping.web.connections import Adapter, Check, wait_for
from scraping.web.guard import Guard, PrivateAddress

CONNECT_SECONDS = 10
_PROXY_WANTS_LOGIN = 407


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
        self._adapter = Adapter(guard, connections, check)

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
            for chunk in raw.stream(1 << 17, decode_content=True):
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
            wait_for(partial(self._guard.check_for_proxy, host), self._check)
        except socket.gaierror:
            reason = f"was not sent to the proxy, since {host} cannot be looked up here to check that it is public"
            raise TryAgain(url, reason) from None
        return {"all": proxy}


def _proxy_failure(url: str, status: int | None) -> ScrapeError:
    if status is None:
        return TryAgain(url, "could not be reached, since the proxy in INTAKE_PROXY does not answer")
    if status in (_PROXY_WANTS_LOGIN, 401):  # Tinyproxy answers a wrong password with 401.
        return Stopped("The proxy refused the login. Check the user and password in INTAKE_PROXY")
    reason = f"could not be reached, since the proxy answered {status}"
    return TryAgain(url, reason) if status >= 500 else PageRefused(url, reason)


def check_size(url: str, size: int, limits: Limits) -> None:
    if size > limits.megabytes * 1_000_000:
        raise PageFailed(url, f"is larger than {limits.megabytes:g} MB (limits.megabytes)")
