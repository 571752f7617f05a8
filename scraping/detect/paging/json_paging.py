"""Finds how a JSON list goes on, and its stated total."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from scraping.config.schema import Locator
from scraping.config.sections import Paging
from scraping.config.source import Source
from scraping.crawl.paging import page_request
from scraping.detect.paging.trial import Guess, Total
from scraping.extract.locators import Scope
from scraping.extract.vocabulary import plain
from scraping.json_tree import Node, jmespath_of, walk

_TOTAL = re.compile(
    r"(?:^| )(?:total(?: value| count| results?| items| records| hits| elements| entries| matching| courses)?"
    r"|num found|nb hits|(?:results?|record|odata) count|records total|gesamt|anzahl)$|^(?:meta |data )?count$"
)
_CURSOR = re.compile(
    r"(?:next|end) (?:page )?(?:cursor|token)(?: mark)?$|continuation(?: token)?$|(?:cursor|after|next)$"
)
_PAGE = re.compile(r"(?:current )?(?:page|pg|p|seite|pagina)(?: ?(?:index|number|no|num))?|number")
_OFFSET = re.compile(r"offset|start(?: rank| index)?|from|skip")


def paging_guesses(reply: Scope, url: str, page_size: int, *, is_short: bool) -> Iterator[Guess]:
    """The surest first. `is_short` says that the reply states more courses than it holds."""
    beside = dict(_beside_the_list(reply.node))
    query = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    for path, value in beside.items():
        if not isinstance(value, str) or not value:
            continue
        if "next" in plain(path) and value.startswith(("http", "/", "?")):
            yield Guess(reply.link(Locator(select=path)), next=Locator(select=path), is_sure=True)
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


def _guess(url: str, paging: Paging, position: int | str) -> Guess:
    return Guess(page_request(Source.model_construct(name="guess", paging=paging), url, position).url, paging=paging)


def stated_total(reply: Scope, count: int) -> Iterator[Total]:
    for path, value in _beside_the_list(reply.node):
        is_number = type(value) in (int, str) and str(value).isdecimal() and len(str(value)) < 7
        is_total = _TOTAL.search(plain(path).replace("@", "")) and not re.search(
            r"\b(?:pages|facet|shards)", plain(path)
        )
        if is_number and is_total and int(value) >= count:
            yield Total(Locator(select=path), int(value), str(value), is_sure=True)


def _beside_the_list(reply: Any) -> list[tuple[str, Any]]:
    """The plain values that are in no list, with their JMESPaths."""

    def is_small_object(node: Node) -> bool:
        return isinstance(node.value, dict) and len(node.value) < 50 and len(jmespath_of(node)) < 200

    return [(jmespath_of(node), node.value) for node in walk(reply, 5, enter=is_small_object) if node.is_scalar]
