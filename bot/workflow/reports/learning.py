"""How well a drafted or mended source agrees with what was known."""

from bot.workflow.reports.text import Link, Prose, Section, Strong, Text, Tone
from bot.workflow.words import counted
from matching.model.learning import FieldReport, Learnt


def agreement_sections(learnt: Learnt) -> list[Section]:
    """A verdict on the courses, and then one on each field."""
    new = learnt.listed - learnt.found
    courses: Text = [
        Strong("Courses"),
        f": finds {learnt.found:,} of the {counted(learnt.known, 'known course')}",
        f", and {new:,} that {'is' if new == 1 else 'are'} new" if new > 0 else "",
    ]
    sections = [Section(courses, _not_found(learnt), tone=_tone(learnt.finds_most))]
    sections += [
        Section([Strong(label_of(field)), f": {field.agreement}"], tone=_tone(field.agrees_well))
        for field in learnt.fields
    ]
    if learnt.moved_to:
        sections.append(Section(["The list has moved to ", Link(learnt.moved_to, learnt.moved_to)]))
    if learnt.doubts:
        sections.append(Section("Check:", items=[Prose(doubt) for doubt in learnt.doubts], brief=3, tone=Tone.WARNING))
    return sections


def offer_in_words(offer: Learnt) -> Text:
    read = [field for field in offer.fields if not field.left_out]
    same, compared = sum(field.same for field in read), sum(field.compared for field in read)
    text = f" A mended source finds {offer.found:,} of {counted(offer.known, 'course')}"
    text += f", and {100 * same // compared}% of the values that were compared agree." if compared else "."
    if lost := [field.noun for field in offer.fields if field.left_out]:
        text += f" It cannot read the {' or the '.join(lost)}."
    return [Strong("The site was redesigned."), text]


def label_of(field: FieldReport) -> str:
    return field.noun[:1].upper() + field.noun[1:]


def _not_found(learnt: Learnt) -> list[Text]:
    if not learnt.missing:
        return []
    others = learnt.known - learnt.found - len(learnt.missing)
    return [["Not found: ", "; ".join(learnt.missing), f", and {others:,} more" if others else ""]]


def _tone(is_good: bool) -> Tone:
    return Tone.GOOD if is_good else Tone.WARNING
