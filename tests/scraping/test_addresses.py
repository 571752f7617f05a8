"""Classifying addresses that no test may send a request to."""

from scraping.web.addresses import OwnSite, host_of
from scraping.web.guard import Guard, is_public

PRIVATE = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
    ::1 :: fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::
    192.0.0.9 192.88.99.1 64:ff9b:1::1 2001:20::1 3fff::1 5f00::1""".split()  # noqa: SIM905


def test_only_a_public_address_is_public():
    assert list(filter(is_public, PRIVATE)) == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]))


def test_hosts_are_allowed_by_name_address_or_network():
    guard = Guard(["Scraper.Internal", "10.1.0.0/16", "[::1]"])
    assert all(map(guard.lists, ["scraper.internal", "10.1.2.3", "::1"]))
    assert not any(map(guard.lists, ["a.scraper.internal", "10.2.0.1", "127.0.0.1"]))


def test_a_site_is_its_domain_and_subdomains():
    own = OwnSite(["https://www.uni.example/"], [])
    assert all(host_of(url) in own for url in ["http://uni.example", "https://Study.UNI.example./a"])
    others = ["https://notuni.example", "https://uni.example.other.example", "https://other.example\\@uni.example/"]
    assert not any(host_of(url) in own for url in others)
