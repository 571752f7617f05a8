"""Onboarding a sheet of sites that was handed over in Slack.

Each row is stored as a waiting draft before any site is read. So whichever process is running goes on with the rest,
and one message in the channel tells how they all stand.
"""

import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from uuid import uuid4

from bot.workflow.context import Context
from bot.workflow.outbox.messages import Asker, owe_file, owe_parent
from bot.workflow.sources import questions
from bot.workflow.sources.onboarding import already_added, draft_all, onboarding_workbook, read_sites
from bot.workflow.sources.stored import TakenNames, read_one_source, save_source, shown
from matching.errors import BadInput
from scraping.config.credentials import TYPED_IS_REFUSED, holds_credential
from storage.records.drafts import Draft, Drafted, Readiness, Site
from storage.records.leases import LeaseUnavailable
from storage.records.outbox import Topic

SITES_AT_ONCE = 4
"""Each is a process, which gives way to clicks."""
SITES_IN_A_ROUND = 200


def take_sheet(context: Context, data: bytes, every: str, asker: Asker) -> int:
    """Returns how many sites it lists. A row that was drafted before keeps its draft, with any answers."""
    sites, sheet = read_sites(data, every=every), f"sites:{uuid4().hex}"
    drafts, taken = context.store.drafts, TakenNames(context)
    earlier = {draft.id: draft for draft in drafts.get_many(map(questions.draft_id, sites))}
    for draft in earlier.values():
        drafts.list_in(draft.id, sheet)
    new = []
    for site in sites:
        was = earlier.get(questions.draft_id(site))
        if not (was and was.drafted.learnt and (was.drafted.readiness is Readiness.ADDED) == (site.name in taken)):
            sheets = (*was.sheets, sheet) if was else (sheet,)
            new.append(Draft(questions.draft_id(site), site.name, context.now(), _at_first(site, taken), sheets))
    drafts.put(new)
    owe_parent(context, sheet, Topic.ONBOARDING, {}, asker)
    _owe_workbooks(context, [sheet])
    return len(sites)


def draft_waiting(context: Context, stopping: threading.Event) -> None:
    """One process does this at a time. A site that it has not finished when it stops is still waiting for the next."""
    drafts = context.store.drafts
    if not drafts.waiting(limit=1):
        return
    with suppress(LeaseUnavailable), context.store.leases.hold("drafting"):
        waiting = drafts.waiting(SITES_IN_A_ROUND)
        with closing(draft_all(context, [draft.drafted for draft in waiting], SITES_AT_ONCE, stopping)) as finished:
            for drafted in finished:
                draft = next(each for each in waiting if each.drafted.site == drafted.site)
                questions.advance(context, draft, drafted, draft.earlier)
                _owe_workbooks(context, questions.get_draft(context, draft.id).sheets)


def add_ready(context: Context, sheet: str, by: str) -> int:
    """Returns how many sources were added. One that has been added meanwhile is never replaced."""
    taken, added = TakenNames(context), 0
    for draft in context.store.drafts.in_sheet(sheet, Readiness.READY):
        site, _, _, learnt = draft.drafted
        assert learnt
        if not (outcome := already_added(site, taken)):
            try:
                save_source(context, read_one_source(learnt.text, context.fields), by, learnt.text, taken, replacing="")
                outcome, added = draft.drafted._replace(readiness=Readiness.ADDED), added + 1
            except BadInput as fault:
                outcome = already_added(site, TakenNames(context)) or Drafted(site, Readiness.CHECK, str(fault), learnt)
        questions.advance(context, draft, outcome)
    return added


def next_to_check(context: Context, sheet: str, after: str) -> Draft | None:
    """They come in the order of their names."""
    taken = TakenNames(context)
    while found := context.store.drafts.in_sheet(sheet, Readiness.CHECK, after, limit=1):
        if not (added := already_added(found[0].drafted.site, taken)):
            return found[0]
        questions.advance(context, found[0], added)
    return None


def _at_first(site: Site, taken: TakenNames) -> Drafted:
    if holds_credential(site.url):
        return Drafted(site._replace(url=shown(site.url)), Readiness.CANNOT, f"url: {TYPED_IS_REFUSED}.")
    return already_added(site, taken) or Drafted(site, Readiness.WAITING)


def _owe_workbooks(context: Context, sheets: Iterable[str]) -> None:
    """Each goes into its message's thread, once every site has been tried."""
    store = context.store
    for message in store.outbox.get_many(sheets):
        if not message.about.get("is_finished") and not store.drafts.in_sheet(message.id, Readiness.WAITING, limit=1):
            workbook = onboarding_workbook([draft.drafted for draft in store.drafts.of_sheet(message.id)], {}, context)
            owe_file(context, message, store.files.put("sites.xlsx", workbook, context.now()), "onboarding.xlsx")
            store.outbox.set(message.id, about={"is_finished": True})
