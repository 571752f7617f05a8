"""A source's scrape, reconciled with the catalogue and the standing decisions, and the findings that follow."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.deleted_pages import deleted_pages
from bot.workflow.plans.courses import Courses, is_flag_reversed
from bot.workflow.plans.past_decisions import PastDecisions
from bot.workflow.sources.stored import definition, find_source, parse_stored
from bot.workflow.workers import Parcel
from matching.engine.site_keys import site_key
from matching.fields.field import Offering, Units
from matching.fields.kinds.money_periods import has_switched_period
from matching.fields.reading.intakes import read_intakes
from matching.fields.registry import offering_of
from matching.lazy import cached_property
from matching.model.evidence import Observation
from matching.model.finding import ASKED, Finding, FindingState
from matching.model.listing import Listing, Note
from matching.model.result import Result
from matching.names.key import name_key
from matching.questions.asking import Questions, RunEvidence
from matching.questions.observing import history_of
from matching.questions.report import Reported, without_lone_groups
from matching.reconcile import reconcile_source
from matching.rules import Rules
from storage.catalogue.collection import SourceDocuments
from storage.records.decisions import Decision
from storage.records.findings import Findings, FindingSummary
from storage.records.sources import DeletedPage, SourceState


class SourceReconciliation:
    """The costly part. It holds no connection, so a run does it once and hands it from each step to the next."""

    def __init__(
        self, context: Context, state: SourceState, stored: SourceDocuments, scraped: Sequence[Listing] | None = None
    ) -> None:
        """`scraped` is given if the state's snapshot is not stored yet."""
        self.source, self.stored, self.today = state.id, stored, this_month(context)
        self._inputs, self._has_scrape = _inputs_of(context, state), bool(state.snapshot)
        self._stamp_before, self._file, self._declared = state.stamp, state.text, context.fields
        self.past = past_decisions(context, state, context.store.decisions.remembered(state.id))
        self.habits = context.catalogue.habits_of(stored, self.past.rules)
        self.catalogued = context.catalogue.listings(stored, state.id, self.past.rules, self.habits)
        """As the documents have them, with nothing that was decided."""

        # The site may have gained a course since it was read, so an old scrape cannot call newer documents deleted.
        newer = stored.added_since(state.snapshot) if state.snapshot else set()
        noted = (each._replace(note=Note.UNSEEN) if each.id in newer else each for each in self.catalogued)
        self.listings = list(self.past.applied_to(noted))

        if scraped is None:
            scraped = context.store.files.get_snapshot(state.snapshot).listings(state.id) if state.snapshot else []
        # Leaving out the fields that the catalogue has no place for can make two listings one.
        narrowed = map(context.catalogue.mapping.fields.narrow, scraped)
        self.site = list({(listing.content(), listing.note): listing for listing in narrowed}.values())
        self.catalogue_keeps_years = context.catalogue.keeps_years() if self._needs_catalogues_habit() else None

    def is_of(self, context: Context, state: SourceState) -> bool:
        """Whether it still serves. The documents are not read again, but a refresh since may have seen later ones."""
        is_overtaken = state.stamp != self._stamp_before and not is_refreshed(context, state, self.stored)
        return self._inputs == _inputs_of(context, state) and not is_overtaken

    @cached_property
    def units(self) -> dict[str, Units]:
        fields = self.past.rules.for_listings(self.site, self.listings).fields
        return {field.name: field.usual_units() for field in fields}

    @cached_property
    def rules(self) -> Rules:
        return self.past.rules_with(self.units)

    @cached_property
    def results(self) -> list[Result]:
        # Before a first good scrape nothing is known of the site, which is not to say that it lists nothing.
        if not self._has_scrape:
            return []
        memory = self.past.memory(self.listings)._replace(catalogue_keeps_years=bool(self.catalogue_keeps_years))
        return list(reconcile_source(self.site, self.listings, self.rules, memory, self.today))

    @cached_property
    def deleted_pages(self) -> tuple[DeletedPage, ...]:
        return deleted_pages(self.site, self.results, self.rules, self.today, parse_stored(self._file, self._declared))

    def _needs_catalogues_habit(self) -> bool:
        """Whether the site gives a month with no year, and the source has no intake to show if years are kept."""
        if any(listing.active and listing.intake for listing in self.listings):
            return False
        return any(intake.lacks_year for cell in {each.intake for each in self.site} for intake in read_intakes(cell))


