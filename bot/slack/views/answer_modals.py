"""The modals behind a card's menu."""

from bot.slack.ids import Form
from bot.slack.views.blocks import Block, field, modal, option, section, small
from bot.slack.views.text import safe
from matching.fields.registry import Fields
from matching.model.finding import Action, Finding, FindingKind, Roster

REASON = "_reason"
"""Its block's id. No field can have this name."""
LONGEST_REASON, LONGEST_VALUE = 300, 2000


def correction_modal(finding: Finding, fields: Fields, state: object) -> Block:
    result, site = finding.result, finding.result.listing
    names = result.changes if finding.kind is FindingKind.MODIFIED else site.values
    inputs = [
        field(fields.label(name), _text_input(LONGEST_VALUE, site.value(name)), block_id=name, optional=True)
        for name in names
    ]
    effect = "What you type is written in place of the site's value, which is not asked about again until it changes."
    blocks = [section(f"*{safe(site.name)}*"), *inputs, _reason_input(optional=True), small(effect)]
    return modal("Correct a value", blocks, Form.CORRECTION, "Confirm", state)


def rename_modal(finding: Finding, promise: str, state: object) -> Block:
    old, new = finding.result.suggestions[0].listing.name, finding.result.listing.name
    blocks = [section(f"*{safe(old)}* will be called *{safe(new)}*."), small(safe(promise, 1500))]
    return modal("Use the site's name", blocks, Form.RENAME, "Confirm", state)


def reason_modal(subject: Finding | Roster, state: object) -> Block:
    if isinstance(subject, Roster):
        title, can_confirm = f"{len(subject.members):,} courses: {subject.label}", True
    else:
        title, can_confirm = subject.result.listing.name, len(subject.result.candidates) < 2
    answers = (Action.CONFIRM, Action.REJECT) if can_confirm else (Action.REJECT,)
    buttons = {"type": "radio_buttons", "options": [option(answer.title(), answer.value) for answer in answers]}
    blocks = [section(f"*{safe(title, 300)}*"), field("Answer", buttons), _reason_input(optional=False)]
    return modal("Answer with a reason", blocks, Form.REASON, "Save", state)


def stop_tracking_modal(finding: Finding, fields: Fields, state: object) -> Block:
    noun, source = safe(fields.noun(next(iter(finding.result.changes)))), safe(finding.source)
    blocks = [
        section(f"The *{noun}* of *{source}* will no longer be compared or written, and its open findings will close."),
        small(f"To track it again, use Undo in `/intake sources {source}`."),
    ]
    return modal("Stop tracking", blocks, Form.STOP_TRACKING, "Stop tracking", state)


def _reason_input(*, optional: bool) -> Block:
    return field("Reason", _text_input(LONGEST_REASON), block_id=REASON, optional=optional)


def _text_input(longest: int, text: str = "") -> Block:
    return {"type": "plain_text_input", "max_length": longest} | ({"initial_value": text[:longest]} if text else {})
