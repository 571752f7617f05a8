"""The sections of a source file."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from scraping.config.credentials import SECRET
from scraping.config.schema import Address, Fault, FieldLocators, Locator, OneOrMany, Section, check_selectors

_CREDENTIAL_HEADER = re.compile(r"authorization|token|secret|password|(api|access|subscription)[-_]?key", re.IGNORECASE)
_OUR_HEADERS = {"host", "user-agent", "content-length", "transfer-encoding", "accept-encoding", "connection"}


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


class Limits(Section):
    pages: int = Field(10_000, ge=1, le=100_000)
    megabytes: float = Field(20, gt=0, le=100)
    """Of one reply, after decompression."""
    seconds: float = Field(30, gt=0, le=300)
    """For one whole reply."""
    minutes: float = Field(240, gt=0, le=1440)
    """For the whole scrape."""
    drop_percent: float = Field(20, gt=0, le=100)
