"""Finds the list of courses in a JSON reply, or in the JSON that a page holds in its scripts and attributes."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from scraping.config.schema import FieldLocators, Layout, Locator
from scraping.config.source import SCHEMA_ORG
from scraping.draft.known import KnownCourses
from scraping.draft.lists.columns import POOREST_NAME, ListColumn, best_name, count_facts, full_name
from scraping.draft.lists.evidence import CLEAR, CONVINCING, THOROUGH, Evidence, Found, sample, with_most_known
from scraping.draft.lists.fact_columns import fact_fields
from scraping.draft.lists.selectors import selector_for, tag_of
from scraping.errors import ScrapeError
from scraping.extract import vocabulary as words
from scraping.extract.locators import Row, Scope, open_page
from scraping.extract.vocabulary import has_word, plain, share
from scraping.json_tree import Node, jmespath_of, step, walk
from scraping.web.page import Page

DEEPEST_LIST = 10
DEEPEST_FIELD = 4
MOST_LISTS = 100
MOST_COLUMNS = 300

_LINK = re.compile(r"(?:https?://|\.{0,2}/)\S+|[\w-]+/\S+")
_NOT_A_PAGE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|pdf|json)\b|/api/", re.IGNORECASE)
_LINK_KEY = re.compile(r"url|link|href|uri\b")
_NOT_ITS_NAME = re.compile(
    r"department|facult|school|college|provider|institution|subject|categor|sort|seo|meta\b|image"
)
_FURNITURE = re.compile(r"\b(?:nav\w*|menus?|footer|header|breadcrumbs?|filters?|aggregations?|buckets|related)\b")

SHORTEST = 80
MOST_TRIED = 30
_JSON_START = r"""(?=\[\s*\{\s*"|\{\s*")"""
_ASSIGNMENT = re.compile(rf"(?<![\w$])([A-Za-z_$][\w$]{{0,60}})\s*[=:]\s*{_JSON_START}")


def find_json_list(reply: Scope, known: KnownCourses, *, is_whole_reply: bool) -> Found | None:
    """A whole reply was given as the list, so it needs less evidence than JSON that a page happens to hold."""
    lists = _records_by_path(reply.node)
    largest = sorted(lists, key=lambda path: -len(lists[path]))[:MOST_LISTS]
    found = [each for path in largest if (each := _weigh(path, lists[path], reply, known, is_whole_reply))]
    convincing = [each for each in found if each.evidence.weight >= CONVINCING]
    return max(
        with_most_known(convincing, lambda each: each.evidence.known),
        key=lambda each: each.evidence.score,
        default=None,
    )


def find_stated_list(page: Scope) -> Found | None:
    """The courses that a page or reply describes in schema.org terms."""
    names = [course["name"] for course in page.stated_courses() if "name" in course]
    layout = Layout(kind="json" if page.is_json else "html", item=SCHEMA_ORG)
    return Found(layout, Evidence(names, [], "courses", 0, CLEAR * 2)) if len(set(names)) > 1 else None


def embedded_lists(page: Page, known: KnownCourses) -> Iterator[Found]:
    for value in islice(_json_places(page.html), MOST_TRIED):
        try:
            found = find_json_list(open_page(page, Layout(embedded=value)), known, is_whole_reply=False)
        except ScrapeError:  # It was JavaScript, and not JSON.
            continue
        if found:
            yield replace(found, layout=found.layout.model_copy(update={"kind": "html", "embedded": value}))


def with_links_as_shown(found: Found, reply: Page, shown: Sequence[Row]) -> Found | None:
    """The list in a reply that a page fetched, if it has the courses that the page shows, and can give their links.

    The page's script often makes each link from an id or a slug.
    """
    layout = found.layout
    if layout.item == SCHEMA_ORG or not layout.fields.name:
        return None
    items = open_page(reply, layout).items(str(layout.item))
    by_name = {item.text(layout.fields.name): item for item in items}
    pairs = [(by_name[row["name"]], row.get("url", "")) for row in shown if row["name"] in by_name]
    if len(pairs) < min(len(shown), len(by_name)) / 2:
        return None
    if not (pairs := [(item, link) for item, link in sample(pairs) if link]):
        return found
    first, first_link = pairs[0]
    ways = [layout.fields.url] if layout.fields.url else []
    for path in _value_paths(first.node):
        if (text := first.text(Locator(select=path), link=True)) and text in first_link:
            ways.append(Locator(select=path, template="{}".join(first_link.rsplit(text, 1))))
    for way in ways:
        if share(bool, [item.link(way) == link for item, link in pairs]) > 0.9:
            fields = layout.fields.model_copy(update={"url": way})
            return replace(found, layout=layout.model_copy(update={"fields": fields}))
    return None


def _json_places(root: HtmlElement) -> Iterator[Locator]:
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


def _records_by_path(reply: Any) -> dict[str, list[Any]]:
    """Records are gathered by their JMESPath, so that the courses of every faculty are one list."""
    records: dict[str, list[Any]] = defaultdict(list)
    list_paths: dict[tuple[str | int, ...], str] = {}

    def path_of(node: Node) -> str:
        if node.parent is None:
            return ""
        return list_paths.get(node.parent.path) or step(path_of(node.parent), str(node.path[-1]))

    for node in walk(reply, DEEPEST_LIST - 1, enter=lambda node: not _is_row(node)):
        if isinstance(node.value, list) and node.parent and node.parent.path in list_paths:
            list_paths[node.path] = path_of(node)  # A row, or one letter's records, belongs to the list around it.
        elif isinstance(node.value, list) or (isinstance(node.value, dict) and _is_keyed_list(node.value)):
            path, items = _items_of(node.value, path_of(node))
            list_paths[node.path] = path
            records[path] += [each for each in items if isinstance(each, dict | list)]
    return records


def _is_row(node: Node) -> bool:
    return isinstance(node.value, list) and node.parent is not None and isinstance(node.parent.value, list)


def _items_of(value: list[Any] | dict[str, Any], path: str) -> tuple[str, list[Any]]:
    """The items of the list or keyed list at `path`, and their JMESPath."""
    if isinstance(value, list):
        return path + ("[*]" if value and isinstance(value[0], list) else "[]"), value
    items = list(value.values())
    if isinstance(items[0], list):
        return f"{path}.* | []" if path else "*[]", [each for group in items for each in group]
    return f"{path}.* | []" if path else "*", items


def _is_keyed_list(value: dict[str, Any]) -> bool:
    """Records under their ids, or lists of records under their letters."""
    children = list(value.values())
    if len(children) < 3 or len({type(child) for child in children}) > 1:
        return False
    records = [each for child in children for each in (child[:1] if isinstance(child, list) else [child])]
    return len(records) > 2 and all(
        isinstance(each, dict) and len(each.keys() & records[0].keys()) > len(each) / 2 for each in records
    )


def _weigh(path: str, records: list[Any], reply: Scope, known: KnownCourses, is_whole_reply: bool) -> Found | None:
    if len(records) < 2 or len(path) > 300:
        return None
    items = [Scope(record, True, reply.base_url) for record in records]
    some = sample(items, THOROUGH)
    counts = Counter(leaf for item in some for leaf in dict.fromkeys(_value_paths(item.node)))
    common = [leaf for leaf, count in counts.items() if count >= 0.2 * len(some) and len(leaf) < 200]
    paths = sorted(common, key=lambda leaf: leaf.count("."))[:MOST_COLUMNS]
    columns = [column for leaf in paths for column in _columns(leaf, some)]
    if not (name := best_name([column for column in columns if not column.has_several], known)):
        return None
    fields = {"name": full_name(name, columns, some, known), **fact_fields(name, columns)}
    facts = count_facts(fields)
    if link := _link_column(columns):
        fields["url"] = link.value
    setting = 2.0 if is_whole_reply else 0.0
    if len(columns) > 3:
        setting += 0.7
    setting += min(0.6, 1.5 * math.log(max(name.name_quality, POOREST_NAME)))
    if _FURNITURE.search(plain(path)):
        setting -= 4
    if len(columns) < 5 and any(re.search(r"count$", plain(leaf)) for leaf in paths):
        setting -= 2  # A filter's choices, each with its count.
    names = list(filter(None, (item.text(name.value) for item in items)))
    links = list(filter(None, (item.link(link.value) for item in some))) if link else []
    layout = Layout(
        kind="json",
        item=path.removesuffix("[]") if re.fullmatch(r"[\w.]+\[\]", path) else path,
        fields=FieldLocators(**fields),
    )
    known_count = known.count((item.text(fields["name"]) for item in items), links)
    return Found(layout, Evidence(names, links, f"{path} {name.hint}", facts, setting, known_count))


def _value_paths(record: Any) -> list[str]:
    return [jmespath_of(node) for node in walk(record, DEEPEST_FIELD, most_items=20) if node.is_scalar]


def _columns(path: str, items: Sequence[Scope]) -> Iterator[ListColumn]:
    is_anothers = _NOT_ITS_NAME.search(plain(path)) or has_word(words.OTHER_FACT, path)
    is_title = words.NAME.search(plain(path.rpartition(".")[2]))
    prominence = 0.93 ** path.count(".") * (0.5 if is_anothers else 1.25 if is_title else 1)
    values = [Locator(select=path)]
    if items[0].text(values[0]).startswith("<a "):  # Table widgets send each cell as HTML.
        values = [Locator(select=path, pattern=pattern) for pattern in (">([^<]+)<", "href=.([^\"']+)")]
    for value in values:
        texts = [item.text(value, only_first=False)[:1000] for item in items]
        yield ListColumn(value, texts, path, prominence, has_several="[]" in path)


def _link_column(columns: Sequence[ListColumn]) -> ListColumn | None:
    def worth(column: ListColumn) -> float:
        pages = [text for text in column.filled if _LINK.fullmatch(text) and not _NOT_A_PAGE.search(text)]
        if re.search(r"image|thumb|logo|photo|apply|cache|click|\[\]", column.hint.lower()):
            return 0
        support = 1.0 if _LINK_KEY.search(plain(column.hint)) else 0.0
        if share(lambda text: text.startswith(("http", "/")), pages) > 0.9:
            support += 0.7
        return len(set(pages)) / len(column.texts) * support

    best = max(columns, key=worth)
    return best if worth(best) > 0.5 else None


def _script_selector(script: HtmlElement) -> str:
    kind = script.get("type", "")
    if script.get("id") or not re.fullmatch(r"[\w/+]+", kind):
        return selector_for([script])
    alike = [each for each in script.getroottree().iter("script") if each.get("type") == kind]
    return f"script[type='{kind}']" if alike[0] is script else f"(//script[@type='{kind}'])[{alike.index(script) + 1}]"
