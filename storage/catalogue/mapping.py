"""Where each field of a listing lives in the team's documents."""

import re
from functools import cached_property
from itertools import combinations, permutations, product
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import bson
from bson.errors import InvalidDocument
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)

from matching.errors import BadInput
from matching.fields.registry import Fields
from matching.model.listing import Listing
from storage.writes import overlap

DOTTED = r"^[^.$\x00]+(\.[^.$\x00]+)*$"
IMPORT_UNDONE = "import_undone"
"""Marks a document of the default collection that was retired by undoing the import that added it."""
MONGOOSE_VERSION = "__v"
STORED_AS_GIVEN = ("defaults", "reset_on_copy", "active_value", "retired_value")
"""The keys whose values are written to MongoDB as they stand, so need more types than text."""
FieldPath = Annotated[str, StringConstraints(pattern=DOTTED)]
Computed = Literal["updated", "created", "slug", "version"]

_ONE_PATH, _IN_PARTS = "one path", "in parts"
_ValuePaths = Annotated[
    Annotated[FieldPath, Tag(_ONE_PATH)] | Annotated[dict[str, FieldPath], Tag(_IN_PARTS), Field(min_length=1)],
    Discriminator(lambda given: _IN_PARTS if isinstance(given, dict) else _ONE_PATH),
]
_ONE_OR_SEVERAL = BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
_Paths = Annotated[tuple[FieldPath, ...], _ONE_OR_SEVERAL, Field(max_length=100)]
_RETIREMENT = re.compile(
    r"(?:soft)?delet(?:ed|ion)?|archiv(?:ed?|al)|retire(?:d|ment)|remov(?:ed|al)|withdraw(?:n|al)|discontinued"
    r"|inactive|deactivat(?:ed|ion)|disabled|hidden|closed|cancell?ed|suspended|unpublished|trashed|discarded|obsolete"
)


class Flag(NamedTuple):
    """A field that says whether a listing is still offered."""

    path: str
    marks_retirement: bool = False
    """It is set, to true or to a date, once the listing is retired."""


class _MappingFile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


class FieldPaths(_MappingFile):
    """Besides these, each field of the registry may be given a path under its own name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, _ValuePaths] = Field(init=False)

    source: FieldPath
    name: FieldPath
    intake: FieldPath | None = None
    intake_month: FieldPath | None = None
    intake_year: FieldPath | None = None
    intake_term: FieldPath | None = None
    aliases: FieldPath | Annotated[tuple[FieldPath, ...], Field(max_length=100)] = ()
    """One field that holds a list, or several that hold one name each."""
    active: _Paths = ()
    retired: _Paths = ()
    """A course and its elements may each have a flag of either kind. A listing is active if all of them say so."""

    @field_validator("source", mode="before")
    @classmethod
    def _whole_reference(cls, path: Any) -> Any:
        """A DBRef is read and written whole."""
        return path.removesuffix(".$id") if isinstance(path, str) else path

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
    def intake_paths(self) -> list[str]:
        return list(filter(None, (self.intake, self.intake_month, self.intake_year, self.intake_term)))

    @cached_property
    def values(self) -> dict[str, tuple[str, ...]]:
        """For each field of the registry that is mapped, its path, or the paths of its parts."""
        given = self.__pydantic_extra__.items()
        return {field: (paths,) if isinstance(paths, str) else tuple(paths.values()) for field, paths in given}

    @cached_property
    def parts(self) -> dict[str, dict[str, str]]:
        """For each field that is held in parts, the path of each part."""
        return {field: paths for field, paths in self.__pydantic_extra__.items() if isinstance(paths, dict)}

    def paths(self) -> list[str]:
        values = (path for paths in self.values.values() for path in paths)
        return [self.source, self.name, *self.intake_paths, *self.active, *self.retired, *values, *self.alias_paths]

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


class Counter(_MappingFile):
    """The team's own counter. An id is its value after adding 1."""

    collection: FieldPath
    id: str
    """The `_id` of the counter's document."""
    field: FieldPath
    into: FieldPath = "_id"


