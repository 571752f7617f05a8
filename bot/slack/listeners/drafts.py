"""Showing a draft with its questions, answering them, and onboarding a sheet of sites."""

from collections.abc import Sequence

from bot.slack.client import download
from bot.slack.ids import EVERY, Click
from bot.slack.interaction import Interaction
from bot.slack.views.blocks import DIVIDER, Block, actions, modal, section, working
from bot.slack.views.onboarding import sheet_buttons, sheet_modal
from bot.slack.views.questions import answered_block, correction_blocks, question_blocks
from bot.slack.views.source_modals import (
    LONGEST_INPUT,
    draft_heading,
    draft_modal,
    fields_modal,
    problem_block,
    repair_modal,
)
from bot.slack.views.text import safe
from bot.workflow import uploaded_sites
from bot.workflow.context import digest_of
from bot.workflow.reports.learning import sheet_report
from bot.workflow.sources import questions
from bot.workflow.sources.questions import Subject
from bot.workflow.sources.stored import without_comments
from bot.workflow.words import counted
from matching.errors import BadInput
from matching.model.learning import Learnt, is_row_topic


def show_draft(
    interaction: Interaction, subject: Subject, notes: Sequence[Block] = (), field: str = "", edited: str = ""
) -> None:
    """`field` is the one to ask about. `edited` is the file as the person left it in the editor."""
    above = [*notes, *question_blocks(subject, field), *correction_blocks(subject, field)]
    if subject.is_repair:
        view = repair_modal(subject, above, interaction.remembering(subject.name, digest_of(subject.learnt.text)))
    elif subject.is_stored:
        view = fields_modal(subject, above, interaction.remembering())
    else:
        text, sheet = _for_editor(interaction, subject.learnt), sheet_in_hand(interaction)
        is_edited = edited.strip() not in ("", text.strip())
        above.insert(len(notes) if sheet else 0, draft_heading(subject, sheet))
        state = interaction.remembering("", subject.ticket(), sheet)
        view = draft_modal(subject, above, edited or text, is_edited, state)
    interaction.show(view)


def show_again(interaction: Interaction, ticket: str, notes: Sequence[Block] = ()) -> None:
    """The draft as it stands. The person's edits are kept, unless it has changed under them."""
    subject_id, field = questions.read_ticket(ticket)
    subject = questions.subject_of(interaction.context, subject_id)
    if subject.ticket(field) == ticket:
        show_draft(interaction, subject, notes, field, interaction.typed())
    else:  # A colleague may have just settled the field, and then it is not asked about again.
        show_draft(interaction, subject, notes, field if any(each.field == field for each in subject.questions) else "")


def show_question(interaction: Interaction, ticket: str) -> None:
    interaction.show_working("Source", "Loading…")
    show_again(interaction, ticket)


def check_fields(interaction: Interaction, name: str) -> None:
    interaction.open(working("Source", f"Reading the site of *{safe(name)}*…"))
    show_draft(interaction, questions.check_fields(interaction.context, name))


def answer(interaction: Interaction, ticket: str, reply: int | str | None) -> None:
    interaction.show_working("Source", "Trying that on the site…")
    context, edited, sheet = interaction.context, interaction.typed(), sheet_in_hand(interaction)
    try:
        if sheet and not isinstance(reply, str):
            subject = questions.answer_in_queue(context, ticket, reply, edited)
        else:
            subject = questions.answer(context, ticket, reply, interaction.user, edited)
    except BadInput as fault:
        return show_again(interaction, ticket, [problem_block(str(fault))])
    _, field = questions.read_ticket(ticket)
    notes = [answered_block(subject.name, field if is_row_topic(field) else context.fields.noun(field), ticket)]
    if sheet and (subject.learnt.is_ready or not isinstance(reply, str)):
        return show_next(interaction, sheet, subject.name, notes)
    return show_draft(interaction, subject, notes)


def take_typed_value(interaction: Interaction) -> bool:
    """Someone who has typed a value and then submits the modal means it as an answer."""
    for ticket, inputs in interaction.body["view"]["state"]["values"].items():
        if value := (inputs.get(Click.ANSWER, {}).get("value") or "").strip():
            answer(interaction, ticket, value)
            return True
    return False


def submit_fields(interaction: Interaction) -> None:
    if not take_typed_value(interaction):
        interaction.tell("✅ Your answers are stored, and the source's next run will go by them.")


def undo_answer(interaction: Interaction, ticket: str) -> None:
    interaction.show_working("Source", "Loading…")
    subject = questions.undo_answer(interaction.context, ticket, interaction.user)
    show_draft(interaction, subject, [section("↩️ The answer is undone.")], questions.read_ticket(ticket)[1])


def ask_for_sheet(interaction: Interaction, _: str) -> None:
    interaction.open(sheet_modal(interaction.remembering()))


def submit_sheet(interaction: Interaction) -> None:
    every = (interaction.entered().get(EVERY, {}).get("value") or "").strip()
    sheet = download(interaction.client, interaction.attached())
    count = uploaded_sites.take_sheet(interaction.context, sheet, every, interaction.asker)
    interaction.tell(f"✅ Drafting {counted(count, 'site')}. One message in the channel will show how they stand.")


def add_ready(interaction: Interaction, sheet: str) -> None:
    added = uploaded_sites.add_ready(interaction.context, sheet, interaction.user)
    told = f"✅ Added {counted(added, 'source')}. Any with no schedule can be run with `/intake run`."
    interaction.tell(told if added else "No source was added: a colleague may have just added them.")


def show_next(interaction: Interaction, sheet: str, after: str = "", notes: Sequence[Block] = ()) -> None:
    """The queue of a sheet's drafts that are not ready. `after` is the name of the one that was shown last."""
    interaction.show_working("Source", "Loading…")
    context = interaction.context
    if draft := uploaded_sites.next_to_check(context, sheet, after):
        interaction.state = ["", "", sheet]
        return show_draft(interaction, questions.subject_of(context, draft.id), [*notes, DIVIDER] if notes else [])
    report = sheet_report(context, sheet)
    trying = (
        "\nSome sites are still being tried, and the message in the channel will count them." if report.waiting else ""
    )
    blocks = [*notes, section(f"*That is the end of the queue.*\n{report.headline}{trying}")]
    buttons = sheet_buttons(report)
    interaction.show(modal("Onboard sites", [*blocks, actions(*buttons)] if buttons else blocks))
    return None


def sheet_in_hand(interaction: Interaction) -> str:
    """The sheet whose queue the person is going through, if any."""
    match interaction.state:
        case [_, _, str(sheet)]:
            return sheet
    return ""


def _for_editor(interaction: Interaction, learnt: Learnt) -> str:
    """The modal says what the comments do, so they can go if there is no room for them."""
    if len(learnt.text) > LONGEST_INPUT:
        return without_comments(learnt.text, interaction.context.fields)
    return learnt.text
