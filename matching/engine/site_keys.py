"""A site listing's identity from one run to the next, by which the pairs that reviewers settled are found again.

No row number or fee change disturbs it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date

from matching.engine.pairing import Pairing
from matching.engine.rows import Row, Rows
from matching.fields.registry import Fields
from matching.model.listing import Listing
from matching.model.memory import Memory, Pair, SeenListing
from matching.model.result import Via
from matching.names.key import name_key
from matching.names.shape import are_one_course
from matching.rules import Rules

DISTINCTIONS: dict[str, Callable[[Listing, Fields], Hashable]] = {
    "code": lambda listing, fields: fields["code"].key(listing.value("code")),
    "link": lambda listing, fields: fields["url"].key(listing.url),
    "name": lambda listing, fields: listing.name,
    "variant": lambda listing, fields: (listing.url, *(listing.value(field.name) for field in fields.in_key)),
    "fee": lambda listing, fields: fields["fee"].match_key(listing.value("fee")),
    "wording": lambda listing, fields: listing.content(),
}
"""What tells apart twins, which agree on every key field. The most lasting comes first. These names are stored."""


def site_key(seen: SeenListing, rules: Rules) -> tuple[Hashable, ...]:
    """Within one scrape, only exact duplicates share it."""
    listing, fields = seen.listing, rules.fields
    variant = (field.match_key(listing.value(field.name)) for field in fields.in_key)
    marks = (DISTINCTIONS[distinction](listing, fields) for distinction in seen.told_apart_by)
    return name_key(listing.name, rules), listing.intake, *variant, *marks


class SiteIndex:
    def __init__(self, rows: Rows) -> None:
        self._reader, self._fields = rows.reader, rows.rules.fields
        self._twins: dict[Hashable, list[Row]] = defaultdict(list)
        for row in rows.site:
            self._twins[_key_fields(row)].append(row)
        self._distinctions: dict[Row, tuple[str, ...]] = {}
        self._by_marks: dict[Hashable, dict[Hashable, list[Row]]] = {}
        for twins in self._twins.values():
            if len(twins) > 1:
                self._distinguish(twins)

    def told_apart_by(self, row: Row) -> tuple[str, ...]:
        """As few distinctions as it takes."""
        return self._distinctions.get(row, ())

    def find(self, seen: SeenListing) -> list[Row]:
        """The rows that a listing of an earlier scrape is now. There are several only if they are exact duplicates."""
        earlier = next(self._reader.rows(seen.listing, on_site=True))
        path: Hashable = _key_fields(earlier)
        rows = self._twins.get(path, [])
        for distinction, mark_of in DISTINCTIONS.items():
            if path not in self._by_marks:
                self._by_marks[path] = self._divided(rows, distinction)
            parts, mark = self._by_marks[path], mark_of(seen.listing, self._fields)
            # What told it from its twins must still hold, even if they have gone. Else one of them could pass for it.
            if len(parts) > 1 or distinction in seen.told_apart_by:
                rows, path = parts.get(mark, []), (path, mark)
            else:
                path = (path,)
        return [row for row in rows if self._can_be(earlier, row)]

    def _can_be(self, earlier: Row, row: Row) -> bool:
        if row.code and earlier.code and row.code != earlier.code:
            return False
        return are_one_course({earlier.listing.name, row.listing.name}, self._reader.lexicon)

    def _distinguish(self, twins: list[Row]) -> None:
        sets = [twins]
        for distinction in DISTINCTIONS:
            divided = [self._divided(rows, distinction) for rows in sets]
            for parts in divided:
                if len(parts) > 1:
                    for row in (row for rows in parts.values() for row in rows):
                        self._distinctions[row] = (*self.told_apart_by(row), distinction)
            sets = [rows for parts in divided for rows in parts.values() if len(rows) > 1]

    def _divided(self, rows: Iterable[Row], distinction: str) -> dict[Hashable, list[Row]]:
        parts = defaultdict(list)
        for row in rows:
            parts[DISTINCTIONS[distinction](row.listing, self._fields)].append(row)
        return parts


def recall(rows: Rows, site: SiteIndex, memory: Memory, today: date | None) -> Pairing:
    """A pairing that keeps rejected pairs apart, with the stored links already matched."""
    if not (memory.apart or memory.links):
        return Pairing(rows.rules.fields, {})
    documents = defaultdict(list)
    for row in (*rows.catalogue, *rows.retired):
        documents[row.listing.id].append(row)

    def as_rows(pairs: Sequence[Pair]) -> list[tuple[Row, Row]]:
        found = [(row, stored) for seen, record in pairs for row in site.find(seen) for stored in documents[record]]
        return sorted(
            found, key=lambda pair: (_intake_gap(pair[0], pair[1], today), pair[0].listing.id, pair[1].listing.id)
        )

    rejected = defaultdict(set)
    for row, stored in as_rows(memory.apart):
        rejected[row].add(stored)
        rejected[stored].add(row)
    pairing = Pairing(rows.rules.fields, dict(rejected))
    for row, stored in as_rows(memory.links):
        # A link names a document. Of one with several intakes, it never takes an intake that the site does not give.
        fits = len(documents[stored.listing.id]) == 1 or row.intake.fits(stored.intake)
        if fits and row.is_open and stored.is_open and not pairing.is_rejected(row, stored):
            pairing.match(row, stored, (Via.DECISION,))
    return pairing


def _key_fields(row: Row) -> Hashable:
    return row.name.key, row.intake, row.variant


def _intake_gap(site: Row, stored: Row, today: date | None) -> tuple[object, ...]:
    """Of a document's several intakes, a link takes the one that fits best."""
    ours, theirs = site.intake, stored.intake
    return ours != theirs, not ours.fits(theirs), ours.month != theirs.month, theirs.soonest_first(today)
