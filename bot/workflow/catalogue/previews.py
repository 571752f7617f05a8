"""What Confirm would write to the team's collection, tried on made-up changes to one of its own courses.

The changes go through the same reconciliation and plans as a site's would. Nothing is stored.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import regex

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison, SourceReconciliation
from bot.workflow.plans.edits import Refused
from bot.workflow.plans.planner import Planner
from matching.fields.reading.years import first_intake
from matching.fields.vocabulary import YEAR
from matching.model.finding import Action
from matching.model.listing import Listing
from storage.catalogue.collection import SourceDocuments
from storage.catalogue.values import Unwritable
from storage.records.decisions import Choice
from storage.records.sources import SourceState
from storage.writes import Write

NEW_NAME = "MSc Kite Design"
_A_SOURCE_FILE = "name: preview\nupload: true"


class Preview(NamedTuple):
    title: str
    lines: Sequence[str] = ()
    refusal: str = ""
    """As the end of a sentence."""


def previews(context: Context, listings: Sequence[Listing]) -> Iterator[Preview]:
    """Of a new course, a rollover and a retirement. `listings` are the whole catalogue's."""
    active = [each for each in listings if each.active and each.source and not each.note]
    if not active:
        return
    # The latest and fullest listing is the most like those that will be written.
    model = max(active, key=lambda each: (first_intake(each.intake).year or 0, len(each.values)))
    site = [each._replace(id="", aliases=()) for each in active if each.source == model.source]
    original, later = model._replace(id="", aliases=()), _in_a_later_year(model, context.today().year)

    compared = partial(_compared, context, model.source, context.catalogue.documents_of(model.source))

    own_values = {"code": "KITE01", "url": "https://www.northfield.example/kite-design"}
    course = later.with_values({field: value for field, value in own_values.items() if model.value(field)})
    course = course._replace(name=NEW_NAME)
    yield _confirming("A new course", context, compared([*site, course]), course)
    if later.intake != model.intake:
        comparison = compared([later if each == original else each for each in site])
        yield _confirming(f"A rollover of {model.name}", context, comparison, later)
    if context.catalogue.mapping.flags:
        yield _retiring(context, compared(site), model)


def _in_a_later_year(listing: Listing, this_year: int) -> Listing:
    """As a site would give it. A fee or a deadline that names its year moves on with the intake."""
    year = first_intake(listing.intake).year or 0
    step = max(this_year - year, 0) + 1

    def later(found: regex.Match[str]) -> str:
        start, end = int(found["year"]), found["end"]
        if abs(start - year) > 1:
            return found[0]
        rest = found[0].removeprefix(found["year"])
        if end and str(start + 1).endswith(end):  # Anything else is a month, as in 2027-10.
            rest = rest.removesuffix(end) + str(int(end) + step)
        return f"{start + step}{rest}"

    values = {field: regex.sub(YEAR, later, wording) for field, wording in listing.values.items() if field != "code"}
    return listing.with_values(values)._replace(id="", aliases=(), intake=regex.sub(YEAR, later, listing.intake))


def _compared(context: Context, source: str, stored: SourceDocuments, site: Sequence[Listing]) -> SourceComparison:
    state = context.store.sources.get(source) or SourceState(source, _A_SOURCE_FILE)
    state = replace(state, snapshot=context.store.files.new_id())
    reconciliation = SourceReconciliation(context, state, stored, site)
    return SourceComparison(context, state, reconciliation)


def _confirming(title: str, context: Context, comparison: SourceComparison, listing: Listing) -> Preview:
    courses = comparison.courses
    editor = courses.editor(context, dry_run=True)
    about_it = (each for each in courses.findings_named(listing.name) if each.result.listing.intake == listing.intake)
    if not (finding := next(about_it, None)):
        return Preview(title)
    try:
        writes = Planner(courses, editor).plan(finding, Choice(finding.id, "", Action.CONFIRM)).writes
    except (Refused, Unwritable) as refusal:
        return Preview(title, refusal=str(refusal))
    lines = [*_lines(context, writes), *([f"and would lack {editor.lacking}"] if editor.lacking else [])]
    # A dry run's copy has only the mapped fields, so only a brand-new document can be put to the validator.
    if listing.name == NEW_NAME and any(map(context.catalogue.fails_validation, writes)):
        return Preview(title, lines, "the collection's validator does not accept it; give what it requires as defaults")
    return Preview(title, lines)


def _retiring(context: Context, comparison: SourceComparison, listing: Listing) -> Preview:
    title, editor = f"Retiring {listing.name}", comparison.courses.editor(context, dry_run=True)
    try:
        editor.retire(listing.id, listing.intake)
    except Unwritable as refusal:
        return Preview(title, refusal=str(refusal))
    return Preview(title, list(_lines(context, editor.writes())))


def _lines(context: Context, writes: Sequence[Write]) -> Iterator[str]:
    for write in writes:
        array = write.place.array if write.place else ""
        if write.adds_document:
            yield f"adds a document with the _id {_shown(write.document_id)}:"
        elif array:
            verb = "adds an element to" if write.inserts else "takes an element out of"
            yield f"{verb} {array} in {write.document_id}:"
        else:
            yield f"changes {write.document_id}:"
        for path, before, after in write.changes():
            yield f"  {path}: {_shown(before if array and not write.inserts else after)}"
        if write.inserts:
            computed = context.catalogue.mapping.computed.items()
            yield from (f"  {path}: ({how})" for path, how in computed if path.startswith(array))


def _shown(value: Any) -> str:
    """Much as mongosh would, so that the types can be seen."""
    match value:
        case dict():
            return "{" + ", ".join(f"{key}: {_shown(each)}" for key, each in value.items()) + "}"
        case list():
            return f"[{', '.join(map(_shown, value))}]"
        case datetime():
            return f"ISODate('{value.isoformat()}')"
        case bool() | None:
            return {True: "true", False: "false", None: "null"}[value]
        case _:
            return f"{value!r:.200}"
