"""Keeps a source's stored findings in step with its comparison.

A run does this after scraping, and every decision does it before and after writing. That one rule is what
closes a finding that fixed itself, and what stops an outdated card from writing.
"""

from collections.abc import Iterator
from dataclasses import replace

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.comparison import SourceComparison, compare_source
from bot.workflow.findings.questions import differences
from matching.model.finding import Finding, FindingState
from storage.records.findings import FindingSummary

ASKED = (FindingState.OPEN, FindingState.PENDING)


def refresh_findings(context: Context, source: str, after: str = "") -> SourceComparison:
    """Open, update and close the source's findings. The caller holds the source's lease.

    A question that follows from the batch named by `after` keeps that batch's answer on its card.
    """
    store, current = context.store, compare_source(context, source)
    if store.sources.set(source, {"stamp": {"$ne": current.stamp}}, stamp=""):
        stored = {standing.id: standing for standing in store.findings.summaries_of_source(source)}
        changed = list(_changed(context, current, stored, after))
        gone = [
            standing.id
            for standing in stored.values()
            if standing.state in ASKED
            and standing.id not in current.findings
            and current.unknown.isdisjoint(standing.handles)
        ]
        store.findings.save(changed)
        store.findings.close(gone, context.now())
        store.outbox.touch_showing([*gone, *(finding.id for finding, _ in changed if finding.id in stored)])
        store.sources.set(source, stamp=current.stamp, backlog=store.findings.backlog(source))
        context.message_owed.set()
    return current


def _changed(
    context: Context, current: SourceComparison, stored: dict[str, FindingSummary], after: str
) -> Iterator[tuple[Finding, dict[str, object]]]:
    now = context.now()
    for finding in current.findings.values():
        old, result = stored.get(finding.id), finding.result
        is_back = old is not None and old.state not in (FindingState.OPEN, finding.state)
        if old and old.alone and not is_back:
            finding = replace(finding, group="")
        wording = digest_of(finding.fingerprint, finding.kind, finding.group, finding.due, result)
        if old and (old.wording, old.state) == (wording, finding.state):
            continue
        extra: dict[str, object] = {
            "wording": wording,
            "handles": current.handles(result.listing),
            "changed": [*differences(result)],
        }
        if is_back:
            extra["alone"] = False
        if not old or is_back or old.fingerprint != finding.fingerprint:
            extra |= {"opened_at": now, "counted_by": "", "posted_by": "", "snoozed": {}}
            if old and old.answer and old.answer["batch"] != after:
                extra["answer"] = None
        yield finding, extra
