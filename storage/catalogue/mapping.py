"""Where each field of a listing lives in the team's documents."""

from itertools import combinations, permutations, product
from typing import Annotated, Any, ClassVar, Literal, Self

import bson
from bson.errors import InvalidDocument
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator

from matching.errors import BadInput
from matching.fields.registry import Fields
from matching.model.listing import Listing
from storage.writes import overlap

DOTTED = r"^[^.$\x00]+(\.[^.$\x00]+)*$"
IMPORT_UNDONE = "import_undone"
"""Marks a document of the default collection that was retired by undoing the import that added it."""
STORED_AS_GIVEN = ("defaults", "reset_on_copy", "active_value", "retired_value")
"""The keys whose values are written to MongoDB as they stand, so need more types than text."""
FieldPath = Annotated[str, StringConstraints(pattern=DOTTED)]
Computed = Literal["updated", "created", "slug"]


class _MappingFile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


class FieldPaths(_MappingFile):
    """Besides these, each field of the registry may be given a path under its own name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, FieldPath] = Field(init=False)

    source: FieldPath
    name: FieldPath
    intake: FieldPath | None = None
    intake_month: FieldPath | None = None
    intake_year: FieldPath | None = None
    intake_term: FieldPath | None = None
    aliases: FieldPath | Annotated[tuple[FieldPath, ...], Field(max_length=100)] = ()
    """One field that holds a list, or several that hold one name each."""
    active: FieldPath | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.intake and (self.intake_month or self.intake_year or self.intake_term):
            raise ValueError("give either intake, or intake_month and intake_year, not both")
        if (self.intake_year or self.intake_term) and not self.intake_month:
            raise ValueError("intake_year and intake_term need intake_month")
        paths = self.paths()
        for outer, inner in permutations(paths, 2):
            if f"{inner}.".startswith(f"{outer}."):
                raise ValueError(f"{outer} is named for two fields")
        if "_id" in paths:
            raise ValueError("_id cannot stand for a field")
        return self

    @property
    def alias_paths(self) -> tuple[str, ...]:
        return (self.aliases,) if isinstance(self.aliases, str) else self.aliases

    @property
    def values(self) -> dict[str, str]:
        """The path of each field of the registry that is mapped."""
        return self.__pydantic_extra__

    def paths(self) -> list[str]:
        single = (path for name, path in self if path and name != "aliases")
        return [*single, *self.alias_paths]

    def holds(self, field: str) -> bool:
        return bool(self.intake or self.intake_month) if field == "intake" else field in self.values

    def narrow(self, listing: Listing) -> Listing:
        """The listing without what the collection has no place for."""
        values = {field: wording for field, wording in listing.values.items() if field in self.values}
        return listing._replace(
            intake=listing.intake if self.holds("intake") else "",
            values=values,
            page="" if "url" in values else listing.link,
        )


class CatalogueMapping(_MappingFile):
    is_default: ClassVar[bool] = False

    database: Annotated[str, StringConstraints(pattern=r'^[^ ./\\"$\x00]+$')] | None = None
    collection: Annotated[str, StringConstraints(pattern=DOTTED)]
    allow_writes: bool = False
    fields: FieldPaths
    sources: dict[str, str] = {}
    """Source name to the value of its source field, where that is not the name itself."""
    active_value: str | int | bool = True
    retired_value: str | int | bool = False
    duration_unit: Literal["weeks", "months", "semesters", "years"] | None = None
    defaults: dict[FieldPath, Any] = {}
    """Other fields that a brand-new document needs."""
    never_copy: tuple[FieldPath, ...] = ()
    """Fields left out when a document is copied for another intake."""
    reset_on_copy: dict[FieldPath, Any] = {}
    """Fields that start afresh in such a copy, such as a count of views."""
    computed: Annotated[dict[FieldPath, Computed], Field(max_length=20)] = {}
    slug_from: Annotated[tuple[str, ...], Field(min_length=1, max_length=10)] = ("name", "intake")

    def computed_as(self, kind: Computed) -> list[str]:
        return [path for path, how in self.computed.items() if how == kind]

    @field_validator("defaults", "reset_on_copy")
    @classmethod
    def _can_be_stored(cls, defaults: dict[str, Any]) -> dict[str, Any]:
        try:
            bson.encode(defaults)
        except (InvalidDocument, OverflowError):
            raise ValueError(
                "MongoDB cannot store one of them; a date needs a time, as in 2027-09-01T00:00:00Z"
            ) from None
        return defaults

    @model_validator(mode="after")
    def _can_retire(self) -> Self:
        if self.allow_writes and not self.fields.active:
            raise ValueError("allow_writes needs fields.active, because listings are retired and never removed")
        if self.active_value == self.retired_value:
            raise ValueError("active_value and retired_value must differ")
        if len(set(self.sources.values())) < len(self.sources):
            raise ValueError("two sources have the same value, so each would retire the other's listings")
        return self

    @model_validator(mode="after")
    def _fills_each_field_once(self) -> Self:
        filled = [*self.computed, *self.reset_on_copy]
        taken = ["_id", *self.fields.paths()]
        if len(filled) > 100:
            raise ValueError("reset_on_copy and computed may name 100 fields between them")
        for one, other in (*product(filled, taken), *combinations(filled, 2)):
            if overlap(one, other):
                raise ValueError(f"{one} cannot be computed or reset, because {other} is given a value already")
        if unknown := [name for name in self.slug_from if name not in ("name", "intake", *self.fields.values)]:
            raise ValueError(f"slug_from takes name, intake and the mapped fields, and “{unknown[0][:100]}” is none")
        return self


class DefaultMapping(CatalogueMapping):
    is_default: ClassVar[bool] = True


def default_mapping(fields: Fields) -> CatalogueMapping:
    """The collection that the bot keeps itself, in which each field goes by its own name."""
    names = [name for name in (*FieldPaths.model_fields, *fields.names) if name != "intake"]
    paths = FieldPaths.model_validate({name: name for name in names})
    return DefaultMapping(collection="listings", allow_writes=True, fields=paths, never_copy=("id", IMPORT_UNDONE))


def checked_mapping(settings: object, file_name: str, fields: Fields) -> CatalogueMapping:
    try:
        mapping = CatalogueMapping.model_validate(settings)
    except ValidationError as error:
        faults = (
            ": ".join(filter(None, [".".join(map(str, fault["loc"])), _in_words(fault["type"], fault["msg"])]))
            for fault in error.errors()[:10]
        )
        raise BadInput(f"{file_name}: {'; '.join(faults)}.") from None
    if unknown := [name for name in mapping.fields.values if name not in fields]:
        raise BadInput(
            f"{file_name}: fields.{unknown[0][:100]}: there is no such field. The fields are "
            f"{', '.join(fields.names)}, and one of your own must be declared in INTAKE_FIELDS."
        )
    return mapping


def _in_words(kind: str, message: str) -> str:
    return {
        "extra_forbidden": "there is no such setting",
        "missing": "it is required",
        "model_type": "expected lines of the form “name: value”",
        "string_pattern_mismatch": "MongoDB does not allow that name",
    }.get(kind, message.removeprefix("Value error, "))
