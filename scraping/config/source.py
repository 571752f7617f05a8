"""A source: one website, API, sheet or scraper job, as its source file describes it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, PrivateAttr, ValidationError, model_validator
from pydantic_core import ErrorDetails

from matching.errors import BadInput
from matching.fields.kinds.money_periods import LOADS, TIMES, part_of_a_year
from matching.fields.registry import BUILT_IN, Fields
from matching.rules import Rules
from scraping.config.credentials import (
    TYPED_IS_REFUSED,
    addresses_in,
    typed_keys,
    typed_parameters,
    without_credentials,
)
from scraping.config.schema import (
    Address,
    Detail,
    Fault,
    FieldLocators,
    Headers,
    Job,
    Layout,
    Limits,
    Locator,
    Lookup,
    OneOrMany,
    Paging,
    Pattern,
    check_selectors,
    unknown_key,
)
from scraping.config.yaml_text import dump_yaml, load_yaml
from scraping.sheets.options import SheetOptions

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

SCHEMA_ORG = "schema.org"
"""As an `item`: the courses that the page describes in schema.org data."""

_SHEET_KEYS = ("sheet", "columns", "header_row", "extra_cells", "skip_nameless", "encoding")
_KEYS_BY_KIND = {
    "match": ("sitemap",),
    **dict.fromkeys(_SHEET_KEYS, ("sheet",)),
    **dict.fromkeys(("index", "item", "fields", "next", "paging", "total"), ("html", "json")),
}


def _check_name(name: str) -> str:
    if re.search(r"[\x00-\x1f]", name) or name.lower() == "all":
        raise ValueError("must be one line of text, and not `all`")
    return name


def _check_host(host: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)+|localhost", host):
        raise ValueError(f"{host!r} is not a host name such as courses.northfield.example")
    return host.lower()


def _check_per_year(counts: dict[str, float]) -> dict[str, float]:
    for word in counts:
        if not part_of_a_year(word):
            known = ", ".join(f"{part}s" for part in (*TIMES, "trimester", *LOADS))
            raise ValueError(f"{word[:40]!r} is not a part of a year. Use {known}")
    if len({(part_of_a_year(word), count) for word, count in counts.items()}) > len(set(map(part_of_a_year, counts))):
        raise ValueError("two words for the same part of a year, such as terms and trimesters, have different counts")
    return counts


def _month_number(month: object) -> object:
    if not isinstance(month, str) or month.isdigit():
        return month
    for number, name in enumerate(_MONTHS, 1):
        if len(month) >= 3 and name.startswith(month.lower()):
            return number
    raise ValueError(f"{month!r} is not a month")


Month = Annotated[int, Field(ge=1, le=12), BeforeValidator(_month_number)]


class Source(Layout):
    name: Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_check_name)]
    url: OneOrMany[Address] = ()
    upload: bool = False
    """The list is a sheet that people hand over, so there is no address."""
    kind: Literal["html", "json", "sitemap", "sheet"] = "html"
    every: str | None = None
    channel: str = ""
    owner: str = ""
    catalogue_value: str = Field("", max_length=200)
    """What the team's collection holds in the source field of its listings, where that is not the name."""

    delay: float = Field(1, ge=0, le=600)
    hosts: OneOrMany[Annotated[str, AfterValidator(_check_host)]] = ()
    headers: Headers = Field(default={})
    body: dict[str, JsonValue] | None = None
    """POSTed as JSON."""
    form: dict[str, JsonValue] | None = None
    """POSTed as a form."""
    job: Job | None = None

    index: Locator | None = None
    """The links from `url` to the lists."""
    index_has_courses: bool = False
    """The page at `url` is one of the lists, as the first letter of an A-Z often is."""
    next: Locator | None = None
    paging: Paging | None = None
    total: Locator | None = None
    match: Pattern | None = None
    """Which of a sitemap's addresses are courses."""
    detail: Detail | None = None
    lookups: tuple[Lookup, ...] = Field((), max_length=20)
    settled: tuple[str, ...] = ()
    """The fields about which a person has answered a question, so that it is not asked again."""
    limits: Limits = Limits()

    sheet: str | None = None
    columns: dict[str, str] = Field(default={})
    header_row: int | None = Field(None, ge=0)
    extra_cells: str | None = None
    skip_nameless: bool = False
    encoding: str | None = None

    synonyms: dict[str, str] = Field(default={})
    stop_words: OneOrMany[str] = ()
    strip: OneOrMany[Pattern] = ()
    terms: dict[str, Month] = Field(default={})
    fee_audience: str = ""
    per_year: Annotated[dict[str, Annotated[int | float, Field(ge=1, le=1000)]], AfterValidator(_check_per_year)] = (
        Field(default={})
    )
    """How many semesters, credits and so on make a year, so that a fee for one of them gives the yearly fee."""
    day_first: bool | None = None

    _declared: Fields = PrivateAttr(default_factory=lambda: BUILT_IN)

    @property
    def addresses(self) -> list[str]:
        return addresses_in(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def typed_credentials(self) -> list[str]:
        """The parameters that hold a credential in place of a secret's name. Such a source is not saved or scraped."""
        return [parameter for address in self.addresses for parameter in typed_parameters(address)]

    @property
    def typed_keys(self) -> list[str]:
        """What looks like a key in its paths and bodies. No message may show one."""
        return typed_keys(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def declared(self) -> Fields:
        """The team's fields, as they were when the source was read."""
        return self._declared

    @property
    def bands(self) -> set[str]:
        """What is read only to find a lookup's row, and is no field of a listing."""
        return {lookup.by for lookup in self.lookups} - {"", "name", "intake", *self.declared.names}

    @property
    def names_on_detail_pages(self) -> bool:
        return self.detail is not None and bool(self.detail.fields.name or not self.fields.name)

    def rules(self) -> Rules:
        return Rules(
            synonyms=tuple(self.synonyms.items()),
            stop_words=self.stop_words,
            strip=self.strip,
            terms=tuple(self.terms.items()),
            fee_audience=self.fee_audience,
            per_year=tuple((part_of_a_year(word), count) for word, count in self.per_year.items()),
            day_first=self.day_first,
            declared=self.declared,
        )

    def sheet_options(self) -> SheetOptions:
        given = {key: getattr(self, key) for key in _SHEET_KEYS}
        return SheetOptions(source=self.name, day_first=self.day_first, fields=self.declared, **given)

    def check_fields(self) -> None:
        """Raises BadInput if the source reads a field that is neither built in nor declared."""
        known = ("name", "intake", *self.declared.names)
        sections = {"fields": self.fields, "detail.fields": self.detail.fields if self.detail else FieldLocators()}
        for where, locators in sections.items():
            for field, locator in locators.given().items():
                if field not in known and field not in self.bands:
                    raise BadInput(
                        f"Source {self.name}: {where}.{field[:100]}: {unknown_key(field, known)} "
                        "A field of your own must be declared in INTAKE_FIELDS."
                    )
                for sought in (leaf.find for leaf in locator.leaves() if leaf.find and leaf.find not in known[1:]):
                    raise BadInput(f"Source {self.name}: {where}.{field}.find: there is no field `{sought[:100]}`.")
        self._check_lookups([name for name in known[1:] if name not in self.declared.links], sections.values())

    def _check_lookups(self, known: Collection[str], sections: Iterable[FieldLocators]) -> None:
        read = {field for locators in sections for field in locators.given()}
        for lookup in self.lookups:
            for field in (each for each in lookup.fields if each not in known):
                raise BadInput(f"Source {self.name}: lookups.fields: {field[:100]}: {unknown_key(field, known)}")
            if lookup.by in self.bands - read:
                raise BadInput(
                    f"Source {self.name}: lookups.by: say in `fields` or `detail.fields` where `{lookup.by[:100]}` is."
                )

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.upload == bool(self.url):
            raise Fault("url", "cannot go with `upload: true`" if self.upload else "is missing")
        if self.upload and self.lookups:
            raise Fault("lookups", "cannot go with `upload: true`, since nothing is fetched for an upload")
        kind = "sheet" if self.upload else self.kind
        for key, kinds in _KEYS_BY_KIND.items():
            if kind not in kinds and getattr(self, key) != Source.model_fields[key].default:
                raise Fault(key, f"needs `kind: {'` or `kind: '.join(kinds)}`")
        if kind == "sitemap" and not self.detail:
            raise Fault("detail", "is missing. A sitemap gives only addresses, so names come from detail pages")
        if kind in ("html", "json"):
            self._check_list()
        return self

    def _check_list(self) -> None:
        fields = self.fields.given()
        if self.item == SCHEMA_ORG:
            if fields:
                raise Fault("fields", f"cannot go with `item: {SCHEMA_ORG}`, which has its own")
            if self.load_more:
                raise Fault("load_more", f"cannot go with `item: {SCHEMA_ORG}`, which a button does not add to")
            return
        if not self.item:
            raise Fault("item", "is missing. It selects each course on the page, such as `li.course`")
        if "name" not in fields and not self.detail:
            raise Fault("fields.name", "is missing")
        if self.detail and not self.detail.url and "url" not in fields:
            raise Fault("fields.url", "is missing, and `detail` needs a link to follow")

    @model_validator(mode="after")
    def _check_requests(self) -> Self:
        for one, other in (("next", "paging"), ("body", "form"), ("browser", "body"), ("browser", "form")):
            if getattr(self, one) and getattr(self, other):
                raise Fault(other, f"cannot go with `{one}`")
        if self.job and not self.job.id and any("{id}" in url for url in (self.job.status, *self.url)):
            raise Fault("job.id", "is missing. It says where the reply to `start` gives the {id}")
        if self.index_has_courses and not self.index:
            raise Fault("index_has_courses", "needs `index`")
        check_selectors({"index": self.index}, json=self.kind == "json")
        on_the_list: dict[str, Locator | str | None] = {
            "next": self.next,
            "total": self.total,
            "paging.cursor": self.paging.cursor if self.paging else None,
            "detail.url": self.detail.url if self.detail else None,
        }
        check_selectors(on_the_list, json=self.reads_json)
        return self


def parse_sources(text: str | bytes, fields: Fields = BUILT_IN) -> list[Source]:
    """Read one source, a list of them, or several YAML documents."""
    sources = parse_stored_sources(text, fields)
    for source in sources:
        source.check_fields()
        if typed := source.typed_credentials:
            raise BadInput(f"Source {source.name}: `{typed[0]}=`: {TYPED_IS_REFUSED}.")
    return sources


def parse_stored_sources(text: str | bytes, fields: Fields) -> list[Source]:
    """The same, even with a typed credential, or a field that is no longer declared, which stops only their runs."""
    documents = [document for document in load_yaml(text) if document is not None]
    entries = [entry for document in documents for entry in (document if isinstance(document, list) else [document])]
    if not entries:
        raise BadInput("The source file is empty.")
    sources = [_validate(entry, number) for number, entry in enumerate(entries, 1)]
    for source in sources:
        source._declared = fields
    [(name, count)] = Counter(source.name for source in sources).most_common(1)
    if count > 1:
        raise BadInput(f"Source {name}: name: {count} sources in the file have this name.")
    return sources


def dump_source(source: Source) -> str:
    settings = source.model_dump(mode="json", exclude_defaults=True)
    return dump_yaml({key: settings[key] for key in ("name", "url", "every", "delay") if key in settings} | settings)


def _validate(entry: Any, number: int) -> Source:
    if not isinstance(entry, dict):
        raise BadInput(f"Source {number}: expected keys such as `name:` and `url:`, one on each line.")
    try:
        return Source.model_validate(entry)
    except ValidationError as error:
        name = entry.get("name")
        faults = without_credentials("; ".join(_describe(fault) for fault in error.errors()[:5]))
        raise BadInput(f"Source {name[:100] if isinstance(name, str) and name else number}: {faults}") from None


def _describe(fault: ErrorDetails) -> str:
    """Name the key and the mistake. Pydantic's own text would repeat the value, which may be a credential."""
    cause = fault.get("ctx", {}).get("error")
    path = [part for part in fault["loc"] if isinstance(part, str)]
    if isinstance(cause, Fault):
        path.append(cause.where[:100])
    message = {
        "missing": "is missing",
        "model_type": "should be a selector or a set of keys",
        "string_type": "should be text. A value that starts with [ or { needs quotes",
    }.get(fault["type"], fault["msg"].removeprefix("Input "))
    return f"{'.'.join(path)}: {cause or message}"