class SourceComparison:
    """A reconciliation's findings, under the ids that their cards carry. Each part is worked out when it is needed."""

    def __init__(self, context: Context, state: SourceState, reconciliation: SourceReconciliation) -> None:
        self._store, self._page_is_up = context.store, context.store.page_checks.answers(state.id)
        self.state, self.reconciliation, self._mapping = state, reconciliation, context.catalogue.mapping
        self.rules, self.results = reconciliation.rules, reconciliation.results
        self.stamp = _stamp(context, state, self._page_is_up)

    @cached_property
    def stored_findings(self) -> list[FindingSummary]:
        return self._store.findings.summaries_of_source(self.state.id)

    @cached_property
    def report(self) -> list[Reported]:
        """Each result, with the findings about it that nobody has answered or whose answers are pending."""
        past = self.reconciliation.past
        evidence = RunEvidence(self._page_is_up, self._flipping(), set(self._switched_period()))
        questions = Questions(self.results, self.rules, self.reconciliation.today, evidence)
        asked = [
            [
                _with_keys(each, self.rules)
                for each in questions.about(result)
                if not past.have_answered(each, self._site_fields)
            ]
            for result in self.results
        ]
        current = [each for own in asked for each in own]
        stored = _StoredFindings(current, self.stored_findings, self._store.findings, self.rules, past)
        return [
            Reported(result, [self._with_its_state(stored.identify(each)) for each in own], self.rules.fields)
            for result, own in zip(self.results, asked, strict=True)
        ]

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {finding.id: finding for row in self.report for finding in row.findings}

    @cached_property
    def courses(self) -> Courses:
        reconciliation = self.reconciliation
        matches: dict[str, dict[str, Listing]] = defaultdict(dict)
        for result in self.results:
            if result.site and result.catalogue:
                matches[result.catalogue.id][result.catalogue.intake] = result.site
        return Courses(
            self.state.id,
            reconciliation.today,
            self.rules,
            reconciliation.past,
            reconciliation.stored,
            reconciliation.habits,
            reconciliation.listings,
            dict(matches),
            self._site_fields,
            self.findings,
            self._behind_failed_pages(),
            is_flag_reversed(self._mapping, self.results),
        )

    def open_report(self) -> list[Reported]:
        """Each result, with the findings that wait for a reviewer. Exact duplicates are asked about once."""
        rows = []
        for row in self.report:
            waiting = [one for one in row.findings if one.state is FindingState.OPEN and self.findings[one.id] is one]
            rows.append(row._replace(findings=waiting))
        return without_lone_groups(rows)

    def observed(self, result: Result) -> list[Observation]:
        """The changes that runs have seen in the listing, the latest first."""
        keys = {name_key(name, self.rules) for name in (result.listing.name, *result.listing.aliases)}
        found = self._store.observations.about(self.state.id, lambda name: name_key(name, self.rules) in keys)
        return history_of(result.seen, found, self.rules)

    def handles(self, listing: Listing) -> list[str]:
        """What a listing is known by even when its detail page fails."""
        return list(filter(None, (name_key(listing.name, self.rules), listing.url)))

    @cached_property
    def _site_fields(self) -> tuple[str, ...]:
        given = {field for listing in self.reconciliation.site for field in listing.values}
        return tuple(field for field in self.rules.fields.names if field in given)

    def _behind_failed_pages(self) -> set[str]:
        unread = (result for result in self.results if Note.UNKNOWN in (result.note, result.listing.note))
        failed = {handle for r in unread for side in (r.site, r.catalogue) if side for handle in self.handles(side)}
        missing = (each for each in self.stored_findings if each.state in ASKED and each.id not in self.findings)
        return {each.id for each in missing if not failed.isdisjoint(each.handles)}

    def _flipping(self) -> set[tuple[str, str, str]]:
        returns = self._store.observations.standing_returns(self.state.id)
        return {
            (result.catalogue.id, result.catalogue.intake, observation.field)
            for result, observation in self._with_changed_listings(returns)
            if result.catalogue
        }

    def _switched_period(self) -> Iterator[tuple[str, str, str]]:
        """A bare amount is taken to be for the site's usual period, which hides a switch by the whole site."""
        fields = self.rules.fields
        amounts = [field.name for field in fields if field.usual_units().period]
        changed = {name for result in self.results for name in result.changes if name in amounts}
        observations = self._store.observations.of_fields(self.state.id, changed) if changed else []
        switches = [
            each
            for each in observations
            if has_switched_period(fields[each.field], each.before, each.after, Offering())
        ]
        for result, switch in self._with_changed_listings(switches):
            if result.site and result.catalogue and switch.field in result.changes:
                field, (stored, site) = fields[switch.field], result.changes[switch.field]
                is_still = has_switched_period(field, switch.before, site, offering_of(result.site, result.catalogue))
                # Once a reviewer has taken an amount for the new period, the switch is behind them.
                if is_still and replace(field, usual_units=Units).verifies(stored, switch.before):
                    yield result.catalogue.id, result.catalogue.intake, switch.field

    def _with_changed_listings(self, observations: Iterable[Observation]) -> Iterator[tuple[Result, Observation]]:
        """Each observation that is about a listing which differs from the catalogue, with that listing's result."""
        by_course = defaultdict(list)
        for observation in observations:
            by_course[name_key(observation.listing.name, self.rules)].append(observation)
        for result in self.results if by_course else ():
            own = by_course.get(name_key(result.listing.name, self.rules), ()) if result.changes else ()
            yield from ((result, each) for each in own if history_of(result.seen, [each], self.rules))

    def _with_its_state(self, finding: Finding) -> Finding:
        is_pending = (finding.id, finding.fingerprint) in self.reconciliation.past.pending
        return replace(finding, state=FindingState.PENDING) if is_pending else finding


