"""The offer of a mended source, and what learning found, in words that need no knowledge of source files."""

from bot.slack.ids import Click, Form
from bot.slack.views.blocks import DIVIDER, Block, button, columns, modal, section, small
from bot.slack.views.text import and_more, link, prose, safe
from bot.workflow.words import counted
from matching.model.learning import FieldReport, Learnt, SampledCourse

FIELDS_SHOWN = 12


def offer_block(source: str, offer: Learnt) -> Block:
    read = [field for field in offer.fields if not field.left_out]
    same, compared = sum(field.same for field in read), sum(field.compared for field in read)
    text = f"🔧 *The site was redesigned.* A mended source finds {offer.found:,} of {counted(offer.known, 'course')}"
    text += f", and {100 * same // compared}% of the values that were compared agree." if compared else "."
    if lost := [safe(field.noun, 40) for field in offer.fields if field.left_out]:
        text += f" It cannot read the {' or the '.join(lost)}."
    return section(text, button("Compare…", Click.COMPARE_REPAIR, source, style="primary"))


def repair_modal(source: str, offer: Learnt, state: object) -> Block:
    new = offer.listed - offer.found
    lines = [
        f"*{safe(source)}* was learnt again from its last good scrape.",
        f"{_icon(offer.finds_most)} *Courses*: finds {offer.found:,} of {offer.known:,}"
        + (f", and {new:,} that {'is' if new == 1 else 'are'} new" if new > 0 else ""),
        *map(field_line, offer.fields),
    ]
    if offer.moved_to:
        lines.append(f"📍 The list has moved to {link(offer.moved_to, safe(offer.moved_to, 120))}")
    blocks = [section("\n".join(lines))]
    if offer.missing:
        others = offer.known - offer.found - len(offer.missing)
        names = "; ".join(safe(name, 80) for name in offer.missing)
        blocks.append(small(f"Not found: {names}" + (f", and {others:,} more" if others else "")))
    if offer.doubts:
        blocks.append(small(and_more([f"⚠️ Check: {prose(doubt, 300)}" for doubt in offer.doubts], 3)))
    for course in offer.courses:
        blocks += [DIVIDER, *_course(course, offer.fields)]
    note = (
        "Accepting changes how the site is read, and runs the source. Its owner, schedule and rules stay, and the "
        "earlier file can be restored. The catalogue changes only when you decide a finding."
    )
    return modal("Mended source", [*blocks, DIVIDER, small(note)], Form.REPAIR, "Accept and run", state)


def accepted_modal(source: str, is_started: bool) -> Block:
    running = (
        "Its run has started." if is_started else "A run with the earlier file is under way, so run it again after."
    )
    text = (
        f"✅ *{safe(source)}* is mended. {running}\nTo go back, use *Restore* under `/intake sources {safe(source)}`."
    )
    return modal("Mended source", [section(text)])


def field_line(field: FieldReport) -> str:
    return f"{_icon(field.agrees_well)} *{safe(_label(field), 60)}*: {safe(field.agreement, 300)}"


def _course(course: SampledCourse, fields: tuple[FieldReport, ...]) -> list[Block]:
    def side(title: str, values: dict[str, str]) -> str:
        lines = [f"_{title}_"]
        for field in fields[:FIELDS_SHOWN]:
            value = safe(values.get(field.name) or "(blank)", 90)
            lines.append(f"{safe(_label(field), 40)}: " + (f"*{value}*" if field.name in course.differing else value))
        return "\n".join(lines)

    heading = section(f"*{link(course.url, safe(course.name, 120))}*")
    if not fields:
        return [heading]
    return [heading, columns(side("Last good scrape", course.before), side("Mended source", course.after))]


def _label(field: FieldReport) -> str:
    return field.noun[:1].upper() + field.noun[1:]


def _icon(is_good: bool) -> str:
    return "✅" if is_good else "⚠️"
