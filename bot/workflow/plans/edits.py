"""The edits that plans are made of: changing values, naming a course, and adding it or another intake of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from bot.workflow.plans.courses import Courses
from matching.errors import IntakeError
from matching.fields.registry import offering_of
from matching.model.finding import Finding
from matching.model.listing import Listing
from matching.model.memory import IgnoredValue, SpareAlias
from matching.names.shape import is_same_name
from matching.questions.changes import months_between
from storage.catalogue.editor import Editor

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
        """The site's listings whose intakes have been added to a document, by its id and then the intake."""

    def change(self, stored: Listing, site: Listing, values: Values) -> None:
        """A document's intakes share its values. Putting one intake right must not put another wrong."""
        wanted = stored.with_values(values)
        for intake, other in {**self._courses.matches.get(stored.id, {}), **self._gained[stored.id]}.items():
            clashes = [field for field in self._fields.changes(wanted, other) if field in values]
            if clashes and intake != stored.intake:
                raise Refused(
                    f"its document also holds {intake}, for which the site gives "
                    f"“{other.value(clashes[0])}”; reject this, or give each intake a document of its own"
                )
        self._editor.change(stored.id, values, offering_of(site, stored))

    def add(self, finding: Finding, values: Values) -> str:
        site = finding.result.listing
        return self._bring_back(finding, values) or self._editor.add(site._replace(values=values))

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
        self._copies[model.id] = self._bring_back(finding, values) or self._editor.copy(
            model.id, values, offering_of(site, model), clear=outdated
        )
        return self._copies[model.id]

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
        self._editor.set_active(record, True)
        return record
