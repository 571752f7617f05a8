"""Finds the JSON that a page holds in its scripts and attributes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from lxml.html import HtmlElement

from scraping.config.schema import Locator
from scraping.config.sections import Layout
from scraping.detect.css import selector_for, tag_of
from scraping.detect.lists.evidence import Found
from scraping.detect.lists.json_lists import find_json_list
from scraping.errors import ScrapeError
from scraping.extract.locators import open_page
from scraping.web.page import Page

SHORTEST = 80
MOST_TRIED = 30

_JSON_START = r"""(?=\[\s*\{\s*"|\{\s*")"""
_ASSIGNMENT = re.compile(rf"(?<![\w$])([A-Za-z_$][\w$]{{0,60}})\s*[=:]\s*{_JSON_START}")


def embedded_lists(page: Page) -> Iterator[Found]:
    for value in islice(json_places(page.html), MOST_TRIED):
        try:
            found = find_json_list(open_page(page, Layout(embedded=value)), is_whole_reply=False)
        except ScrapeError:  # It was JavaScript, and not JSON.
            continue
        if found:
            yield replace(found, layout=found.layout.model_copy(update={"kind": "html", "embedded": value}))


def json_places(root: HtmlElement) -> Iterator[Locator]:
    """The longest first."""
    texts = [(script.text or "", script, "") for script in root.iter("script")]
    texts += [(text, each, name) for each in root.iter("*") for name, text in each.items() if text[:1] in ("[", "{")]
    for text, element, attribute in sorted(texts, key=lambda each: -len(each[0])):
        if len(text) < SHORTEST:
            return
        if re.fullmatch(r"[a-z][a-z0-9_-]*", attribute):
            yield Locator(select=f"{selector_for([element])}::attr({attribute})")
        elif re.fullmatch(r"[\w:.-]+", attribute):  # Such as Vue's `:courses`, which CSS cannot spell.
            yield Locator(select=f"//{tag_of(element)}/@*[name()='{attribute}']")
        elif attribute:
            continue
        elif re.match(rf"\s*{_JSON_START}", text):
            yield Locator(select=_script_selector(element))
        else:
            for name in islice(dict.fromkeys(_ASSIGNMENT.findall(text)), 5):
                pattern = rf"(?<![\w$]){re.escape(name)}\s*[=:]\s*([\[{{].*)"
                yield Locator(select=f"script:contains('{name}')", pattern=pattern)


def _script_selector(script: HtmlElement) -> str:
    kind = script.get("type", "")
    if script.get("id") or not re.fullmatch(r"[\w/+]+", kind):
        return selector_for([script])
    alike = [each for each in script.getroottree().iter("script") if each.get("type") == kind]
    return f"script[type='{kind}']" if alike[0] is script else f"(//script[@type='{kind}'])[{alike.index(script) + 1}]"
