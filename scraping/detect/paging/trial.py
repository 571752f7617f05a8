"""Tries the guesses at a list's paging against the site, and decides whether to believe its stated total."""

from collections.abc import Iterable, Set
from itertools import islice
from typing import NamedTuple

from scraping.config.schema import Locator
from scraping.config.sections import Layout, Paging
from scraping.detect.draft import SourceDraft
from scraping.detect.sample import SiteSample

MOST_TRIED = 4


class Guess(NamedTuple):
    second_page: str
    next: Locator | None = None
    paging: Paging | None = None
    url: str = ""
    """The address to page from, if it is not the one that was given."""
    is_sure: bool = False
    """The page plainly says so, and a second page that fails is then the site's fault."""


class Total(NamedTuple):
    value: Locator
    number: int
    wording: str
    is_sure: bool
    """It is plainly this list's length, and not a boast or a count of something else."""


def add_paging(draft: SourceDraft, guesses: Iterable[Guess], site: SiteSample, layout: Layout, names: Set[str]) -> bool:
    """Takes the first guess whose second page has other courses. Returns whether the list goes on."""
    distinct: dict[str, Guess] = {}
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


def _works(guess: Guess, site: SiteSample, layout: Layout, names: Set[str]) -> bool:
    more = site.names_at(guess.second_page, layout)
    if len(more - names) <= len(more) / 2:
        return False
    # Many sites have /page/2/ and no /page/1/.
    return "{page}" not in guess.url or bool(site.names_at(guess.url.replace("{page}", "1"), layout))


def _write(draft: SourceDraft, guess: Guess, comment: str) -> None:
    if guess.url:
        draft.set("url", guess.url)
    draft.set("next" if guess.next else "paging", guess.next or guess.paging, comment)


def add_total(draft: SourceDraft, totals: Iterable[Total], count: int, *, goes_on: bool, is_followed: bool) -> None:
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
