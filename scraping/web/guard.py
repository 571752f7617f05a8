"""Keeps sources off private and local networks."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from requests_hardened.ip_filter import EXTRA_BLOCKED_NET_RANGES  # type: ignore[import-untyped]


class PrivateAddress(Exception):
    """Raised before any connection is made."""


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        ip = ip.ipv4_mapped or ip
    special = ip.is_multicast or ip.is_reserved or any(ip in network for network in EXTRA_BLOCKED_NET_RANGES)
    return ip.is_global and not special


class Guard:
    """`allow_hosts` holds host names, addresses and networks such as 10.1.0.0/16."""

    def __init__(self, allow_hosts: Sequence[str]) -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in allow_hosts:
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._names.add(entry.lower().rstrip("."))

    def lists(self, host: str) -> bool:
        try:
            address = ip_address(host)
        except ValueError:
            return host in self._names
        return any(address in network for network in self._networks)

    def addresses(self, host: str, port: int) -> list[str]:
        """Look the host up once. Connecting to these very addresses leaves DNS no chance to change its answer."""
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        allowed = [address for address in found if self.lists(host) or self.lists(address) or is_public(address)]
        if not allowed:
            raise PrivateAddress(host)
        return allowed
