"""The modals for a source: its file, a mended file, its owner, and uploading a sheet."""

from collections.abc import Sequence

from bot.slack.ids import NEW_OWNER, OLD_OWNER, SOURCES, Click, Form
from bot.slack.views.blocks import (
    DIVIDER,
    LARGEST_FILE_MB,
    Block,
    actions,
    button,
    columns,
    field,
    modal,
    option,
    plain,
    section,
    section_markup,
    sections,
    small,
)
from bot.slack.views.text import and_more, link, marked_up, mention, prose, safe, whole
from bot.workflow.context import digest_of
from bot.workflow.reports.learning import agreement_sections, label_of, offer_in_words
from bot.workflow.sources.drafts import Preview
from bot.workflow.sources.questions import Subject
from bot.workflow.words import counted, facts
from matching.model.learning import FieldReport, Learnt, SampledCourse

LONGEST_INPUT = 3000
PREVIEWED = 5
FIELDS_SHOWN = 12
TOO_LONG = "This source file is too long for Slack's editor. Use `intake source show` and `intake source add`."


def source_modal(text: str, above: Sequence[Block], state: object) -> Block:
    if len(text) > LONGEST_INPUT:
        return modal("Source", [section(TOO_LONG)])
    return modal("Source", [*above, *_editor(text)], Form.SOURCE, "Save", state)


def draft_modal(draft: Subject, above: Sequence[Block], text: str, is_edited: bool, state: object) -> Block:
    """A new source. Its trial says nothing about a file that has been edited since."""
    learnt = draft.learnt
    blocks = [*above, *([] if is_edited else _agreement(learnt))]
    blocks += _editor(text) if len(text) <= LONGEST_INPUT else [small(TOO_LONG)]
    is_doubted = learnt.known and not learnt.is_ready and not is_edited
    return modal("Source", blocks, Form.SOURCE, "Save anyway" if is_doubted else "Save", state)


def draft_heading(draft: Subject, sheet: str) -> Block:
    skip = button("Skip this site", Click.CHECK_DRAFTS, sheet, draft.name) if sheet else None
    return section(f"*{safe(draft.name)}* is not a source yet.", skip)


def fields_modal(source: Subject, above: Sequence[Block], state: object) -> Block:
    trial = source.learnt.trial
    blocks = (
        [*above, section(safe(" ".join([f"A trial of {trial.summary}.", *trial.faults]), 1500))] if trial else [*above]
    )
    name = safe(source.name)
    if not (source.questions or source.learnt.corrections):
        return modal("Source", [*blocks, section(f"There is nothing to ask about *{name}*.")])
    note = f"An answer changes how *{name}* is read from its next run, and can be undone."
    if not source.questions:
        note = f"There is nothing to ask about *{name}*. {note}"
    return modal("Source", [*blocks, small(note)], Form.FIELDS, "Done", state)


def preview_blocks(preview: Preview) -> list[Block]:
    lines = [
        " · ".join(
            filter(None, (f"• {link(listing.url, safe(listing.name, 120))}", safe(facts(listing, preview.fields), 160)))
        )
        for listing in preview.listings[:PREVIEWED]
    ]
    icon = "✅" if preview.status == "ok" else "❌"
    blocks = [section("\n".join([f"{icon} *{counted(len(preview.listings), 'listing')} found*", *lines]))]
    notes = [f"⚠️ {whole(note)}" for note in (*preview.reasons, *preview.warnings)]
    return [*blocks, small(and_more(notes, 3))] if notes else blocks


def problem_block(problem: str) -> Block:
    return section(f"⚠️ {prose(problem, 1000)}")


def hand_over_modal(source: str, state: object) -> Block:
    picker = {"type": "multi_external_select", "min_query_length": 0, "placeholder": plain("Type part of a name", 150)}
    if source:
        picker["initial_options"] = [option(source, source)]
    blocks = [
        field("Sources", picker, SOURCES, optional=True),
        field("And every source now owned by", {"type": "users_select"}, OLD_OWNER, optional=True),
        field("New owner", {"type": "users_select"}, NEW_OWNER, optional=True),
        small("An owner's queue opens on their sources. With no new owner, these go into everyone's queue."),
    ]
    return modal("Hand over sources", blocks, Form.HAND_OVER, "Hand over", state)


