import random
import time

import pytest

from scraping.config.schema import Locator
from scraping.extract.locators import Scope, read_rows
from scraping.web.page import Page
from tests.support.scraping import scrape

PATHS = ["//h1", "/html/body/h1", "//th[. = 'Fee']", "//tr[2]/td [1]", "//div", "//b[../@id = 'a]/b']", "//nothing"]
PATHS += ["//h1/text()", "//@id", "//td/ancestor::table/@id", "//th/following-sibling::text()", "//h1/.."]
PATHS += ["./td", ".//b", "./div/b", "./div//b", "td", "text()", ".", "..", "@id", "preceding::th[1]", "*", "* //b"]
FORMS = ["(A)[1]", "(A | B)", "(A|B)[last()]/b", "string(A)", "concat(A, '//h1', B)", "count(A)", "./td[A]"]
FORMS += ["./td[count(A) + 1]", "//td[. = A]", "./td[A and B]", "concat(string(), A)", "(count(A) * count(B))"]
FORMS += ["(//h1/@id * td)", "(//h1/@id - td)", "(//h1/@id div td)", "(A)//b", "concat(name(), A)", "(A)"]


def table(count):
    rows = "".join(f"<tr id=r{n}><td>{n + 1}<b>b{n}</b></td><td id='a]/b'>£{n}<b>x</b></td></tr>" for n in range(count))
    head = "<h1 id=8>Science</h1><div>School</div><table id=t><tr><th>Name</th><th>Fee</th></tr>"
    return f"<html><body>{head}{rows}</table></body></html>"


def test_a_selector_finds_what_lxml_finds_from_each_item():
    chance, page = random.Random(1), Scope(Page("http://site.example/", table(3).encode()).html, False, "")
    for _ in range(1500):
        selector = chance.choice(FORMS).replace("A", chance.choice(PATHS)).replace("B", chance.choice(PATHS))
        for item in page.items("tr[id]"):
            expected = item.node.xpath(selector)
            assert repr(item._select(selector)) == repr(expected if isinstance(expected, list) else [expected]), (
                selector
            )


@pytest.mark.slow
@pytest.mark.parametrize(
    "selector",
    ["//h1", "//td", "//nothing", "string((//h1)[1])", "./td[count(//th[. = 'Fee']/preceding-sibling::th) + 1]"],
)
def test_an_absolute_path_costs_the_same_for_each_item_however_many_there_are(selector):
    def seconds(count):
        items = Scope(Page("http://site.example/", table(count).encode()).html, False, "").items("tr[id]")
        began = time.process_time()
        read_rows(items, {"campus": Locator(select=selector)})
        return time.process_time() - began

    # The best of three, since the garbage collector can take longer than the whole reading.
    assert min(seconds(4000) for _ in range(3)) < 30 * seconds(400)


@pytest.mark.slow
def test_a_long_list_takes_a_value_from_its_page(site):
    site["/courses"] = table(10_000)
    site["/api"] = {"school": "Science", "all": [{"title": f"BA {number}"} for number in range(10_000)]}
    html = scrape(site, "item: tr[id]\nfields: {name: td, campus: //h1}\nlimits: {minutes: 0.5}")
    json = scrape(site, "kind: json\nitem: all\nfields: {name: title, campus: $.school}", path="/api")
    for result in (html, json):
        assert [listing.value("campus") for listing in result.listings] == ["Science"] * 10_000
