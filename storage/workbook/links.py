"""Which addresses become links. One badly formed link makes Excel call the whole workbook damaged."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from urllib3.util import parse_url

LONGEST_LINK = 2_000

_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:.]+\]")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def is_web_address(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("https://", "http://"))


def link_target(address: str) -> str | None:
    """The address as a strict URI, or None if it must stay text, as a scraped file: or javascript: one does."""
    if not is_web_address(address) or len(address) > LONGEST_LINK:
        return None
    try:
        parts = urlsplit(address)
        host = _host(parts.scheme, parts.netloc)
    except ValueError:
        return None
    if not host:
        return None
    target = urlunsplit((parts.scheme, host, _encoded(parts.path), _encoded(parts.query), _encoded(parts.fragment)))
    return target if len(target) <= LONGEST_LINK else None


@lru_cache(maxsize=1024)
def _host(scheme: str, written: str) -> str | None:
    """With its port, if it has one."""
    # This checks the port, and spells a host such as uni-münster.example in ASCII.
    server = parse_url(f"{scheme}://{unquote(written)}")
    is_only_a_host = server.url == f"{scheme}://{server.netloc}" and _HOST.fullmatch(server.host or "")
    return server.netloc if is_only_a_host else None


def _encoded(part: str) -> str:
    return quote(_STRAY_PERCENT.sub("%25", part), safe="!$%&'()*+,/:;=?@", errors="replace")
