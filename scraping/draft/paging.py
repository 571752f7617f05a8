"""Finds how a list goes on, by a link, numbers, a cursor or a button, and its stated total.

Each guess is tried against the site before it is believed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from lxml.html import HtmlElement

from matching.text import fold
from scraping.config.schema import Layout, Locator, Paging
from scraping.config.source import SCHEMA_ORG, Source
from scraping.crawl.lists import stated_number
from scraping.crawl.paging import page_request
from scraping.draft.lists.selectors import leads_away, select, selector_for
from scraping.draft.site import Site, names_on
from scraping.draft.source_file import SourceDraft
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope, open_page
from scraping.extract.vocabulary import plain
from scraping.json_tree import Node, jmespath_of, walk
from scraping.page.text import text_of
from scraping.web.addresses import web_link
from scraping.web.page import Page

MOST_TRIED = 4
MOST_TOTALS = 10
MOST_LINKS = 20
_NEXT = re.compile(
    r"\W*(?:(?:go to |page |pagina )?(?:next|weiter|nachste|suivante?|siguiente|proxim[ao]|seguinte|successiv[ao]"
    r"|avanti|volgende|nasta|neste|naeste|seuraava|nastepna|dalsi|sonraki|далее|следующая|下一[页頁]|次へ|다음|ถัดไป)"
    r"(?: (?:page|seite|pagina|sida|\d+|results))*|(?:load|show) more(?: \w+)?)\W*|[›>→]"
)
_NEXT_CLASS = re.compile(r"\bnext\b(?! steps?\b)|\bload more\b")
_RANGE = re.compile(r"\b1 ?(?:-|to|bis|a|al|tot|till) ?(\d+)\D{1,25}\d")
_RESULTS = re.compile(r"result|found|match|ergebnis|treffer|traff|risultat|результат|total")
_TOTAL = re.compile(
    r"(?:^| )(?:total(?: value| count| results?| items| records| hits| elements| entries| matching| courses)?"
    r"|num found|nb hits|(?:results?|record|odata) count|records total|gesamt|anzahl)$|^(?:meta |data )?count$"
)
_CURSOR = re.compile(
    r"(?:next|end) (?:page )?(?:cursor|token)(?: mark)?$|continuation(?: token)?$|(?:cursor|after|next)$"
)
_PAGE = re.compile(r"(?:current )?(?:page|pg|p|seite|pagina)(?: ?(?:index|number|no|num))?|number")
_OFFSET = re.compile(r"offset|start(?: rank| index)?|from|skip")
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


class _Guess(NamedTuple):
    second_page: str
    next: Locator | None = None
    paging: Paging | None = None
    url: str = ""
    """The address to page from, if it is not the one that was given."""
    is_sure: bool = False
    """The page plainly says so, and a second page that fails is then the site's fault."""


class _Total(NamedTuple):
    value: Locator
    number: int
    wording: str
    is_sure: bool
    """It is plainly this list's length, and not a boast or a count of something else."""


def add_paging(draft: SourceDraft, site: Site, page: Page, layout: Layout, names: Sequence[str]) -> bool:
    """Adds the way to the rest of the list, and its total. Returns whether the rest is behind a button."""
    scope, count = open_page(page, layout), len(names)
    items = []
    if layout.reads_json:
        totals = list(_json_totals(scope, count))
        is_short = any(total.number > count for total in totals)
        is_whole = bool(totals) and not is_short and all(total.number % 5 for total in totals)
        guesses = () if is_whole else _json_guesses(scope, page.url, count, is_short=is_short)
    else:
        items = [item.node for item in scope.items(str(layout.item))] if layout.item != SCHEMA_ORG else []
        totals = list(islice(_html_totals(scope, items, count), MOST_TOTALS))
        guesses = _html_guesses(scope, page.url, count)
    if draft.source.index:
        # The index gives each list's address, and a bare count on one list may be that of them all.
        guesses = (guess._replace(url="") for guess in guesses if guess.url in ("", page.url))
        totals = [total for total in totals if total.is_sure or total.number == count]
    # A scrape follows a JSON reply's Link header without being told to.
    by_header = layout.kind == "json" and bool(page.next_url)
    goes_on = by_header or _add_next_page(draft, guesses, site, layout, set(names))
    button = None if goes_on else _button_after(items)
    is_followed = goes_on or (button is not None and page.is_rendered)
    _add_total(draft, totals, count, goes_on=goes_on or button is not None, is_followed=is_followed)
    if button:
        _add_load_more(draft, button, page)
    return button is not None


