"""Comparing links by the page that they lead to."""

import re
from functools import lru_cache
from urllib.parse import unquote

_PARTS = re.compile(r"(?:https?:)?(?://)?(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)#?(.*)", re.IGNORECASE | re.DOTALL)
_TRACKING = re.compile(
    r"(?:utm_\w*|mc_\w+|pk_\w+|mtm_\w+|hsa_\w+|_hs\w+|_ga|_gl|\w*clid|[gw]braid|gad_\w+|gclsrc|srsltid|igshid|mkt_tok"
    r"|ref|referrer|jsessionid|phpsessid|sessionid|chash)(?:=|$)",
    re.IGNORECASE,
)
_NAMES_A_RECORD = re.compile(r"(?:id|code|course|program)\w*=", re.IGNORECASE)
_SAME_PAGE = re.compile(r"/index\.(?:html?|php|aspx?)$")


@lru_cache(maxsize=50_000)
def link_key(url: str) -> str:
    """The link without its scheme, "www.", closing slash, tracking parameters or place on the page."""
    parts = _PARTS.match(url.strip())
    assert parts is not None
    host, path, query, fragment = parts.groups()
    path = _SAME_PAGE.sub("", path.partition(";jsessionid=")[0])
    key = host.lower().removesuffix(":443").removesuffix(":80") + unquote(path).rstrip("/")
    pairs = query.replace("&amp;", "&").replace("+", " ").split("&")
    if kept := [unquote(pair) for pair in pairs if pair and not _TRACKING.match(pair)]:
        key += "?" + "&".join(sorted(kept))
    # A single-page site routes by fragment.
    return f"{key}#{fragment}" if fragment.startswith(("/", "!")) or _NAMES_A_RECORD.match(fragment) else key
