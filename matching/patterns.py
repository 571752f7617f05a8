"""The guard on regular expressions that people write in a source file."""

import re
from functools import lru_cache
from math import prod

import regex

LONGEST_PATTERN = 1000
MOST_REPEATS = 10_000


@lru_cache(maxsize=4096)
def compile_pattern(text: str, flags: int = regex.DOTALL) -> regex.Pattern[str]:
    """Raises ValueError, in a person's words, for a bad one. Whoever uses the pattern must give it a timeout."""
    if not 0 < len(text.strip()) <= LONGEST_PATTERN:
        raise ValueError(f"must have 1 to {LONGEST_PATTERN:,} characters")
    # The library unrolls counted repeats as it compiles, where no timeout applies.
    counts = (int("".join(count.split())) or 1 for count in re.findall(r"\{([\d\s]*\d)", text))
    if prod(counts) > MOST_REPEATS:
        raise ValueError(f"the counted repeats of {text!r} multiply to more than {MOST_REPEATS:,}")
    try:
        return regex.compile(text, flags)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"{text!r} is not a valid regular expression ({error})") from None
