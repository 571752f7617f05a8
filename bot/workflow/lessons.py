"""What a source's standing decisions tell its next reconciliation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from matching.intakes import read_intakes
from matching.names import name_key
from matching.records import Listing, Memory, Note, Rules
from matching.review import Decision, Lesson


class Lessons:
    def __init__(self, decisions: Iterable[Decision], rules: Rules, today: date) -> None:
        self.pending: set[tuple[str, str]] = set()
        lessons: list[Lesson] = []
        for decision in decisions:
            if decision.pending:
                self.pending.update(decision.settles)
            elif decision.lesson:
                lessons.append(decision.lesson)

        self.rules = replace(rules, kept=tuple(sorted({lesson.rule for lesson in lessons} - {""})))
        self.memory = _memory(lessons, today)
        self.ignored = {fingerprint for lesson in lessons for fingerprint in lesson.ignored}
        restored = {record for lesson in lessons for record in lesson.restored}
        withdrawn = [pair for lesson in lessons for pair in lesson.withdrawn if pair[1] not in restored]
        self.withdrawn = dict(withdrawn)
        self._hidden = {record for _, record in withdrawn}
        self._notes = {(record, intake): Note[note] for lesson in lessons for record, intake, note in lesson.notes}
        self._aliases: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for course, alias in (pair for lesson in lessons for pair in lesson.aliases):
            self._aliases[name_key(course, self.rules)] += (alias,)

    def applied_to(self, listings: Iterable[Listing]) -> Iterator[Listing]:
        """The catalogue with its notes and spare aliases, and without what Undo has taken back."""
        for listing in listings:
            if not listing.active and listing.id in self._hidden:
                continue
            if self._notes and (note := self._notes.get((listing.id, listing.intake))):
                listing = listing._replace(note=note)
            if self._aliases and (aliases := self._aliases.get(name_key(listing.name, self.rules))):
                listing = listing._replace(aliases=listing.aliases + aliases)
            yield listing


def _memory(lessons: Iterable[Lesson], today: date) -> Memory:
    """The latest word on a pair stands: one that was rejected can still be joined by Alias."""
    links: dict[str, str] = {}
    apart: set[tuple[str, str]] = set()
    for lesson in lessons:
        apart.update(lesson.apart)
        for link in lesson.links:
            apart.discard((link.site_key, link.catalogue_id))
            if not any(intake.has_passed(today) for intake in read_intakes(link.until)):
                links[link.site_key] = link.catalogue_id
    return Memory(links, apart)
