"""A sheet that a person hands over, as a source's latest list."""

from bot.workflow.context import Context
from bot.workflow.sources.stored import definition
from matching.errors import BadInput
from matching.model.source import SourceState
from scraping.crawl.uploads import read_upload


def store_upload(context: Context, state: SourceState, sheet: bytes) -> str:
    # A sheet that cannot be read is the person's to fix, not a failed run.
    if failures := read_upload(sheet, definition(context, state)).failures:
        raise BadInput(failures[0])
    return context.store.files.put("upload", sheet, context.now())
