"""A list that goes on in a second table with other columns. Its fields are read by heading where they have one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lxml.html import HtmlElement

from scraping.config.schema import FieldLocators, Layout, Locator
from scraping.draft.known import KnownCourses
from scraping.draft.lists.columns import ListColumn, best_name, full_name
from scraping.draft.lists.evidence import sample, top_folder
from scraping.draft.lists.fact_columns import fact_fields
from scraping.draft.lists.selectors import is_table_heading, selector_for, without_strays
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope
from scraping.extract.topics import name_key, without_year
from scraping.extract.vocabulary import has_award, plain, share, share_with
from scraping.page.tables import HtmlTable
from scraping.page.tree import WIDEST, cells_of

MOST_TABLES = 100

_LINK = Locator(select="a::attr(href)")


class _CourseTable(NamedTuple):
    element: HtmlElement
    headings: list[str]
    rows: list[Scope]
    """A sample."""
    name: ListColumn
    fields: dict[str, Locator]


def layout_of_unlike_tables(page: Scope, items: Sequence[HtmlElement], known: KnownCourses) -> Layout | None:
    """None unless the items are rows, and another table of courses has different columns."""
    holders = {next(item.iterancestors("table"), None) for item in items if item.tag == "tr"}
    elements = page.node.xpath("//table[not(ancestor::nav | ancestor::footer | ancestor::aside)]") if holders else []
    tables = [table for element in elements[:MOST_TABLES] if (table := _read(element, page, known))]
    own = [table for table in tables if table.element in holders]
    if len(own) < len(holders) or not own:
        return None
    longest = max(own, key=lambda table: len(table.rows))
    tables = [table for table in tables if _lists_courses_like(longest, table, is_alike=table.element in holders)]
    if len({tuple(map(name_key, table.headings)) for table in tables}) < 2:
        return None
    wanted = dict.fromkeys(field for table in tables for field in table.fields)
    fields = {field: locator for field in wanted if (locator := _for_all(field, tables))}
    if "name" not in fields:
        return None
    rows = [row for table in tables for row in table.element.xpath("tr | */tr")]
    return Layout(item=without_strays(selector_for(rows), rows, has_links=False), fields=FieldLocators(**fields))


def _read(element: HtmlElement, page: Scope, known: KnownCourses) -> _CourseTable | None:
    table = HtmlTable(element)
    body = [row for row in table.body_rows if not is_table_heading(row)]
    if not body:
        return None
    rows = [Scope(row, False, page.base_url, page) for row in sample(body)]
    [(width, _)] = Counter(len(cells_of(row)) for row in body).most_common(1)
    headings, columns = [], []
    for place in range(min(width, WIDEST)):
        heading = without_year("".join(table.column_names(place)[:1]))
        # A column with no heading is known by its place, in rows of its table's width.
        by_place = Locator(select=f"./*[{place + 1}][count(../*) = {width}]")
        locator = Locator(label=(heading,)) if name_key(heading) else by_place
        headings.append(heading)
        columns.append(ListColumn(locator, [row.text(locator) for row in rows], heading))
    columns = [column for column in columns if column.filled]
    if not (name := best_name(columns, known)):
        return None
    fields = {"name": full_name(name, columns, rows, known), **fact_fields(name, columns)}
    links = [(row.text(Locator(select="a")), text) for row, text in zip(rows, name.texts, strict=True)]
    if share(lambda pair: pair[0] and pair[0] in pair[1], links) >= 0.5:
        fields["url"] = _LINK
    return _CourseTable(element, headings, rows, name, fields)


def _lists_courses_like(own: _CourseTable, other: _CourseTable, *, is_alike: bool) -> bool:
    """A table of modules or of staff has names too. One with the same markup needs less to be believed."""
    names = [row.text(other.fields["name"]) for row in other.rows]
    folders = [{top_folder(row.link(_LINK)) for row in table.rows} for table in (own, other)]
    if len(folders[0]) == 1 and folders[0] == folders[1] != {""}:
        return True
    if (other.headings == own.headings and (is_alike or any(own.headings))) or share(has_award, names) > 0.5:
        return True
    if is_alike and (share(has_award, names) > 0.1 or share_with(words.SUBJECTS, names) > 0.1):
        return True
    has_same_heading = own.name.hint and name_key(other.name.hint) == name_key(own.name.hint)
    is_headed_so = has_same_heading or (
        words.COURSES.search(plain(other.name.hint)) and "module" not in plain(other.name.hint)
    )
    return bool(is_headed_so) and share_with(words.SUBJECTS, names) >= 0.5


def _for_all(field: str, tables: Sequence[_CourseTable]) -> Locator | None:
    """One locator that reads in every table what that table's own does, and nothing in a table that has none."""
    own = list(dict.fromkeys(table.fields[field] for table in tables if field in table.fields))
    for order in (own, own[::-1]):
        if all(each.label and not (each.template or each.pattern) for each in order):
            locator = Locator(label=tuple(label for each in order for label in each.label))
        else:
            locator = order[0] if len(order) == 1 else Locator(first=tuple(order))
        if all(
            row.text(locator) == (row.text(table.fields[field]) if field in table.fields else "")
            for table in tables
            for row in table.rows
        ):
            return locator
    return None
