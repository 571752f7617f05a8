"""The edits that plans are made of: changing values, naming a course, and adding it or another intake of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from bot.workflow.plans.courses import Courses
from matching.errors import IntakeError
from matching.fields.registry import offering_of
from matching.model.finding import Finding
from matching.model.listing import Listing
from matching.model.memory import IgnoredValue, SpareAlias
from matching.model.result import Changes
from matching.names.shape import is_same_name
from matching.questions.changes import months_between
from storage.catalogue.editor import Editor, Host

Values = Mapping[str, str]
"""The wordings to write, by field."""


class Refused(IntakeError):
    """A choice that cannot be carried out. The text says why, as the end of a sentence."""


class Edits:
    """Those of one batch, made on the editor's working copies."""

    def __init__(self, courses: Courses, editor: Editor) -> None:
        self._courses, self._editor = courses, editor
        self._rules, self._fields = courses.rules, courses.rules.fields
        self._copies: dict[str, str] = {}
        self._gained: dict[str, dict[str, Listing]] = defaultdict(dict)
        """The site's listings that have been added, by the id of the row that holds each and then its intake."""

    def change(self, stored: Listing, site: Listing, values: Values) -> None:
        """A course's listings may share a value. Putting one of them right must not put another wrong."""
        offering = offering_of(site, stored)
        if host := self._destination(stored, values):
            self._editor.move(stored.id, host, values, offering)
        else:
            self._check_agreed(stored, values, besides=(stored.id, stored.intake))
            self._editor.change(stored.id, values, offering)

    def listings_sharing(self, stored: Listing, field: str) -> list[tuple[str, str]]:
        """The id and intake of the listing, and of those in its course's other elements that have its very value."""
        others = self._editor.sharing(stored.id, field)
        matched = [(record, intake) for record in others for intake in self._courses.matches.get(record, {})]
        return [(stored.id, stored.intake), *matched]

    def add(self, finding: Finding, values: Values) -> str:
        wanted = finding.result.listing._replace(values=values)
        if record := self._bring_back(finding, values):
            return record
        record = self._editor.add(wanted, self._join(wanted, self._editor.rows_named(wanted.name), values))
        self._gained[record][wanted.intake] = wanted
        return record

    def add_intake(self, finding: Finding, model: Listing, values: Values, *, may_share: bool) -> str:
        """Give the course the site's intake: in a document that holds several if it fits one, else in a copy."""
        site = finding.result.listing
        wanted = site.with_values(values)
        for record in (model.id if may_share else "", self._copies.get(model.id, "")):
            has_room = record in self._editor and self._editor.can_gain(record, site.intake)
            if has_room and (held := self._editor.listing(record)).active and not self._fields.changes(held, wanted):
                self._editor.swap_intake(record, lose="", gain=site.intake)
                self._gained[record][site.intake] = wanted
                return record
        # The model may have agreed with the site until an earlier decision gave it the value of its own intake.
        differed = self._fields.changes(model, site)
        differs = self._fields.changes(self._editor.listing(model.id)._replace(intake=model.intake), site)
        values = {**{field: new for field, (_, new) in differs.items() if field not in differed}, **values}
        outdated = self._outdated_on_a_copy(model, wanted)
        record = self._bring_back(finding, values) or ""
        if not record:
            rows = [model.id, *self._editor.rows_named(model.name)]
            host = self._join(wanted._replace(name=model.name), rows, values, is_successor=not may_share)
            # A value that is held with its year is written again, though the site's amount is the same.
            dated = [field for field in site.values if field not in differed and self._editor.has_year(field)]
            values = {**{field: site.value(field) for field in dated}, **values}
            record = self._editor.copy(model.id, values, offering_of(site, model), outdated, host)
        self._copies[model.id] = record
        self._gained[record][site.intake] = wanted
        return record

    def add_alias(self, name: str, course: Sequence[Listing]) -> tuple[SpareAlias, ...]:
        """Store the name on each document. Returns what to remember, if one of them has no room."""
        lacking = {listing.id for listing in course if self.needs_alias(name, listing)}
        fitted = [self._editor.add_alias(record, name) for record in sorted(lacking)]
        return () if all(fitted) else (SpareAlias(course[0], name),)

    def rename(self, name: str, course: Sequence[Listing]) -> tuple[SpareAlias, ...]:
        """The course takes the name as its own, and its old one becomes an alias."""
        if self._courses.named(name):
            raise Refused(f"the catalogue has a course called “{name}” already")
        fitted = [self._editor.rename(record, name) for record in sorted({listing.id for listing in course})]
        return () if all(fitted) else (SpareAlias(course[0]._replace(name=name), course[0].name),)

    def needs_alias(self, name: str, stored: Listing) -> bool:
        """A name that is another course's own never becomes an alias: it would then name two courses."""
        names = (stored.name, *stored.aliases, *self._editor.listing(stored.id).aliases)
        is_known = any(is_same_name(name, known, self._rules) for known in names)
        return not is_known and not self._courses.named(name)

    def other_intakes(self, stored: Listing) -> list[Listing]:
        """The listing, and those that differ from it only in intake. Its other variants may go by other names."""
        course = self._courses.named(stored.name)
        return [stored, *(other for other in course if self._fields.are_one_variant(stored, other))]

    def still_different(
        self, record: str, intake: str, site: Listing, fields: Iterable[str]
    ) -> tuple[IgnoredValue, ...]:
        """Where the document does not say what the site does, now that these fields have been dealt with.

        Its type could not hold the value, or the reviewer corrected it. Either would else be asked about for ever.
        """
        changes = self._fields.changes(self._editor.listing(record)._replace(intake=intake), site)
        return tuple(IgnoredValue(record, intake, field, *changes[field]) for field in fields if field in changes)

    def check_written(self, record: str, intake: str, corrections: Values) -> None:
        written = self._editor.listing(record)._replace(intake=intake)
        for field in self._fields.changes(written, written.with_values(corrections)):
            raise Refused(f"the catalogue cannot hold “{corrections[field]}” as its {self._fields.noun(field)}")

    def _on_the_site(self, record: str) -> dict[str, Listing]:
        return {**self._courses.matches.get(record, {}), **self._gained[record]}

    def _disagreements(
        self, stored: Listing, values: Values, besides: tuple[str, str] | None = None
    ) -> Iterator[tuple[str, Listing]]:
        """Each of the site's listings that shares one of these fields with the stored one, and gives another value."""
        wanted = stored.with_values(values)
        for field in values:
            for record in (stored.id, *self._editor.sharing(stored.id, field)):
                for intake, other in self._on_the_site(record).items():
                    if (record, intake) != besides and field in self._fields.changes(wanted, other):
                        yield field, other

    def _check_agreed(self, stored: Listing, values: Values, besides: tuple[str, str] | None = None) -> None:
        for field, other in self._disagreements(stored, values, besides):
            raise Refused(
                f"its document also holds {other.intake or 'another listing'}, for which the site gives "
                f"“{other.value(field)}”; reject this, or give each a {self._fields.noun(field)} of its own"
            )

    def _variant_changes(self, record: str, wanted: Listing) -> Changes:
        """Where the row has another code, campus, mode or duration."""
        changes = self._fields.changes(self._editor.listing(record)._replace(intake=wanted.intake), wanted)
        return {field: change for field, change in changes.items() if field == "code" or self._fields[field].in_key}

    def _join(self, wanted: Listing, rows: Sequence[str], values: Values, *, is_successor: bool = False) -> Host | None:
        """The array that a new listing joins, if its course has one. The values that it shares there are written.

        It goes apart from a row of another variant, unless it is the row's successor and the whole course has changed.
        """
        hosts = []
        for record in rows:
            apart = {field: new for field, (old, new) in self._variant_changes(record, wanted).items() if old}
            if is_successor and record == rows[0]:
                disputed = dict(self._disagreements(self._editor.listing(record), apart))
                apart = {field: apart[field] for field in apart if field in disputed or self._editor.level_of(field)}
            is_namesake = self._editor.is_named(record, wanted.name)
            hosts.append(self._editor.host(record, apart if is_namesake else [*apart, "name"]))
        host = max(filter(None, hosts), key=lambda each: each.level, default=None)
        if host:
            held = self._editor.listing(host.record)._replace(intake=wanted.intake)
            differing = self._fields.changes(held, wanted).keys() & values.keys()
            shared = {field: values[field] for field in sorted(differing) if self._editor.level_of(field) < host.level}
            self._check_agreed(held, shared)
            self._editor.change(host.record, shared, offering_of(wanted, held))
        return host

    def _destination(self, stored: Listing, values: Values) -> Host | None:
        """Where a listing must move to, if it changes its campus, say, in a document that has an element for each.

        That element is changed instead if all of its listings change with it, and no other is that campus already.
        """
        between = [field for field in values if self._editor.is_between(field)]
        if not between:
            return None
        wanted = self._editor.listing(stored.id)._replace(intake=stored.intake).with_values(values)
        moved = {field: values[field] for field in self._variant_changes(stored.id, wanted) if field in between}
        if not moved:
            return None
        rows = self._editor.rows_of_course(stored.id)
        hosts = [self._editor.host(each, self._variant_changes(each, wanted)) for each in rows]
        host = max(filter(None, hosts), key=lambda each: each.level, default=None)
        left_behind = any(
            not self._on_the_site(each) for field in moved for each in self._editor.sharing(stored.id, field)
        )
        is_disputed = any(self._disagreements(stored, moved, besides=(stored.id, stored.intake)))
        return host if host and (host.record != stored.id or left_behind or is_disputed) else None

    def _outdated_on_a_copy(self, model: Listing, site: Listing) -> list[str]:
        """Last intake's deadline is not the next one's, nor last year's fee next year's, unless the site says so."""
        is_within_a_year = abs(months_between(model, site)) < 12
        offering = offering_of(site, model)
        return [
            field.name
            for field in self._fields
            if field.kind.belongs_to_an_intake
            and not (field.kind.lasts_a_year and is_within_a_year and not field.is_change("", site.value(field.name)))
            and not field.restates(model.value(field.name), site.value(field.name), offering)
        ]

    def _bring_back(self, finding: Finding, values: Values) -> str | None:
        """The document that an undone Confirm added, so that confirming again adds no duplicate."""
        record, site = self._courses.past.withdrawn.get(finding.id, ""), finding.result.listing
        if record not in self._editor or (stored := self._editor.listing(record)).active:
            return None
        # It may hold a value that was corrected then, or that the site has changed since.
        wanted = site.with_values(values)
        changes = {field: new for field, (_, new) in self._fields.changes(stored, wanted).items()}
        dealt_with = {
            field: new
            for field, new in changes.items()
            if field in values or self._fields[field].kind.belongs_to_an_intake
        }
        self._editor.change(record, dealt_with, offering_of(site, stored))
        self._editor.activate(record)
        return record
