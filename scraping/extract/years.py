"""The year of entry that a page gives for an intake that is only a month.

A wrong year would look like a rollover, so only words that say nothing else count, and only if the page agrees with
itself. The year of a fee, a deadline or a curriculum is not the intake's.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from matching.fields.months import SEASONS
from matching.fields.reading.intakes import read_intakes
from matching.fields.vocabulary import year_in
from matching.lazy import cached_property
from scraping.extract.topics import OTHER_COURSES, OTHER_THINGS, has, names_fact, unknown_words
from scraping.page.blocks import Block, PageBlocks, Region

LONGEST_STATEMENT = 80

_ENTRY = r"entry|intakes?|start(?:s|ing)?|commenc\w+|cohort|admission|academic year|studienbeginn|rentree"
_YEAR_IN_TITLE = re.compile(
    r"(?:[^\W\d]+ )?20\d\d(?:[/–-]\d{2,4})? (?:entry|intake|start)|(?:entry|intake|starting)(?: in| for|:)? 20[\d/–-]+"
    r"|20\d\d[/–-]\d{2,4}(?=\)?$)",
    re.IGNORECASE,
)


class EntryYears:
    """Of a page, or of one item on it."""

    def __init__(self, page: PageBlocks) -> None:
        self._page = page

    def year_for(self, intake: str, block: Block | None, *, is_in_item: bool = False) -> str:
        """From the nearest heading or tab, or else from the whole page. On a list, other items say nothing of it."""
        if near := next(filter(None, (_year_of(name, intake) for name in (block.names if block else ()))), ""):
            return near
        statements = self._in_title if is_in_item else self._in_title | self._in_text
        if len({year_in(text)[:4] for text in statements}) > 1:
            return ""
        years = (_year_of(text, intake) for text, is_general in statements.items() if is_general)
        return max(years, key=len, default="")

    @cached_property
    def _in_title(self) -> dict[str, bool]:
        titles = (self._page.title.text if self._page.title else "", self._page.name_in_head)
        found = (each[0] for title in titles for each in _YEAR_IN_TITLE.finditer(title[:300]))
        return {" ".join(word for word in text.split() if not unknown_words(word)): True for text in found}

    @cached_property
    def _in_text(self) -> dict[str, bool]:
        """Each statement, and whether it is about the whole course. One under "Fees" can only cast doubt."""
        statements: dict[str, bool] = {}
        for block in self._blocks_with_years():
            if has(_ENTRY, block.text) or (block.text == year_in(block.text) and _is_labelled_as_entry(block)):
                is_general = not any(map(_is_about_something_else, block.names))
                statements[block.text] = is_general or statements.get(block.text, False)
        return statements

    def _blocks_with_years(self) -> Iterator[Block]:
        """A link such as "2029 entry" leads to another year's page."""
        for line in self._page.lines:
            is_short = "20" in line.text and len(line.text) <= LONGEST_STATEMENT
            if is_short and not (line.is_link or line.is_hidden) and _is_only_a_year(line.text):
                block = self._page.block(line)
                if block.region is not Region.FOOTER:
                    yield block


def _year_of(statement: str, intake: str) -> str:
    """ "September 2028 entry" says nothing of January."""
    if not _is_only_a_year(statement):
        return ""
    months = {each.month for each in read_intakes(statement) if each.month}
    return "" if months and not {each.month for each in read_intakes(intake)} <= months else year_in(statement)


@lru_cache(maxsize=8192)
def _is_only_a_year(text: str) -> bool:
    return bool(year_in(text)) and set(unknown_words(text)) <= SEASONS.keys() and not _is_about_something_else(text)


def _is_labelled_as_entry(block: Block) -> bool:
    return any(has(_ENTRY, label) and not unknown_words(label) for label in (*block.labels, block.above))


def _is_about_something_else(text: str) -> bool:
    is_other_fact = names_fact("fee", text) or names_fact("deadline", text)
    return is_other_fact or has(f"{OTHER_THINGS}|{OTHER_COURSES}|requirements?|profile|statistics", text)
