"""An uploaded sheet of sites: the form that takes it, and how its drafts stand."""

from bot.slack.ids import EVERY, Click, Form
from bot.slack.views.blocks import (
    Block,
    Post,
    actions,
    button,
    field,
    laid_out,
    modal,
    plain,
    section,
    small,
)
from bot.slack.views.text import mention
from bot.workflow.reports.learning import SheetReport
from bot.workflow.reports.text import progress_bar
from bot.workflow.words import counted


def sheet_modal(state: object) -> Block:
    about = (
        "Hand over a sheet with the columns *name* and *url*, and a row for each university. It may also have "
        "*catalogue value*, *every*, *owner*, *channel* and *delay*. No source is added until you say so."
    )
    every = {"type": "plain_text_input", "max_length": 100, "placeholder": plain("Such as “7 days”", 150)}
    blocks = [
        section(about),
        field("CSV, Excel or JSON", {"type": "file_input", "max_files": 1}),
        field("Schedule, for rows that give none", every, EVERY, optional=True),
    ]
    return modal("Onboard sites", blocks, Form.SITES, "Draft them", state)


def sheet_post(sheet: SheetReport, by: str) -> Post:
    done = sheet.size - sheet.waiting
    if sheet.waiting:
        title = f"⏳ *Onboarding*: {done:,} of {counted(sheet.size, 'site')} tried"
    else:
        title = f"{'📋' if sheet.ready or sheet.to_check else '✅'} *Onboarding*: {counted(sheet.size, 'site')} tried"
    bar = [progress_bar(done, sheet.size)] if sheet.waiting else []
    blocks = [section("\n".join([title, *bar, sheet.headline]))]
    if buttons := sheet_buttons(sheet):
        blocks.append(actions(*buttons))
    if sheet.failures.items:
        blocks += laid_out([sheet.failures])
    workbook = "" if sheet.waiting else " The workbook in the thread has each site's trial."
    return Post(title, [*blocks, small(f"From {mention(by)}'s sheet.{workbook}")])


def sheet_buttons(sheet: SheetReport) -> list[Block]:
    buttons = []
    if sheet.ready:
        buttons.append(
            button(f"Add {counted(sheet.ready, 'ready source')}", Click.ADD_READY, sheet.id, style="primary")
        )
    if sheet.to_check:
        buttons.append(button(f"Check {counted(sheet.to_check, 'draft')}…", Click.CHECK_DRAFTS, sheet.id))
    return buttons
