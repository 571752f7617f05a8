"""Retires a row or makes it active, where its course and its element may each have a flag, or only one of them."""

from storage.catalogue.flags import says_active
from storage.catalogue.mapping import CatalogueMapping, Flag
from storage.catalogue.spelling import Spelling
from storage.catalogue.working_copies import WorkingCopies
from storage.connection import Document
from storage.writes import value_at


class Retirement:
    def __init__(self, mapping: CatalogueMapping, copies: WorkingCopies, spelling: Spelling) -> None:
        self._mapping, self._copies, self._spelling, self._layout = mapping, copies, spelling, copies.layout
        # A read-only mapping need not name a flag; its decisions are planned again once writes are allowed.
        self.flags = mapping.flags or (Flag("active"),)
        self.level = self._layout.level_of(self.flags[-1].path)
        """That of the innermost flag."""

    def is_active(self, row: Document, level: int | None = None) -> bool:
        """By all of its flags, or by those of one level."""
        flags = self.flags if level is None else self._flags_at(level)
        return all(says_active(self._mapping, flag, value_at(row, flag.path)) for flag in flags)

    def retire(self, record: str) -> None:
        """An element with no flag of its own is taken out. A course is retired with the last of its listings."""
        copies = self._copies
        if copies.listings_sharing(record, self.level):
            own_level = copies.level_to_remove(record, self.level + 1)
            assert own_level
            copies.remove(record, own_level)
            return
        for level in range(self.level, -1, -1):
            if not any(self.is_active(copies.row(other)) for other in copies.listings_sharing(record, level)):
                self._switch_off(record, level)

    def activate(self, record: str) -> None:
        """A listing that was hidden only by its course's flag stays retired, if it has a flag of its own."""
        copies, row = self._copies, self._copies.row(record)
        own = set(copies.sharing(record, self.level))
        for flag in self.flags:
            if says_active(self._mapping, flag, value_at(row, flag.path)):
                continue
            for other in copies.listings_sharing(record, self._layout.level_of(flag.path)):
                if other not in own and self.is_active(copies.row(other), self.level):
                    self._switch_off(other, self.level)
            copies.set(record, flag.path, self._spelling.flag(flag, True, row))

    def _flags_at(self, level: int) -> list[Flag]:
        return [flag for flag in self.flags if self._layout.level_of(flag.path) == level]

    def _switch_off(self, record: str, level: int) -> None:
        row = self._copies.row(record)
        for flag in self._flags_at(level):
            if says_active(self._mapping, flag, value_at(row, flag.path)):
                self._copies.set(record, flag.path, self._spelling.flag(flag, False, row))
