"""Says in words what Confirm will do. Every word comes from a dry run of the plan that the click would carry out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from bot.workflow.context import Context, digest_of
from bot.workflow.plans.courses import Courses
from bot.workflow.plans.edits import Refused
from bot.workflow.plans.planner import Plan, Planner
from matching.model.finding import MOST_CANDIDATES, Action, Effect, Finding, Promise
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.spelling import Unwritable
from storage.connection import Document
from storage.records.decisions import Choice
from storage.writes import ABSENT, Write, after_write, value_at

IS_REFUSED = "would be refused"


class DryRun:
    """Plans each Confirm of one source by itself, and keeps none of the edits."""

    def __init__(self, context: Context, courses: Courses) -> None:
        self._courses, self._fields, self._mapping = courses, courses.rules.fields, context.catalogue.mapping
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
        except (Refused, Unwritable) as refusal:
            return (Effect(IS_REFUSED, f"because {refusal}"),)
        finally:
            self._editor.discard()
        return tuple(dict.fromkeys(self._effects(plan)))

    def _effects(self, plan: Plan) -> Iterator[Effect]:
        if plan.remembered.links and not any(write.inserts for write in plan.writes):
            yield Effect("links the two")
        for write in plan.writes:
            yield from self._adding(write, plan) if write.inserts else self._updating(write)
        yield from _computed_effects(self._mapping, plan.writes, copies=bool(plan.copies))
        if plan.remembered.aliases:
            yield Effect("remembers the alias", "where a document has no room for it")
        for ignored in plan.remembered.ignored_values:
            yield Effect(f"leaves {self._name_of(ignored.field)}", f"as it cannot hold “{ignored.site}”")
        for field in plan.asks_next:
            yield Effect(f"leaves the {self._fields.noun(field)} to be asked about next")

    def _adding(self, write: Write, plan: Plan) -> Iterator[Effect]:
        added = dict(write.after)
        if not plan.copies:
            values = self._values(added) | {path: value_at(added, path) for path in self._mapping.defaults}
            yield Effect("adds a listing", f"with {', '.join(f'{name} {_shown(values[name])}' for name in values)}")
            yield from self._aliases({}, added)
            return
        original = self._editor.before_the_edits(plan.copies.id)
        yield Effect("adds a copy", f"and leaves {plan.copies.intake or 'the original'} as it is")
        yield from self._settings(original, added, whose="the copy's ")
        yield from self._aliases(original, added)

    def _updating(self, write: Write) -> Iterator[Effect]:
        before = self._editor.before_the_edits(str(write.id))
        after = after_write(before, write)
        # A read-only mapping need not name the flag, and its plans then use this one.
        flag = self._mapping.fields.active or "active"
        if value_at(before, flag) != value_at(after, flag):
            how = "" if self._mapping.is_default else f"by setting {flag} to {_shown(value_at(after, flag))}"
            is_retired = not self._editor.listings_in(before)[0].active
            yield Effect("reactivates the retired listing" if is_retired else "retires the listing", how)
        yield from self._settings(before, after)
        yield from self._aliases(before, after)

    def _settings(self, before: Document, after: Document, whose: str = "") -> Iterator[Effect]:
        old, new = self._values(before), self._values(after)
        for name in old | new:
            if name not in new:
                yield Effect(f"clears {whose}{name}")
            elif old.get(name) != new[name]:
                yield Effect(f"sets {whose}{name}", f"to {_shown(new[name])}")

    def _aliases(self, before: Document, after: Document) -> Iterator[Effect]:
        name = self._mapping.fields.name
        is_renamed = bool(before) and value_at(before, name) != value_at(after, name)
        for path in self._mapping.fields.alias_paths:
            if value_at(after, path) and value_at(before, path) != value_at(after, path):
                does = "keeps the old name as an alias" if is_renamed else "stores the site's name as an alias"
                yield Effect(does, "" if self._mapping.is_default else f"in {path}")

    def _values(self, document: Document) -> dict[str, object]:
        """What a document says of its listing, under the names that its team knows the fields by."""
        paths = self._mapping.fields
        if self._mapping.is_default:
            listings = self._editor.listings_in(document)
            wordings = listings[0]._replace(intake=", ".join(listing.intake for listing in listings)).wordings()
            return {self._fields.noun(name): wording for name, wording in wordings.items()}
        shown = [path for path in paths.paths() if path not in (paths.source, paths.active, *paths.alias_paths)]
        return {path: value for path in shown if (value := value_at(document, path, ABSENT)) not in (ABSENT, None)}

    def _name_of(self, field: str) -> str:
        return self._fields.noun(field) if self._mapping.is_default else self._mapping.fields.values[field]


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


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, bool | datetime):
        return str(value).lower().removesuffix(" 00:00:00+00:00")
    if isinstance(value, str):
        return f"“{value}”"
    return "nothing" if value is None else str(value).removesuffix(".0")


def _computed_effects(mapping: CatalogueMapping, writes: Sequence[Write], *, copies: bool) -> Iterator[Effect]:
    adds = any(write.inserts for write in writes)
    if adds and copies and mapping.reset_on_copy:
        yield Effect(f"resets the copy's {', '.join(mapping.reset_on_copy)}")
    paths = list(mapping.computed) if adds else mapping.computed_as("updated")
    if writes and paths:
        yield Effect(f"fills in {', '.join(paths)}")
