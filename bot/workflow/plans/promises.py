"""Says in words what Confirm will do. Every word comes from a dry run of the plan that the click would carry out.

It speaks of listings and their fields, as reviewers know them. Where a collection keeps each is the mapping's business.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from bot.workflow.context import Context, digest_of
from bot.workflow.plans.courses import Courses
from bot.workflow.plans.edits import Refused
from bot.workflow.plans.planner import Plan, Planner
from matching.model.finding import MOST_CANDIDATES, Action, Effect, Finding, Promise
from matching.model.listing import Listing
from storage.catalogue.values import Unwritable
from storage.records.decisions import Choice

IS_REFUSED = "would be refused"


class DryRun:
    """Plans each Confirm of one source by itself, and keeps none of the edits."""

    def __init__(self, context: Context, courses: Courses) -> None:
        self._courses, self._fields = courses, courses.rules.fields
        self._editor = courses.editor(context, dry_run=True)

    def promises(self, finding: Finding) -> tuple[Promise, ...]:
        offered = [found.listing.id for found in finding.result.candidates[:MOST_CANDIDATES]]
        targets = offered if len(offered) > 1 else [""]
        return tuple(self.promise(finding, Choice(finding.id, "", Action.CONFIRM, target)) for target in targets)

    def alone_and_in_group(self, finding: Finding) -> tuple[tuple[Promise, ...], Promise]:
        """A group's Confirm writes less than a card's own only where it accepts a suggestion."""
        promises = self.promises(finding)
        in_group = Choice(finding.id, "", Action.CONFIRM, in_group=True)
        return promises, self.promise(finding, in_group) if finding.result.plausible else promises[0]

    def promise(self, finding: Finding, choice: Choice) -> Promise:
        try:
            plan = Planner(self._courses, self._editor).plan(finding, choice)
            return tuple(dict.fromkeys(self._effects(plan)))
        except (Refused, Unwritable) as refusal:
            return (Effect(IS_REFUSED, f"because {refusal}"),)
        finally:
            self._editor.discard()

    def _effects(self, plan: Plan) -> Iterator[Effect]:
        edited = self._editor.edited()
        if plan.remembered.links and all(before for before, _ in edited):
            yield Effect("links the two")
        for before, after in edited:
            if before:
                yield from self._updating(before, after)
            elif plan.copies:
                yield from self._copying(plan.copies, after)
            else:
                values = (f"{self._fields.noun(name)} “{wording}”" for name, wording in after.wordings().items())
                yield Effect("adds a listing", f"with {', '.join(values)}")
        if self._editor.changes_others():
            yield Effect("sets it for the course's other listings too")
        if self._editor.lacking:
            yield Effect("leaves out what all the others have", f"({self._editor.lacking})")
        if plan.remembered.aliases:
            yield Effect("remembers the site's name as an alias")
        for ignored in plan.remembered.ignored_values:
            yield Effect(f"leaves the {self._fields.noun(ignored.field)}", f"as it cannot hold “{ignored.site}”")
        for field in plan.asks_next:
            yield Effect(f"leaves the {self._fields.noun(field)} to be asked about next")

    def _copying(self, original: Listing, copy: Listing) -> Iterator[Effect]:
        yield Effect("adds a copy", f"and leaves {original.intake or 'the original'} as it is")
        yield from self._settings(original, copy, whose="the copy's ")

    def _updating(self, before: Listing, after: Listing) -> Iterator[Effect]:
        if before.active != after.active:
            yield Effect("reactivates the retired listing" if after.active else "retires the listing")
        yield from self._settings(before, after)

    def _settings(self, before: Listing, after: Listing, whose: str = "") -> Iterator[Effect]:
        old, new = before.wordings(), after.wordings()
        for name in old | new:
            if name not in new:
                yield Effect(f"clears {whose}{self._fields.noun(name)}")
            elif old.get(name) != new[name]:
                yield Effect(f"sets {whose}{self._fields.noun(name)}", f"to “{new[name]}”")
        if set(after.aliases) - set(before.aliases):
            is_renamed = before.name != after.name
            yield Effect("keeps the old name as an alias" if is_renamed else "stores the site's name as an alias")


def only_sets_values(promise: Promise) -> bool:
    """Whether it would be carried out in full, and do nothing else."""
    return bool(promise) and all(effect.does.startswith("sets ") for effect in promise)


def digest_of_promises(alone: Sequence[Promise], in_group: Promise) -> str:
    return digest_of(alone, in_group)


def in_words(promises: Sequence[Promise]) -> str:
    """What one finding's Confirm does, as the end of a sentence. A tie's buttons are numbered."""
    if len(promises) > 1:
        return "; ".join(f"on {number}, {_listed(promise, ', ')}" for number, promise in enumerate(promises, 1))
    return _listed(promises[0], "; ") if promises else ""


def group_in_words(effects: Iterable[Sequence[str]]) -> str:
    """What a group's Confirm does, given what it does for each member."""
    members = list(effects)
    counts = Counter(does for member in members for does in dict.fromkeys(member))
    clauses = []
    for count in sorted(set(counts.values()), reverse=True):
        whom = f"all {count:,}" if count == len(members) else f"{count:,}"
        clauses.append(f"{', '.join(does for does in counts if counts[does] == count)} ({whom})")
    return "; ".join(clauses) or "writes nothing"


def as_sentence(context: Context, words: str) -> str:
    if context.catalogue.mapping.allow_writes:
        return f"Confirm {words}."
    return f"The catalogue is read-only, so Confirm stays pending. Once writes are allowed, it {words}."


def _listed(promise: Promise, separator: str) -> str:
    return separator.join(" ".join(filter(None, effect)) for effect in promise) or "writes nothing"
