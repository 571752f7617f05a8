"""What is told of a run, and of many runs at once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.workflow.reports.text import Person, Prose, Section, Strong, Text, Tone, When, joined
from bot.workflow.sources.stored import shown
from bot.workflow.words import counted, values_of, with_cautions
from matching.fields.registry import Fields
from matching.model.finding import FeeChange, FindingKind
from matching.model.learning import Learnt
from matching.model.result import Outcome
from storage.records.findings import FindingSummary
from storage.records.runs import Run, Status, Trigger
from storage.records.sources import Backlog, Loss

NOTHING_CHANGED = "Nothing was deleted, and no finding was opened or closed."
LOSS_EXPLAINED = "The catalogue keeps these values, but they are no longer checked. This is said only once."
EXAMPLES_OF_A_LOSS = 3
SOURCES_IN_BRIEF = 10
LARGEST_FEE_CHANGES = 10
_STATES = {
    Status.QUEUED: "waiting to start",
    Status.RUNNING: "running",
    Status.OK: "done",
    Status.HELD: "held, because the scrape looks broken",
    Status.FAILED: "failed",
    Status.CANCELLED: "cancelled",
}


class StepReport(NamedTuple):
    state: str
    text: str


class RunReport(NamedTuple):
    id: str
    source: str
    status: str
    state: str
    """The status in words."""
    headline: str
    """Empty unless it has reconciled."""
    has_unread: bool
    steps: Sequence[StepReport]
    reasons: Sequence[str]
    """Why it was held, or failed."""
    warnings: Sequence[str]
    waiting: Text
    """What is open for its source, if anything is."""
    origin: Text
    """Who asked for it, and when."""
    can_cancel: bool
    can_retry: bool
    acceptance: str
    """For a held run, what a reviewer would be saying by accepting it."""
    offer: Learnt | None


class RunsSummary(NamedTuple):
    """Only a source's latest run counts towards `headline` and `stopped`."""

    size: int
    ended: int
    has_bad: bool
    running: Sequence[str]
    good: Sequence[str]
    """The names of the sources that left nothing unread."""
    headline: str
    approved: str
    stopped: Sequence[tuple[str, Text]]
    """The status and the story of each that ended with no result."""
    found: Section
    unread: Section


def run_report(run: Run, owner: str = "", offer: Learnt | None = None) -> RunReport:
    return RunReport(
        run.id,
        run.source,
        run.status.value,
        state="recovered" if run.recovered else _STATES[run.status],
        headline=runs_headline([run]) if run.counts else "",
        has_unread=bool(run.unread),
        steps=_steps(run),
        reasons=[shown(reason) for reason in run.reasons],
        warnings=run.warnings,
        waiting=_waiting(run) if run.status is Status.OK else "",
        origin=_origin(run, owner),
        can_cancel=not run.status.ended,
        can_retry=run.status.is_bad,
        acceptance=_acceptance(run),
        offer=offer,
    )


def runs_summary(runs: Sequence[Run]) -> RunsSummary:
    ended = [run for run in runs if run.status.ended]
    latest = {run.source: run for run in ended}.values()
    reconciled = [run for run in latest if run.counts]
    busiest = sorted((run for run in ended if run.opened), key=lambda run: -sum(run.opened.values()))
    found = [f"{run.source}: {counted(sum(run.opened.values()), 'finding')}" for run in busiest]
    unread: list[Text] = [[Strong(run.source), f": {run.unread}"] for run in latest if run.unread]
    approved = sum(run.approved for run in ended)
    return RunsSummary(
        len(runs),
        len(ended),
        has_bad=any(run.status.is_bad for run in ended),
        running=[run.source for run in runs if run.status is Status.RUNNING],
        good=list(dict.fromkeys(run.source for run in ended if run.status is Status.OK and not run.unread)),
        headline=runs_headline(reconciled) if reconciled else "",
        approved=approved_in_words(approved) if approved else "",
        stopped=[(run.status.value, _why_stopped(run)) for run in latest if run.status is not Status.OK],
        found=Section(Strong("Found this time"), items=found, brief=SOURCES_IN_BRIEF),
        unread=Section(Strong("Unread values"), items=unread, tone=Tone.WARNING),
    )


