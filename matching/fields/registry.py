"""The fields that are tracked, and the kinds that they can be. Everything else loops over these."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from matching.fields.field import Field, Kind, Offering
from matching.fields.kinds.availability import Availability
from matching.fields.kinds.date import Date
from matching.fields.kinds.duration import Duration
from matching.fields.kinds.flag import Flag
from matching.fields.kinds.intake import Intakes
from matching.fields.kinds.link import WebLink
from matching.fields.kinds.money import Money
from matching.fields.kinds.number import Number
from matching.fields.kinds.text import Code, Text
from matching.fields.kinds.words import Campuses, StudyModes, WordSet
from matching.model.listing import Listing

KINDS: dict[str, Kind[Any]] = {
    kind.name: kind for kind in (Text(), WordSet(), WebLink(), Money(), Date(), Number(), Duration(), Intakes(), Flag())
}
INTAKE = Field("intake", KINDS["intake"], "Intake")
"""For reading an intake as any other value is read. It is not among a listing's fields."""


class Fields:
    """Every field besides the name and the intake, in the order in which they are shown."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._by_name = {field.name: field for field in fields}
        self.names = tuple(self._by_name)
        self.in_key = tuple(field for field in self if field.in_key)
        self.links = tuple(field.name for field in self if field.kind.is_link)

    def __iter__(self) -> Iterator[Field]:
        return iter(self._by_name.values())

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Field:
        return self._by_name[name]

    def label(self, name: str) -> str:
        """Also for the intake, and for a field in an old finding that is no longer declared."""
        return self[name].label if name in self else label_for(name)

    def noun(self, name: str) -> str:
        return self[name].noun if name in self else label_for(name).lower()

    def describe(self, changes: Mapping[str, tuple[str, str]]) -> str:
        return "; ".join(f"{self.noun(name)} {old or '(blank)'} → {new}" for name, (old, new) in changes.items())

    def changes(self, stored: Listing, site: Listing) -> dict[str, tuple[str, str]]:
        """The catalogue's and the site's wording, for each field in which the site says something new."""
        if site.values == stored.values:
            return {}
        changes, offering = {}, offering_of(site, stored)
        for name, field in self._by_name.items():
            old, new = stored.values.get(name, ""), site.values.get(name, "")
            if old != new and field.is_tracked and field.is_change(old, new, offering):
                changes[name] = old, new
        return changes

    def doubts(self, stored: Listing, site: Listing) -> dict[str, str]:
        """For each change that is more likely a misreading, why."""
        offering, changes = offering_of(site, stored), self.changes(stored, site)
        if site.intake != stored.intake:
            # A date that has stayed the same is new to this intake.
            dated = (field.name for field in self if field.kind.has_dates and field.is_tracked)
            changes = {name: (stored.value(name), site.value(name)) for name in dated} | changes
        doubts = {name: self[name].doubt(*change, offering) for name, change in changes.items()}
        return {name: doubt for name, doubt in doubts.items() if doubt}

    def are_one_variant(self, one: Listing, other: Listing) -> bool:
        """Whether they agree in code, campus, study mode and duration, as far as both have them."""
        keys = (
            (field.match_key(one.value(field.name)), field.match_key(other.value(field.name)))
            for field in (self["code"], *self.in_key)
        )
        return all(ours == theirs or not (ours and theirs) for ours, theirs in keys)

    def share_a_code(self, one: Listing, other: Listing) -> bool:
        return self["code"].key(one.value("code")) == self["code"].key(other.value("code")) != ""

    def keys(self, listing: Listing) -> tuple[tuple[str, str], ...]:
        """What the listing's values mean. Those that state nothing are left out."""
        keys = ((field.name, field.key(listing.value(field.name))) for field in self)
        return tuple(sorted((name, key) for name, key in keys if key))


def offering_of(site: Listing, stored: Listing) -> Offering:
    study_mode = site.value("study_mode") or stored.value("study_mode")
    duration = site.value("duration") or stored.value("duration")
    return Offering(site.intake or stored.intake, study_mode, duration, stored.intake)


def label_for(name: str) -> str:
    return name.replace("_", " ").capitalize()


BUILT_IN = Fields(
    [
        Field("code", Code(), "Code"),
        Field("campus", Campuses(), "Campus", in_key=True),
        Field("study_mode", StudyModes(), "Study mode", in_key=True),
        Field("duration", KINDS["duration"], "Duration", in_key=True),
        Field("fee", KINDS["money"], "Fee"),
        Field("availability", Availability(), "Availability"),
        Field("url", KINDS["link"], "Link"),
    ]
)
