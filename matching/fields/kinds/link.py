"""A link. Two links are the same if they lead to the same page."""

import re
from functools import lru_cache
from urllib.parse import unquote

from matching.fields.field import Field, Kind, Offering, StoredForm, Value, as_text
from matching.text import common_ends, fold, says_nothing

_PARTS = re.compile(r"(?:https?:)?(?://)?(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)#?(.*)", re.IGNORECASE | re.DOTALL)
TRACKING_PARAMETER = re.compile(
    r"(?:utm_\w*|mc_\w+|pk_\w+|mtm_\w+|hsa_\w+|_hs\w+|_ga|_gl|\w*clid|[gw]braid|gad_\w+|gclsrc|srsltid|igshid|mkt_tok"
    r"|jsessionid|phpsessid)(?:=|$)",
    re.IGNORECASE,
)
"""Says only how a visitor came, so a link works as well without it."""
# A page may need these in order to open, but they do not say which page it is.
_INCIDENTAL_PARAMETER = re.compile(r"(?:referrer|chash)(?:=|$)|ref=(?-i:[a-z_./-]*)$", re.IGNORECASE)
# A parameter with a vague name is a session only if it holds a long token: "session=2028" is an academic year.
_SESSION_PARAMETER = (
    r"(?:cfid|cftoken|\w*sessid|(?:j|asp)session_?id\w*|zenid|oscsid|sesskey)=[^&;#?/]*"
    r"|[\w.-]*session[_-]?(?:id|key|token)=(?!\d{1,6}(?![^&;#]))[^&;#?/]*"
    r"|_?(?:sid|sess|session)=(?=[a-z]*\d)[a-z\d]{26,}(?![^&;#?])"
)
_SESSION_IN_QUERY = re.compile(rf"(?:amp;)?(?:{_SESSION_PARAMETER})", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(rf";(?:{_SESSION_PARAMETER})|/\((?:[a-z]\([\w-]+\))+\)(?=/)", re.IGNORECASE)
_NAMES_A_RECORD = re.compile(r"(?:id|code|course|program)\w*=", re.IGNORECASE)
_SAME_PAGE = re.compile(r"/index\.(?:html?|php|aspx?)$")


class WebLink(Kind[str]):
    name = "link"
    is_link = True

    def read(self, field: Field, wording: str) -> str | None:
        return link_key(wording) if "/" in wording[2:] or not says_nothing(fold(wording)) else None

    def key(self, meaning: str) -> str:
        return meaning

    def describe_change(self, field: Field, old: str, new: str) -> str:
        """Links that keep their endings have moved together, from one folder to another."""
        olds, news = (tuple(url.rstrip("/").split("/")) for url in (old, new))
        if kept := common_ends(olds[:2:-1], news[:2:-1])[0]:
            return f"{field.noun}s moved from {'/'.join(olds[:-kept])}/ to {'/'.join(news[:-kept])}/"
        return super().describe_change(field, old, new)

    def write(self, field: Field, value: Value[str], form: StoredForm, offering: Offering) -> object:
        return as_text(without_session(value.wording), form)


def without_session(url: str) -> str:
    """The link without a visitor's session id, which soon expires and is nobody else's to use."""
    if "=" not in url and "/(" not in url:
        return url
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _SESSION_IN_QUERY.match(pair)).removeprefix("amp;")
    return _SESSION_IN_PATH.sub("", path) + (f"?{kept}" if kept else "") + mark + fragment


@lru_cache(maxsize=50_000)
def link_key(url: str) -> str:
    """The link without its scheme, "www.", closing slash, session, tracking parameters or place on the page."""
    parts = _PARTS.match(without_session(url.strip()))
    assert parts is not None
    host, path, query, fragment = parts.groups()
    path = _SAME_PAGE.sub("", path)
    key = host.lower().removesuffix(":443").removesuffix(":80") + unquote(path).rstrip("/")
    pairs = query.replace("&amp;", "&").replace("+", " ").split("&")
    if kept := [unquote(pair) for pair in pairs if pair and not _says_nothing_of_the_page(pair)]:
        key += "?" + "&".join(sorted(kept))
    # A single-page site routes by fragment.
    return f"{key}#{fragment}" if fragment.startswith(("/", "!")) or _NAMES_A_RECORD.match(fragment) else key


def _says_nothing_of_the_page(parameter: str) -> bool:
    return bool(TRACKING_PARAMETER.match(parameter) or _INCIDENTAL_PARAMETER.match(parameter))
