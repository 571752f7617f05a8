"""The building blocks of a source file: what every section shares, and how one value is found on a page."""

import difflib
import re
from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    WrapSerializer,
    model_serializer,
    model_validator,
)

from matching.patterns import compile_pattern
from scraping.config import selectors
from scraping.config.credentials import SECRET, without_credentials

T = TypeVar("T")


class Fault(ValueError):
    """A mistake in the key `where`, a dotted path from the section being checked."""

    def __init__(self, where: str, message: str) -> None:
        super().__init__(message)
        self.where = where


def unknown_key(key: str, known: Collection[str]) -> str:
    nearest = difflib.get_close_matches(key.lower(), known, n=1)
    return f"unknown key. Did you mean `{nearest[0]}`?" if nearest else f"unknown key. The keys are {', '.join(known)}."


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key, value in given.items():
            if key not in cls.model_fields and cls.model_config.get("extra") == "forbid":
                raise Fault(str(key), unknown_key(str(key), cls.model_fields))
            if value is None:
                raise Fault(key, "is empty. A value that starts with # needs quotes")
        return given


def _as_many(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given]


def _as_one(values: object, dump: SerializerFunctionWrapHandler) -> object:
    dumped = dump(values)
    return dumped[0] if len(dumped) == 1 else dumped


OneOrMany = Annotated[tuple[T, ...], BeforeValidator(_as_many), WrapSerializer(_as_one)]


def _check_address(address: str) -> str:
    parts = urlsplit(address)
    if "@" in parts.netloc or "${" in parts.netloc:
        raise ValueError("an address may hold no password, and no secret in its host. Send it in `headers`")
    if "${" in SECRET.sub("", address):
        raise ValueError("only variables named ${INTAKE_SECRET_...} can be used")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", parts.netloc):
        raise ValueError(
            f"{without_credentials(address)[:200]!r} is not an address that starts with https:// or http://"
        )
    return address


Address = Annotated[str, AfterValidator(_check_address)]
Pattern = Annotated[str, AfterValidator(lambda text: compile_pattern(text).pattern)]
JsonPath = Annotated[str, AfterValidator(lambda text: selectors.json_selector(text).expression)]


class Locator(Section):
    """How to find one value. A bare string is short for `select`, and a list for `parts`."""

    select: str | None = None
    label: OneOrMany[str] = ()
    find: Literal["intake", "campus", "study_mode", "duration", "fee"] | None = None
    """A kind of fact, to be read wherever the page states it."""
    value: str | None = None
    parts: tuple["Locator", ...] = ()
    first: tuple["Locator", ...] = ()
    """Alternatives: the first that is not blank."""
    pattern: Pattern | None = None
    json_path: JsonPath | None = None
    """Reads the text as JSON, such as a script's, and takes this from it."""
    join: Annotated[str, BeforeValidator(str)] | None = None
    template: str | None = None
    carry: bool = False
    """A blank means "as above"."""

    model_config = ConfigDict(str_strip_whitespace=False)

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"select": given.strip()}
        return {"parts": given} if isinstance(given, list | tuple) else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.select, self.label, self.find, self.value, self.parts, self.first))) != 1:
            raise ValueError("needs exactly one of select, label, find, value, parts and first")
        if self.template is not None and "{}" not in self.template:
            raise Fault("template", "needs {} where the value goes")
        return self

    @model_serializer(mode="wrap")
    def _shorten(self, dump: SerializerFunctionWrapHandler) -> object:
        dumped = dump(self)
        is_short = isinstance(dumped, dict) and set(dumped) in ({"select"}, {"parts"})
        return next(iter(dumped.values())) if is_short else dumped

    def leaves(self) -> Iterator["Locator"]:
        if not (self.parts or self.first):
            yield self
        for part in self.parts or self.first:
            yield from part.leaves()

    def __str__(self) -> str:
        return ", ".join(
            f"`{leaf.select or leaf.find or leaf.value or ' / '.join(leaf.label)}`" for leaf in self.leaves()
        )


class FieldLocators(Section):
    """How to find each field, by its name. `Source.check_fields` holds the names against the registry."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Locator] = Field(init=False)

    name: Locator | None = None
    url: Locator | None = None
    intake: Locator | None = None

    def given(self) -> dict[str, Locator]:
        return {field: locator for field, locator in self if locator is not None}


def check_selectors(values: dict[str, Locator | str | None], *, json: bool) -> None:
    """Compile each key's selectors now, so that a typo shows when the file is loaded."""
    compile_selector = selectors.json_selector if json else selectors.html_selector
    for where, value in values.items():
        if value is None:
            continue
        try:
            for leaf in [Locator.model_construct(select=value)] if isinstance(value, str) else value.leaves():
                if leaf.select is not None:
                    compile_selector(leaf.select)
                elif json and (leaf.label or leaf.find):
                    raise ValueError(f"`{'label' if leaf.label else 'find'}` finds facts in HTML, and this is JSON")
        except ValueError as error:
            raise Fault(where, str(error)) from None
