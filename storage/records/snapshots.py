"""A scrape's listings as they are stored: by column, in JSON."""

from collections.abc import Sequence

import orjson

from matching.model.listing import Listing

_UNREAD = "from an earlier scrape"
_PAGES = "its page"
"""No field's name has a space."""


def pack_snapshot(listings: Sequence[Listing], unread: Sequence[Listing] = ()) -> bytes:
    """`unread` is what an earlier scrape said, where this one's pages failed."""
    listings = [*listings, *(listing._replace(note=_UNREAD) for listing in unread)]
    columns = {name: [getattr(listing, name) for listing in listings] for name in ("id", "name", "intake", "note")}
    for field in dict.fromkeys(field for listing in listings for field in listing.values):
        columns[field] = [listing.value(field) for listing in listings]
    if any(listing.page for listing in listings):
        columns[_PAGES] = [listing.page for listing in listings]
    return orjson.dumps(columns)


class Snapshot:
    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self._wordings: dict[str, list[str]] = orjson.loads(packed)
        self._ids, self._notes = self._wordings.pop("id"), self._wordings.pop("note")
        self._pages = self._wordings.pop(_PAGES, [""] * len(self._ids))
        self.names = self._wordings["name"]

    def listings(self, source: str) -> list[Listing]:
        places = (place for place, note in enumerate(self._notes) if note != _UNREAD)
        return [self._listing(place, source) for place in places]

    def unread(self, source: str) -> list[Listing]:
        places = (place for place, note in enumerate(self._notes) if note == _UNREAD)
        return [self._listing(place, source)._replace(note="") for place in places]

    def _listing(self, place: int, source: str) -> Listing:
        wordings = {field: column[place] for field, column in self._wordings.items()}
        return Listing.of(
            wordings, id=self._ids[place], source=source, note=self._notes[place], page=self._pages[place]
        )
