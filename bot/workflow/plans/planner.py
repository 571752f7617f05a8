"""What each answer means: the writes that one choice makes, and what is remembered of it."""

from dataclasses import replace
from typing import NamedTuple

from bot.workflow.plans.courses import Courses, deleted_finding_id
from bot.workflow.plans.edits import Edits, Refused, Values
from matching.fields.kinds.availability import CLOSED
from matching.fields.reading.years import first_intake
from matching.model.finding import Action, Finding, FindingKind
from matching.model.listing import Listing, Note
from matching.model.memory import IgnoredListing, IgnoredValue, Link, Pair, Remembered
from matching.model.result import Changes, Result
from matching.questions.changes import Relation, intake_of, relation, to_write
from storage.catalogue.editor import Editor
from storage.records.decisions import Choice
from storage.writes import Write

NO_COURSE = "none"
"""The alias target that splits a match."""
FLAG_REVERSED = (
    "most of the courses on the site are retired in the catalogue, so the mapping's flag may be the wrong way round; "
    "swap active and retired there, or give active_value if it is right"
)


class Plan(NamedTuple):
    summary: str
    remembered: Remembered = Remembered()
    also_settles: str = ""
    """The finding about the other half of a pair."""
    other_name: str = ""
    writes: tuple[Write, ...] = ()
    copies: Listing | None = None
    """The listing that a new document is a copy of."""
    asks_next: tuple[str, ...] = ()
    """The fields that differ, and are left to cards of their own."""