def compare_source(
    context: Context, source: str, earlier: Parcel[SourceReconciliation] | None = None
) -> SourceComparison:
    """The source as it is now. It is reconciled unless the earlier reconciliation still serves."""
    state = find_source(context, source)
    reconciliation = earlier.open() if earlier else None
    if not (reconciliation and reconciliation.is_of(context, state)):
        reconciliation = SourceReconciliation(context, state, context.catalogue.documents_of(state.id))
    return SourceComparison(context, state, reconciliation)


def stamp_of(context: Context, state: SourceState) -> str:
    """A digest of everything that a source's findings follow from, but for its documents."""
    stamp = _stamp(context, state, context.store.page_checks.answers(state.id))
    # The catalogue's habit takes a query, so it counts only for the few sources that went by it.
    habit = state.tally.catalogue_keeps_years
    return stamp if habit is None or habit == context.catalogue.keeps_years() else digest_of(stamp, not habit)


def is_refreshed(context: Context, state: SourceState, stored: SourceDocuments) -> bool:
    """Whether the stored findings were worked out from exactly what the source has now."""
    return state.stamp == digest_of(stamp_of(context, state), stored.stamp)


def past_decisions(context: Context, state: SourceState, decisions: Collection[Decision]) -> PastDecisions:
    tracks_availability = context.catalogue.mapping.fields.holds("availability")
    rules = replace(definition(context, state).rules(), tracks_availability=tracks_availability)
    return PastDecisions(decisions, rules, this_month(context))


