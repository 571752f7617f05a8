import random

import pytest
from parsel import Selector

from tests.support.scraping import names, scrape

CLASSES = ["fee", "fees", "no-fee", "fee main", "main\tfee", "Fee", "main", ""]
SELECTORS = [".fee", ".fee.main", ".fee > .main", ".main .fee", ".main, .fee", ".fee + div", ".fee:not(.main)"]
SELECTORS += [".fee:nth-child(2)", ".fee:last-child, .fees ~ .fee", ".absent, .fee", ".fee:has(.main)"]


def boxes(chance, depth, path=""):
    markup = ""
    for number in "1234" if depth else "":
        inner = boxes(chance, depth - 1, path + number)
        markup += f'<div class="{chance.choice(CLASSES)}" title="BA Art {path}{number}">{inner}Art</div>'
    return markup


@pytest.mark.parametrize("depth", [3, 5], ids=["few", "hundreds"])
def test_a_selector_that_opens_with_a_class_finds_what_parsel_finds(site, depth):
    page = site["/courses"] = f"<html><body>{boxes(random.Random(depth), depth)}</body></html>"
    for selector in SELECTORS:
        found = scrape(site, f"item: '{selector}'", "fields: {name: '@title'}")
        assert names(found) == [each.attrib["title"] for each in Selector(page).css(selector)], selector
