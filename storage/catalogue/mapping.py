"""Where each field of a listing lives in the team's documents."""

from itertools import chain, permutations
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn, Self

import bson
import yaml
from bson.errors import InvalidDocument
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator

from matching.errors import BadInput

LARGEST_FILE = 1_000_000
DOTTED = r"^[^.$\x00]+(\.[^.$\x00]+)*$"
FieldPath = Annotated[str, StringConstraints(pattern=DOTTED)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


class FieldPaths(_Settings):
    source: FieldPath
    name: FieldPath
    url: FieldPath | None = None
    intake: FieldPath | None = None
    intake_month: FieldPath | None = None
    intake_year: FieldPath | None = None
    intake_term: FieldPath | None = None
    campus: FieldPath | None = None
    study_mode: FieldPath | None = None
    duration: FieldPath | None = None
    fee: FieldPath | None = None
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

    def paths(self) -> list[str]:
        single = (path for name, path in self if path and name != "aliases")
        return [*single, *self.alias_paths]

    def holds(self, field: str) -> bool:
        return bool(getattr(self, field) or (field == "intake" and self.intake_month))


class CatalogueMapping(_Settings):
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
    """Fields left out when a document is copied for another intake, such as a unique slug."""

    @field_validator("defaults")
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


DEFAULT_MAPPING = CatalogueMapping(
    collection="listings",
    allow_writes=True,
    fields=FieldPaths.model_validate({name: name for name in FieldPaths.model_fields if name != "intake"}),
    never_copy=("id",),
)


class _Loader(yaml.SafeLoader):
    """Refuses what YAML would take in silence: a repeated key, an id read as octal, an anchor that expands for ever."""

    def fetch_alias(self) -> NoReturn:
        raise yaml.MarkedYAMLError(problem="a mapping has no use for * references", problem_mark=self.get_mark())

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
            if key.value == "sources" and isinstance(value, yaml.MappingNode):
                for text in chain.from_iterable(value.value):
                    text.tag = text.tag if text.tag.endswith(":null") else self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def load_mapping(path: Path) -> CatalogueMapping:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise BadInput(f"INTAKE_CATALOGUE: {path} is larger than the limit of {LARGEST_FILE:,} bytes.")
        return CatalogueMapping.model_validate(yaml.load(path.read_bytes(), _Loader))
    except OSError as error:
        raise BadInput(f"INTAKE_CATALOGUE: cannot read {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(
            f"INTAKE_CATALOGUE: {path} is not valid YAML at line {line}: {error.problem}. "
            "Use plain spaces, not tabs or no-break spaces."
        ) from None
    except yaml.YAMLError:
        raise BadInput(f"INTAKE_CATALOGUE: {path} is not plain text. Save it again as UTF-8.") from None
    except RecursionError:
        raise BadInput(f"INTAKE_CATALOGUE: {path} is nested too deeply.") from None
    except ValidationError as error:
        faults = (
            ": ".join(filter(None, [".".join(map(str, fault["loc"])), _in_words(fault["type"], fault["msg"])]))
            for fault in error.errors()[:10]
        )
        raise BadInput(f"INTAKE_CATALOGUE: {path}: {'; '.join(faults)}.") from None
    except ValueError as error:  # YAML's own, for a date that does not exist.
        raise BadInput(f"INTAKE_CATALOGUE: {path}: {error}.") from None


def _in_words(kind: str, message: str) -> str:
    return {
        "extra_forbidden": "there is no such setting",
        "missing": "it is required",
        "model_type": "expected lines of the form “name: value”",
        "string_pattern_mismatch": "MongoDB does not allow that name",
    }.get(kind, message.removeprefix("Value error, "))
