"""A sheet that a person hands over, as a source's latest list."""

from bot.workflow.context import Context
from bot.workflow.sources.stored import definition
from matching.model.source import SourceState
from scraping.crawl.uploads import read_upload


def store_upload(context: Context, state: SourceState, sheet: bytes) -> str:
    read_upload(
        sheet, definition(context, state)
    )  # A sheet that cannot be read is the person's to fix, not a failed run.
    return context.store.files.put("upload", sheet, context.now())
