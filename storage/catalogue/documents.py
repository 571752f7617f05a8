"""Some of a source's documents as they were at one moment."""

from hashlib import blake2b
from typing import Any

from bson import ObjectId, decode_all

from matching.lazy import cached_property
from storage.connection import Document


class SourceDocuments:
    """They are decoded only if they are needed."""

    def __init__(self, batches: list[bytes], options: Any) -> None:
        self._batches, self._options = batches, options

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SourceDocuments, (self._batches, self._options)

    @cached_property
    def documents(self) -> dict[str, Document]:
        return {str(found["_id"]): found for batch in self._batches for found in decode_all(batch, self._options)}

    @cached_property
    def stamp(self) -> str:
        digest = blake2b(digest_size=12)
        for batch in self._batches:
            digest.update(batch)
        return digest.hexdigest()

    def range_of_ids(self) -> tuple[ObjectId, ObjectId] | None:
        """The oldest and the newest. None unless each id holds the time at which it was made."""
        dated = self._made_between(bytes(4), _second_of(ObjectId())).values()
        return (min(dated), max(dated)) if dated and len(dated) == len(self.documents) else None

    def added_since(self, file_id: str) -> set[str]:
        """The documents made after a stored file was, as far as their ids tell."""
        return set(self._made_between(_second_of(ObjectId(file_id)), _second_of(ObjectId())))

    def _made_between(self, after: bytes, until: bytes) -> dict[str, ObjectId]:
        ids = ((text, document["_id"]) for text, document in self.documents.items())
        return {text: each for text, each in ids if isinstance(each, ObjectId) and after < _second_of(each) <= until}


def _second_of(made: ObjectId) -> bytes:
    return made.binary[:4]
