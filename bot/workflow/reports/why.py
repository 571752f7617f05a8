"""Explains what became of one course name, and why."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison, compare_source
from bot.workflow.findings.deleted_pages import page_checks_of
from bot.workflow.reports.history import HistoryEntry, decisions_about, entry_of
from bot.workflow.sources.stored import definition
from bot.workflow.workers import in_worker
from matching.errors import BadInput
from matching.explain import explain
from matching.fields.registry import Fields
from matching.model.evidence import LISTED, Observation, PageCheck
from matching.model.result import Outcome, Result
from matching.names.key import name_key, name_words
from matching.questions.report import Reported
from scraping.workers import FOR_PEOPLE

MOST_SHOWN = 5
MOST_SOURCES = 5


class Explanation(NamedTuple):
    result: Result
    lines: Sequence[str]
    observed: Sequence[Observation]
    """The latest first."""
    page_check: PageCheck | None


class Why(NamedTuple):
    explanations: Sequence[Explanation]
    more: int
    decisions: Sequence[HistoryEntry]
    fields: Fields


def why(context: Context, name: str) -> Why:
    if not name_key(name):
        raise BadInput("Give a course name, as in “why MSc Data Science”.")
    return in_worker(FOR_PEOPLE, context, partial(_why, name=name))


def _why(context: Context, name: str) -> Why:
    found = [
        (current, reported)
        for current in (compare_source(context, source) for source in _sources_knowing(context, name))
        for reported in _results_named(current, name)
    ]
    if not found:
        words = ", ".join(name_words(name))
        raise BadInput(f"No source's last good run saw “{name}” (its words: {words}).{_nearest(context, name)}")
    explanations = [_explanation(context, current, each) for current, each in found[:MOST_SHOWN]]
    decisions = [entry_of(decision) for decision in decisions_about(context, name, MOST_SHOWN)]
    return Why(explanations, len(found) - len(explanations), decisions, context.fields)


def change_in_words(observation: Observation, fields: Fields) -> str:
    if observation.field == LISTED:
        return "The site began to list it" if observation.after == "yes" else "The site stopped listing it"
    return f"{fields.label(observation.field)}: {observation.before or '(blank)'} → {observation.after or '(blank)'}"


def _explanation(context: Context, current: SourceComparison, reported: Reported) -> Explanation:
    check = next(iter(page_checks_of(context, reported.findings).values()), None)
    return Explanation(reported.result, _lines(current, reported), current.observed(reported.result), check)


def _sources_knowing(context: Context, name: str) -> list[str]:
    """Those that hold the name's longest word are worth reconciling; most of an estate is not."""
    word = max(re.findall(r"\w+", name), key=len, default="")
    sources = []
    for state in context.store.sources.all():
        if state.snapshot:
            rules = definition(context, state).rules()
            stored = context.catalogue.search(state.id, [word], rules, limit=0)
            names = {known for listing in stored for known in (listing.name, *listing.aliases)}
            names.update(context.store.files.get_snapshot(state.snapshot).names)
            key = name_key(name, rules)
            if any(name_key(known, rules) == key for known in names):
                sources.append(state.id)
        if len(sources) == MOST_SOURCES:
            break
    return sources


def _results_named(current: SourceComparison, name: str) -> Iterator[Reported]:
    key = name_key(name, current.rules)
    for reported in current.report:
        result = reported.result
        names = (known for side in (result.site, result.catalogue) if side for known in (side.name, *side.aliases))
        if any(name_key(known, current.rules) == key for known in names):
            yield reported


def _lines(current: SourceComparison, reported: Reported) -> list[str]:
    result, findings = reported.result, reported.findings
    lines = explain(result, current.results, current.rules)
    for finding in findings:
        about = (
            f" about the {' and '.join(map(current.rules.fields.noun, finding.result.changes))}"
            if result.changes
            else ""
        )
        lines.append(
            f"Its finding{about} is {finding.state}." + (f" Caution: {finding.caution}." if finding.caution else "")
        )
    if not findings and result.outcome is not Outcome.MATCHED and not result.note:
        lines.append("It is not asked about: a reviewer has answered it, or it is on a suggested match's card.")
    return lines


def _nearest(context: Context, name: str) -> str:
    snapshots = (state.snapshot for state in context.store.sources.all() if state.snapshot)
    names = {known for snapshot in snapshots for known in context.store.files.get_snapshot(snapshot).names}
    nearest = process.extract(
        name, sorted(names), scorer=fuzz.token_set_ratio, processor=str.casefold, limit=3, score_cutoff=60
    )
    return f" Nearest: {'; '.join(known for known, _, _ in nearest)}." if nearest else ""
