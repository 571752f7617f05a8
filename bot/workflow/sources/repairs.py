"""Mending a source after a redesign. The bot makes an offer, and only a reviewer's acceptance stores it."""

import logging
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from functools import partial

from bot.workflow.context import Context, DatabaseDown, digest_of
from bot.workflow.sources.drafts import catalogue_listings
from bot.workflow.sources.stored import definition, find_source, read_one_source, save_source
from matching.errors import BadInput, IntakeError
from matching.model.evidence import Hold, Step
from matching.model.learning import Learnt, Option, Typed
from matching.model.listing import Listing
from matching.reconcile import reconcile
from scraping.config.source import Source
from scraping.crawl.outcome import Scrape
from scraping.draft.worker import DraftWorker
from scraping.errors import Stopped
from scraping.health import Measure
from scraping.web.pacing import Turns
from storage.records.outbox import run_message_id
from storage.records.runs import Run, Status, Trigger
from storage.records.sources import RepairAttempt, SourceState

log = logging.getLogger(__name__)

LOOK_AGAIN_AFTER = timedelta(days=7)
THE_LIST = "the list"
LOOKING = "Look for a redesign"

# Each look is a process, and one change to a platform can break hundreds of sources in one sweep.
_LOOKS = Turns(4)


def mend(
    context: Context,
    state: SourceState,
    url: str = "",
    on_step: Callable[[Step], None] = lambda step: None,
    cancelled: threading.Event | None = None,
    choices: Mapping[str, int] = {},
) -> Learnt:
    """Nothing is stored."""
    return _worker(context, state, on_step, cancelled).repair(state.text, url, choices)


def answer(context: Context, name: str, offer: Learnt, field: str, given: Option | Typed | None) -> Learnt:
    """The offer with the field settled, and tried against what it was learnt from."""
    return _worker(context, find_source(context, name), lambda step: None, None).answer(offer, field, given)


def look_for_repair(
    context: Context,
    run: Run,
    scrape: Scrape,
    holds: Sequence[Hold],
    on_step: Callable[[Step], None],
    cancelled: threading.Event,
) -> None:
    """After a bad scrape. It changes nothing about the run, whatever goes wrong here."""
    state = find_source(context, run.source)
    if not _is_worth_a_look(context, state, run, scrape):
        return
    on_step(Step(LOOKING, "running"))
    offer, step = None, Step(LOOKING, "passed", "no other way to read the site was found")
    try:
        with _LOOKS.take(partial(_check_not_cancelled, cancelled)):
            learnt = mend(context, state, cancelled=cancelled)
        offer = learnt if _is_a_repair(context, state, learnt, [hold.field or THE_LIST for hold in holds]) else None
    except DatabaseDown:
        raise
    except IntakeError as failure:
        log.info("No repair was found for %r: %s", state.id, failure)
    except Exception:
        log.exception("Looking for a repair of %r crashed", state.id)
        step = Step(LOOKING, "failed")
    if cancelled.is_set():
        return
    context.store.sources.set(state.id, repair=RepairAttempt(state.basis, context.now(), offer))
    _redraw(context, state)
    on_step(step._replace(detail="a mended source is on offer") if offer else step)


def find_again(context: Context, name: str) -> bool:
    """Looks for values that a good run missed. True if a mended file is on offer, and False if none reads them anew."""
    state = find_source(context, name)
    if not state.missed:
        raise IntakeError(f"The last good run of “{state.id}” left nothing unread, so there is nothing to find.")
    if state.offer:
        return True
    learnt = mend(context, state)
    read_well = [field.name for field in learnt.fields if field.name in state.missed and field.agrees_well]
    if not (read_well and _is_a_repair(context, state, learnt, read_well)):
        return False
    context.store.sources.set(state.id, repair=RepairAttempt(state.basis, context.now(), learnt))
    return True


def offer_after(context: Context, run: Run) -> Learnt | None:
    """The offer to show on the run's message."""
    state = context.store.sources.get(run.source) if run.status.is_bad else None
    return state.offer if state else None


def standing_offer(context: Context, name: str) -> tuple[Learnt, Learnt | None]:
    """The offer, and what it was before its latest answer."""
    state = find_source(context, name)
    if state.repair and state.offer:
        return state.offer, state.repair.earlier
    raise IntakeError(f"This offer no longer stands: “{name}” has been changed, or has had a good run, since.")


def revise_offer(context: Context, name: str, was: Learnt, offer: Learnt, earlier: Learnt | None) -> bool:
    """False if the offer has been changed, or has lapsed, meanwhile."""
    state = find_source(context, name)
    unchanged = {"repair.offer.text": was.text, "repair.basis": state.basis}
    is_revised = context.store.sources.set(
        name, unchanged, repair=RepairAttempt(state.basis, context.now(), offer, earlier)
    )
    _redraw(context, state)
    return is_revised