def seems_paged(page: Page, layout: Layout) -> bool:
    if layout.reads_json or layout.item == SCHEMA_ORG:
        return any(_html_guesses(open_page(page, Layout()), page.url, len(names_on(page, layout))))
    scope = open_page(page, layout)
    items = [item.node for item in scope.items(str(layout.item))]
    return any(_html_guesses(scope, page.url, len(items))) or _button_after(items) is not None


def _add_next_page(draft: SourceDraft, guesses: Iterable[_Guess], site: Site, layout: Layout, names: Set[str]) -> bool:
    """Takes the first guess whose second page has other courses. Returns whether the list goes on."""
    distinct: dict[str, _Guess] = {}
    for guess in guesses:
        distinct.setdefault(guess.second_page, guess)
    tried = list(islice(distinct.values(), MOST_TRIED))
    for guess in tried:
        if _works(guess, site, layout, names):
            _write(draft, guess, "Tried on the second page.")
            return True
    if sure := next((guess for guess in tried if guess.is_sure), None):
        _write(draft, sure, "The link to the next page.")
        draft.warnings.append(f"the next page, {sure.second_page}, gave no more courses when it was tried.")
    return sure is not None


def _add_total(draft: SourceDraft, totals: Iterable[_Total], count: int, *, goes_on: bool, is_followed: bool) -> None:
    """A total that the list can never reach would fail every run, so a doubtful one is left out.

    `goes_on` says that the site has more than this page, and `is_followed` that the draft can read on.
    """
    stated = list(totals)
    fitting = [total for total in stated if (total.number > count) == goes_on]
    if len({total.number for total in fitting}) > 1:
        fitting = [total for total in fitting if total.is_sure]
    total = next(iter(fitting or [total for total in stated if total.is_sure]), None)
    if total is None:
        return
    draft.set("total", total.value, f"The site's own count (“{total.wording}”). A run that finds fewer fails.")
    if total.number > count and not is_followed:
        draft.warnings.append(
            f"the site states {total.number:,} courses and this page has {count:,}, but no way to the rest was found. "
            "Runs will fail until you add `next` or `paging`."
        )


def _html_guesses(page: Scope, url: str, page_size: int) -> Iterator[_Guess]:
    """The surest first."""
    links = [each for each in page.node.iter("a", "link") if _address(each, page) not in ("", url)]
    second_pages = [
        _address(link, page) for link in links if re.fullmatch(r"(?i)(?:p[aá]g\w* |seite )?0?2", text_of(link))
    ]
    onward = (link for link in links if _is_marked(link) or _says_next(link) or text_of(link) == "»")
    for link in islice(onward, MOST_LINKS):
        address = _address(link, page)
        is_last_page = text_of(link) == "»" and bool(second_pages) and address not in second_pages
        if not is_last_page and (selector := _next_selector(link, page)):
            is_sure = _is_marked(link) or address in second_pages or _is_same_list(address, url)
            yield _Guess(address, next=Locator(select=selector), is_sure=is_sure)
    for address in dict.fromkeys(second_pages):
        yield from _numbered(address, url, page_size)


def _html_totals(page: Scope, items: Sequence[HtmlElement], count: int) -> Iterator[_Total]:
    """Counts such as "Showing 1-10 of 240" and "240 courses", outside the items themselves."""
    inside = {element for item in items for element in item.iter()}
    for element in page.node.iter("p", "div", "span", "h1", "h2", "h3", "h4", "strong", "caption", "output"):
        if element in inside or len(element) > 5 or not 3 < len(element.xpath("normalize-space()")) < 100:
            continue
        text = fold(text_of(element))
        number = stated_number(text_of(element))
        if not number or number < count or element.xpath("ancestor::a | ancestor::label | ancestor::footer | .//a"):
            continue
        shown = _RANGE.search(text)
        is_range = bool(shown and int(shown[1]) == count)
        is_count = not re.search(r"\+|\b(?:over|more than|about|uber|plus de|mas de|top|20\d\d)\b", text)
        if is_range or (is_count and (_RESULTS.search(text) or (words.COURSES.search(text) and text.count(" ") < 4))):
            value = Locator(select=selector_for([element]))
            if stated_number(page.text(value)) == number:
                yield _Total(value, number, text_of(element), is_sure=is_range)


