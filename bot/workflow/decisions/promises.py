"""Says in words what Confirm will write, in the collection's own fields and spellings."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from bot.workflow.context import Context
from bot.workflow.decisions.plan import new_values
from bot.workflow.decisions.relations import Relation, relation
from bot.workflow.findings.questions import MOST_CANDIDATES, candidates
from bot.workflow.sources.stored import rules_of
from matching.model.finding import Finding, FindingKind
from matching.model.listing import DATA_POINTS, Listing
from matching.model.result import Suggestion
from matching.names.key import name_key
from storage.catalogue.paths import ABSENT
from storage.catalogue.spelling import Spelling, Unwritable


class Promises:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._spellings: dict[str, Spelling] = {}

    def of(self, finding: Finding) -> str:
        return self.sentence("; ".join(self._clauses(finding)))

    def of_group(self, example: Finding, size: int) -> str:
        result = example.result
        if example.kind is FindingKind.MODIFIED:
            return self.sentence(f"sets {' and '.join(map(self._field, result.changes))} on all {size:,}")
        if example.kind is FindingKind.NEW:
            return self.sentence(f"adds all {size:,}, with the site's values and each course's other fields")
        if relation(result.listing, result.suggestions[0].listing, self._context.today()) is Relation.ROLLOVER:
            return self.sentence(
                f"adds {size:,} copies with the site's intake and values, and its name as an alias if that differs. "
                "The old ones stay as they are"
            )
        return self.sentence(f"links all {size:,}, stores each site name as an alias, and writes any other differences")

    def sentence(self, what: str) -> str:
        if self._catalogue.mapping.allow_writes:
            return f"Confirm {what}."
        return f"The catalogue is read-only, so Confirm stays pending. Once writes are allowed, it {what}."

    def _clauses(self, finding: Finding) -> Iterator[str]:
        result, listing = finding.result, finding.result.listing
        if finding.kind is FindingKind.DELETED:
            yield f"retires this {'intake' if listing.intake else 'listing'}{self._retiring(listing)}"
            yield "nothing is removed"
        elif finding.kind is FindingKind.MODIFIED:
            yield self._sets(result.catalogue or listing, new_values(result.changes))
        elif len(candidates(result)) > 1:
            for number, offered in enumerate(candidates(result)[:MOST_CANDIDATES], 1):
                yield f"on {number}, {', '.join(self._accepting(listing, offered))}"
        elif result.plausible:
            yield from self._accepting(listing, result.suggestions[0])
        elif result.sibling and listing.intake:
            yield f"adds {listing.intake} to “{result.sibling.name}”, with the values shown and its other fields"
        else:
            yield "adds this listing to the catalogue"
            if not self._catalogue.is_default:
                yield self._sets(
                    listing._replace(id=""),
                    {f: getattr(listing, f) for f in ("name", "intake", *DATA_POINTS) if getattr(listing, f)},
                )

    def _accepting(self, site: Listing, suggestion: Suggestion) -> Iterator[str]:
        stored, values = suggestion.listing, new_values(suggestion.changes)
        how = relation(site, stored, self._context.today())
        if how is Relation.ROLLOVER:
            yield f"adds a copy for {site.intake} and leaves {stored.intake} as it is"
        else:
            yield "links the two" if stored.active else "reactivates the retired listing"
        if name_key(site.name) not in map(name_key, (stored.name, *stored.aliases)):
            paths = () if self._catalogue.is_default else self._catalogue.mapping.fields.alias_paths
            yield "stores the site's name as an alias" + f", in {' or '.join(paths)} if there is room" * bool(paths)
        if how is Relation.MOVED:
            values = {"intake": site.intake, **values}
        if values:
            yield self._sets(stored, values)

    def _retiring(self, stored: Listing) -> str:
        fields = self._catalogue.mapping.fields
        if self._catalogue.is_default or not fields.active:
            return ""
        retired = self._spelling(stored.source).active(False, self._catalogue.document(stored.id))
        flag = f" by setting {fields.active} to {_shown(retired)}"
        return flag + f", or by taking it out of {fields.intake} if that holds others" * bool(fields.intake)

    def _sets(self, listing: Listing, values: Mapping[str, str]) -> str:
        stored = self._spelled(listing, values)
        written = [f"{path} to {_shown(value)}" for path, value in stored.items() if value is not ABSENT]
        clauses = [f"sets {', '.join(written)}"] if written else []
        clauses += [f"leaves {path}, which cannot hold the site's value" for path in stored if stored[path] is ABSENT]
        return "; ".join(clauses)

    def _spelled(self, listing: Listing, values: Mapping[str, str]) -> dict[str, object]:
        if self._catalogue.is_default:
            return {self._field(field): text for field, text in values.items()}
        # A value is spelled like the one that it replaces.
        spelling, document = self._spelling(listing.source), self._catalogue.document(listing.id)
        spelled: dict[str, object] = {}
        for field, text in values.items():
            try:
                if field == "intake":
                    spelled |= spelling.intake_fields(text, document)
                else:
                    spelled[self._field(field)] = spelling.value(field, text, document)
            except Unwritable:
                spelled[f"the {field}"] = ABSENT
        return spelled

    def _spelling(self, source: str) -> Spelling:
        if source not in self._spellings:
            self._spellings[source] = self._catalogue.spelling(source, rules_of(self._context, source))
        return self._spellings[source]

    def _field(self, field: str) -> str:
        return field.replace("_", " ") if self._catalogue.is_default else getattr(self._catalogue.mapping.fields, field)


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, bool | datetime):
        return str(value).lower().removesuffix(" 00:00:00+00:00")
    return f"“{value}”" if isinstance(value, str) else "nothing" if value is None else str(value)
