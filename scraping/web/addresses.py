"""Web addresses: making links absolute, comparing them, and telling whose site they are on."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from urllib3.util import parse_url

from matching.fields.kinds.link import TRACKING_PARAMETER

_SESSION = re.compile(r";jsessionid=[^/]*$", re.IGNORECASE)


def web_link(link: str, base: str = "") -> str:
    """The absolute http(s) address without tracking parameters, or "" for anything else."""
    link = link.strip()
    if link in ("", "#"):
        return ""
    try:
        parts = urlsplit(urljoin(base, link))
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        return ""
    query = "&".join(pair for pair in parts.query.split("&") if not TRACKING_PARAMETER.match(pair))
    return parts._replace(path=_SESSION.sub("", parts.path), query=query).geturl().replace(" ", "%20")


def with_scheme(typed: str) -> str:
    """People often leave out the https://."""
    return typed.strip() if "://" in typed else f"https://{typed.strip()}"


@lru_cache(maxsize=1024)
def host_of(url: str) -> str:
    """The host as the HTTP library will read it, so that no check can be shown a different one."""
    try:
        return (parse_url(url).host or "").strip("[]").rstrip(".")
    except ValueError:
        return ""


class OwnSite:
    """The given hosts with their subdomains. `www.northfield.example` stands for all of `northfield.example`."""

    def __init__(self, urls: Iterable[str], other_hosts: Iterable[str]) -> None:
        hosts = [*map(host_of, urls), *(host_of(f"//{host}") for host in other_hosts)]
        self._domains = tuple("." + host.removeprefix("www.") for host in hosts if host)

    def __contains__(self, host: str) -> bool:
        return f".{host}".endswith(self._domains)
