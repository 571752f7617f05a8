"""The parts of a source file: how one value is found on a page, and the sections that hold those locators."""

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
    JsonValue,
    SerializerFunctionWrapHandler,
    WrapSerializer,
    model_serializer,
    model_validator,
)

from matching.patterns import compile_pattern
from scraping.config import selectors
from scraping.config.credentials import SECRET, with_typed_hidden, without_credentials

T = TypeVar("T")

Pattern = Annotated[str, AfterValidator(lambda text: compile_pattern(text).pattern)]
JsonPath = Annotated[str, AfterValidator(lambda text: selectors.json_selector(text).expression)]
_CREDENTIAL_HEADER = re.compile(r"authorization|token|secret|password|(api|access|subscription)[-_]?key", re.IGNORECASE)
_OUR_HEADERS = {"host", "user-agent", "content-length", "transfer-encoding", "accept-encoding", "connection"}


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
    return with_typed_hidden(address)  # So that nothing which shows the source can give a credential away.


Address = Annotated[str, AfterValidator(_check_address)]


class Locator(Section):
    """How to find one value. A bare string is short for `select`, and a list for `parts`."""

    select: str | None = None
    label: OneOrMany[str] = ()
    find: str | None = None
    """A field, to be read wherever the page best states a value of its kind."""
    under: OneOrMany[str] = ()
    """Labels, headings or markup that the value of `find` must stand under."""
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
        if self.under and not self.find:
            raise Fault("under", "goes with `find`")
        if self.template is not None and "{}" not in self.template:
            raise Fault("template", "needs {} where the value goes")
        return self

    @model_serializer(mode="wrap")
    def _shorten(self, dump: SerializerFunctionWrapHandler) -> object:
        dumped = dump(self)
        is_short = isinstance(dumped, dict) and set(dumped) in ({"select"}, {"parts"})
        return next(iter(dumped.values())) if is_short else dumped

    @property
    def is_plain_fact(self) -> bool:
        """It is a `label` or a `find`, and nothing changes its text."""
        is_changed = self.pattern or self.json_path or self.template or self.carry or self.join is not None
        return bool(self.label or self.find) and not is_changed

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
        except ValueError as error:
            raise Fault(where, str(error)) from None


def _check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or name.lower() in _OUR_HEADERS:
            raise Fault(name, "is not a header that a source can set")
        if not (value.isascii() and value.isprintable()):
            raise Fault(name, "must be one line of ASCII text")
        if "${" in SECRET.sub("", value):
            raise Fault(name, "only variables named ${INTAKE_SECRET_...} can be used")
        if _CREDENTIAL_HEADER.search(name) and not SECRET.search(value):
            raise Fault(name, "a source is stored and shown, so it holds no credential. Write ${INTAKE_SECRET_NAME}")
    return headers


Headers = Annotated[dict[str, str], AfterValidator(_check_headers)]


class Layout(Section):
    """Where the listings are on a page. A source describes its list pages so, and `detail` its detail pages."""

    kind: str = "html"
    browser: bool = False
    wait_for: str | None = None
    load_more: str | None = None
    """A button that adds items to the page."""
    embedded: Locator | None = None
    """The JSON inside an HTML page. With it, the other selectors are JMESPath."""
    item: str | None = None
    fields: FieldLocators = FieldLocators()

    @property
    def reads_json(self) -> bool:
        return self.kind == "json" or self.embedded is not None

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        for key in ("browser", "embedded"):
            if getattr(self, key) and self.kind != "html":
                raise Fault(key, f"is for HTML pages, and this has `kind: {self.kind}`")
        for key in ("wait_for", "load_more"):
            if getattr(self, key) and not self.browser:
                raise Fault(key, "needs `browser: true`")
        if self.load_more and (self.embedded or not self.item):
            raise Fault("load_more", "needs an `item` that selects the elements which the button adds")
        check_selectors({"embedded": self.embedded, "wait_for": self.wait_for, "load_more": self.load_more}, json=False)
        fields = {f"fields.{field}": value for field, value in self.fields.given().items()}
        check_selectors({"item": self.item, **fields}, json=self.reads_json)
        return self


class Detail(Layout):
    kind: Literal["html", "json"] = "html"
    url: Locator | None = None
    """Where the facts are, found in the list's item, when that is not the listing's own link."""


class Paging(Section):
    by: Literal["page", "offset", "cursor"] = "page"
    param: str = Field(min_length=1)
    start: int | None = Field(None, ge=0, le=1_000_000)
    cursor: Locator | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.by == "cursor") != (self.cursor is not None):
            raise Fault("cursor", "goes with `by: cursor`, and says where a reply gives the next cursor")
        return self


class Job(Section):
    """A scraper service. `{id}` in `status` and in the source's `url` stands for the job's id."""

    start: Address
    method: Literal["GET", "POST"] = "POST"
    body: dict[str, JsonValue] | None = None
    id: Locator | None = None
    status: Address
    state: Locator = Locator(select="status")
    done: OneOrMany[str] = ("done", "finished", "completed", "succeeded", "success")
    failed: OneOrMany[str] = ("failed", "error", "cancelled", "aborted")
    poll_seconds: float = Field(5, ge=0.01, le=3600)
    deadline_minutes: float = Field(30, gt=0, le=1440)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_selectors({"id": self.id, "state": self.state}, json=True)
        return self


class Lookup(Section):
    """A table on a page or in a file of its own, which gives some of the listings' fields."""

    url: Address
    fields: OneOrMany[str] = Field(min_length=1)
    column: str = ""
    """Words of the heading over the values, if they are not in the column that would be chosen."""
    by: str = ""
    """The field that holds a course's band, if the table's rows are bands and not courses."""
    link: str = ""
    """The words of the site's link to it, by which it is found at a new address."""
    linked_from: Address | None = None
    """The page that has that link, if the courses' pages do not."""
    aliases: dict[str, str] = Field(default={})
    """The table's name for a course, by the site's."""


class Limits(Section):
    pages: int = Field(10_000, ge=1, le=100_000)
    megabytes: float = Field(20, gt=0, le=100)
    """Of one reply, after decompression."""
    seconds: float = Field(30, gt=0, le=300)
    """For one whole reply."""
    minutes: float = Field(240, gt=0, le=1440)
    """For the whole scrape."""
    drop_percent: float = Field(20, gt=0, le=100)
