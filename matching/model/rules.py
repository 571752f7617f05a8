"""How one source's names and values are read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """How one source's names and values are read, on top of the built-in tables."""

    synonyms: tuple[tuple[str, str], ...] = ()
    stop_words: tuple[str, ...] = ()
    strip: tuple[str, ...] = ()
    terms: tuple[tuple[str, int], ...] = ()
    fee_audience: str = ""
    day_first: bool | None = None
    kept: tuple[str, ...] = ()
    """Naming differences that a reviewer kept as rules: each is a `Group.rule`."""


DEFAULT_RULES = Rules()