def _json_guesses(reply: Scope, url: str, page_size: int, *, is_short: bool) -> Iterator[_Guess]:
    """The surest first. `is_short` says that the reply states more courses than it holds."""
    beside = dict(_beside_the_list(reply.node))
    query = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    for path, value in beside.items():
        if not isinstance(value, str) or not value:
            continue
        if "next" in plain(path) and value.startswith(("http", "/", "?")):
            yield _Guess(reply.link(Locator(select=path)), next=Locator(select=path), is_sure=True)
        elif _CURSOR.search(plain(path)) and not value.isdecimal():
            own_name = re.sub(r"^next_?(.)", lambda letter: letter[1].lower(), path.rpartition(".")[2])
            for param in dict.fromkeys([own_name, "cursor", "after"]):
                yield _guess(url, Paging(by="cursor", param=param, cursor=Locator(select=path)), value)
    # The address's own parameters come first: a reply may call them something else.
    numbers = [(key, int(value)) for key, value in query.items() if value.isdecimal() and len(value) < 7]
    numbers += [
        (path.rpartition(".")[2], value) for path, value in beside.items() if type(value) is int and 0 <= value < 10**6
    ]
    usual = [("page", 1), ("offset", 0), ("start", 0)] if is_short else []
    if any(path.endswith("currStart") for path in beside):  # Funnelback, which many universities search with.
        numbers.append(("start_rank", 1))
    for param, now in dict.fromkeys(numbers + usual):
        if _PAGE.fullmatch(plain(param)):
            name = param if param in query or not re.search("current|^number$", param.lower()) else "page"
            yield _guess(
                url, Paging(param=name, start=min(now, 1) if now < 2 else 0 if "index" in plain(param) else 1), now + 1
            )
        elif _OFFSET.fullmatch(plain(param)):
            yield _guess(url, Paging(by="offset", param=param, start=now if now < 2 else 0), now + page_size)


def _json_totals(reply: Scope, count: int) -> Iterator[_Total]:
    for path, value in _beside_the_list(reply.node):
        is_number = type(value) in (int, str) and str(value).isdecimal() and len(str(value)) < 7
        is_total = _TOTAL.search(plain(path).replace("@", "")) and not re.search(
            r"\b(?:pages|facet|shards)", plain(path)
        )
        if is_number and is_total and int(value) >= count:
            yield _Total(Locator(select=path), int(value), str(value), is_sure=True)


class _Button(NamedTuple):
    selector: str
    text: str


def _add_load_more(draft: SourceDraft, button: _Button, page: Page) -> None:
    """Only a page that was read in the browser gets the setting."""
    if page.is_rendered:
        draft.set("load_more", button.selector, f"The “{button.text}” button is clicked until the list is whole.")
    else:
        draft.warnings.append(
            f"the list has a “{button.text}” button, so this file may read only its start. To click it, add "
            f'`browser: true` and `load_more: "{button.selector}"`.'
        )


def _button_after(items: Sequence[HtmlElement]) -> _Button | None:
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
            return _Button(_selector(button), text)
    return None


def _works(guess: _Guess, site: Site, layout: Layout, names: Set[str]) -> bool:
    more = site.names_at(guess.second_page, layout)
    if len(more - names) <= len(more) / 2:
        return False
    # Many sites have /page/2/ and no /page/1/.
    return "{page}" not in guess.url or bool(site.names_at(guess.url.replace("{page}", "1"), layout))


def _write(draft: SourceDraft, guess: _Guess, comment: str) -> None:
    if guess.url:
        draft.set("url", (guess.url,))
    draft.set("next" if guess.next else "paging", guess.next or guess.paging, comment)


def _address(link: HtmlElement, page: Scope) -> str:
    href = link.get("href", "")
    return "" if href.startswith("#") else web_link(href, page.base_url).partition("#")[0]


