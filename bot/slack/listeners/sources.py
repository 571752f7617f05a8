"""Setting up, editing, mending, scheduling and handing over sources."""

from bot.slack.ids import NEW_OWNER, OLD_OWNER, SOURCES
from bot.slack.interaction import Interaction
from bot.slack.listeners.drafts import show_again, show_draft, show_next, take_typed_value
from bot.slack.views.blocks import Block, modal, section, working
from bot.slack.views.queue import source_choices
from bot.slack.views.source_modals import (
    accepted_modal,
    hand_over_modal,
    handed_over_modal,
    preview_blocks,
    problem_block,
    source_modal,
)
from bot.slack.views.sources import source_post, sources_post
from bot.slack.views.text import marked_up, safe
from bot.workflow.context import digest_of
from bot.workflow.reports.history import rules_kept
from bot.workflow.reports.status import source_report, source_reports
from bot.workflow.runs.requests import request_run
from bot.workflow.sources import owners, questions, repairs
from bot.workflow.sources import stored as sources
from bot.workflow.sources.drafts import preview
from bot.workflow.sources.stored import QUOTES
from matching.errors import BadInput, IntakeError


def show(interaction: Interaction, name: str) -> None:
    if not name:
        return interaction.tell(sources_post(source_reports(interaction.context)))
    source = source_report(interaction.context, name)
    asked = questions.known_questions(interaction.context, source.name)
    return interaction.tell(source_post(source, asked, rules_kept(interaction.context, source.name)))


def turn_page(interaction: Interaction, start: int) -> None:
    interaction.tell(sources_post(source_reports(interaction.context), start), replace=True)


def open_hand_over(interaction: Interaction, source: str = "") -> None:
    interaction.open(hand_over_modal(source, interaction.remembering()))


def search(interaction: Interaction) -> None:
    interaction.ack(
        options=source_choices(owners.sources_named(interaction.context, interaction.body.get("value", "")))
    )


def hand_over(interaction: Interaction) -> None:
    entered = interaction.entered()
    names = [choice["value"] for choice in entered.get(SOURCES, {}).get("selected_options") or ()]
    old, new = (entered.get(block, {}).get("selected_user") or "" for block in (OLD_OWNER, NEW_OWNER))
    interaction.show(handed_over_modal(owners.hand_over(interaction.context, names, old, new, interaction.user), new))


def add(interaction: Interaction, text: str) -> None:
    """The text is an address, perhaps with the source's name after it, and `= VALUE` for its catalogue value."""
    url, _, rest = text.partition(" ")
    name, _, value = (part.strip(f"{QUOTES} ") for part in rest.partition("="))
    interaction.open(working("Source", f"Looking for the course list at {safe(sources.shown(url))}…"))
    if name:
        sources.check_name_is_free(interaction.context, name, editing="")
    draft = questions.draft_new(interaction.context, url, {"name": name, "catalogue_value": value})
    show_draft(interaction, draft, _tested(interaction, draft.learnt.text))


def edit(interaction: Interaction, name: str) -> None:
    interaction.open(working("Source", "Loading…"))
    state = sources.find_source(interaction.context, name)
    interaction.show(source_modal(sources.shown_file(state.text), [], interaction.remembering(state.id)))


def test(interaction: Interaction) -> None:
    interaction.show(working("Source", "Reading the site…"))
    _show_editor(interaction, _tested(interaction, interaction.typed()), *interaction.state[:2])


def save(interaction: Interaction, editing: str, ticket: str = "", sheet: str = "") -> None:
    """`ticket` is that of the draft that the modal showed, and `sheet` the one whose queue it was in."""
    if take_typed_value(interaction):
        return
    context = interaction.context
    try:
        draft = questions.as_shown(context, ticket) if ticket else None
        text = interaction.typed() or (draft.learnt.text if draft else "")
        source = sources.read_one_source(text, context.fields)
        sources.check_name_is_free(context, source.name, editing)
        sources.save_source(context, source, interaction.user, text, replacing=None if editing else "")
    except BadInput as fault:
        _show_editor(interaction, [problem_block(str(fault))], editing, ticket)
        return
    if draft:
        questions.mark_added(context, draft)
    saved = f"✅ Saved {_line(interaction, source.name)}"
    if draft and sheet:
        show_next(interaction, sheet, draft.name, [section(saved)])
    else:
        interaction.show(modal("Source", [section(f"{saved}\nRun it now with `/intake run {safe(source.name)}`.")]))


def schedule(interaction: Interaction, text: str) -> None:
    state, words = sources.split_source(interaction.context, text)
    if words:
        sources.set_schedule(interaction.context, state, words, interaction.user)
    interaction.tell(_line(interaction, state.id))


def pause(interaction: Interaction, name: str, paused: bool = True) -> None:
    sources.set_paused(interaction.context, sources.find_source(interaction.context, name), paused, interaction.user)
    interaction.tell(_line(interaction, name) + ("" if paused else " · resumed"))


def resume(interaction: Interaction, name: str) -> None:
    pause(interaction, name, paused=False)


def compare_repair(interaction: Interaction, name: str) -> None:
    interaction.open(working("Mended source", "Loading…"))
    show_draft(interaction, questions.subject_of(interaction.context, questions.REPAIR + name))


def find_again(interaction: Interaction, name: str) -> None:
    """A mended file if one reads the missed values, and otherwise the questions about its fields."""
    context = interaction.context
    interaction.open(working("Source", f"Reading the site of *{safe(name)}*…"))
    if repairs.find_again(context, name):
        show_draft(interaction, questions.subject_of(context, questions.REPAIR + name))
    else:
        note = section("No better way to read the unread values was found. The site may no longer show them.")
        worst = next(iter(sources.find_source(context, name).missed), "")
        show_draft(interaction, questions.check_fields(context, name), [note], worst)


def accept_repair(interaction: Interaction, name: str, shown: str) -> None:
    if take_typed_value(interaction):
        return
    repairs.accept(interaction.context, name, shown, interaction.user)
    request = request_run(interaction.context, name, asker=interaction.asker)
    interaction.show(accepted_modal(name, request.is_new))


def restore(interaction: Interaction, name: str, shown: str) -> None:
    state = sources.find_source(interaction.context, name)
    if digest_of(state.text) != shown:  # A second click would swap the files back.
        raise IntakeError(f"“{name}” has been changed since this was shown. See “/intake sources {name}”.")
    sources.restore_source(interaction.context, state, interaction.user)
    interaction.tell(f"✅ *{safe(name)}* has its earlier file again.")


def _line(interaction: Interaction, name: str) -> str:
    return marked_up(source_report(interaction.context, name).line)


def _tested(interaction: Interaction, text: str) -> list[Block]:
    context = interaction.context
    try:
        text = sources.with_its_keys(context, sources.read_one_source(text, context.fields).name, text)
        return preview_blocks(preview(context.scraper, sources.read_one_source(text, context.fields)))
    except BadInput as fault:
        return [problem_block(str(fault))]


def _show_editor(interaction: Interaction, notes: list[Block], editing: str, ticket: str = "") -> None:
    """Again, with what the person has typed."""
    if ticket:
        show_again(interaction, ticket, notes)
    else:
        interaction.show(source_modal(interaction.typed(), notes, interaction.remembering(editing)))
