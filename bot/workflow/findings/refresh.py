"""Keeps a source's stored findings in step with its comparison.

A run does this after scraping, and every decision does it before and after writing. That one rule is what
closes a finding that fixed itself, and what stops an outdated card from writing.
"""

from collections.abc import Iterator
from dataclasses import replace

from bot.workflow.context import Context, digest_of
from bot.workflow.decisions.promises import DryRun
from bot.workflow.findings.comparison import SourceComparison, compare_source
from matching.model.finding import ASKED, Finding, FindingState
from matching.model.listing import Note
from matching.questions.changes import changes_confirmed
from storage.records.findings import FindingSummary
from storage.records.table import plain


def refresh_findings(context: Context, source: str, after: str = "") -> SourceComparison:
    """Open, update and close the source's findings. The caller holds the source's lease.

    A question that follows from the batch named by `after` keeps that batch's answer on its card.
    """
    store, current = context.store, compare_source(context, source)
    if store.sources.set(source, {"stamp": {"$ne": current.stamp}}, stamp=""):
        stored = {summary.id: summary for summary in store.findings.summaries_of_source(source)}
        changed = list(_changed(context, current, stored, after))
        gone = [
            summary.id
            for summary in stored.values()
            if summary.state in ASKED
            and summary.id not in current.findings
            and current.unknown.isdisjoint(summary.handles)
        ]
        # A listing that a reviewer kept has come back, so it will be news if it goes again.
        matched = (result.catalogue for result in current.matches.values())
        if returned := [(each.id, each.intake) for each in matched if each and each.note == Note.KEPT]:
            store.decisions.forget_kept(source, returned)
        store.findings.save(changed)
        store.findings.close(gone, context.now())
        store.outbox.touch_showing([*gone, *(finding.id for finding, _ in changed if finding.id in stored)])
        store.sources.set(
            source,
            stamp=current.stamp,
            promised_with=context.catalogue_settings(),
            backlog=store.findings.backlog(source),
        )
        context.message_owed.set()
    return current


def _changed(
    context: Context, current: SourceComparison, stored: dict[str, FindingSummary], after: str
) -> Iterator[tuple[Finding, dict[str, object]]]:
    now, dry_run = context.now(), DryRun(context, current)
    for finding in current.findings.values():
        finding = replace(finding, promises=dry_run.promises(finding))
        in_group = dry_run.promise_in_group(finding) if finding.result.plausible else finding.promises[0]
        old, result = stored.get(finding.id), finding.result
        is_back = old is not None and old.state not in (FindingState.OPEN, finding.state)
        if old and old.alone and not is_back:
            finding = replace(finding, group="")
        wording = digest_of(
            finding.fingerprint,
            finding.version,
            finding.kind,
            finding.group,
            finding.due,
            finding.caution,
            finding.promises,
            in_group,
            result,
        )
        if old and (old.wording, old.state) == (wording, finding.state):
            continue
        extra: dict[str, object] = {
            "wording": wording,
            "handles": current.handles(result.listing),
            "effects": [effect.does for effect in in_group],
            "moves": plain(changes_confirmed(finding, current.rules.fields, current.today, in_group=True)),
            "promised": digest_of(finding.promises, in_group),
            "changed": [*result.differences],
        }
        if is_back:
            extra["alone"] = False
        if not old or is_back or old.fingerprint != finding.fingerprint:
            extra |= {"opened_at": now, "counted_by": "", "posted_by": "", "snoozed": {}}
            if old and old.answer and old.answer["batch"] != after:
                extra["answer"] = None
        yield finding, extra
