"""Lets a click read only the courses on its card, however large its source is.

Each refresh stores an index of the source's courses, with a digest of each document. If a card's documents still have
those digests, and the catalogue has gained none that could bear on it, then its stored finding still holds.

Clicks between two refreshes are like the choices of one batch: each sees the documents as the earlier ones left them.
But one that changes who is matched to whom outdates its courses' other findings, which then need reconciling.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.comparison import SourceComparison, past_decisions, stamp_of, this_month
from bot.workflow.plans.courses import Courses, deleted_finding_id
from bot.workflow.sources.stored import definition
from matching.model.finding import ASKED, Action, Finding, FindingKind
from matching.model.listing import Listing
from matching.model.memory import Remembered
from matching.names.key import name_key
from matching.rules import Rules
from storage.catalogue.editor import Editor
from storage.catalogue.values import Unreadable
from storage.records.course_indexes import CourseIndex, IndexedRow, SourceFacts
from storage.records.decisions import Choice, Decision
from storage.records.sources import Clicks, SourceState, WrittenRow

EVERY_COURSE = ""
"""Stands for a course's key, in a decision about the whole source."""
MOST_NOTED = 2_000
"""Documents and decisions. After more than that, the next click reconciles the source."""
_ANSWERS = (Action.CONFIRM, Action.REJECT, Action.ALIAS, Action.RENAME)
_ADDING = {
    *product((FindingKind.NEW, FindingKind.SUGGESTED), (Action.CONFIRM, Action.RENAME)),
    (FindingKind.DELETED, Action.ALIAS),
}


def index_of(context: Context, comparison: SourceComparison) -> bytes:
    courses, reconciliation = comparison.courses, comparison.reconciliation
    rows, stored = [], courses.stored.rows
    sizes = Counter(str(stored[listing.id]["_id"]) for listing in reconciliation.catalogued)
    for record_id, listings in _by_row(reconciliation.catalogued).items():
        document, matches = stored[record_id]["_id"], courses.matches.get(record_id, {})
        if sizes[str(document)] == 1 and not context.catalogue.mapping.each:
            # The site's values are needed only where several listings share a document's, or may come to.
            matches = {intake: Listing(name=site.name) for intake, site in matches.items()}
        course = name_key(listings[0].name, courses.rules)
        rows.append(IndexedRow(record_id, document, course, _digest(listings), matches))
    for record_id, names in context.catalogue.vacant_rows(courses.stored, courses.rules).items():
        document = stored[record_id]["_id"]
        rows += [IndexedRow(record_id, document, name_key(name, courses.rules), _digest(())) for name in names]
    decisions = [(course, each.id) for each in courses.past.decisions for course in _courses_in(each, courses.rules)]
    facts = SourceFacts(
        context.catalogue.census_of(courses.stored),
        courses.habits,
        reconciliation.units,
        courses.site_fields,
        courses.unchecked,
        courses.is_flag_reversed,
    )
    return context.store.course_indexes.pack(facts, rows, decisions)


def courses_for(context: Context, state: SourceState, choices: Sequence[Choice]) -> Courses | None:
    """The courses that the choices concern. None if they, or the source, have changed since the last refresh."""
    index = context.store.course_indexes.get(state.id) if state.clicks.stamp == stamp_of(context, state) else None
    return _CourseLoader(context, state, index).load(choices) if index else None


