"""Where each field of a listing lives in the team's documents."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from matching.errors import BadInput

LARGEST_FILE = 1_000_000
FieldPath = Annotated[str, StringConstraints(pattern=r"^[^.$\x00]+(\.[^.$\x00]+)*$")]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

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
    aliases: FieldPath | tuple[FieldPath, ...] = ()
    """One field that holds a list, or several that hold one name each."""
    active: FieldPath | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.intake and (self.intake_month or self.intake_year or self.intake_term):
            raise ValueError("give either intake, or intake_month and intake_year, not both")
        if (self.intake_year or self.intake_term) and not self.intake_month:
            raise ValueError("intake_year and intake_term need intake_month")
        paths = self.paths()
        if repeated := {path for path in paths if paths.count(path) > 1}:
            raise ValueError(f"{min(repeated)} is named for two fields")
        return self

    @property
    def alias_paths(self) -> tuple[str, ...]:
        return (self.aliases,) if isinstance(self.aliases, str) else self.aliases

    def paths(self) -> list[str]:
        single = (path for name, path in self if path and name != "aliases")
        return [*single, *self.alias_paths]

    def holds(self, field: str) -> bool:
        return bool(getattr(self, field) or (field == "intake" and self.intake_month))


class CatalogueMapping(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    database: str | None = None
    collection: Annotated[str, StringConstraints(pattern=r"^[^$\x00]+$")]
    allow_writes: bool = False
    fields: Fields
    sources: dict[str, str | int] = {}
    """Source name to the value of its source field, where that is not the name itself."""
    active_value: str | int | bool = True
    retired_value: str | int | bool = False
    duration_unit: Literal["weeks", "months", "semesters", "years"] | None = None
    defaults: dict[FieldPath, Any] = {}
    """Other fields that a brand-new document needs."""
    never_copy: tuple[FieldPath, ...] = ()
    """Fields left out when a document is copied for another intake, such as a unique slug."""

    @model_validator(mode="after")
    def _can_retire(self) -> Self:
        if self.allow_writes and not self.fields.active:
            raise ValueError("allow_writes needs fields.active, because listings are retired and never removed")
        if self.active_value == self.retired_value:
            raise ValueError("active_value and retired_value must differ")
        return self


DEFAULT_MAPPING = CatalogueMapping(
    collection="listings",
    allow_writes=True,
    fields=Fields.model_validate({name: name for name in Fields.model_fields if name != "intake"}),
    never_copy=("id",),
)


def load_mapping(path: Path) -> CatalogueMapping:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise BadInput(f"INTAKE_CATALOGUE: {path} is larger than the limit of {LARGEST_FILE:,} bytes.")
        return CatalogueMapping.model_validate(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise BadInput(f"INTAKE_CATALOGUE: cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"INTAKE_CATALOGUE: {path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        faults = (
            ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")]))
            for fault in error.errors()
        )
        raise BadInput(f"INTAKE_CATALOGUE: {path}: {'; '.join(faults)}.") from None
