"""What each button means: the writes that one choice makes, and what is remembered of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.workflow.decisions.relations import Relation, intake_of, relation
from bot.workflow.findings.comparison import SourceComparison
from bot.workflow.findings.identity import deleted_finding_id
from matching.errors import IntakeError
from matching.fields.availability import CLOSED
from matching.fields.registry import offering_of
from matching.model.decision import Choice, Write
from matching.model.finding import Action, Finding, FindingKind
from matching.model.listing import Listing, Note
from matching.model.memory import IgnoredListing, IgnoredValue, Link, Pair, Remembered
from matching.model.result import Changes, Result
from matching.names.shape import is_same_name
from storage.catalogue.editor import Editor

NO_COURSE = "none"
"""The alias target that splits a match."""


class Refused(IntakeError):
    """A choice that cannot be carried out. The text says why, as the end of a sentence."""


class Plan(NamedTuple):
    summary: str
    remembered: Remembered = Remembered()
    also_settles: str = ""
    """The finding about the other half of a pair."""
    other_name: str = ""
    writes: tuple[Write, ...] = ()
    copies: Listing | None = None
    """The listing that a new document is a copy of."""


class Planner:
    """Plans the choices of one batch. No two of them may claim the same catalogue listing."""

    def __init__(self, comparison: SourceComparison, editor: Editor) -> None:
        self._comparison = comparison
        self._rules = comparison.rules
        self._fields = comparison.rules.fields
        self._key_fields = {field.name for field in self._fields.in_key}
        self._editor = editor
        self._claimed: set[tuple[str, str]] = set()
        self._copies: dict[str, str] = {}

    def plan(self, finding: Finding, choice: Choice) -> Plan:
        """The editor is left holding the plan's edits, for the caller to keep or discard."""
        plan, site = self._edit(finding, choice), finding.result.site
        closes = site and self._fields["availability"].key(site.value("availability")) == CLOSED
        remembered = replace(plan.remembered, site_marks_closures=bool(closes) and choice.action is Action.CONFIRM)
        return plan._replace(remembered=remembered, writes=self._editor.writes())

    def _edit(self, finding: Finding, choice: Choice) -> Plan:
        result = finding.result
        match finding.kind, choice.action:
            case FindingKind.NEW, Action.CONFIRM if not result.plausible:
                return self._add(finding)
            case FindingKind.NEW | FindingKind.SUGGESTED, Action.CONFIRM:
                return self._accept(finding, self._chosen(result, choice.target))
            case FindingKind.MODIFIED | FindingKind.DELETED, Action.CONFIRM:
                return self._update(result) if result.site else self._retire(result.listing)
            case _, Action.REJECT:
                return self._reject(finding)
            case FindingKind.DELETED, Action.ALIAS:
                return self._reappears_as(self._new_listing(choice.target), result.listing)
            case FindingKind.MODIFIED, Action.ALIAS:
                return self._split(result, choice.target)
            case _:
                return self._alias(result, self._stored_listing(choice.target))

    def _add(self, finding: Finding) -> Plan:
        site, sibling = finding.result.listing, finding.result.sibling
        model = sibling if sibling and sibling.active and site.intake else None
        if model:
            record = self._add_intake(finding, model, may_share=True)
        else:
            record = self._bring_back(finding) or self._editor.add(site)
        remembered = Remembered(
            ignored_values=self._unwritten(record, site.intake, site), restored=self._restored(finding, record)
        )
        if model and self._share_a_code(site, model):
            # Only the code said that this is the course, and a code alone makes no match.
            remembered = replace(remembered, aliases=self._name(site, [model._replace(id=record)]).aliases)
        if self._comparison.past.are_apart(finding.result.seen, record):
            # It was rejected as one of this document's other intakes, which must not keep it from its own.
            remembered = replace(remembered, links=(_link(finding.result, site._replace(id=record)),))
        return Plan("added to the catalogue", remembered, copies=model)

    def _accept(self, finding: Finding, stored: Listing, with_values: bool = True) -> Plan:
        result, site = finding.result, finding.result.listing
        how = relation(site, stored, self._comparison.today)
        self._claim(stored)
        copies = stored if how is Relation.ROLLOVER else None
        if copies:
            record = self._add_intake(finding, stored, may_share=False)
            remembered = replace(
                self._name(site, [stored._replace(id=record)]),
                notes=((stored.id, stored.intake, Note.SUPERSEDED.name),),
                restored=self._restored(finding, record),
            )
            summary, stored = f"copied from {stored.intake} to {site.intake}", stored._replace(id=record)
        else:
            remembered = self._name(site, [stored, *self._comparison.course(stored.name)])
            summary = f"it is “{stored.name}”" if stored.active else f"“{stored.name}” is active again"
            if with_values:
                self._change(stored, site, self._fields.changes(stored, site))
            if how is Relation.MOVED:
                self._editor.swap_intake(stored.id, lose=stored.intake, gain=site.intake)
                summary += f", now in {site.intake}"
            if not stored.active:
                self._editor.set_active(stored.id, True)
        stored = stored if how is Relation.SAME else stored._replace(intake=site.intake)
        ignored = self._unwritten(stored.id, stored.intake, site) if with_values else ()
        return Plan(
            summary,
            replace(remembered, links=(_link(result, stored),), ignored_values=ignored),
            other_name=stored.name,
            copies=copies,
        )

    def _update(self, result: Result) -> Plan:
        stored, site = result.catalogue, result.listing
        assert stored
        self._change(stored, site, result.changes)
        unwritten = tuple(
            each for each in self._unwritten(stored.id, stored.intake, site) if each.field in result.changes
        )
        summary = self._fields.describe(result.changes) + (", as far as the catalogue can hold it" if unwritten else "")
        return Plan(summary, Remembered(ignored_values=unwritten), other_name=stored.name)

    def _change(self, stored: Listing, site: Listing, changes: Changes) -> None:
        """A document's intakes share its values. Putting one intake right must not put another wrong."""
        values = _new_values(changes)
        wanted = stored.with_values(values)
        for other in self._comparison.shown_as(stored.id):
            clashes = [field for field in self._fields.changes(wanted, other.listing) if field in values]
            if clashes and other.catalogue and other.catalogue.intake != stored.intake:
                raise Refused(
                    f"its document also holds {other.catalogue.intake}, for which the site gives "
                    f"“{other.listing.value(clashes[0])}”; reject this, or give each intake a document of its own"
                )
        self._editor.change(stored.id, values, offering_of(site, stored))

    def _retire(self, stored: Listing) -> Plan:
        self._claim(stored)
        self._editor.retire(stored.id, stored.intake)
        return Plan("retired")

    def _reject(self, finding: Finding) -> Plan:
        result, listing = finding.result, finding.result.listing
        if finding.kind is FindingKind.NEW:
            ignored = (IgnoredListing(listing, self._comparison.site_fields),)
            return Plan("ignored until the site's listing changes", Remembered(ignored_listings=ignored))
        if finding.kind is FindingKind.SUGGESTED:
            others = [found.listing for found in result.candidates]
            apart = tuple(Pair(result.seen, other.id) for other in others)
            return Plan(f"it is not “{others[0].name}”", Remembered(apart=apart), other_name=others[0].name)
        if finding.kind is FindingKind.DELETED:
            return Plan("kept in the catalogue", Remembered(notes=((listing.id, listing.intake, Note.KEPT.name),)))
        assert result.catalogue
        remembered = Remembered(ignored_values=_as_ignored(result.catalogue, result.changes))
        return Plan("ignored until the site's value changes again", remembered, other_name=result.catalogue.name)

    def _split(self, result: Result, target: str) -> Plan:
        assert result.catalogue
        apart = (Pair(result.seen, result.catalogue.id),)
        if target.strip().lower() == NO_COURSE:
            return Plan("it is another course, not yet in the catalogue", Remembered(apart=apart))
        plan = self._alias(result, self._stored_listing(target))
        return plan._replace(remembered=replace(plan.remembered, apart=apart))

    def _reappears_as(self, other: Finding, stored: Listing) -> Plan:
        """In another intake, a name alone would leave both questions as they were."""
        how = relation(other.result.listing, stored, self._comparison.today)
        if how is Relation.SAME:
            plan = self._alias(other.result, stored)
        else:
            plan = self._accept(other, stored, with_values=how is Relation.ROLLOVER)
        return plan._replace(also_settles=other.id)

    def _alias(self, result: Result, target: Listing) -> Plan:
        site, course = result.listing, self._comparison.course(target.name)
        same_variant = [
            listing
            for listing in sorted(course, key=lambda one: (one.id != target.id, intake_of(one).year or 0))
            if relation(site, listing, self._comparison.today) is Relation.SAME
            and self._key_fields.isdisjoint(self._fields.changes(listing, target))
        ]
        free = [listing for listing in same_variant if (listing.id, listing.intake) not in self._comparison.matches]
        if same_variant and not free:
            rival = self._comparison.matches[same_variant[0].id, same_variant[0].intake].listing
            raise Refused(
                f"“{target.name}” is already matched to the site's “{rival.name}”, and matching is one to one"
            )
        if not free and (result.sibling or not self._needs_alias(site, target)):
            raise Refused(f"“{target.name}” has no listing for {site.intake}; use Confirm to add one")
        plan = Plan(f"“{site.name}” is “{target.name}”", other_name=target.name)
        if not free:
            others = {found.listing.id for found in result.candidates} - {listing.id for listing in course}
            apart = tuple(Pair(result.seen, other) for other in sorted(others))
            return plan._replace(remembered=replace(self._name(site, course), apart=apart))
        self._claim(free[0])
        remembered = replace(self._name(site, course), links=(_link(result, free[0]),))
        return plan._replace(remembered=remembered, also_settles=deleted_finding_id(free[0]))

    def _name(self, site: Listing, course: Sequence[Listing]) -> Remembered:
        """Store the site's name on each document, or with the decision if one of them has no room."""
        lacking = {listing.id for listing in course if self._needs_alias(site, listing)}
        fitted = [self._editor.add_alias(record, site.name) for record in sorted(lacking)]
        return Remembered() if all(fitted) else Remembered(aliases=((course[0].name, site.name),))

    def _needs_alias(self, site: Listing, stored: Listing) -> bool:
        """A name that is another course's own never becomes an alias: it would then name two courses."""
        names = (stored.name, *stored.aliases, *self._editor.listing(stored.id).aliases)
        is_known = any(is_same_name(site.name, name, self._rules) for name in names)
        return not is_known and not self._comparison.course(site.name)

    def _add_intake(self, finding: Finding, model: Listing, may_share: bool) -> str:
        """Give the course the site's intake: in a document that holds several if it fits one, else in a copy."""
        site = finding.result.listing
        for record in (model.id if may_share else "", self._copies.get(model.id, "")):
            has_room = record in self._editor and self._editor.can_gain(record, site.intake)
            if has_room and not self._fields.changes(self._editor.listing(record), site):
                self._editor.swap_intake(record, lose="", gain=site.intake)
                return record
        values = _new_values(self._fields.changes(model, site))
        self._copies[model.id] = self._bring_back(finding) or self._editor.copy(
            model.id, values, offering_of(site, model)
        )
        return self._copies[model.id]

    def _bring_back(self, finding: Finding) -> str | None:
        """The document that an undone Confirm added, so that confirming again adds no duplicate."""
        record, site = self._comparison.past.withdrawn.get(finding.id, ""), finding.result.listing
        if record not in self._editor or (stored := self._editor.listing(record)).active:
            return None
        self._editor.change(record, _new_values(self._fields.changes(stored, site)), offering_of(site, stored))
        self._editor.set_active(record, True)
        return record

    def _restored(self, finding: Finding, record: str) -> tuple[str, ...]:
        return (record,) if self._comparison.past.withdrawn.get(finding.id) == record else ()

    def _unwritten(self, record: str, intake: str, site: Listing) -> tuple[IgnoredValue, ...]:
        """Values that the collection's types cannot hold, which would otherwise be asked about for ever."""
        written = self._editor.listing(record)._replace(intake=intake)
        return _as_ignored(written, self._fields.changes(written, site))

    def _share_a_code(self, site: Listing, stored: Listing) -> bool:
        code = self._fields["code"].key
        return code(site.value("code")) == code(stored.value("code")) != ""

    def _claim(self, stored: Listing) -> None:
        if (stored.id, stored.intake) in self._claimed:
            raise Refused(f"another decision made with this one already concerns “{stored.name}”")
        self._claimed.add((stored.id, stored.intake))

    def _chosen(self, result: Result, target: str) -> Listing:
        offered = [found.listing for found in result.candidates if target in ("", found.listing.id)]
        if not offered:
            raise Refused(f"“{target}” is not the suggested listing; use Alias for another course")
        if len({listing.id for listing in offered}) > 1:
            raise Refused("several catalogue listings fit it; use Alias, with the id of the one that it is")
        return offered[0]

    def _stored_listing(self, target: str) -> Listing:
        if (listing := self._comparison.by_id.get(target)) and listing.active:
            return listing
        course = self._comparison.course(target)
        if not course:
            raise Refused(f"“{target}” is neither the id nor the name of an active course of this source")
        if any(self._key_fields.intersection(self._fields.changes(other, course[0])) for other in course):
            raise Refused(f"“{target}” names listings that differ in campus, mode or duration; give the id of one")
        return course[0]

    def _new_listing(self, target: str) -> Finding:
        found = self._comparison.findings.get(target)
        named = [found] if found else self._comparison.findings_named(target)
        new = [finding for finding in named if not finding.result.catalogue]
        if not new:
            raise Refused("the listing chosen is not one of the site's new listings, or no longer is")
        return min(new, key=lambda finding: finding.due)


def _as_ignored(stored: Listing, changes: Changes) -> tuple[IgnoredValue, ...]:
    return tuple(IgnoredValue(stored.id, stored.intake, field, *change) for field, change in changes.items())


def _new_values(changes: Changes) -> Mapping[str, str]:
    return {field: new for field, (_, new) in changes.items()}


def _link(result: Result, stored: Listing) -> Link:
    return Link(result.seen, stored.id, stored.intake, lapses=not intake_of(result.listing).year)