class CatalogueMapping(_MappingFile):
    is_default: ClassVar[bool] = False

    database: Annotated[str, StringConstraints(pattern=r'^[^ ./\\"$\x00]+$')] | None = None
    collection: Annotated[str, StringConstraints(pattern=DOTTED)]
    allow_writes: bool = False
    each: FieldPath | None = None
    """The array that has an element for each listing. The way to it may lead through another."""
    element_id: _Paths = ()
    """The field that identifies an element, where that is neither `_id` nor `id`."""
    fields: FieldPaths
    new_id: Annotated[tuple[Counter, ...], _ONE_OR_SEVERAL, Field(max_length=10)] = ()
    sources: dict[str, str] = {}
    """Source name to the value of its source field, where that is not the name itself."""
    active_value: str | int | bool = True
    retired_value: str | int | bool = False
    duration_unit: Literal["weeks", "months", "semesters", "years"] | None = None
    defaults: dict[FieldPath, Any] = {}
    """Other fields that a brand-new document needs."""
    optional: _Paths | None = None
    """Fields that a new document may lack, though all the others have them."""
    never_copy: tuple[FieldPath, ...] = ()
    """Fields left out when a document is copied for another intake."""
    reset_on_copy: dict[FieldPath, Any] = {}
    """Fields that start afresh in such a copy, such as a count of views."""
    computed: Annotated[dict[FieldPath, Computed], Field(max_length=20)] = {}
    slug_from: Annotated[tuple[str, ...], Field(min_length=1, max_length=10)] = ("name", "intake")

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        """The outermost first. A date of retirement is taken for what it is, even under `active`."""
        fields = self.fields
        flags = [Flag(path, self._names_the_opposite(path)) for path in fields.active]
        flags += [Flag(path, marks_retirement=True) for path in fields.retired]
        return tuple(sorted(flags, key=lambda flag: sum(flag.path.startswith(f"{step}.") for step in self.steps)))

    @cached_property
    def steps(self) -> tuple[str, ...]:
        """Each path on the way to the elements, such as `campuses` and then `campuses.intakes`."""
        names = self.each.split(".") if self.each else []
        return tuple(".".join(names[: number + 1]) for number in range(len(names)))

    @cached_property
    def versions(self) -> list[str]:
        """The fields that every write raises by 1, in a document that has a number there."""
        is_implied = not self.is_default and MONGOOSE_VERSION not in self.computed
        return [*self.computed_as("version"), *([MONGOOSE_VERSION] if is_implied else [])]

    def computed_as(self, kind: Computed) -> list[str]:
        return [path for path, how in self.computed.items() if how == kind]

    def _names_the_opposite(self, path: str) -> bool:
        return self.active_value is True and self.retired_value is False and names_retirement(path)

    @field_validator("each", mode="before")
    @classmethod
    def _as_one_path(cls, given: Any) -> Any:
        """Two levels may also be given as a list."""
        if not isinstance(given, list):
            return given
        path = ""
        for name in map(str, given):
            path = name if not path or name.startswith(f"{path}.") else f"{path}.{name}"
        return path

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
        if self.allow_writes and not self.flags:
            raise ValueError("allow_writes needs fields.active, because listings are retired and never removed")
        for path in self.fields.active:
            if self._names_the_opposite(path) and not names_date(path):
                raise ValueError(
                    f"“active: {path}” would take every live listing for a retired one; write “retired: {path}”"
                )
        if self.active_value == self.retired_value:
            raise ValueError("active_value and retired_value must differ")
        if len(set(self.sources.values())) < len(self.sources):
            raise ValueError("two sources have the same value, so each would retire the other's listings")
        return self

    @model_validator(mode="after")
    def _fits_its_arrays(self) -> Self:
        paths, inside = self.fields.paths(), tuple(f"{step}." for step in self.steps)
        if self.each and not any(path.startswith(f"{self.each}.") for path in paths):
            raise ValueError(f"no field lies in the elements of {self.each}; give a whole path, as {self.each}.start")
        if self.each and self.fields.source.startswith(f"{self.each}."):
            raise ValueError(f"fields.source must lie outside {self.each}")
        for path in (*paths, *self.computed):
            if path in self.steps:
                raise ValueError(f"{path} is named by each, so it cannot stand for a field")
        for path in self.computed_as("version"):
            if path.startswith(inside):
                raise ValueError(f"a version is the whole document's, so {path} must lie outside {self.steps[0]}")
        for path in self.element_id:
            if not path.startswith(inside):
                raise ValueError(f"element_id takes a whole path inside the array that each names, and not {path}")
        return self

    @model_validator(mode="after")
    def _fills_each_field_once(self) -> Self:
        filled = [*self.computed, *self.reset_on_copy]
        filled += [counter.into for counter in self.new_id if counter.into != "_id"]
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
    names = [name for name in (*FieldPaths.model_fields, *fields.names) if name not in ("intake", "retired")]
    paths = FieldPaths.model_validate({name: name for name in names})
    return DefaultMapping(collection="listings", allow_writes=True, fields=paths, never_copy=("id", IMPORT_UNDONE))


def checked_mapping(settings: object, file_name: str, fields: Fields) -> CatalogueMapping:
    try:
        mapping = CatalogueMapping.model_validate(settings)
    except ValidationError as error:
        faults = (
            ": ".join(filter(None, [_setting(fault["loc"]), _in_words(fault["type"], fault["msg"])]))
            for fault in error.errors()[:10]
        )
        raise BadInput(f"{file_name}: {'; '.join(faults)}.") from None
    if unknown := [name for name in mapping.fields.values if name not in fields]:
        raise BadInput(
            f"{file_name}: fields.{unknown[0][:100]}: there is no such field. The fields are "
            f"{', '.join(fields.names)}, and one of your own must be declared in INTAKE_FIELDS."
        )
    for name, parts in mapping.fields.parts.items():
        known = fields[name].kind.parts
        if not known:
            raise BadInput(f"{file_name}: fields.{name}: it cannot be held in parts, so give one path.")
        if known[0] not in parts or not set(parts).issubset(known):
            raise BadInput(f"{file_name}: fields.{name}: its parts are {', '.join(known)}, and {known[0]} is required.")
    return mapping


def words_in(path: str) -> list[str]:
    """Those of a field's own name, whether it is written as deletedAt or as deleted_at."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", path.rpartition(".")[2])]


def names_retirement(path: str) -> bool:
    words = [word.removeprefix("is") for word in words_in(path)]
    return any(map(_RETIREMENT.fullmatch, words)) and {"not", "non", "never"}.isdisjoint(words)


def names_date(path: str) -> bool:
    return not {"at", "on", "date", "time", "timestamp", "ts", "since"}.isdisjoint(words_in(path))


def _setting(location: tuple[int | str, ...]) -> str:
    return ".".join(step for step in location if isinstance(step, str) and step not in (_ONE_PATH, _IN_PARTS))


def _in_words(kind: str, message: str) -> str:
    return {
        "extra_forbidden": "there is no such setting",
        "missing": "it is required",
        "model_type": "expected lines of the form “name: value”",
        "string_pattern_mismatch": "MongoDB does not allow that name",
    }.get(kind, message.removeprefix("Value error, "))
