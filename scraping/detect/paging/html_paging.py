"""Finds how an HTML list goes on: a next link or numbered pages, and its stated total."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from lxml.html import HtmlElement

from matching.text import fold
from scraping.config.schema import Locator
from scraping.config.sections import Paging
from scraping.crawl.lists import stated_number
from scraping.detect.css import select, selector_for
from scraping.detect.paging.trial import Guess, Total
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope
from scraping.extract.vocabulary import plain
from scraping.page.text import text_of
from scraping.web.addresses import web_link

MOST_LINKS = 20

_NEXT = re.compile(
    r"\W*(?:(?:go to |page |pagina )?(?:next|weiter|nachste|suivante?|siguiente|proxim[ao]|seguinte|successiv[ao]"
    r"|avanti|volgende|nasta|neste|naeste|seuraava|nastepna|dalsi|sonraki|далее|следующая|下一[页頁]|次へ|다음|ถัดไป)"
    r"(?: (?:page|seite|pagina|sida|\d+|results))*|(?:load|show) more(?: \w+)?)\W*|[›>→]"
)
_NEXT_CLASS = re.compile(r"\bnext\b(?! steps?\b)|\bload more\b")
_RANGE = re.compile(r"\b1 ?(?:-|to|bis|a|al|tot|till) ?(\d+)\D{1,25}\d")
_RESULTS = re.compile(r"result|found|match|ergebnis|treffer|traff|risultat|результат|total")


def paging_guesses(page: Scope, url: str, page_size: int) -> Iterator[Guess]:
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
            yield Guess(address, next=Locator(select=selector), is_sure=is_sure)
    for address in dict.fromkeys(second_pages):
        yield from _numbered(address, url, page_size)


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


def _numbered(second_page: str, url: str, page_size: int) -> Iterator[Guess]:
    own, parts = dict(parse_qsl(urlsplit(url).query)), urlsplit(second_page)
    for param, number in parse_qsl(parts.query):
        if own.get(param) == number or not number.isdecimal() or len(number) > 6:
            continue
        is_size = re.search(r"size|max|limit|per|count|rows", param.lower())
        if int(number) in (1, 2, page_size, page_size + 1) and not is_size:
            by_page = int(number) <= 2
            start = int(number) - (1 if by_page else page_size)
            paging = Paging(by="page" if by_page else "offset", param=param, start=start)
            yield Guess(second_page, paging=paging, url=url if _only_adds(param, second_page, url) else second_page)
    template, found = re.subn(r"(?<=[/_-])2(?=/?$|\.\w+$)", "{page}", parts.path)
    if found:
        yield Guess(second_page, paging=Paging(param="page"), url=parts._replace(path=template).geturl())


def _only_adds(param: str, address: str, url: str) -> bool:
    def rest(link: str) -> object:
        return urlsplit(link).path, {pair for pair in parse_qsl(urlsplit(link).query) if pair[0] != param}

    return rest(address) == rest(url)


def stated_total(page: Scope, items: Sequence[HtmlElement], count: int) -> Iterator[Total]:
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
                yield Total(value, number, text_of(element), is_sure=is_range)