def runs_headline(runs: Sequence[Run]) -> str:
    """What the runs left for a person, and what they could not read."""
    unread = [run.unread for run in runs if run.unread]
    if not unread:
        return _left_to_review(runs)
    what = unread[0] if len(runs) == 1 else f"some values of {counted(len(unread), 'source')}"
    return f"{_left_to_review(runs)} Could not read {what}."


def approved_in_words(changes: int) -> str:
    return f"Standing approvals confirmed {counted(changes, 'change')}"


def largest_fee_changes(findings: Iterable[FindingSummary]) -> tuple[FeeChange, ...]:
    changes = dict.fromkeys(FeeChange(**finding.fee_change) for finding in findings if finding.fee_change)
    return tuple(sorted(changes, key=lambda change: -change.size)[:LARGEST_FEE_CHANGES])


def sizes_by_kind(backlog: Iterable[Backlog]) -> dict[str, int]:
    sizes = Counter[str]()
    for part in backlog:
        sizes[part.kind] += part.size
    return dict(sizes)


def loss_section(source: str, losses: Sequence[Loss], fields: Fields) -> Section:
    """The notice of values that were read before, and are not any more."""
    lost = values_of({loss.field: loss.size for loss in losses}, fields)
    examples = list(dict.fromkeys(name for loss in losses for name in loss.examples))[:EXAMPLES_OF_A_LOSS]
    heading: Text = [Strong(source), f": earlier runs read {lost}, and this one could not."]
    return Section(heading, [["Among them: ", joined("; ", *examples), "."]], tone=Tone.WARNING)


def _left_to_review(runs: Sequence[Run]) -> str:
    """Listings that have expired or been answered are not counted, run after run."""
    matched = f"{counted(sum(run.counts.get(Outcome.MATCHED, 0) for run in runs), 'listing')} matched"
    if any(run.counts and run.to_review is None for run in runs):
        return matched
    kinds = sum((Counter(run.to_review) for run in runs), Counter[str]())
    if not kinds:
        return f"Nothing to review. {matched}."
    each = " · ".join(f"{kinds[kind]:,} {kind}" for kind in FindingKind if kinds[kind])
    cautions = with_cautions(sum(run.cautions for run in runs))
    return f"{counted(kinds.total(), 'finding')} to review{cautions}: {each}. {matched}."


def _steps(run: Run) -> list[StepReport]:
    reports = []
    for step in run.steps:
        is_told_elsewhere = step.state == "failed" and run.reasons
        text = f"{step.name}: {step.detail}" if step.detail and not is_told_elsewhere else step.name
        reports.append(StepReport(step.state, text))
    return reports


def _waiting(run: Run) -> Text:
    waiting = run.asked if run.to_review is None else sum(run.to_review.values())
    fresh = sum(run.opened.values())
    if not waiting:
        return ""
    if not fresh:
        return "This run found nothing new. What is open is from earlier runs."
    earlier = f", and {waiting - fresh:,} from earlier runs" if waiting > fresh else ""
    return [f"There {'is' if fresh == 1 else 'are'} ", Strong(counted(fresh, "finding")), f" from this run{earlier}."]


def _origin(run: Run, owner: str) -> Text:
    parts: list[Text] = [
        "Scheduled" if run.trigger is Trigger.SCHEDULE else ["Asked for by ", Person(run.by)],
        When(run.requested_at),
    ]
    if run.status is Status.CANCELLED:
        parts.append(["cancelled by ", Person(run.cancelled_by)])
    if owner and (run.status.is_bad or run.opened):
        parts.append(["owner ", Person(owner)])
    return joined(" · ", *parts, f"run {run.id}")


def _acceptance(run: Run) -> str:
    if run.status is not Status.HELD:
        return ""
    return "Accept the drop as real" if all(hold.sign == "drop" for hold in run.holds) else "Accept as real"


def _why_stopped(run: Run) -> Text:
    reasons = Prose(shown(" ".join(run.reasons))) if run.reasons else ""
    return joined(": ", [Strong(run.source), f" {run.status}"], reasons)
