"""Explains what became of one course name, and why."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison, compare_source
from bot.workflow.findings.coverage import SourceCoverage, ValueStanding
from bot.workflow.findings.deleted_pages import page_checks_of
from bot.workflow.reports.history import HistoryEntry, decisions_about, entry_of
from bot.workflow.reports.text import Link, Quote, Section, Strong, Text, When, joined
from bot.workflow.sources.stored import definition
from bot.workflow.words import counted, facts
from bot.workflow.workers import in_worker
from matching.coverage import Check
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
MOST_CHANGES = 20


class Explanation(NamedTuple):
    result: Result
    lines: Sequence[str]
    observed: Sequence[Observation]
    """The latest first."""
    page_check: PageCheck | None
    values: Sequence[ValueStanding]


class Why(NamedTuple):
    explanations: Sequence[Explanation]
    more: int
    decisions: Sequence[HistoryEntry]
    fields: Fields

    def sections(self) -> list[Section]:
        """All but the decisions, which are shown as the history is."""
        sections = [section for each in self.explanations for section in _sections(each, self.fields)]
        if self.more:
            sections.append(Section(f"…and {counted(self.more, 'more listing')} of that name."))
        return sections

    def as_json(self) -> dict[str, object]:
        decisions = [
            {"at": each.at.isoformat(), "by": each.by, "action": each.action, "summary": each.summary}
            for each in self.decisions
        ]
        listings = [_explanation_as_json(each) for each in self.explanations]
        return {"listings": listings, "more": self.more, "decisions": decisions}


def why(context: Context, name: str) -> Why:
    if not name_key(name):
        raise BadInput("Give a course name, as in “why MSc Data Science”.")
    return in_worker(FOR_PEOPLE, context, partial(_why, name=name))


def page_seen(check: PageCheck) -> Text:
    return ["On ", When(check.seen_at, with_time=False), f" its page {check.sighting.answer}."]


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


def _sections(explanation: Explanation, fields: Fields) -> Iterator[Section]:
    result, lines, observed, check, values = explanation
    listing = result.listing
    heading = joined(" · ", Strong(Link(listing.link, listing.name)), listing.source, facts(listing, fields))
    yield Section(heading, [*lines, page_seen(check)] if check else lines)
    if values:
        yield Section(Strong("Its values"), items=_value_lines(values, fields), brief=len(values))
    if changes := [_change(each, fields) for each in observed[:MOST_CHANGES]]:
        yield Section(Strong("Changes on the site"), items=changes, brief=5, unlisted=len(observed) - len(changes))


def _value_lines(values: Sequence[ValueStanding], fields: Fields) -> list[Text]:
    """Values that stand alike share a line."""
    alike = defaultdict(list)
    for value, verified_at in values:
        alike[value.check, verified_at].append(fields.noun(value.field))
    lines: list[Text] = []
    for (check, verified_at), nouns in alike.items():
        named = ", ".join(nouns)
        named = named[:1].upper() + named[1:]
        if check is Check.AGREES and verified_at:
            lines.append([f"{named}: verified on ", When(verified_at)])
        else:
            last: Text = ["Last verified on ", When(verified_at)] if verified_at else "No verification is on record"
            lines.append([f"{named}: {check.in_words}. ", last])
    return lines


def _change(observation: Observation, fields: Fields) -> Text:
    if observation.field == LISTED:
        change = "The site began to list it" if observation.after == "yes" else "The site stopped listing it"
    else:
        before, after = observation.before or "(blank)", observation.after or "(blank)"
        change = f"{fields.label(observation.field)}: {before} → {after}"
    line: list[Text] = [When(observation.at, with_time=False), f" · {change}"]
    if observation.since:
        line += [" (the run before was on ", When(observation.since, with_time=False), ")"]
    return [*line, Quote(observation.words)] if observation.words else line


def _explanation_as_json(explanation: Explanation) -> dict[str, object]:
    result, lines, observed, check, values = explanation
    listing = result.listing
    return {
        "source": listing.source,
        "name": listing.name,
        "intake": listing.intake,
        "link": listing.link or None,
        "outcome": result.outcome,
        "explanation": lines,
        "page": check
        and {"is_up": check.sighting.is_up, "answer": check.sighting.answer, "at": check.seen_at.isoformat()},
        "values": [
            {"field": value.field, "state": value.check.verdict, "verified_at": at and at.isoformat()}
            for value, at in values
        ],
        "observed": [
            {
                "at": each.at.isoformat(),
                "since": each.since and each.since.isoformat(),
                "field": each.field,
                "before": each.before,
                "after": each.after,
                "words": each.words or None,
            }
            for each in observed
        ],
    }


def _explanation(context: Context, current: SourceComparison, reported: Reported) -> Explanation:
    check = next(iter(page_checks_of(context, reported.findings).values()), None)
    result, coverage = reported.result, SourceCoverage(context, current.state, current.reconciliation)
    values = coverage.of_listing(result.catalogue) if result.catalogue else []
    return Explanation(result, _lines(current, reported), current.observed(result), check, values)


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
