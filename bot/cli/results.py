"""Printing a reconciliation: as JSON for programs, or as tables for people."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import orjson

from bot.cli.terminal import show_table
from matching.engine.rows import EqualPairs
from matching.fields.registry import Fields
from matching.model.finding import Finding
from matching.model.result import Outcome, Result
from matching.questions.cards import CardSummary
from matching.questions.report import Reported
from matching.reconcile import count_outcomes

ROWS_SHOWN = 30
RESULTS_AT_ONCE = 2_000

Record = dict[str, object]
LooseFindings = Mapping[Outcome, list[tuple[str, ...]]]
"""A table's row for each finding that no group covers."""


def print_json(report: Sequence[Reported], cards: Sequence[CardSummary], extra: Mapping[str, object]) -> None:
    """`extra` holds the status and any other top-level keys. Results are written as they are built."""
    starts = range(0, len(report), RESULTS_AT_ONCE)
    records = (json_items([record_of(row) for row in report[start : start + RESULTS_AT_ONCE]]) for start in starts)
    write_json(records, count_outcomes(row.result for row in report), cards, extra)


def record_of(reported: Reported) -> Record:
    result, findings = reported.result, reported.findings
    site, catalogue = result.site, result.catalogue
    listing = site or result.listing
    record: Record = {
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
        if result.needs_year:
            record["needs_year"] = True
    if result.outcome is Outcome.NEW:
        record["group"] = (result.group and findings and findings[0].group) or None
    elif result.outcome is not Outcome.MATCHED:
        record["group"] = "; ".join(finding.group for finding in findings if finding.group) or None
    if sums := [finding.working for finding in findings if finding.working]:
        record["working"] = "; ".join(sums)
    if result.note:
        record["note"] = result.note
    return record


def identical_records(pairs: EqualPairs) -> list[Record]:
    """What `record_of` would give for each of these pairs, straight from their columns."""
    site = [pairs.site.part(name) for name in ("source", "name", "id")]
    columns = [*site, pairs.catalogue.part("id"), pairs.intakes, pairs.keys, pairs.matched_on]
    rows = zip(*(column.cells() for column in columns), strict=True)
    return [
        {
            "outcome": "matched",
            "source": source,
            "name": name,
            "intake": intake,
            "site_id": site_id,
            "catalogue_id": catalogue_id,
            "key": key,
            "matched_on": matched_on,
            "changes": {},
        }
        for source, name, site_id, catalogue_id, intake, key, matched_on in rows
    ]


def json_items(records: Sequence[Record]) -> bytes:
    """The items of a JSON list, without its brackets."""
    return orjson.dumps(records)[1:-1]


def write_json(
    records: Iterable[bytes], counts: Mapping[str, int], cards: Sequence[CardSummary], extra: Mapping[str, object]
) -> None:
    sys.stdout.flush()
    write = sys.stdout.buffer.write
    opening = {**extra, "counts": counts, "cards": [_card_record(card) for card in cards], "results": []}
    write(orjson.dumps(opening).removesuffix(b"]}"))
    comma = b""
    for items in filter(None, records):
        write(comma + items)
        comma = b","
    write(b"]}\n")
    sys.stdout.buffer.flush()


def print_findings(report: Sequence[Reported], cards: Sequence[CardSummary], fields: Fields) -> None:
    print_tables(cards, loose_findings(report, fields))


def loose_findings(report: Sequence[Reported], fields: Fields) -> LooseFindings:
    loose: dict[Outcome, list[tuple[str, ...]]] = defaultdict(list)
    for result, findings, _ in report:
        listing = result.listing
        details = [_detail(each, fields) for each in findings if not each.group]
        for detail in [result.note] if result.outcome is Outcome.DELETED and result.note else details:
            loose[result.outcome].append((listing.source, listing.name, listing.intake, detail))
    return loose


def print_tables(cards: Sequence[CardSummary], loose: LooseFindings) -> None:
    """The groups, and the first of the findings that no group covers."""
    groups = [(card.source, card.title, card.caution or "") for card in cards if len(card.results) > 1]
    _print_rows("Groups", ("Source", "Difference", "Caution"), groups)
    for outcome, heading in ((Outcome.MODIFIED, "Change"), (Outcome.NEW, "May be"), (Outcome.DELETED, "Note")):
        _print_rows(outcome.capitalize(), ("Source", "Name", "Intake", heading), loose.get(outcome, []))


def _card_record(card: CardSummary) -> Record:
    return {key: value for key, value in card._asdict().items() if key != "due"}


def _detail(finding: Finding, fields: Fields) -> str:
    remarks = filter(None, (finding.working, finding.caution and f"caution: {finding.caution}"))
    return " ".join([_difference(finding.result, fields), *(f"({remark})" for remark in remarks)]).strip()


def _difference(result: Result, fields: Fields) -> str:
    if result.tie:
        return f"a tie with {', '.join(each.listing.id for each in result.suggestions)}"
    if result.plausible:
        return f"{result.suggestions[0].listing.name} ({result.suggestions[0].reason})"
    return fields.describe(result.changes) or result.note


def _print_rows(title: str, headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> None:
    more = f"{len(rows) - ROWS_SHOWN:,} more: --json and --xlsx give them all." if len(rows) > ROWS_SHOWN else ""
    show_table(headings, rows[:ROWS_SHOWN], title, more)
