"""What is known of a source's courses before its site is read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial

from matching.fields.field import Field
from matching.fields.kinds.link import link_key
from matching.fields.kinds.money_forms import for_other_period
from matching.fields.registry import INTAKE, offering_of
from matching.model.listing import Listing
from matching.names.key import name_key
from matching.rules import Rules
from scraping.config.source import Source
from scraping.extract.values import LONGEST_NAME
from scraping.lookups.joining import aliases_by_name


class KnownCourses:
    """A course goes by the key of its name. It is recognised by that, by an alias, or by a link that is its alone."""

    def __init__(self, listings: Sequence[Listing], rules: Rules, today: date) -> None:
        self.rules, self.today = rules, today
        self._listings: dict[str, list[Listing]] = defaultdict(list)
        self._by_name: dict[str, str] = {}
        sharing: dict[str, set[str]] = defaultdict(set)
        for listing in listings:
            if course := name_key(listing.name, rules):
                self._listings[course].append(listing)
                self._by_name |= {name_key(alias, rules): course for alias in listing.aliases}
                sharing[link_key(listing.url)].add(course)
        self._by_name |= {course: course for course in self._listings}
        self._by_link = {link: courses.pop() for link, courses in sharing.items() if link and len(courses) == 1}
        self.aliases = aliases_by_name(listings)
        self.names = {listing.name for listing in listings}
        self._words = {word for name in self._by_name for word in name.split()}
        self._key = lru_cache(maxsize=50_000)(partial(name_key, rules=rules))
        intake = replace(INTAKE, calendar=rules.calendar)
        self.fields = [
            field
            for field in (intake, *rules.fields)
            if field.name != "url" and any(self.values(course, field) for course in self._listings)
        ]
        """Those that have a value for any course. A course's link comes with the list."""

    def __len__(self) -> int:
        return len(self._listings)

    def named(self, text: str) -> str:
        """The course that has exactly this name, or blank."""
        return self._by_name.get(self._key(text), "") if self and 0 < len(text) <= LONGEST_NAME else ""

    def linked(self, url: str) -> str:
        return self._by_link.get(link_key(url), "")

    def identify(self, name: str, url: str) -> str:
        return self.named(name) or self.linked(url)

    def count(self, names: Iterable[str], links: Iterable[str] = ()) -> int:
        """How many known courses are among them."""
        return len({*map(self.named, names), *map(self.linked, links)} - {""}) if self else 0

    def has_words_of(self, text: str) -> bool:
        """Whether it could be a part of a known name."""
        return len(text) <= LONGEST_NAME and self._words.issuperset(self._key(text).split() or [""])

    def with_only(self, *listings: Listing) -> "KnownCourses":
        return KnownCourses(listings, self.rules, self.today)

    def for_source(self, source: Source) -> "KnownCourses":
        """With fees converted as the source says, which a draft may have learnt since these were first read."""
        per_year = source.rules().per_year
        if per_year == self.rules.per_year:
            return self
        listings = [listing for own in self._listings.values() for listing in own]
        return KnownCourses(listings, replace(self.rules, per_year=per_year), self.today)

    def for_other_period(self, field: Field) -> "KnownCourses":
        """With the field's yearly fees as the whole course's, and the reverse."""
        listings = [
            each.with_values({field.name: for_other_period(field, each.value(field.name), offering_of(each, each))})
            for own in self._listings.values()
            for each in own
        ]
        return self.with_only(*listings)

    def values(self, course: str, field: Field) -> list[str]:
        """The different wordings that the course's listings have."""
        wordings = (listing.wordings().get(field.name, "") for listing in self._listings.get(course, []))
        return [wording for wording in dict.fromkeys(wordings) if field.read(wording)]

    def names_besides(self, courses: Collection[str]) -> list[str]:
        return [listings[0].name for course, listings in self._listings.items() if course not in courses]

    def listings_of(self, course: str) -> list[Listing]:
        return self._listings.get(course, [])
