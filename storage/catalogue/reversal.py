"""Undo's edits: putting back what a decision wrote, unless someone has edited it since."""

from collections.abc import Sequence
from typing import Any

from matching.fields.registry import Fields
from storage.catalogue.flags import says_active
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.retirement import Retirement
from storage.catalogue.values import Unwritable
from storage.catalogue.working_copies import WorkingCopies
from storage.connection import Document
from storage.writes import ABSENT, Write, is_same, overlap, value_at, with_value, without


class Reversal:
    def __init__(
        self, mapping: CatalogueMapping, declared: Fields, copies: WorkingCopies, retirement: Retirement
    ) -> None:
        self._mapping, self._fields, self._layout = mapping, mapping.fields, copies.layout
        self._declared, self._copies, self._retirement = declared, copies, retirement

    def reverse(self, writes: Sequence[Write]) -> list[str]:
        """Returns the rows that the writes had added, and that are now retired."""
        retired, revived = [], []
        for write in reversed(writes):
            if write.inserts:
                retired += self._take_back(write)
            elif write.place and write.place.array:
                revived.append(self._put_back(write))
            elif self._is_retirement(write):
                revived.append(self._restore(write))
            else:
                self._restore(write)
        # A decision that brought a course back also retired those of its listings that it was not about.
        if len(revived) == len(writes) and not all(
            self._retirement.is_active(self._copies.row(record)) for record in revived
        ):
            raise Unwritable("its whole course has been retired since; undo that first")
        return retired

    def _written_row(self, write: Write, depth: int | None = None) -> str:
        elements = write.place.after[:depth] if write.place else ()
        record = self._copies.find(write.document_id, elements, preferred=str(write.id))
        if record is None and elements:
            raise Unwritable("its document no longer holds it as it was written")
        if record is None:
            raise Unwritable("its document is no longer among this source's listings")
        return record

    def _is_retirement(self, write: Write) -> bool:
        flags = [flag for flag in self._retirement.flags if flag.path in dict(write.after)]
        return bool(flags) and not any(says_active(self._mapping, each, dict(write.after)[each.path]) for each in flags)

    def _restore(self, write: Write) -> str:
        record, before, after = self._written_row(write), dict(write.before), dict(write.after)
        for path in after | before:
            now = self._copies.value(record, path)
            if path in self._layout.steps and now:
                continue  # The array that was made for the listing has gained others.
            self._check_unedited(path, after.get(path), now)
            self._copies.set(record, path, before.get(path, ABSENT))
        return record

    def _take_back(self, write: Write) -> list[str]:
        """An element that is as it was added is taken out. Anything else is retired, since more may refer to it."""
        record, array = self._written_row(write), write.place.array if write.place else ""
        level = self._layout.steps.index(array) + 1 if array else 0
        added: Document = {"_id": write.document_id}
        for path, value in write.after:
            added = with_value(added, path, value)
        for step in self._layout.steps:
            if isinstance(held := value_at(added, step), list):
                added = with_value(added, step, held[0])
        row = self._copies.row(record)
        for path in self._fields.paths():
            if self._layout.level_of(path) >= level:
                self._check_unedited(path, value_at(added, path), value_at(row, path))
        is_last = not level and not self._copies.listings_sharing(record, 0)
        removable = None if is_last else self._copies.level_to_remove(record, max(level, 1))
        computed = self._mapping.computed
        for inner, step in list(enumerate(self._layout.steps, 1))[removable - 1 :] if removable else ():
            is_as_added = is_same(value_at(without(row, computed), step), value_at(without(added, computed), step))
            if is_as_added and self._copies.level_to_remove(record, inner) == inner:
                self._copies.remove(record, inner)
                return []
        self._retirement.retire(record)
        if self._copies.is_removed(record):
            raise Unwritable("it has been edited since, and has no flag of its own; take it out by hand")
        return [record]

    def _put_back(self, write: Write) -> str:
        assert write.place
        array, elements = write.place.array, write.place.after
        outer = sum(element.array < array for element in elements)
        if self._copies.find(write.document_id, elements, preferred=""):
            raise Unwritable("its document has gained it again since")
        host = self._written_row(write, outer)
        return self._copies.append_element(host, array, dict(write.before)[array], write.place.position)

    def _check_unedited(self, path: str, written: Any, now: Any) -> None:
        computed = self._mapping.computed
        now = value_at(without(with_value({}, path, now), computed), path)
        if now != written and (now or written):
            edit = f"it was set to {_shown(written)} and is now {_shown(now)}"
            raise Unwritable(f"{self._label_of(path)} has been edited since: {edit}")

    def _label_of(self, path: str) -> str:
        """What reviewers call the value that is kept there."""
        fields, nouns = self._fields, self._declared
        paths_by_label: dict[str, Sequence[str]] = {
            **{nouns.noun(field): paths for field, paths in fields.values.items()},
            "name": [fields.name],
            "intake": fields.intake_paths,
            "an alias": fields.alias_paths,
            "whether it is offered": [*fields.active, *fields.retired],
        }
        labels = (label for label, paths in paths_by_label.items() if any(overlap(path, each) for each in paths))
        return next(labels, "its document")


def _shown(value: Any) -> str:
    return "nothing" if value is None else f"“{value}”"
