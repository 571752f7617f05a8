"""Comparing values by what they mean, so that rewording is never a modification."""

import re
from functools import lru_cache
from operator import attrgetter

from matching.fields.kinds.duration import could_count, durations_agree, read_duration
from matching.fields.kinds.intake import read_intakes
from matching.fields.kinds.link import link_key
from matching.fields.kinds.money import VARIES, read_fee
from matching.model.listing import DATA_POINTS, Listing
from matching.model.result import Changes
from matching.model.rules import DEFAULT_RULES, Rules
from matching.names.key import name_key
from matching.text import fold, plain_words, says_nothing, without_pointers

_data_points = attrgetter(*DATA_POINTS)
_FILLER = frozenset(("and", "or", "the", "campus", "campuses", "mode", "study"))
_MODES = re.compile(
    r"\b(?:(?P<full_time>full ?time|full(?= (?:or |and )?part ?time)|f ?t|vollzeit|temps plein|tiempo completo|voltijd"
    r"|heltid|tempo (?:pieno|integral))"
    r"|(?P<part_time>part ?time|p ?t|teilzeit|temps partiel|tiempo parcial|deeltijd|deltid|tempo (?:parziale|parcial))"
    r"|(?P<online>(?:100 |fully )?(?:on ?line|distance)(?: learning)?)"
    r"|(?P<in_person>in person|on campus|on ?site|face to face)"
    r"|(?P<blended>(?:blended|hybrid|mixed|multi modal)(?: learning)?))\b"
)


def normalise(field: str, text: str, rules: Rules = DEFAULT_RULES) -> str:
    """A stable form of the value. It is empty for a blank or "see website"."""
    if not text:
        return ""
    match field:
        case "name":
            return name_key(text, rules)
        case "intake":
            return ", ".join(sorted(map(str, read_intakes(text, rules))))
        case "url":
            return link_key(text) if "/" in text[2:] or _wording(text) else ""
        case "fee":
            return str(read_fee(text, rules.fee_audience) or "")
        case "duration":
            return ", ".join(map(str, read_duration(text))) or _unread_duration(text)
        case "study_mode":
            return _study_mode(text)
        case _:
            return _wording(text)


def match_value(field: str, text: str, rules: Rules) -> str:
    """The value as part of a match key, without the details that one side often leaves out."""
    if field == "duration" and (lengths := read_duration(text)):
        usual = [length for length in lengths if length.mode == "full-time"] or lengths
        return ", ".join(str(length._replace(mode="")) for length in usual)
    if field == "fee" and (fee := read_fee(text, rules.fee_audience)):
        return str(fee._replace(currency="", period=""))
    return normalise(field, text, rules)


def is_change(field: str, old: str, new: str, rules: Rules, study_mode: str = "") -> bool:
    """Whether the site's value says something that the catalogue's does not. A blank never does."""
    if old == new:
        return False
    if field == "fee":
        old_fee, new_fee = read_fee(old, rules.fee_audience), read_fee(new, rules.fee_audience)
        if new_fee and new_fee.amounts:
            return not (old_fee and old_fee.agrees_with(new_fee))
        # Words with no amount, in whatever language, are another "see website". But "varies" does end "free".
        return bool(old_fee and new_fee and old_fee.amount == 0 and new_fee.wording == VARIES)
    if field == "duration" and (lengths := read_duration(old)):
        new_lengths = read_duration(new)
        return bool(new_lengths) and not durations_agree(lengths, new_lengths, _load(study_mode))
    if field == "duration" and could_count(old, read_duration(new)):
        return False
    return normalise(field, new, rules) not in ("", normalise(field, old, rules))


def changes_between(catalogue: Listing, site: Listing, rules: Rules = DEFAULT_RULES) -> Changes:
    mode = site.study_mode or catalogue.study_mode
    return {
        field: (old, new)
        for field, old, new in zip(DATA_POINTS, _data_points(catalogue), _data_points(site), strict=True)
        if new and old != new and is_change(field, old, new, rules, mode)
    }


@lru_cache(maxsize=20_000)
def _wording(text: str) -> str:
    words = set(_stated_words(text))
    return " ".join(sorted(words - _FILLER or words))


@lru_cache(maxsize=20_000)
def _study_mode(text: str) -> str:
    words = _MODES.sub(lambda mode: (mode.lastgroup or "").replace("_", "-"), " ".join(_stated_words(text)))
    return " ".join(sorted(set(words.split()) - _FILLER))


def _stated_words(text: str) -> list[str]:
    folded = fold(text)
    return [] if says_nothing(folded) else plain_words(without_pointers(folded).replace("'s", "s"))


def _load(study_mode: str) -> str:
    loads = {"full-time", "part-time"}.intersection(_study_mode(study_mode).split())
    return loads.pop() if len(loads) == 1 else ""


def _unread_duration(text: str) -> str:
    """Hours, terms and bare numbers have no length in months, and are compared as written."""
    words = [word.removesuffix("s") for word in plain_words(fold(text).removesuffix(".0"))]
    return " ".join(words) if any(word.strip("0") and word[0].isdigit() for word in words) else ""
