"""How well a drafted or mended source agrees with what was known, and how a sheet's drafts stand."""

from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.reports.text import Link, Prose, Section, Strong, Text, Tone
from bot.workflow.words import counted
from matching.model.learning import FieldReport, Learnt
from scraping.config.credentials import link_to, without_credentials
from storage.records.drafts import Readiness

FAILURES_NAMED = 5


class SheetReport(NamedTuple):
    id: str
    size: int
    waiting: int
    ready: int
    to_check: int
    headline: str
    failures: Section


def sheet_report(context: Context, sheet: str) -> SheetReport:
    counts = context.store.drafts.count(sheet)
    outcomes = {
        Readiness.READY: "ready",
        Readiness.CHECK: "to check",
        Readiness.CANNOT: "cannot be drafted",
        Readiness.ADDED: "added",
    }
    headline = " · ".join(f"{counts[each]:,} {words}" for each, words in outcomes.items() if counts[each])
    failed = context.store.drafts.in_sheet(sheet, Readiness.CANNOT, limit=FAILURES_NAMED)
    failures = Section(
        Strong("Cannot be drafted"),
        items=[[Strong(draft.name), ": ", Prose(draft.drafted.reason)] for draft in failed],
        unlisted=counts[Readiness.CANNOT] - len(failed),
    )
    waiting, ready, to_check = (counts[each] for each in (Readiness.WAITING, Readiness.READY, Readiness.CHECK))
    return SheetReport(sheet, counts.total(), waiting, ready, to_check, headline, failures)


def agreement_sections(learnt: Learnt) -> list[Section]:
    """The trial, a verdict on the courses, and then one on each field."""
    new = learnt.listed - learnt.found
    courses: Text = [
        Strong("Courses"),
        f": finds {learnt.found:,} of the {counted(learnt.known, 'known course')}",
        f", and {new:,} that {'is' if new == 1 else 'are'} new" if new > 0 else "",
    ]
    sections = [*_verdict(learnt), Section(courses, _not_found(learnt), tone=_tone(learnt.finds_most))]
    sections += [
        Section([Strong(label_of(field)), f": {field.agreement}"], tone=_tone(field.agrees_well))
        for field in learnt.fields
    ]
    if moved := learnt.moved_to:
        sections.append(Section(["The list has moved to ", Link(link_to(moved), without_credentials(moved))]))
    if doubts := [*(learnt.trial.faults if learnt.trial else ()), *learnt.doubts]:
        sections.append(Section("Check:", items=[Prose(doubt) for doubt in doubts], brief=3, tone=Tone.WARNING))
    return sections


def offer_in_words(offer: Learnt) -> Text:
    text = f" A mended source finds {offer.found:,} of {counted(offer.known, 'course')}."
    if offer.trial:
        text += f" A trial of {offer.trial.summary}."
    asked = [question.noun for question in offer.questions if question.options]
    if lost := [field.noun for field in offer.fields if field.left_out and field.noun not in asked]:
        text += f" It cannot read the {' or the '.join(lost)}."
    if asked:
        text += f" It needs your help with the {' and the '.join(asked)}."
    elif offer.trial and not offer.is_ready:
        text += " It is not ready, so look before you accept it."
    return [Strong("The site was redesigned."), text]


def label_of(field: FieldReport) -> str:
    return _capitalised(field.noun)


def sentence(words: str) -> str:
    return _capitalised(words).rstrip(".") + "."


def _verdict(learnt: Learnt) -> list[Section]:
    if not learnt.trial:
        return []
    verdict = Strong("Ready." if learnt.is_ready else "Not ready.")
    return [Section([verdict, f" A trial of {learnt.trial.summary}."], tone=_tone(learnt.is_ready))]


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def _not_found(learnt: Learnt) -> list[Text]:
    if not learnt.missing:
        return []
    others = learnt.known - learnt.found - len(learnt.missing)
    return [["Not found: ", "; ".join(learnt.missing), f", and {others:,} more" if others else ""]]


def _tone(is_good: bool) -> Tone:
    return Tone.GOOD if is_good else Tone.WARNING
