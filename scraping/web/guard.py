"""Keeps sources off private and local networks, whether we do the connecting or the operator's proxy does."""

import re
import socket
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

# Special-purpose networks that some releases of Python call global. Several can carry traffic to a private address.
_SPECIAL_NETWORKS = (
    ip_network("100.64.0.0/10"),  # Shared by a carrier's customers, RFC 6598
    ip_network("192.0.0.0/24"),  # Protocol assignments, RFC 6890
    ip_network("192.88.99.0/24"),  # Relays for 6to4, RFC 7526
    ip_network("64:ff9b::/96"),  # IPv4 behind a translator, RFC 6052
    ip_network("64:ff9b:1::/48"),  # The same within one network, RFC 8215
    ip_network("2001:20::/28"),  # Hashes used as identifiers, RFC 7343
    ip_network("2002::/16"),  # IPv4 through 6to4, RFC 3056
    ip_network("3fff::/20"),  # Documentation, RFC 9637
    ip_network("5f00::/16"),  # Segment routing, RFC 9602
)


class PrivateAddress(Exception):
    """Raised before any connection is made."""


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        ip = ip.ipv4_mapped or ip
    special = ip.is_multicast or ip.is_reserved or any(ip in network for network in _SPECIAL_NETWORKS)
    return ip.is_global and not special


class HostList:
    """Host names, addresses and networks such as 10.1.0.0/16."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in entries:
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._names.add(entry.lower().rstrip("."))

    def __contains__(self, host: str) -> bool:
        try:
            address = ip_address(host)
        except ValueError:
            return host.rstrip(".") in self._names
        return any(address in network for network in self._networks)


class Guard:
    """The operator's rules on where requests may go, and by which way. No source can change them."""

    def __init__(self, allow_hosts: Sequence[str], proxy: str | None = None, no_proxy: Sequence[str] = ()) -> None:
        self._allowed = HostList(allow_hosts)
        self._proxy = proxy
        self._direct = HostList(no_proxy)

    def lists(self, host: str) -> bool:
        return host in self._allowed

    def proxy_for(self, host: str) -> str | None:
        return None if host in self._direct else self._proxy

    def addresses(self, host: str, port: int) -> list[str]:
        """Look the host up once. Connecting to these very addresses leaves DNS no chance to change its answer."""
        allowed = [address for address in _look_up(host, port) if self.lists(host) or self._permits(address)]
        if not allowed:
            raise PrivateAddress(host)
        return allowed

    def check_for_proxy(self, host: str) -> None:
        """The proxy may choose any of the host's addresses, so all must pass. Raises gaierror if none is found."""
        if self.lists(host):
            return
        found = _look_up(host, None)
        # Programs disagree about odd spellings: 010.0.0.1 is 8.0.0.1 to some, and 10.0.0.1 to others.
        is_ambiguous = re.fullmatch(r"[0-9.]+", host) and host not in found
        if is_ambiguous or not all(self._permits(address) for address in found):
            raise PrivateAddress(host)

    def _permits(self, address: str) -> bool:
        return self.lists(address) or is_public(address)


def _look_up(host: str, port: int | None) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
