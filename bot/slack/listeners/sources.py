"""Setting up, editing and scheduling sources."""

from bot.slack.ids import FIELD
from bot.slack.views.blocks import modal, section
from bot.slack.views.modals import source_modal, working
from bot.slack.views.status import source_line, source_post, sources_post
from bot.slack.views.text import safe
from bot.slack.visit import Visit
from bot.workflow import previews, sources
from bot.workflow.history import rules_kept
from bot.workflow.status import health
from matching.errors import BadInput


def show(visit: Visit, name: str) -> None:
    if not name:
        return visit.tell(sources_post(health(visit.context)))
    state = sources.find_source(visit.context, name)
    return visit.tell(source_post(state, rules_kept(visit.context, state.id)))


def add(visit: Visit, url: str) -> None:
    visit.open(working("Source", f"Looking for the course list at {safe(url)}…"))
    _show_tested(visit, previews.detect(visit.context.scraper, url if "://" in url else f"https://{url}"), editing="")


def edit(visit: Visit, name: str) -> None:
    visit.open(working("Source", "Loading…"))
    state = sources.find_source(visit.context, name)
    visit.show(source_modal(state.text, None, visit.remembering(state.id)))


def test(visit: Visit) -> None:
    visit.show(working("Source", "Reading the site…"))
    _show_tested(visit, _typed(visit), editing=visit.state[0])


def save(visit: Visit, editing: str) -> None:
    text = _typed(visit)
    try:
        source = sources.read_one_source(text)
        sources.check_name_is_free(visit.context, source.name, editing)
        sources.save_source(visit.context, source, visit.user, text)
    except BadInput as fault:
        return visit.show(source_modal(text, None, visit.remembering(editing), str(fault)))
    line = source_line(sources.find_source(visit.context, source.name))
    return visit.show(
        modal("Source", [section(f"✅ Saved {line}\nRun it now with `/intake run {safe(source.name)}`.")])
    )


def schedule(visit: Visit, text: str) -> None:
    state, words = sources.split_source(visit.context, text)
    if words:
        sources.set_schedule(visit.context, state, words, visit.user)
    visit.tell(source_line(sources.find_source(visit.context, state.id)))


def pause(visit: Visit, name: str, paused: bool = True) -> None:
    sources.set_paused(visit.context, sources.find_source(visit.context, name), paused, visit.user)
    visit.tell(source_line(sources.find_source(visit.context, name)) + ("" if paused else " · resumed"))


def resume(visit: Visit, name: str) -> None:
    pause(visit, name, paused=False)


def _typed(visit: Visit) -> str:
    return str(visit.entered()[FIELD]["value"] or "")


def _show_tested(visit: Visit, text: str, editing: str) -> None:
    try:
        preview, problem = previews.preview(visit.context.scraper, sources.read_one_source(text)), ""
    except BadInput as fault:
        preview, problem = None, str(fault)
    visit.show(source_modal(text, preview, visit.remembering(editing), problem))