def this_month(context: Context) -> date:
    """Intakes pass by the month. Reconciling as of its first day lets one day's work serve the next."""
    return context.today().replace(day=1)


def _stamp(context: Context, state: SourceState, page_is_up: Mapping[str, bool]) -> str:
    return digest_of(_inputs_of(context, state), sorted(page_is_up.items()))


def _inputs_of(context: Context, state: SourceState) -> str:
    setting = context.release, context.catalogue_settings(), this_month(context)
    return digest_of(setting, state.text, state.snapshot, state.revision)


def _with_keys(finding: Finding, rules: Rules) -> Finding:
    """They are also its id and its fingerprint, unless it has been stored before."""
    question, version = _question_key(finding.result, rules), _version_key(finding.result, rules)
    return replace(finding, id=question, fingerprint=version, question=question, version=version)


class _StoredFindings:
    """Gives each of today's findings the id and the fingerprint that its cards already carry.

    That holds whatever a release or the source's rules have done to its keys.
    """

    def __init__(
        self,
        current: Sequence[Finding],
        stored: Sequence[FindingSummary],
        findings: Findings,
        rules: Rules,
        past: PastDecisions,
    ) -> None:
        self._rules = rules
        # Stored keys are only a shortcut. Where they fit nothing, they are worked out again from what the card showed.
        keys = {(finding.question, finding.version) for finding in current}
        unclaimed = [each.id for each in stored if each.state in ASKED and (each.question, each.version) not in keys]
        reread = {
            finding.id: _with_keys(past.under_todays_id(finding), rules) for finding in findings.get_many(unclaimed)
        }
        self._by_question: dict[str, FindingSummary] = {}
        # Of two stored findings for one question, the one that is still asked has the live cards.
        for summary in sorted(stored, key=lambda each: each.state in ASKED):
            if again := reread.get(summary.id):
                summary = summary._replace(question=again.question, version=again.version)
            self._by_question[summary.question] = summary
        self._taken = {self._by_question[each.question].id for each in current if each.question in self._by_question}

    def identify(self, finding: Finding) -> Finding:
        earlier = self._by_question.get(finding.question)
        if not earlier:
            return replace(finding, id=digest_of(finding.id, finding.version)) if finding.id in self._taken else finding
        return replace(
            finding,
            id=earlier.id,
            fingerprint=earlier.fingerprint if earlier.version == finding.version else finding.fingerprint,
            group="" if earlier.alone and earlier.state == FindingState.OPEN else finding.group,
        )


def _question_key(result: Result, rules: Rules) -> str:
    """Equal for results that ask the same thing about the same listing."""
    if stored := result.catalogue:
        return digest_of(stored.source, result.outcome, stored.id, stored.intake, *sorted(result.changes))
    return digest_of(result.listing.source, result.outcome, *site_key(result.seen, rules))


def _version_key(result: Result, rules: Rules) -> str:
    """Equal for results whose cards mean the same."""
    fields, own_name = rules.fields, name_key(result.listing.name, rules)
    if result.changes and result.catalogue:
        # It is about its own field alone, so that the listing's other values can be decided meanwhile.
        changes = [
            (name, *map(fields[name].key, result.changes[name])) for name in fields.names if name in result.changes
        ]
        return digest_of(own_name, name_key(result.catalogue.name, rules), changes)
    stored = [result.catalogue] if result.catalogue else [found.listing for found in result.candidates]
    # Once an alias has said which course a new listing belongs to, adding it is another question.
    course = name_key(result.sibling.name, rules) if result.sibling and not stored else own_name
    site = result.site and _meaning(result.site, rules)
    return digest_of(site, course, [(one.id, one.active, _meaning(one, rules)) for one in stored])


def _meaning(listing: Listing, rules: Rules) -> tuple[object, ...]:
    return name_key(listing.name, rules), listing.intake, rules.fields.keys(listing)