class Planner:
    """Plans the choices of one batch. No two of them may claim the same catalogue listing."""

    def __init__(self, courses: Courses, editor: Editor) -> None:
        self._courses, self._editor, self._fields = courses, editor, courses.rules.fields
        self._edits = Edits(courses, editor)
        self._claimed: set[tuple[str, str]] = set()

    def plan(self, finding: Finding, choice: Choice) -> Plan:
        """The editor is left holding the plan's edits, for the caller to keep or discard."""
        listing, seen, corrections = finding.result.listing, finding.result.seen, dict(choice.corrections)
        if year := corrections.pop("intake", ""):
            finding, choice = self._in_year(finding, year), choice._replace(corrections=tuple(corrections.items()))
        for field, wording in choice.corrections:
            if field not in self._fields or not self._fields[field].can_correct(listing.value(field), wording):
                raise Refused(f"“{wording}” cannot be read as a {self._fields.noun(field)}")
        plan, site = self._answer(finding, choice), finding.result.site
        closes = site and self._fields["availability"].key(site.value("availability")) == CLOSED
        remembered = replace(plan.remembered, site_marks_closures=bool(closes) and choice.action is Action.CONFIRM)
        if year:
            # The next run sees the listing as the site gives it.
            links = tuple(link._replace(site=seen, lapses=True) for link in remembered.links)
            remembered = replace(remembered, links=links)
        writes = self._editor.writes()
        if writes and self._courses.is_flag_reversed:
            raise Refused(FLAG_REVERSED)
        remembered = replace(remembered.with_ids(self._editor.stored_id), new_ids=self._editor.new_ids())
        return plan._replace(remembered=remembered, writes=writes)

    def _in_year(self, finding: Finding, typed: str) -> Finding:
        """The finding as it would be if the site gave its intake the year that a reviewer typed."""
        site, given = finding.result.listing, first_intake(typed)
        own = intake_of(site)
        intake = given if given.month or given.term else first_intake(f"{own} {typed}")
        if not (own.lacks_year and intake.year and intake.fits(own)):
            raise Refused(f"“{typed}” is not a year for {site.intake or 'its intake'}")
        if intake.has_passed(self._courses.today):
            raise Refused(f"{intake} has passed")
        dated = finding.result._replace(site=site._replace(intake=str(intake)), needs_year=False)
        return replace(finding, result=dated)

    def _answer(self, finding: Finding, choice: Choice) -> Plan:
        result = finding.result
        match finding.kind, choice.action:
            case FindingKind.NEW, Action.CONFIRM if not result.plausible:
                return self._add(finding, choice)
            case FindingKind.NEW | FindingKind.SUGGESTED, Action.CONFIRM | Action.RENAME:
                return self._accept(finding, self._chosen(result, choice.target), choice)
            case FindingKind.MODIFIED, Action.CONFIRM:
                return self._update(result, choice)
            case FindingKind.DELETED, Action.CONFIRM:
                return self._retire(result.listing)
            case _, Action.REJECT:
                return self._reject(finding)
            case FindingKind.DELETED, Action.ALIAS:
                return self._reappears_as(self._new_listing(choice.target), result.listing)
            case FindingKind.MODIFIED, Action.ALIAS:
                return self._split(result, choice.target)
            case _, Action.ALIAS:
                return self._alias(result, self._stored_listing(choice.target))
        raise Refused("that is no answer to this question")

    def _add(self, finding: Finding, choice: Choice) -> Plan:
        site, sibling = finding.result.listing, finding.result.sibling
        _check_year(finding.result, None)
        model = sibling if sibling and sibling.active and site.intake else None
        if model:
            values = _values(self._fields.changes(model, site), choice)
            record = self._edits.add_intake(finding, model, values, may_share=True)
        else:
            values = {name: text for name, text in site.values.items() if self._fields[name].is_tracked}
            record = self._edits.add(finding, values | dict(choice.corrections))
        added = site._replace(id=record)
        remembered = self._after_writing(finding, added, site.values, choice)
        if model and self._fields.share_a_code(site, model):
            # Only the code said that this is the course, and a code alone makes no match.
            remembered = replace(remembered, aliases=self._edits.add_alias(site.name, [model._replace(id=record)]))
        if choice.corrections or self._courses.past.are_apart(finding.result.seen, record):
            # A corrected key field must not keep it from its own document, nor a rejection of another of its intakes.
            remembered = replace(remembered, links=(_link(finding.result, added),))
        return Plan(_with_corrections("added to the catalogue", choice), remembered, copies=model)

    def _accept(self, finding: Finding, stored: Listing, choice: Choice) -> Plan:
        site, today = finding.result.listing, self._courses.today
        how = relation(site, stored, today)
        if how is not Relation.SAME:
            _check_year(finding.result, stored)
        self._claim(stored)
        values = _values(to_write(site, stored, self._fields, today, in_group=choice.in_group), choice)
        if how is Relation.ROLLOVER:
            linked = stored._replace(
                id=self._edits.add_intake(finding, stored, values, may_share=False), intake=site.intake
            )
            summary = f"copied from {stored.intake} to {site.intake}"
            notes: tuple[tuple[str, str, str], ...] = ((stored.id, stored.intake, Note.SUPERSEDED.name),)
        else:
            linked, notes = stored if how is Relation.SAME else stored._replace(intake=site.intake), ()
            summary = self._bring_in_line(stored, site, values, how)
        if choice.action is Action.RENAME:
            aliases = self._edits.rename(site.name, [*self._edits.other_intakes(stored), linked])
            summary += f", and is now called “{site.name}”"
        else:
            # Last year's documents stay as they are.
            course = [linked] if how is Relation.ROLLOVER else self._edits.other_intakes(stored)
            aliases = self._edits.add_alias(site.name, course)
        remembered = self._after_writing(finding, linked, values, choice)
        return Plan(
            _with_corrections(summary, choice),
            replace(remembered, links=(_link(finding.result, linked),), aliases=aliases, notes=notes),
            other_name=stored.name,
            copies=stored if how is Relation.ROLLOVER else None,
            asks_next=tuple(field for field in self._fields.changes(stored, site) if field not in values),
        )

    def _bring_in_line(self, stored: Listing, site: Listing, values: Values, how: Relation) -> str:
        """Returns the decision's summary."""
        summary = f"it is “{stored.name}”" if stored.active else f"“{stored.name}” is active again"
        self._edits.change(stored, site, values)
        if how is Relation.MOVED:
            self._editor.swap_intake(stored.id, lose=stored.intake, gain=site.intake)
            summary += f", now in {site.intake}"
        if not stored.active:
            self._editor.activate(stored.id)
        return summary

    def _update(self, result: Result, choice: Choice) -> Plan:
        stored, site, values = result.catalogue, result.listing, _values(result.changes, choice)
        assert stored
        self._edits.change(stored, site, values)
        self._edits.check_written(stored.id, stored.intake, dict(choice.corrections))
        ignored = self._edits.still_different(stored.id, stored.intake, site, values)
        summary = self._fields.describe({field: (stored.value(field), new) for field, new in values.items()})
        if choice.corrections:
            summary += f", corrected from {'; '.join(site.value(field) or 'blank' for field, _ in choice.corrections)}"
        elif ignored:
            summary += ", as far as the catalogue can hold it"
        return Plan(summary, Remembered(ignored_values=ignored), other_name=stored.name)

    def _after_writing(self, finding: Finding, written: Listing, values: Values, choice: Choice) -> Remembered:
        corrections = dict(choice.corrections)
        self._edits.check_written(written.id, written.intake, corrections)
        ignored = self._edits.still_different(
            written.id, written.intake, finding.result.listing, {**values, **corrections}
        )
        is_restored = self._courses.past.withdrawn.get(finding.id) == written.id
        return Remembered(ignored_values=ignored, restored=(written.id,) if is_restored else ())

    def _retire(self, stored: Listing) -> Plan:
        self._claim(stored)
        self._editor.retire(stored.id, stored.intake)
        return Plan("retired")

    def _reject(self, finding: Finding) -> Plan:
        result, listing = finding.result, finding.result.listing
        if finding.kind is FindingKind.NEW:
            ignored = (IgnoredListing(listing, tuple(self._courses.site_fields)),)
            return Plan("ignored until the site's listing changes", Remembered(ignored_listings=ignored))
        if finding.kind is FindingKind.SUGGESTED:
            others = [found.listing for found in result.candidates]
            apart = tuple(Pair(result.seen, other.id) for other in others)
            return Plan(f"it is not “{others[0].name}”", Remembered(apart=apart), other_name=others[0].name)
        if finding.kind is FindingKind.DELETED:
            return Plan("kept in the catalogue", Remembered(notes=((listing.id, listing.intake, Note.KEPT.name),)))
        stored = result.catalogue
        assert stored
        values = tuple(
            IgnoredValue(record, intake, field, *change)
            for field, change in result.changes.items()
            for record, intake in self._edits.listings_sharing(stored, field)
        )
        return Plan(
            "ignored until the site's value changes again", Remembered(ignored_values=values), other_name=stored.name
        )

    def _split(self, result: Result, target: str) -> Plan:
        assert result.catalogue
        apart = (Pair(result.seen, result.catalogue.id),)
        if target.strip().lower() == NO_COURSE:
            return Plan("it is another course, not yet in the catalogue", Remembered(apart=apart))
        plan = self._alias(result, self._stored_listing(target))
        return plan._replace(remembered=replace(plan.remembered, apart=apart))

    def _reappears_as(self, other: Finding, stored: Listing) -> Plan:
        """In another intake, a name alone would leave both questions as they were."""
        how = relation(other.result.listing, stored, self._courses.today)
        if how is Relation.SAME:
            plan = self._alias(other.result, stored)
        else:
            # The deleted listing's card did not show the site's values, so as few are written as a group would write.
            plan = self._accept(other, stored, Choice(other.id, other.fingerprint, Action.CONFIRM, in_group=True))
        return plan._replace(also_settles=other.id)

    def _alias(self, result: Result, target: Listing) -> Plan:
        site, course = result.listing, self._edits.other_intakes(target)
        fitting = [
            listing
            for listing in sorted(course, key=lambda one: (one.id != target.id, intake_of(one).year or 0))
            if relation(site, listing, self._courses.today) is Relation.SAME
        ]
        free = [listing for listing in fitting if not self._courses.match_of(listing)]
        if fitting and not free and (rival := self._courses.match_of(fitting[0])):
            raise Refused(
                f"“{target.name}” is already matched to the site's “{rival.name}”, and matching is one to one"
            )
        if not free and (result.sibling or not self._edits.needs_alias(site.name, target)):
            raise Refused(f"“{target.name}” has no listing for {site.intake}; use Confirm to add one")
        plan = Plan(f"“{site.name}” is “{target.name}”", other_name=target.name)
        if not free:
            others = {found.listing.id for found in result.candidates} - {listing.id for listing in course}
            apart = tuple(Pair(result.seen, other) for other in sorted(others))
            return plan._replace(remembered=Remembered(aliases=self._edits.add_alias(site.name, course), apart=apart))
        self._claim(free[0])
        remembered = Remembered(aliases=self._edits.add_alias(site.name, course), links=(_link(result, free[0]),))
        return plan._replace(remembered=remembered, also_settles=deleted_finding_id(free[0]))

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
        if (listing := self._courses.by_id.get(target)) and listing.active:
            return listing
        course = self._courses.named(target)
        if not course:
            raise Refused(f"“{target}” is neither the id nor the name of an active course of this source")
        if not all(self._fields.are_one_variant(other, course[0]) for other in course):
            raise Refused(
                f"“{target}” names listings that differ in code, campus, mode or duration; give the id of one"
            )
        return course[0]

    def _new_listing(self, target: str) -> Finding:
        found = self._courses.findings.get(target)
        named = [found] if found else self._courses.findings_named(target)
        new = [finding for finding in named if not finding.result.catalogue]
        if not new:
            raise Refused("the listing chosen is not one of the site's new listings, or no longer is")
        return min(new, key=lambda finding: finding.due)


def _check_year(result: Result, stored: Listing | None) -> None:
    """A dated catalogue never gains an undated intake."""
    site = result.listing
    if result.needs_year or (stored and intake_of(stored).year and intake_of(site).lacks_year):
        raise Refused(f"the site gives no year for {site.intake}, and the catalogue keeps one; give the year first")


def _values(changes: Changes, choice: Choice) -> dict[str, str]:
    """The site's wordings, with the reviewer's corrections in their place."""
    return {field: new for field, (_, new) in changes.items()} | dict(choice.corrections)


def _with_corrections(summary: str, choice: Choice) -> str:
    corrected = ", ".join(f"{field.replace('_', ' ')} corrected to {wording}" for field, wording in choice.corrections)
    return f"{summary}, with {corrected}" if corrected else summary


def _link(result: Result, stored: Listing) -> Link:
    return Link(result.seen, stored.id, stored.intake, lapses=not intake_of(result.listing).year)
