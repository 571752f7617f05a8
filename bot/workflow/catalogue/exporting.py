"""Dumps any catalogue to a sheet."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from bot.workflow.context import Context
from bot.workflow.sources.stored import rules_of
from matching.errors import BadInput
from matching.model.listing import Listing
from storage.catalogue.bulk import Stored, stored_listings


def exported_listings(context: Context, source: str) -> tuple[list[Listing], list[str]]:
    """The catalogue, and a line for each document that could not be read."""
    stored, unreadable = stored_listings(context.catalogue, cache(partial(rules_of, context)))
    wanted = [one for one in stored if source.casefold() in ("", one.listing.source.casefold())]
    if source and not wanted:
        raise BadInput(f"The catalogue has no listing of a source called “{source}”.")
    clashing = _clashing_ids(wanted)
    return [
        one.listing._replace(id=one.sheet_id)
        if one.sheet_id and (one.listing.source, one.sheet_id) not in clashing
        else one.listing
        for one in wanted
    ], unreadable


def _clashing_ids(stored: Sequence[Stored]) -> set[tuple[str, str]]:
    """Within a source of one sheet, only the intakes of one course may share an id. These came from several sheets."""
    named = {(one.listing.source, one.sheet_id, one.listing.name) for one in stored}
    names = Counter((source, sheet_id) for source, sheet_id, _ in named)
    intakes = Counter((one.listing.source, one.sheet_id, one.listing.intake) for one in stored)
    return {key[:2] for counts in (names, intakes) for key, count in counts.items() if count > 1}
