"""Tells a value that a site has withdrawn, by hiding it, from data that the site always keeps out of sight.

One page cannot show which it is. But a field that is shown for any course, in this scrape or an earlier one, is one
that visitors are meant to see, so its hidden values are not read.
"""

from scraping.config.schema import Layout
from scraping.crawl.cache import ScrapeCache
from scraping.extract.locators import HIDDEN_COURSE, HIDDEN_MARK, Row


def without_withdrawn(rows: list[Row], layout: Layout, cache: ScrapeCache | None) -> tuple[list[Row], set[str]]:
    """The rows that the list, or the detail pages, have just given. Also the fields that have lost a value."""
    fields = layout.fields.given().keys() - {"name", "url"}
    if layout.reads_json:
        return rows, set()
    topic = f"shown in {type(layout).__name__}"
    judged = [row for row in rows if HIDDEN_COURSE not in row and "note" not in row]
    shown = {field for field in fields if any(field in row and HIDDEN_MARK + field not in row for row in judged)}
    if cache and fields:
        shown |= fields & cache.recall(topic).keys()
        cache.remember(topic, dict.fromkeys(shown, True))  # Every time, since what is not written expires.
    withdrawn = {field for field in shown if any(HIDDEN_MARK + field in row for row in judged)}
    return [_without(row, set() if HIDDEN_COURSE in row else withdrawn) for row in rows], withdrawn


def _without(row: Row, withdrawn: set[str]) -> Row:
    """The marks go too, or a detail page's value would be taken for the list's hidden one."""
    return {
        key: text
        for key, text in row.items()
        if not (key.startswith(HIDDEN_MARK) or (key in withdrawn and HIDDEN_MARK + key in row))
    }
