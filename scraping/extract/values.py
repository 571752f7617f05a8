"""Whether a piece of text could be a course's name."""

import re
from functools import lru_cache

from matching.fields.reading.durations import read_duration
from matching.fields.reading.intakes import read_intakes
from matching.fields.registry import BUILT_IN
from matching.fields.vocabulary import MODE
from matching.text import fold
from scraping.extract.candidates import could_hold, has_currency
from scraping.extract.vocabulary import SUBJECTS, has_award, share

LONGEST_NAME = 200

_CODE = re.compile(r"\S*\d\S*|[A-Z]{2,5} ?\d+\w?|\S*[_/@]\S*|[a-z]+(?:-[a-z]+)+")
_LEADING_CODE = re.compile(r"^\d+(?:\.\d+){2,} (?=\D+$)")
_MARKUP = re.compile(r"</?\w+[ >]|\{\{|://")
_AWARD_FILLER = re.compile(r"of|hons|honours|degree|(?:post|under)?graduate|pg|s|with|and|or|by|research|coursework")


@lru_cache(maxsize=20_000)
def could_be_name(text: str) -> bool:
    text = _LEADING_CODE.sub("", text)  # "01.03.02 Физика" holds no date.
    if not 1 < len(text) <= LONGEST_NAME or _CODE.fullmatch(text) or _MARKUP.search(text):
        return False
    letters = sum(map(str.isalpha, text))
    return letters > len(text) / 2 and not is_sentence(text) and not is_bare_fact(text)


def is_sentence(text: str) -> bool:
    words = text.split()
    has_stop = len(words) > 5 and text.endswith((".", "…", "?", "!")) and not has_award(text)
    is_title_case = share(lambda word: word[0].isupper() or not word[0].isalpha(), words) >= 0.6
    return len(words) > 24 or text.endswith("。") or (has_stop and not is_title_case)


def is_bare_fact(text: str) -> bool:
    """A fact and little else: "2 years full-time", but not "MSc Finance (2 years)"."""
    if text.count(" ") > 5 or has_award(text) or SUBJECTS.search(fold(text)):
        return False
    if re.search(r"\d", text):
        return text.count(" ") < 4 and _has_counted_fact(text)
    return sum(map(str.isalpha, MODE.sub("", fold(text)))) < 4 and is_mode(text)


@lru_cache(maxsize=20_000)
def is_bare_award(text: str) -> bool:
    """An award with no subject: "MSc", "Graduate Certificate", "Master of Arts"."""
    words = re.findall(r"\w+", text.replace(".", ""))
    others = [word for word in words if not has_award(word) and not _AWARD_FILLER.fullmatch(word.lower())]
    is_spelt_out = len(others) == 1 and "of" in words
    return has_award(text) and (not others or is_spelt_out)


def is_mode(text: str) -> bool:
    return bool(MODE.search(fold(text))) and not _has_counted_fact(text)


def _has_counted_fact(text: str) -> bool:
    """A length, an amount of money or a month."""
    is_timed = could_hold(BUILT_IN["duration"], text) and bool(read_duration(text))
    return is_timed or has_currency(text) or any(each.month or each.term for each in read_intakes(text))
