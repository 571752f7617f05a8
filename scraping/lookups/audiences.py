"""Whose fees a table gives, where only the words around it say so: a sentence, a title, an address or a link."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from matching.fields.field import Field
from matching.fields.reading.fees import audience_named
from matching.fields.vocabulary import audiences_in
from scraping.extract.candidates import audience_in
from scraping.extract.topics import has, names_fact

_PAYERS = re.compile(
    r"\W*(?:\w+ )?(?:students?|applicants?|residents?|citizens?|fees?|tuition|rates?)\b", re.IGNORECASE
)
_ELSEWHERE = r"see(?! below| the table)|refer|visit|contact|separate\w*|elsewhere|except|excluding|not (?:apply|for)"


def tracked_audiences(field: Field) -> frozenset[str]:
    named = [audience_named(field.audience)] if field.audience else [each.meaning for each in audiences_in(field.label)]
    return frozenset(named)


def statements_in(texts: Iterable[str]) -> tuple[str, ...]:
    """The sentences that speak of an audience."""
    return tuple(each for text in texts for each in re.split(r"(?<=[.;!?]) ", text) if _audiences(each))


def statements_in_names(names: Iterable[str]) -> tuple[str, ...]:
    """A name of a fee table, such as "Domestic 2028", need not mention fees."""
    return statements_in(name if names_fact("fee", name) else f"{name} fees" for name in names)


def names_in_address(url: str) -> list[str]:
    """A first folder called "home" or "uk" is the site's own, and no audience."""
    path = re.sub(r"(?i)^/(?:home|uk)(?=/.)|\.\w{2,4}$", "", unquote(urlsplit(url).path))
    return [re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z\d])", " ", part) for part in path.split("/")]


@lru_cache(maxsize=1024)
def is_for_others(statements: tuple[str, ...], audiences: frozenset[str]) -> bool:
    """Whether they speak of some audience, and leave any doubt that the table is for one of these."""
    direct = [each for each in statements if not points_elsewhere(each)]
    is_ours = bool(direct) and all(audiences & _audiences(each) for each in direct)
    is_sent_away = any(points_elsewhere(each) and audiences & _audiences(each) for each in statements)
    return bool(audiences and statements) and (is_sent_away or not is_ours)


def points_elsewhere(text: str) -> bool:
    """As "International students should see their own page" does."""
    return has(_ELSEWHERE, text) and bool(_audiences(text))


@lru_cache(maxsize=1024)
def _audiences(sentence: str) -> frozenset[str]:
    """Blank for "International Business" or "Study in the UK"."""
    found = audiences_in(sentence)
    is_about_payers = any(_PAYERS.match(sentence, each.end) for each in found) or (
        names_fact("fee", sentence) and audience_in(sentence)
    )
    return frozenset(each.meaning for each in found if is_about_payers)
