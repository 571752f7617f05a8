"""Puts secrets into headers, addresses and bodies, only for the hosts that the operator bound them to.

A source can be edited in Slack, so it is never the source that decides where a secret may go. An address keeps its
`${INTAKE_SECRET_NAME}` until the moment it is sent, so whatever quotes or stores it has nothing to give away.
"""

import html
import json
import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote, urlsplit

from scraping.config.credentials import SECRET
from scraping.config.keyed_links import KeyedLinks
from scraping.config.source import Source
from scraping.errors import Stopped
from scraping.web.addresses import host_of
from scraping.web.guard import Guard

SHORTEST_HIDDEN = 6
"""Blanking anything shorter out of a reply would damage ordinary text, so a reply that holds it is not read."""

# A browser or a page's script may have encoded the marks.
_IN_ADDRESS = re.compile(r"(?:\$|%24)(?:\{|%7B)(INTAKE_SECRET_[A-Z0-9_]+)(?:\}|%7D)")


class Echoes:
    """A server may echo a secret, which would then reach a listing, a message or the cache."""

    def __init__(self, stand_ins: Mapping[str, str], too_short: Mapping[str, str]) -> None:
        """Both are by spelling. `too_short` gives the names of the secrets that cannot be blanked out."""
        self._too_short = {echo.encode(): name for echo, name in too_short.items()}
        longest_first = sorted(stand_ins, key=len, reverse=True)
        self._stand_ins = [(echo.encode(), stand_ins[echo].encode()) for echo in longest_first]

    def are_in(self, text: bytes) -> bool:
        return any(echo in text for echo in (*self._too_short, *dict(self._stand_ins)))

    def hide(self, reply: bytes) -> bytes:
        for echo, stand_in in self._stand_ins:
            reply = reply.replace(echo, stand_in)
        if name := next((name for echo, name in self._too_short.items() if echo in reply), None):
            raise Stopped(
                f"A reply may repeat {name}, which is too short to be blanked out. "
                f"Use a secret of {SHORTEST_HIDDEN} or more characters"
            )
        return reply

    def hide_in_text(self, text: str) -> str:
        """For a page's text, where markup or entities may have kept a secret from being seen in the reply."""
        return self.hide(text.encode(errors="replace")).decode()


class Secrets:
    def __init__(self, source: Source, secrets: Mapping[str, str], guard: Guard, own_urls: Sequence[str]) -> None:
        self._own_urls = own_urls
        self._headers = source.headers
        self._guard = guard
        addresses = " ".join(source.addresses)
        self._in_addresses = set(SECRET.findall(addresses))
        self._parameters = set(re.findall(r"[?&;]([^?&;=\s]+)=[^?&;\s]*?\$\{INTAKE_SECRET_", addresses))
        self._in_bodies = set(SECRET.findall(str([source.body, source.form, source.job and source.job.body])))
        names = sorted({*SECRET.findall(" ".join(self._headers.values())), *self._in_addresses, *self._in_bodies})
        self._values = {name: secrets.get(name, "").strip() for name in names}
        self._hosts = {name: secrets.get(f"{name}_HOSTS", "").lower().replace(",", " ").split() for name in names}
        self.echoes = self._possible_echoes()
        self.keyed_links = KeyedLinks(source)

    def check(self) -> None:
        """Refuse a source whose secrets cannot go where it needs them."""
        for name, value in self._values.items():
            if not value:
                raise Stopped(f"The source needs {name}, which is not set")
            if not (value.isascii() and value.isprintable()):
                raise Stopped(f"{name} must be one line of ASCII text")
            barred = [url for url in self._own_urls if not self._may_go(name, url)]
            named_in = [url for url in barred if name in SECRET.findall(url)]
            if named_in or len(barred) == len(self._own_urls):
                raise Stopped(
                    f"{name} may not be sent to {host_of((named_in or barred)[0])}. "
                    f"It goes only to the hosts in {name}_HOSTS, and only over https"
                )

    def vouch_for(self, url: str) -> bool:
        """Whether the operator has bound one of the source's secrets to this host."""
        return any(self._may_go(name, url) for name in self._values)

    def headers_for(self, url: str, *, with_secrets: bool) -> dict[str, str]:
        return {
            header: SECRET.sub(lambda found: self._values[found[1]], value)
            for header, value in self._headers.items()
            if all(with_secrets and self._may_go(name, url) for name in SECRET.findall(value))
        }

    def address_to_send(self, url: str, *, with_secrets: bool) -> str:
        def value_of(found: re.Match[str]) -> str:
            name = found[1]
            may_go = with_secrets and name in self._in_addresses and self._may_go(name, url)
            return quote(self._values[name], safe="") if may_go else found[0]

        origin = re.match(r"[^/]*//[^/?#]*|", url)
        assert origin is not None
        return origin[0] + _IN_ADDRESS.sub(value_of, url[origin.end() :])

    def body_to_send(self, body: bytes | None, url: str, *, with_secrets: bool) -> bytes | None:
        def value_of(found: re.Match[str]) -> str:
            name = found[1]
            if not (name in self._in_bodies and self._may_go(name, url)):
                return found[0]
            is_in_form = found[0].startswith("%")
            return quote(self._values[name], safe="") if is_in_form else json.dumps(self._values[name])[1:-1]

        if not (body and with_secrets and self._in_bodies):
            return body
        return _IN_ADDRESS.sub(value_of, body.decode("latin-1")).encode("latin-1")

    def link_to_keep(self, link: str) -> str:
        """The link without the parameters that carry a secret, or "" if one is elsewhere in it."""
        if not self._in_addresses:
            return link
        parts = urlsplit(link)
        pairs = [pair for pair in parts.query.split("&") if pair.partition("=")[0] not in self._parameters]
        link = parts._replace(query="&".join(pair for pair in pairs if not self._holds_one(pair))).geturl()
        return "" if self._holds_one(link) else link

    def link_to_show(self, link: str) -> str:
        """The same, and without the keys that are typed into the source."""
        return self.keyed_links.to_show(self.link_to_keep(link))

    def _holds_one(self, text: str) -> bool:
        """A link from a compressed file has not been through `hide`."""
        return self.echoes.are_in(text.encode(errors="replace")) or bool(_IN_ADDRESS.search(text))

    def _possible_echoes(self) -> Echoes:
        """A secret of an address is replaced by its name, so that a "next" link which repeats it still works."""
        stand_ins: dict[str, str] = {}
        too_short: dict[str, str] = {}
        for name, value in self._values.items():
            if len(value) >= SHORTEST_HIDDEN:
                stand_in = f"${{{name}}}" if name in self._in_addresses else "hidden"
                stand_ins |= dict.fromkeys(_spellings(value), stand_in)
            elif value:
                too_short |= dict.fromkeys(_spellings(value), name)
        return Echoes(stand_ins, too_short)

    def _may_go(self, name: str, url: str) -> bool:
        host = host_of(url)
        stays_inside = self._guard.lists(host) and not self._guard.proxy_for(host)  # A proxy can read plain http.
        return host in self._hosts[name] and (url.lower().startswith("https:") or stays_inside)


def _spellings(value: str) -> set[str]:
    """As it would stand in text, JSON, HTML, an address, or an address within an address."""
    encoded = quote(value, safe="")
    in_small_letters = re.sub(r"%\w\w", lambda escape: escape[0].lower(), encoded)
    return {
        value,
        value.replace("/", r"\/"),
        json.dumps(value)[1:-1],
        html.escape(value),
        quote(value),
        encoded,
        in_small_letters,
        quote(encoded),
    }
