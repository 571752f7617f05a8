"""Holds a scrape that has far fewer courses, values or links than it should."""

from collections.abc import Iterator, Sequence

from matching.model.run import Hold
from scraping.config.source import Source
from scraping.health.measures import A_FEW, Measure, Sign
from scraping.health.wording import read_from, with_item

NEARLY_ALWAYS = 0.9
BLANK_BELOW = 0.5


def unlike_good_runs(good_runs: Sequence[Measure], now: Measure, source: Source) -> Iterator[Hold]:
    holds = [*_drop_since(good_runs, now, source), *_blanks(good_runs, now, source, "in recent good runs")]
    # A list that has shrunk has fewer links anyway.
    yield from holds or _same_links(max(run.links for run in good_runs), now, source, "in a recent good run")


def unlike_catalogue(catalogue: Measure, now: Measure, source: Source) -> Iterator[Hold]:
    """A catalogue may name and split courses in its own way, and hold fields that the site never showed."""
    if _is_sharp(catalogue.courses, now.courses, source) and _is_sharp(catalogue.count, now.count, source):
        found = f"Found {now.courses:,} courses{with_item(source)}"
        yield Hold(Sign.DROP, f"{found}, against {catalogue.courses:,} in the catalogue.")
    else:
        yield from _same_links(catalogue.links, now, source, "in the catalogue")
    scraped = {field: share for field, share in catalogue.filled.items() if read_from(source, field)}
    yield from _blanks([catalogue._replace(filled=scraped)], now, source, "in the catalogue", floor=0)


def _drop_since(good_runs: Sequence[Measure], now: Measure, source: Source) -> Iterator[Hold]:
    last = good_runs[0]
    # A failed page hides how many listings its course has, so each is given the usual number.
    hidden = round(now.unknown * (last.count / (last.courses or last.count or 1) - 1))
    for what, counts, after in (
        ("courses", [run.courses for run in good_runs], now.courses),
        ("listings", [run.count for run in good_runs], now.count + hidden),
    ):
        if _is_sharp(max(counts), after, source):
            reason = f"Found {after:,} {what}{with_item(source)}, against {max(counts):,} in "
            if _is_sharp(counts[0], after, source):
                yield Hold(Sign.DROP, f"{reason}a recent good run.")
            else:
                yield Hold(Sign.DROP, f"{reason}an earlier good run. The list has shrunk a little at a time.")
            return


def _same_links(before: int, now: Measure, source: Source, when: str) -> Iterator[Hold]:
    """After a redesign, the selector may find each course's "Apply" button."""
    if now.links and before > max(A_FEW + now.links, 5 * now.links):
        links = f"{now.links:,} different {'links' if now.links > 1 else 'link'}{read_from(source, 'url')}"
        yield Hold(Sign.SAME_LINKS, f"The listings have only {links}, against {before:,} {when}.", "url")


def _is_sharp(before: int, after: int, source: Source) -> bool:
    lost = before - after
    more_than_a_few = lost > A_FEW or (lost > 1 and lost > before / 2)
    return more_than_a_few and lost > before * source.limits.drop_percent / 100


def _blanks(
    before: Sequence[Measure], now: Measure, source: Source, when: str, floor: float = BLANK_BELOW
) -> Iterator[Hold]:
    known = now.count - now.unknown
    for field in dict.fromkeys(field for run in before for field in run.filled):
        if field != "intake" and field not in source.declared:
            continue  # The team no longer tracks it.
        share = now.filled.get(field, 0)
        usual = max(run.filled.get(field, 0) for run in before)
        blank = round(known * (1 - share))
        has_thinned = usual >= NEARLY_ALWAYS and share <= floor and (blank > A_FEW or (not share and blank > 1))
        has_vanished = usual > BLANK_BELOW and not share and usual * known > A_FEW
        # New courses that lack the value take nothing from those that had it.
        has_lost_some = known - blank < max(round(run.filled.get(field, 0) * run.count) for run in before)
        if has_lost_some and (has_thinned or has_vanished):
            reason = (
                f"The {source.declared.noun(field)} is blank in {blank:,} of {known:,} listings"
                f"{read_from(source, field)}, but was {usual:.0%} filled {when}."
            )
            yield Hold(Sign.BLANK, reason, field)
