"""The ids of new documents and elements: of the kind that their siblings have, or from the team's own counter."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any
from uuid import uuid4

from bson import ObjectId
from bson.binary import UUID_SUBTYPE, Binary
from pymongo import ReturnDocument
from pymongo.collection import Collection

from storage.catalogue.mapping import CatalogueMapping, Counter, words_in
from storage.catalogue.rows import Layout
from storage.catalogue.values import NUMBER, Unwritable, as_plain, whole_number
from storage.connection import Document
from storage.writes import value_at

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class NewIds:
    """A number is taken from a counter while a batch is planned. Planning it again skips numbers, and reuses none."""

    def __init__(
        self, collection: Collection[Document], mapping: CatalogueMapping, sample: Sequence[Document], *, dry_run: bool
    ) -> None:
        self._collection, self._mapping, self._sample = collection, mapping, sample
        self._layout = Layout(mapping)
        self._counters = {counter.into: counter for counter in mapping.new_id}
        self._takes_numbers = mapping.allow_writes and not dry_run
        self._last: dict[Counter, int] = {}
        self._is_repeated = cache(self._is_shared_by_courses)

    def for_row(
        self, row: Document, level: int, siblings: Sequence[Document], innermost: int | None = None
    ) -> dict[str, Any]:
        """By path, for this level and those inside it. `siblings` are the rows already in the array that it joins."""
        levels = range(level, (len(self._layout.steps) if innermost is None else innermost) + 1)
        ids = {} if level else {"_id": self._for_document()}
        for path, counter in self._counters.items():
            if path not in ids and self._layout.level_of(path) in levels:
                ids[path] = self._next(counter, self._model(path, row))
        for inner in filter(None, levels):
            held = [path for path in self._layout.id_paths(inner) if self._is_expected(path, [row, *siblings])]
            for path in held[:1] + self._named_like_ids(inner, row):
                if path not in (*ids, *self._mapping.never_copy, *self._mapping.computed):
                    model = self._model(path, row, *siblings)
                    ids[path] = self._for_element(path, model, siblings if inner == level else ())
        return ids

    def _for_document(self) -> Any:
        model = self._model("_id", {})
        if counter := self._counters.get("_id"):
            return self._next(counter, model)
        if isinstance(model, NUMBER):
            raise Unwritable(
                f"only your own application can give out an _id like {model}; name its counter as new_id in the mapping"
            )
        return _like(model)

    def _is_expected(self, path: str, near: Sequence[Document]) -> bool:
        """A few elements in other courses that have an id do not show that a new one needs it."""
        rows = [row for row in self._sample if value_at(row, path.rpartition(".")[0])]
        holders = sum(value_at(row, path) is not None for row in rows)
        is_usual = holders > 0 and (2 * holders >= len(rows) or path in self._mapping.element_id)
        return is_usual or any(value_at(row, path) is not None for row in near)

    def _named_like_ids(self, level: int, row: Document) -> list[str]:
        """Such as `intakeId` in `intakes`, if no two courses share one. A copy must not repeat its sibling's."""
        step = self._layout.steps[level - 1]
        own = words_in(step)[-1:]
        names = {name for each in (row, *self._sample[:1]) for name in value_at(each, step) or ()}
        paths = [
            f"{step}.{name}"
            for name in sorted(names)
            if words_in(name) in (["uuid"], [*(word.removesuffix("s") for word in own), "id"])
        ]
        return [path for path in paths if path not in self._mapping.fields.paths() and not self._is_repeated(path)]

    def _is_shared_by_courses(self, path: str) -> bool:
        documents = defaultdict(set)
        for row in self._sample:
            if (value := value_at(row, path)) is not None:
                documents[repr(value)].add(repr(row["_id"]))
        return any(len(holders) > 1 for holders in documents.values())

    def _for_element(self, path: str, model: Any, siblings: Sequence[Document]) -> Any:
        is_repeated = self._is_repeated(path)
        # Campuses that several courses know by one id are kept elsewhere, and an invented id would refer to nothing.
        if is_repeated and self._layout.level_of(path) < len(self._layout.steps):
            raise Unwritable(f"courses share ids like {model}, which only your own application can give out")
        if not isinstance(model, NUMBER):
            return _like(model)
        if is_repeated:
            return whole_number(_greatest(siblings, path) + 1, model)
        # One sequence may number both documents and elements.
        counter = self._counters.get("_id")
        if counter and self._value_of(counter) >= _greatest(self._sample, path):
            return self._next(counter.model_copy(update={"into": path}), model)
        raise Unwritable(
            f"only your own application can give out an id like {model}; "
            f"name its counter as new_id in the mapping, with “into: {path}”"
        )

    def _next(self, counter: Counter, model: Any) -> Any:
        if isinstance(model, ObjectId | Binary | dict):
            raise Unwritable(f"the mapping's new_id gives numbers, and the ids there are like {model!s}")
        if counter not in self._last:
            self._last[counter] = self._value_of(counter)
            self._check_free(counter, whole_number(self._last[counter] + 1, model))
        if not self._takes_numbers:
            self._last[counter] += 1
            return whole_number(self._last[counter], model)
        found = self._collection.database[counter.collection].find_one_and_update(
            _query_for(counter), {"$inc": {counter.field: 1}}, return_document=ReturnDocument.AFTER
        )
        new_id = whole_number(_number_in(counter, found), model)
        self._check_free(counter, new_id)
        return new_id

    def _value_of(self, counter: Counter) -> int:
        return _number_in(counter, self._collection.database[counter.collection].find_one(_query_for(counter)))

    def _check_free(self, counter: Counter, new_id: Any) -> None:
        if self._collection.find_one({counter.into: new_id}, {"_id": 1}):
            raise Unwritable(f"the counter “{counter.id}” gives {new_id}, which is in use; check the mapping's new_id")

    def _model(self, path: str, *near: Document) -> Any:
        values = [value for each in (*near, *self._sample) if (value := value_at(each, path)) is not None]
        types = [type(value) for value in values]
        commonest = max(dict.fromkeys(types), key=types.count, default=None)
        return next((value for value in values if type(value) is commonest), None)


def _like(model: Any) -> Any:
    if isinstance(model, str):
        return str(uuid4() if UUID.fullmatch(model) else ObjectId())
    if isinstance(model, Binary) and model.subtype == UUID_SUBTYPE:
        return Binary.from_uuid(uuid4())
    if not isinstance(model, ObjectId | None):
        raise Unwritable(f"only your own application can give out an _id like {model}, so add the listing there")
    return ObjectId()


def _greatest(rows: Sequence[Document], path: str) -> int:
    values = (value_at(row, path) for row in rows)
    return int(max((as_plain(value) or 0 for value in values if isinstance(value, NUMBER)), default=0))


def _query_for(counter: Counter) -> Document:
    return {"_id": counter.id, counter.field: {"$type": "number"}}


def _number_in(counter: Counter, document: Document | None) -> int:
    """A counter is never created, since the team's application would not know of it."""
    if document is None:
        raise Unwritable(
            f"{counter.collection} has no counter “{counter.id}” with a number in {counter.field}; "
            "check the mapping's new_id"
        )
    return int(as_plain(value_at(document, counter.field)))
