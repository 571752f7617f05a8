"""Notes the fee changes that a manager should hear of, from what a plan really writes."""

from bot.workflow.plans.planner import Plan
from matching.fields.registry import Fields, offering_of
from matching.model.decision import Choice, LargeFeeChange
from matching.model.finding import Finding
from matching.questions.changes import ROUTINE_RISE
from storage.catalogue.editor import Editor
from storage.catalogue.paths import after_write


def large_fee_change(
    plan: Plan, finding: Finding, choice: Choice, editor: Editor, fields: Fields
) -> LargeFeeChange | None:
    """A move of over 10%, or any with a caution. A copy for a new intake is set against its original.

    The editor must still hold the plan's edits.
    """
    for write in plan.writes:
        before = editor.before_the_edits(plan.copies.id if write.inserts and plan.copies else str(write.id))
        if not before:
            continue
        after = dict(write.after) if write.inserts else after_write(before, write)
        stored, written = editor.listings_in(before)[0], editor.listings_in(after)[0]
        old, new, offering = stored.value("fee"), written.value("fee"), offering_of(written, stored)
        if old == new:
            continue
        share, caution = fields["fee"].relative_change(old, new, offering), fields["fee"].doubt(old, new, offering)
        # Some cautions rest on what the site said, which the stored values no longer show.
        # They say nothing about a fee that the reviewer typed in its place.
        if "fee" in finding.result.changes and "fee" not in dict(choice.corrections):
            caution = finding.caution or caution
        if caution or round(abs(share or 0), 9) > ROUTINE_RISE:
            return LargeFeeChange(old, new, share, caution)
    return None
