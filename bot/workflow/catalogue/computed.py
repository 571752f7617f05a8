"""What a card says of the fields that the mapping computes: their names, and never their values."""

from collections.abc import Iterator, Sequence

from matching.model.decision import Write
from matching.model.finding import Effect
from storage.catalogue.mapping import CatalogueMapping


def computed_effects(mapping: CatalogueMapping, writes: Sequence[Write], *, copies: bool) -> Iterator[Effect]:
    adds = any(write.inserts for write in writes)
    if adds and copies and mapping.reset_on_copy:
        yield Effect(f"resets the copy's {', '.join(mapping.reset_on_copy)}")
    paths = list(mapping.computed) if adds else mapping.computed_as("updated")
    if writes and paths:
        yield Effect(f"fills in {', '.join(paths)}")
