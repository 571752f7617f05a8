"""The wording of labels: which texts could be one, and when two are the same."""

import re
from functools import lru_cache

from scraping.extract.facts.qualifiers import MONEY, SEPARATOR, is_plain

LONGEST_LABEL = 60

_LABEL_NOISE = re.compile(r"\(s\)|/s\b|\b20\d\d(?:\s*[/–-]\s*\d{2,4})?\b")
COLON = re.compile("[:：]")


@lru_cache(maxsize=8192)
def label_key(label: str) -> str:
    """What "Start date(s):" and "START DATES 2027" have in common."""
    words = re.findall(r"\w+", _LABEL_NOISE.sub(" ", label.casefold()))
    key = " ".join(word.removesuffix("s") for word in words)
    return key if len(key) <= LONGEST_LABEL else ""


def without_year(label: str) -> str:
    """Labels match whatever their year, and a source file should not look as if it will expire."""
    kept = " ".join(word for word in label.split() if label_key(word) or not re.search(r"\d", word))
    return kept if kept and label_key(kept) == label_key(label) else label


def possible_labels(text: str) -> list[str]:
    """What comes before a colon, and before a dash in that: either may be the label of "Fee - UK: £9,000"."""
    longer, shorter = COLON.split(text, 1)[0].rstrip(), SEPARATOR.split(text, 1)[0].rstrip()
    return [longer] if longer == shorter else [longer, shorter]


def is_whole_label(text: str | None, key: str) -> bool:
    """Perhaps with a note in brackets, as in "Fee <small>(per year)</small>"."""
    if text is None:
        return False
    label, _, note = text.rstrip(":：* ").partition("(")
    is_note = note.endswith(")") and note.count(")") == 1 and is_plain(note)
    is_note = is_note and not MONEY.search(note) and not COLON.search(label + note)
    return label_key(text) == key or (is_note and label_key(label) == key)
