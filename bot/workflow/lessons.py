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
        self.memory = Memory(
            links={
                link.site_key: link.catalogue_id
                for lesson in lessons
                for link in lesson.links
                if not any(intake.has_passed(today) for intake in read_intakes(link.until))
            },
            apart={pair for lesson in lessons for pair in lesson.apart},
        )
        self.ignored = {fingerprint for lesson in lessons for fingerprint in lesson.ignored}
        self.withdrawn = dict(pair for lesson in lessons for pair in lesson.withdrawn)
        self._notes = {(record, intake): Note[note] for lesson in lessons for record, intake, note in lesson.notes}
        self._aliases: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for course, alias in (pair for lesson in lessons for pair in lesson.aliases):
            self._aliases[name_key(course, self.rules)] += (alias,)

    def applied_to(self, listings: Iterable[Listing]) -> Iterator[Listing]:
        """The catalogue with its notes and spare aliases, and without what Undo has taken back."""
        withdrawn = set(self.withdrawn.values())
        for listing in listings:
            if not listing.active and listing.id in withdrawn:
                continue
            if self._notes and (note := self._notes.get((listing.id, listing.intake))):
                listing = listing._replace(note=note)
            if self._aliases and (aliases := self._aliases.get(name_key(listing.name, self.rules))):
                listing = listing._replace(aliases=listing.aliases + aliases)
            yield listing
