"""What a source's standing decisions tell its next reconciliation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from bot.workflow.decisions.relations import first_intake
from matching.model.decision import Decision, Lesson, Link
from matching.model.listing import Listing, Note
from matching.model.memory import Memory
from matching.model.rules import Rules
from matching.names.key import name_key


class PastDecisions:
    def __init__(self, decisions: Iterable[Decision], rules: Rules, today: date) -> None:
        self.pending: set[tuple[str, str]] = set()
        lessons: list[Lesson] = []
        for decision in decisions:
            if decision.pending:
                self.pending.update(decision.settles)
            elif decision.lesson:
                lessons.append(decision.lesson)

        self.rules = replace(rules, kept=tuple(sorted({lesson.rule for lesson in lessons} - {""})))
        self._today = today
        self._links: dict[str, Link] = {}
        self.apart: set[tuple[str, str]] = set()
        for lesson in lessons:  # The latest word on a pair stands: one that was rejected can still be joined.
            self.apart.update(lesson.apart)
            self.apart.difference_update((link.site_key, link.catalogue_id) for link in lesson.links)
            for link in lesson.links:
                self._links.pop(link.site_key, None)
                self._links[link.site_key] = link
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

    def memory(self, listings: Iterable[Listing]) -> Memory:
        """Without links whose intake is gone or linked since: they would take another of the document's."""
        held = defaultdict(list)
        for listing in listings if self._links else ():
            held[listing.id].append(listing.intake)
        latest = {(link.catalogue_id, link.intake): link for link in self._links.values()}
        links = (link for link in latest.values() if self._holds(link, held[link.catalogue_id]))
        return Memory({link.site_key: link.catalogue_id for link in links}, self.apart)

    def _holds(self, link: Link, held: Iterable[str]) -> bool:
        intake = first_intake(link.intake)
        has_lapsed = link.lapses and intake.has_passed(self._today)
        return not has_lapsed and any(intake.fits(first_intake(text)) for text in held)
