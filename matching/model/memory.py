"""What reviewers have settled, for later runs to respect."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Memory:
    """What reviewers have settled in one source. Site listings are named by their `site_key`."""

    links: Mapping[str, str] = field(default_factory=dict)
    """Site listing to catalogue id. Tried before any key."""
    apart: Set[tuple[str, str]] = frozenset()
    """(site listing, catalogue id) pairs that are never matched or suggested."""


NO_MEMORY = Memory()