def with_click(
    context: Context, state: SourceState, courses: Courses, decisions: Sequence[Decision], editor: Editor
) -> Clicks:
    """The state's clicks, and one more. The editor holds the documents as the decisions will leave them."""
    earlier, rules = state.clicks, courses.rules
    untrusted = Clicks(batches=(*earlier.batches, decisions[0].batch))
    documents = {each.row: each for each in earlier.documents}
    writes = (write for decision in decisions if not decision.pending for write in decision.writes)
    written = {str(write.document_id): write.document_id for write in writes}
    # A row that has been taken out holds no listings.
    for listing in courses.listings:
        if str(document := courses.stored.rows[listing.id]["_id"]) in written:
            documents[listing.id] = WrittenRow(document, name_key(listing.name, rules), _digest(()), listing.id)
    for document in written.values():
        try:
            rows = _by_row(editor.listings_of(document))
        except Unreadable:  # Undo also reverses a write to a document that someone has spoilt since.
            return untrusted
        for row, listings in rows.items():
            documents[row] = WrittenRow(document, name_key(listings[0].name, rules), _digest(listings), row)

    undone = context.store.decisions.get_many(
        one.choice.target for one in decisions if one.choice.action is Action.UNDO
    )
    if any(one.batch not in earlier.batches for one in undone):
        return untrusted  # The listings that it frees may be what any new listing really is.
    # Undoing one of these clicks restores what the index knows, unless it leaves a retired document behind.
    taken_back = {one.id for one in undone if not any(write.inserts for write in one.writes)}
    rematched = [(course, decision) for course, decision in earlier.rematched if decision not in taken_back]
    for decision in decisions:
        if _changes_matches(decision) and decision.choice.target not in taken_back:
            rematched += [(course, decision.id) for course in _courses_in(decision, rules)]

    if len(documents) + len(rematched) > MOST_NOTED:
        return untrusted
    stamp = stamp_of(context, replace(state, revision=state.revision + 1))
    return Clicks(stamp, untrusted.batches, tuple(documents.values()), tuple(rematched))


