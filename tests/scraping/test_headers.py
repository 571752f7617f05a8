"""What a request says of itself."""

from tests.support.scraping import SIMPLE, names, scrape
from tests.support.site import Reply, course_list


def test_a_firewall_that_wants_an_accept_header_lets_every_request_in(site):
    site["/courses"] = lambda request: course_list(["BA Art"]) if request.headers["Accept"] else Reply("", 403)
    assert names(scrape(site, SIMPLE)) == ["BA Art"]
    assert [request.headers["Accept"] for request in site.requests] == ["*/*", "*/*"]


def test_a_source_may_say_what_it_accepts(site):
    site["/courses"] = course_list(["BA Art"])
    scrape(site, SIMPLE, "headers: {accept: text/html}")
    assert site.requests[-1].headers.get_all("Accept") == ["text/html"]