def _is_marked(link: HtmlElement) -> bool:
    return "next" in link.get("rel", "").lower().split()


def _says_next(link: HtmlElement) -> bool:
    said = (text_of(link), link.get("aria-label", ""), link.get("title", ""))
    names = f"{link.get('class', '')} {link.getparent().get('class', '')}"
    return link.tag == "a" and (
        any(_NEXT.fullmatch(fold(text)) for text in said) or bool(_NEXT_CLASS.search(plain(names)))
    )


def _is_same_list(address: str, url: str) -> bool:
    path, own_path = urlsplit(address).path, urlsplit(url).path
    return path == own_path or bool(re.fullmatch(rf"{re.escape(own_path.rstrip('/'))}/(?:\w+[/-])?\d+/?", path))


def _next_selector(link: HtmlElement, page: Scope) -> str:
    """By what marks it as the next link. Its position would mean another link on a later page."""
    marks = [f"{link.tag}[rel~='next']"]
    for element, shape in ((link, "a.{}"), (link.getparent(), ".{} > a")):
        names = [name for name in element.get("class", "").split() if re.fullmatch(r"[A-Za-z][\w-]*", name)]
        marks += [shape.format(name) for name in names if _NEXT_CLASS.search(plain(name))]
    said = {attribute: link.get(attribute, "") for attribute in ("aria-label", "title")}
    marks += [f"a[{name}='{text}']" for name, text in said.items() if _NEXT.fullmatch(fold(text)) and "'" not in text]
    selectors = [f"{mark}::attr(href)" for mark in marks]
    if (text := link.xpath("normalize-space()")) and "'" not in text:
        selectors.append(f"//a[normalize-space()='{text}']/@href")
    return next((each for each in selectors if select(each, page.node)[:1] == [link.get("href")]), "")


def _numbered(second_page: str, url: str, page_size: int) -> Iterator[_Guess]:
    own, parts = dict(parse_qsl(urlsplit(url).query)), urlsplit(second_page)
    for param, number in parse_qsl(parts.query):
        if own.get(param) == number or not number.isdecimal() or len(number) > 6:
            continue
        is_size = re.search(r"size|max|limit|per|count|rows", param.lower())
        if int(number) in (1, 2, page_size, page_size + 1) and not is_size:
            by_page = int(number) <= 2
            start = int(number) - (1 if by_page else page_size)
            paging = Paging(by="page" if by_page else "offset", param=param, start=start)
            yield _Guess(second_page, paging=paging, url=url if _only_adds(param, second_page, url) else second_page)
    template, found = re.subn(r"(?<=[/_-])2(?=/?$|\.\w+$)", "{page}", parts.path)
    if found:
        yield _Guess(second_page, paging=Paging(param="page"), url=parts._replace(path=template).geturl())


def _only_adds(param: str, address: str, url: str) -> bool:
    def rest(link: str) -> object:
        return urlsplit(link).path, {pair for pair in parse_qsl(urlsplit(link).query) if pair[0] != param}

    return rest(address) == rest(url)


def _guess(url: str, paging: Paging, position: int | str) -> _Guess:
    return _Guess(page_request(Source.model_construct(name="guess", paging=paging), url, position).url, paging=paging)


def _beside_the_list(reply: Any) -> list[tuple[str, Any]]:
    """The plain values that are in no list, with their JMESPaths."""

    def is_small_object(node: Node) -> bool:
        return isinstance(node.value, dict) and len(node.value) < 50 and len(jmespath_of(node)) < 200

    return [(jmespath_of(node), node.value) for node in walk(reply, 5, enter=is_small_object) if node.is_scalar]


def _selector(button: HtmlElement) -> str:
    """By its words if it has no class or id, since its position could be another button's as the list grows."""
    selector = selector_for([button])
    if re.search(r"[.#][\w-]+$", selector):
        return selector
    first_words = re.match(r"[^\d'\"(]*", button.xpath("normalize-space()"))
    start = first_words[0].strip() if first_words else ""
    by_words = f"//{button.tag}[starts-with(normalize-space(), '{start}')]"
    return by_words if start and select(by_words, button) == [button] else selector