def handed_over_modal(names: Sequence[str], owner: str) -> Block:
    headline = f"✅ {mention(owner) if owner else 'Nobody'} now owns {counted(len(names), 'source')}."
    return modal("Hand over sources", [section(headline), section(and_more([safe(name, 80) for name in names], 20))])


def file_modal(form: Form, state: object, source: str = "") -> Block:
    picker = {"type": "file_input", "max_files": 1}
    limit = small(f"Slack takes up to {LARGEST_FILE_MB} MB here. For a larger file, use `intake` in a terminal.")
    if form is Form.UPLOAD:
        about = f"The sheet is taken as the whole of *{safe(source)}*'s latest list, and reconciled like a scrape."
        blocks = [section(about), field("CSV, Excel, JSON or PDF", picker), limit]
        return modal("Upload a list", blocks, form, "Run", state)
    about = (
        "Hand over a run's workbook with its Decision cells filled in. You will see a preview before anything changes."
    )
    return modal("Apply a workbook", [section(about), field("Workbook", picker), limit], form, "Preview", state)


def offer_block(source: str, offer: Learnt) -> Block:
    text = f"🔧 {marked_up(offer_in_words(offer))}"
    return section(text, button("Compare…", Click.COMPARE_REPAIR, source, style="primary"))


def repair_modal(repair: Subject, above: Sequence[Block], state: object) -> Block:
    offer, heading = repair.learnt, section(f"*{safe(repair.name)}* was learnt again from its last good scrape.")
    blocks = [heading, *above, *_agreement(offer)]
    known = "Catalogue" if repair.earlier else "Last good scrape"  # An answer is tried against the catalogue.
    for course in offer.courses:
        blocks += [DIVIDER, *_course(course, offer.fields, known)]
    note = (
        "Accepting changes how the site is read, and runs the source. Its owner, schedule and rules stay, and the "
        "earlier file can be restored. The catalogue changes only when you decide a finding."
    )
    submit = "Accept anyway" if offer.trial and not offer.is_ready else "Accept and run"
    return modal("Mended source", [*blocks, DIVIDER, small(note)], Form.REPAIR, submit, state)


def accepted_modal(source: str, is_started: bool) -> Block:
    running = (
        "Its run has started." if is_started else "A run with the earlier file is under way, so run it again after."
    )
    text = (
        f"✅ *{safe(source)}* is mended. {running}\nTo go back, use *Restore* under `/intake sources {safe(source)}`."
    )
    return modal("Mended source", [section(text)])


def _agreement(learnt: Learnt) -> list[Block]:
    if not learnt.known:
        advice = "To learn from them, use `/intake add URL NAME`."
        return [small(f"The catalogue has no listings under this source's name, so nothing was compared. {advice}")]
    return sections([section_markup(each) for each in agreement_sections(learnt)])


def _editor(text: str) -> list[Block]:
    editor = {"type": "plain_text_input", "multiline": True, "initial_value": text}
    # Slack keeps what an input held for as long as its block keeps its id, and then ignores `initial_value`.
    return [field("Source file", editor, f"text:{digest_of(text)}"), actions(button("Test", Click.TEST_SOURCE))]


def _course(course: SampledCourse, fields: tuple[FieldReport, ...], known: str) -> list[Block]:
    def side(title: str, values: dict[str, str]) -> str:
        lines = [f"_{title}_"]
        for each in fields[:FIELDS_SHOWN]:
            value = safe(values.get(each.name) or "(blank)", 90)
            lines.append(f"{safe(label_of(each), 40)}: " + (f"*{value}*" if each.name in course.differing else value))
        return "\n".join(lines)

    heading = section(f"*{link(course.url, safe(course.name, 120))}*")
    if not fields:
        return [heading]
    return [heading, columns(side(known, course.before), side("Mended source", course.after))]