def accept(context: Context, name: str, shown: str, by: str) -> None:
    """`shown` is a digest of the mended file, so that a reviewer accepts only what they were shown."""
    state, (offer, _) = find_source(context, name), standing_offer(context, name)
    if digest_of(offer.text) != shown:
        raise IntakeError("The offer has been changed since you opened this. Please compare once more.")
    save_source(context, read_one_source(offer.text, context.fields), by, offer.text, replacing=state.text)
    context.store.sources.set(name, repair=None)
    _redraw(context, state)
    # The reviewer was told which fields are lost, and the list may be paged anew. Neither must hold the next run.
    context.store.sources.set(name, good_runs=[good._replace(lists=()) for good in map(Measure.load, state.good_runs)])
    expect_blanks(context, name, {field.name for field in offer.fields if field.left_out})


def expect_blanks(context: Context, name: str, fields: Collection[str]) -> None:
    """A reviewer has agreed that these are no longer read, so the next run is not held for them."""
    good_runs = [
        good._replace(filled={field: share for field, share in good.filled.items() if field not in fields})
        for good in map(Measure.load, find_source(context, name).good_runs)
    ]
    context.store.sources.set(name, good_runs=good_runs)


def _worker(
    context: Context, state: SourceState, on_step: Callable[[Step], None], cancelled: threading.Event | None
) -> DraftWorker:
    """It learns from the last good scrape, or from the catalogue if there has been none."""
    source = definition(context, state)
    if state.snapshot:
        scraped = [one for one in context.store.files.get_snapshot(state.snapshot).listings(state.id) if one.name]
        known = _with_missed_values(context, state, scraped)
    else:
        known = catalogue_listings(context, state.id)
    if not known:
        raise BadInput(
            f"“{state.id}” has had no good scrape and has no listings in the catalogue, so there is nothing to learn "
            "from. Draft it again with “intake source detect URL”."
        )
    return DraftWorker(
        context.scraper, known, source.rules(), context.today(), on_step, cancelled, source.limits.minutes
    )


def _with_missed_values(context: Context, state: SourceState, scraped: list[Listing]) -> list[Listing]:
    """A value that the last good run missed is known only from the catalogue.

    After a bad run it is left out, since it may be gone for good and would count against a sound repair.
    """
    source = definition(context, state)
    missed = state.missed.keys() & _ways_of_reading(source).keys()
    if not missed or state.last_status is not Status.OK:
        return scraped
    results = reconcile(scraped, catalogue_listings(context, state.id), rules=source.rules())
    stored = {result.site.id: result.catalogue for result in results if result.site and result.catalogue}
    return [
        one.with_values({field: one.value(field) or stored.get(one.id, one).value(field) for field in missed})
        for one in scraped
    ]


def _check_not_cancelled(cancelled: threading.Event) -> None:
    if cancelled.is_set():
        raise Stopped("The run was cancelled")


def _redraw(context: Context, state: SourceState) -> None:
    """Scheduled retries post nothing new, so the offer also stands on the message that first told of the trouble."""
    for run_id in {state.alert_run, state.last_run} - {""}:
        context.store.outbox.touch(run_message_id(run_id))
        context.message_owed.set()


def _is_worth_a_look(context: Context, state: SourceState, run: Run, scrape: Scrape) -> bool:
    """A site that is down or turning us away is left alone, and so is one that was looked at lately."""
    source = definition(context, state)
    if scrape.was_turned_away or run.upload or source.job or source.kind == "sheet" or not state.snapshot:
        return False
    if run.trigger is Trigger.TERMINAL:  # It has `intake source repair`.
        return False
    if not state.repair or state.repair.basis != state.basis or context.now() - state.repair.at > LOOK_AGAIN_AFTER:
        return True
    return run.trigger is Trigger.PERSON and not state.repair.offer


def _is_a_repair(context: Context, state: SourceState, learnt: Learnt, broken: Collection[str]) -> bool:
    """It must read anew what went wrong. Courses that have really gone, or a fee no longer shown, are no redesign."""
    old, new = definition(context, state), read_one_source(learnt.text, context.fields)
    if learnt.found < learnt.known * (1 - old.limits.drop_percent / 100) or (learnt.trial and learnt.trial.faults):
        return False
    before, after = _ways_of_reading(old), _ways_of_reading(new)
    changed = {key for key, way in after.items() if way != before.get(key)}
    changed |= {question.field for question in learnt.questions if question.options}
    return not changed.isdisjoint(broken) if broken else bool(changed)


def _ways_of_reading(source: Source) -> dict[str, object]:
    """How the source reads each field, and the list as a whole."""
    on_list, on_pages = source.fields.given(), source.detail.fields.given() if source.detail else {}
    ways: dict[str, object] = {name: (on_list.get(name), on_pages.get(name)) for name in on_list | on_pages}
    rest = source.model_dump(exclude={"fields", "detail"})
    return ways | {THE_LIST: (rest, source.detail and source.detail.item, ways.get("name"), ways.get("url"))}
