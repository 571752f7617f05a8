"""Printing a reconciliation: as JSON for programs, or as tables for people."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

from bot.cli.terminal import show, show_table
from matching.fields.registry import Fields
from matching.model.result import Outcome, Result

ROWS_SHOWN = 30
RESULTS_AT_ONCE = 2_000


def print_json(results: Iterable[Result], counts: Mapping[str, int], extra: Mapping[str, object]) -> None:
    """`extra` holds the status and any other top-level keys. Results are written as they are built."""
    import orjson

    sys.stdout.flush()
    write = sys.stdout.buffer.write
    write(orjson.dumps({**extra, "counts": counts, "results": []}).removesuffix(b"]}"))
    records, comma = map(_record, results), b""
    while batch := list(islice(records, RESULTS_AT_ONCE)):
        write(comma + orjson.dumps(batch)[1:-1])
        comma = b","
    write(b"]}\n")
    sys.stdout.buffer.flush()


def print_table(results: Iterable[Result], counts: Mapping[str, int], fields: Fields) -> None:
    """The counts, the groups, and the first of the findings that no group covers."""
    groups: Counter[tuple[str, str]] = Counter()
    loose: dict[Outcome, list[Result]] = defaultdict(list)
    grouped: set[tuple[str, str, str]] = set()
    for result in results:
        if result.group:
            groups[result.listing.source, result.group.label] += 1
            grouped.update(each.listing.place for each in result.suggestions[:1])
        elif result.outcome is not Outcome.MATCHED and not (result.catalogue and result.catalogue.place in grouped):
            loose[result.outcome].append(result)
    rows = ((source, label, f"{count:,}") for (source, label), count in groups.most_common())
    _print_rows("Groups", ("Source", "Difference", "Listings"), rows, len(groups))
    for outcome, heading in ((Outcome.MODIFIED, "Changes"), (Outcome.NEW, "May be"), (Outcome.DELETED, "Note")):
        cells = (
            (each.listing.source, each.listing.name, each.listing.intake, _detail(each, fields))
            for each in loose[outcome]
        )
        _print_rows(outcome.capitalize(), ("Source", "Name", "Intake", heading), cells, len(loose[outcome]))
    show(", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()))


def _record(result: Result) -> dict[str, object]:
    site, catalogue = result.site, result.catalogue
    listing = site or result.listing
    record: dict[str, object] = {
        "outcome": result.outcome,
        "source": listing.source,
        "name": listing.name,
        "intake": listing.intake,
    }
    if site:
        record["site_id"] = site.id
    if catalogue:
        record["catalogue_id"] = catalogue.id
    if site and catalogue:
        record["key"], record["matched_on"], record["changes"] = result.key, result.matched_on, result.changes
    elif site:
        record["suggestions"] = [
            {"catalogue_id": each.listing.id, "name": each.listing.name, "score": each.score, "reason": each.reason}
            for each in result.suggestions
        ]
        record["plausible"], record["tie"] = result.plausible, result.tie
    if result.changes or not catalogue:
        record["group"] = result.group and result.group.label
    if result.note:
        record["note"] = result.note
    return record


def _detail(result: Result, fields: Fields) -> str:
    if result.tie:
        return f"a tie with {', '.join(each.listing.id for each in result.suggestions)}"
    if result.plausible:
        return f"{result.suggestions[0].listing.name} ({result.suggestions[0].reason})"
    return fields.describe(result.changes) or result.note


def _print_rows(title: str, headings: tuple[str, ...], rows: Iterable[tuple[str, ...]], total: int) -> None:
    more = f"{total - ROWS_SHOWN:,} more: --json and --xlsx give them all." if total > ROWS_SHOWN else ""
    show_table(headings, islice(rows, ROWS_SHOWN), title, more)
