"""Finds a button that adds courses to a list."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml.html import HtmlElement

from matching.text import fold
from scraping.detect.css import select, selector_for
from scraping.detect.draft import SourceDraft
from scraping.detect.lists.strays import leads_away
from scraping.extract.vocabulary import plain
from scraping.page.text import text_of
from scraping.web.page import Page

_MORE = re.compile(
    r"\W*(?:(?:load|show|view|see|display) (?:\d+ )?more(?: (?:results|courses|program(?:me)?s|degrees))?"
    r"|more (?:results|courses|program(?:me)?s)|(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen)"
    r"|(?:voir|afficher|charger) plus(?: de \w+)?|(?:cargar|ver|mostrar|carregar) (?:mas|mais)(?: \w+)?"
    r"|(?:carica|mostra) altr[io](?: \w+)?|(?:laad|toon) meer|meer (?:laden|tonen)|vi(?:sa|s) flere?|показать еще"
    r"|加载更多|もっと見る|더 ?보기)[\W\d]*"
)
_MORE_NAME = re.compile(r"\bload ?more\b")
_BUTTONS = "//button | //a | //input[@type='button' or @type='submit'] | //*[@role='button']"
_ELSEWHERE = "ancestor::aside | ancestor::footer | ancestor::fieldset"


class Button(NamedTuple):
    selector: str
    text: str


def add_load_more(draft: SourceDraft, button: Button, page: Page) -> None:
    """Only a page that was read in the browser gets the setting."""
    if page.is_rendered:
        draft.set("browser", True)
        draft.set("load_more", button.selector, f"The “{button.text}” button is clicked until the list is whole.")
    else:
        draft.warnings.append(
            f"the list has a “{button.text}” button, so this file may read only its start. To click it, add "
            f'`browser: true` and `load_more: "{button.selector}"`.'
        )


def button_after(items: Sequence[HtmlElement]) -> Button | None:
    """A button in a card opens a description, and one above the list opens a filter."""
    if not items:
        return None
    cards, after = set(items), set(items[-1].xpath("following::*"))
    for button in items[0].xpath(_BUTTONS):
        if button not in after or button.xpath(_ELSEWHERE) or not cards.isdisjoint(button.iterancestors()):
            continue
        text = (text_of(button) or button.get("value") or button.get("aria-label", ""))[:60]
        is_named_so = _MORE_NAME.search(plain(f"{button.get('id', '')} {button.get('class', '')}"))
        if is_named_so or (_MORE.fullmatch(fold(text)) and not leads_away(button)):
            return Button(_selector(button), text)
    return None


def _selector(button: HtmlElement) -> str:
    """By its words if it has no class or id, since its position could be another button's as the list grows."""
    selector = selector_for([button])
    if re.search(r"[.#][\w-]+$", selector):
        return selector
    first_words = re.match(r"[^\d'\"(]*", button.xpath("normalize-space()"))
    start = first_words[0].strip() if first_words else ""
    by_words = f"//{button.tag}[starts-with(normalize-space(), '{start}')]"
    return by_words if start and select(by_words, button) == [button] else selector
