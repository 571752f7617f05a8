"""What the name and the values of a path in a team's documents say that it holds."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from matching.fields.currencies import currency_of
from matching.fields.field import Field
from matching.fields.kinds.flag import FLAGS
from matching.fields.reading.intakes import read_intakes
from matching.fields.registry import BUILT_IN, INTAKE, Fields
from matching.fields.vocabulary import MODE, audiences_in, periods_in
from matching.text import fold
from scraping.sheets.headers import HeaderFit, Meaning, header_words, meaning_of, names_another_thing
from storage.catalogue.survey import Column, Plain, Reference

MOST_VALUES = 0.8
"""The share of a path's values that must fit a guess."""
VALUES_TRIED = 200

_UNIVERSITY = re.compile(
    r"(?:uni(?:v(?:ersity)?)?|institut(?:e|ion)|inst|provider|school|college|source|org(?:ani[sz]ation)?|partner)"
    r"(?: (?:id|ref|key|slug|code|name))*"
)
_OTHER_NAMES = re.compile(r"(?:alt|aka|former|previous|old|other)(?: ?(?:name|title)s?)? ?\d*|synonyms")
_TAKES_APPLICATIONS = re.compile(r"(?:is )?(?:(?:applications? )?open|accept(?:s|ing)(?: applications)?|recruiting)")
# A key such as these says nothing by itself. It stands for the sub-document that holds it.
_SAYS_LITTLE = {"name", "title", "label", "text", "value", "en", "date", "amount", "id", "code"}
_UNIT_OF_TIME = re.compile(r"(week|month|semester|year)s?")


def words_of(path: str) -> str:
    """`fees.intlAmount` gives "fees intl amount"."""
    return header_words(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", path))


def own_words(column: Column) -> str:
    return words_of(column.path.rpartition(".")[2])


def meaning_of_name(column: Column, fields: Fields) -> Meaning | None:
    """By the words that name a sheet's columns, and a few that only documents use."""
    for name in _names_of(column.path):
        if _UNIVERSITY.fullmatch(name):
            return Meaning("source", HeaderFit.USUAL)
        if _OTHER_NAMES.fullmatch(name):
            return Meaning("aliases", HeaderFit.USUAL)
        if _TAKES_APPLICATIONS.fullmatch(name):
            return Meaning("availability", HeaderFit.USUAL)
        if meaning := meaning_of(name, fields):
            is_teams_own = meaning.field in fields and meaning.field not in BUILT_IN
            return meaning if is_teams_own or not names_another_thing(words_of(wrapper_of(column))) else None
    return None


def wrapper_of(column: Column) -> str:
    """The sub-document around it, unless that is a listing or itself names a field. It may be about anything."""
    wrapper = column.path.removeprefix(f"{column.array}.").rpartition(".")[0]
    name = words_of(wrapper.partition(".")[0])
    return "" if meaning_of(name) or _UNIVERSITY.fullmatch(name) else wrapper


def audience_of(column: Column) -> str:
    return next((each.meaning for each in audiences_in(words_of(column.path))), "")


def unit_in_name(column: Column) -> str:
    """As in durationMonths."""
    units = (_UNIT_OF_TIME.fullmatch(word) for word in own_words(column).split())
    return next((f"{unit[1]}s" for unit in units if unit), "")


def holds(column: Column, fits: Callable[[Plain], object]) -> bool:
    """Whether most of its values pass the test."""
    tried = column.values.most_common(VALUES_TRIED)
    return bool(tried) and sum(count for value, count in tried if fits(value)) >= MOST_VALUES * sum(
        dict(tried).values()
    )


def is_distinct(column: Column) -> bool:
    return len(column.values) == column.filled > 1


def is_value_of(field: Field, value: Plain) -> bool:
    if isinstance(value, Reference) or (isinstance(value, bool) and field.kind.name != "flag"):
        return False
    if field.kind.is_link:
        return isinstance(value, str) and value.startswith(("http://", "https://", "www."))
    if field.kind.name == "words":
        return isinstance(value, str)
    return field.read(field.kind.wording_of(field, value)) is not None


def is_text(value: Plain) -> bool:
    return isinstance(value, str)


def is_number(value: Plain) -> bool:
    return isinstance(value, Decimal)


def is_yes_or_no(value: Plain) -> bool:
    return str(value).lower() in FLAGS


def is_intake(value: Plain) -> bool:
    if isinstance(value, bool | Reference):
        return False
    return any(each.month or each.term for each in read_intakes(INTAKE.kind.wording_of(INTAKE, value)))


def is_month(value: Plain) -> bool:
    if str(value).isdecimal():
        return 1 <= int(str(value)) <= 12
    return isinstance(value, str) and any(each.lacks_year for each in read_intakes(value))


def is_year(value: Plain) -> bool:
    return bool(re.fullmatch(r"20\d\d(?:[/-](?:20)?\d\d)?", str(value)))


def is_currency(value: Plain) -> bool:
    return isinstance(value, str) and len(value) <= 3 and bool(currency_of(value.lower()))


def is_period(value: Plain) -> bool:
    return isinstance(value, str) and len(value) < 30 and bool(periods_in(f"per {words_of(value)}"))


def is_unit_of_time(value: Plain) -> bool:
    return isinstance(value, str) and bool(_UNIT_OF_TIME.fullmatch(value.lower()))


def is_study_mode(value: Plain) -> bool:
    return isinstance(value, str) and len(value) < 40 and bool(MODE.search(fold(value)))


def _names_of(path: str) -> Iterator[str]:
    """The ways to read it, the most particular first: `uni.name` is "uni name" and then "uni", but never "name"."""
    steps = [words_of(step) for step in path.split(".")]
    for start in reversed(range(len(steps))):
        rest = steps[start:]
        if start == 0 or not _SAYS_LITTLE.issuperset(rest):
            yield " ".join(rest)
            if len(rest) > 1 and _SAYS_LITTLE.issuperset(rest[1:]) and rest[-1] not in ("id", "code"):
                yield rest[0]
    # A wrapper that means nothing here, as in `details.title`.
    if len(steps) > 1 and steps[-1] == "title":
        yield "title"