class _CourseLoader:
    def __init__(self, context: Context, state: SourceState, index: CourseIndex) -> None:
        self._context, self._store, self._state, self._index = context, context.store, state, index
        # A document that an Undo has put back is as the index knows it.
        self._written = {
            each.row: each
            for each in state.clicks.documents
            if not ((indexed := index.row(each.row)) and indexed.digest == each.digest)
        }
        self._rules = definition(context, state).rules()

    def load(self, choices: Sequence[Choice]) -> Courses | None:
        answers = [choice for choice in choices if choice.action in _ANSWERS]
        findings = self._findings_for(answers)
        names = self._names_for(answers, findings)
        keys = {name_key(name, self._rules) for name in names}
        keys |= {known.course for choice in answers if (known := self._known(choice.target))}
        if answers and any(course in keys or course == EVERY_COURSE for course, _ in self._state.clicks.rematched):
            return None

        undone = self._store.decisions.get_many(choice.target for choice in choices if choice.action is Action.UNDO)
        written = [self._known(str(write.id)) for decision in undone for write in decision.writes]
        if not all(written):
            return None
        keys |= {known.course for known in written if known} | {EVERY_COURSE}
        indexed = self._index.rows_of(keys)
        since = [each for each in self._written.values() if each.course in keys]
        # An Alias must know what its target is matched to, and the index cannot say for a document written since.
        has_alias = any(choice.action is Action.ALIAS for choice in answers)
        if has_alias and since:
            return None
        ids = [each.document for each in indexed] + [each.id for each in since]
        facts, source = self._index.facts, self._state.id
        stored = self._context.catalogue.documents_near(
            source, facts.census, ids, names, for_adding=self._may_add(answers, findings)
        )
        past = past_decisions(self._context, self._state, self._decisions_about(keys))
        catalogued = self._context.catalogue.listings(stored, source, past.rules, facts.habits)
        if not self._are_as_known(
            catalogued, {*stored.rows, *(each.id for each in indexed), *(each.row for each in since)}
        ):
            return None
        if has_alias:
            own = (listing for listing in catalogued if name_key(listing.name, self._rules) in keys)
            findings += self._store.findings.get_many(map(deleted_finding_id, own))
        matches = {row: known.matches for row in stored.rows if (known := self._index.row(row))}
        # What a click has added since is what the site says, which matters if its course's listings share a value.
        matches |= {each.id: {each.intake: each} for each in catalogued if each.active and each.id not in matches}
        return Courses(
            source,
            this_month(self._context),
            past.rules_with(facts.units),
            past,
            stored,
            facts.habits,
            list(past.applied_to(catalogued)),
            matches,
            facts.site_fields,
            {each.id: each for each in findings if each.state in ASKED and each.id not in facts.unchecked},
            facts.unchecked,
            facts.is_flag_reversed,
        )

    def _findings_for(self, answers: Sequence[Choice]) -> list[Finding]:
        """Those that are answered, and the new listings that an Alias on a deleted one names."""
        table = self._store.findings
        findings = table.get_many(choice.finding for choice in answers)
        deleted = {each.id for each in findings if each.kind is FindingKind.DELETED}
        targets = {choice.target for choice in answers if choice.action is Action.ALIAS and choice.finding in deleted}
        by_id = table.get_many(targets)
        typed = {name_key(target, self._rules) for target in targets - {each.id for each in by_id}}
        named = [*by_id, *(table.about_courses(self._state.id, typed) if typed else ())]
        return [*findings, *(each for each in named if each.source == self._state.id)]

    def _names_for(self, answers: Sequence[Choice], findings: Iterable[Finding]) -> set[str]:
        targets = {choice.target for choice in answers if choice.action is Action.ALIAS}
        ids = {finding.id for finding in findings} | {target for target in targets if self._known(target)}
        return {name for finding in findings for name in _names_on(finding)} | (targets - ids)

    def _may_add(self, answers: Sequence[Choice], findings: Iterable[Finding]) -> bool:
        """Whether the catalogue may gain one of the site's listings, under the site's name or its own."""
        kinds = {finding.id: finding.kind for finding in findings}
        return any((kinds.get(choice.finding), choice.action) in _ADDING for choice in answers)

    def _decisions_about(self, keys: Collection[str]) -> list[Decision]:
        since = [decision for course, decision in self._state.clicks.rematched if course in keys]
        return self._store.decisions.remembered_among([*self._index.decisions_about(keys), *since])

    def _are_as_known(self, catalogued: Iterable[Listing], record_ids: Iterable[str]) -> bool:
        """A document that has gone, or cannot be read, holds no listings. So does one that the index lacks."""
        now, nothing = _by_row(catalogued), _digest(())
        return all(
            _digest(now.get(record_id, ())) == (known.digest if (known := self._known(record_id)) else nothing)
            for record_id in record_ids
        )

    def _known(self, record_id: str) -> IndexedRow | WrittenRow | None:
        return self._written.get(record_id) or self._index.row(record_id)


def _changes_matches(decision: Decision) -> bool:
    """Setting a value, adding a document or retiring a listing leaves the course's others paired as they were."""
    if decision.choice.action not in (Action.CONFIRM, Action.REJECT) or decision.kind is FindingKind.SUGGESTED:
        return True
    shares_a_row = decision.kind is FindingKind.NEW and not all(write.inserts for write in decision.writes)
    remembered = decision.remembered or Remembered()
    return shares_a_row or bool(remembered.links or remembered.aliases or remembered.new_ids)


def _courses_in(decision: Decision, rules: Rules) -> set[str]:
    return {name_key(name, rules) for name in decision.names} or {EVERY_COURSE}


def _names_on(finding: Finding) -> Iterator[str]:
    result = finding.result
    for listing in (result.site, result.catalogue, result.sibling, *(found.listing for found in result.candidates)):
        if listing:
            yield from (listing.name, *listing.aliases)


def _by_row(listings: Iterable[Listing]) -> Mapping[str, list[Listing]]:
    by_id = defaultdict(list)
    for listing in listings:
        by_id[listing.id].append(listing)
    return by_id


def _digest(listings: Iterable[Listing]) -> str:
    return digest_of(*((each.name, each.intake, each.values, each.aliases, each.active) for each in listings))
