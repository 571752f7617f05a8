"""Puts secrets into headers, only for the hosts that the operator bound them to.

A source can be edited in Slack, so it is never the source that decides where a secret may go.
"""

from collections.abc import Mapping, Sequence

from scraping.config.sections import SECRET
from scraping.errors import Stopped
from scraping.web.addresses import host_of
from scraping.web.guard import Guard

SHORTEST_HIDDEN = 6
"""Blanking anything shorter out of a reply would damage ordinary text."""


class SecretHeaders:
    def __init__(
        self, headers: Mapping[str, str], secrets: Mapping[str, str], guard: Guard, own_urls: Sequence[str]
    ) -> None:
        self._own_urls = own_urls
        self._headers = headers
        self._guard = guard
        names = [name for value in headers.values() for name in SECRET.findall(value)]
        self._values = {name: secrets.get(name, "").strip() for name in names}
        self._hosts = {name: secrets.get(f"{name}_HOSTS", "").lower().replace(",", " ").split() for name in names}

    def check(self) -> None:
        """Refuse a source whose secrets could go to none of its own addresses."""
        for name, value in self._values.items():
            if not value:
                raise Stopped(f"The source's headers need {name}, which is not set")
            if not (value.isascii() and value.isprintable()):
                raise Stopped(f"{name} must be one line of ASCII text")
            if not any(self._may_go(name, url) for url in self._own_urls):
                raise Stopped(
                    f"{name} may not be sent to {host_of(self._own_urls[0])}. "
                    f"It goes only to the hosts in {name}_HOSTS, and only over https"
                )

    def vouch_for(self, url: str) -> bool:
        """Whether the operator has bound one of the source's secrets to this host."""
        return any(self._may_go(name, url) for name in self._values)

    def for_request(self, url: str, *, with_secrets: bool) -> dict[str, str]:
        return {
            header: SECRET.sub(lambda found: self._values[found[1]], value)
            for header, value in self._headers.items()
            if all(with_secrets and self._may_go(name, url) for name in SECRET.findall(value))
        }

    def hide(self, reply: bytes) -> bytes:
        """A server may echo a secret, which would then reach a listing, a message or the cache."""
        for value in self._values.values():
            if len(value) >= SHORTEST_HIDDEN:
                for spelling in (value, value.replace("/", r"\/")):
                    reply = reply.replace(spelling.encode(), b"hidden")
        return reply

    def _may_go(self, name: str, url: str) -> bool:
        host = host_of(url)
        stays_inside = self._guard.lists(host) and not self._guard.proxy_for(host)  # A proxy can read plain http.
        return host in self._hosts[name] and (url.lower().startswith("https:") or stays_inside)
