"""Setting up, editing, mending, scheduling and handing over sources."""

from bot.slack.ids import NEW_OWNER, OLD_OWNER, SOURCES
from bot.slack.interaction import Interaction
from bot.slack.views.blocks import modal, section, working
from bot.slack.views.queue import source_choices
from bot.slack.views.source_modals import (
    LONGEST_INPUT,
    accepted_modal,
    hand_over_modal,
    handed_over_modal,
    repair_modal,
    source_modal,
)
from bot.slack.views.sources import source_post, sources_post
from bot.slack.views.text import marked_up, safe
from bot.workflow.context import digest_of
from bot.workflow.reports.history import rules_kept
from bot.workflow.reports.status import source_report, source_reports
from bot.workflow.runs.requests import request_run
from bot.workflow.sources import drafts, owners, repairs
from bot.workflow.sources import stored as sources
from bot.workflow.sources.drafts import learn_source
from bot.workflow.sources.stored import QUOTES
from matching.errors import BadInput, IntakeError
from matching.model.learning import Learnt


def show(interaction: Interaction, name: str) -> None:
    if not name:
        return interaction.tell(sources_post(source_reports(interaction.context)))
    source = source_report(interaction.context, name)
    return interaction.tell(source_post(source, rules_kept(interaction.context, source.name)))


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
    learnt = learn_source(interaction.context, url, {"name": name, "catalogue_value": value})
    draft = learnt.text
    if len(draft) > LONGEST_INPUT:  # The modal says what the comments do.
        draft = sources.without_comments(draft, interaction.context.fields)
    _show_tested(interaction, draft, editing="", learnt=learnt)


def edit(interaction: Interaction, name: str) -> None:
    interaction.open(working("Source", "Loading…"))
    state = sources.find_source(interaction.context, name)
    interaction.show(source_modal(sources.shown(state.text), None, interaction.remembering(state.id)))


def test(interaction: Interaction) -> None:
    interaction.show(working("Source", "Reading the site…"))
    _show_tested(interaction, interaction.typed(), editing=interaction.state[0])


def save(interaction: Interaction, editing: str) -> None:
    text = interaction.typed()
    try:
        source = sources.read_one_source(text, interaction.context.fields)
        sources.check_name_is_free(interaction.context, source.name, editing)
        sources.save_source(interaction.context, source, interaction.user, text)
    except BadInput as fault:
        interaction.show(source_modal(text, None, interaction.remembering(editing), str(fault)))
        return
    line = _line(interaction, source.name)
    interaction.show(modal("Source", [section(f"✅ Saved {line}\nRun it now with `/intake run {safe(source.name)}`.")]))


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
    offer = repairs.standing_offer(interaction.context, name)
    interaction.show(repair_modal(name, offer, interaction.remembering(name, repairs.offer_id(offer))))


def accept_repair(interaction: Interaction, name: str, shown: str) -> None:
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


def _show_tested(interaction: Interaction, text: str, editing: str, learnt: Learnt | None = None) -> None:
    try:
        preview, problem = (
            drafts.preview(interaction.context.scraper, sources.read_one_source(text, interaction.context.fields)),
            "",
        )
    except BadInput as fault:
        preview, problem = None, str(fault)
    interaction.show(source_modal(text, preview, interaction.remembering(editing), problem, learnt))
