"""Which of a table's cells give a field's values, and for whom, when and how.

The choice is made by column. If the international column says "N/A" for a course, no other column stands in for it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.qualifiers import Qualifiers
from matching.fields.reading.fees import read_fee
from matching.fields.vocabulary import HOME, INTERNATIONAL, audiences_in, currency_in, period_in, periods_in, year_in
from scraping.extract.candidates import Candidate, candidates_in, could_hold, has_currency, qualifiers_of
from scraping.extract.score import CLOSE, Scorer, Sign
from scraping.extract.topics import has, name_key, names_any_fact, names_fact, unknown_words
from scraping.lookups.audiences import tracked_audiences
from scraping.lookups.names import audience_of
from scraping.lookups.tables import LookupTable
from scraping.page.blocks import Block, Region
from scraping.page.tables import is_number

_SHORT_AUDIENCE = re.compile(r"\b(?:H/?EU|O/?S)\b")
_OTHER_THINGS = frozenset((Sign.OTHER_THING, Sign.OTHER_SECTION))


class Value(NamedTuple):
    field: str
    column: str
    """The words by which its column was asked for, if it was."""
    heading: str
    text: str
    qualifiers: Qualifiers
    kind: str


class _Found(NamedTuple):
    row: int
    column: int
    value: Value
    score: float


def values_by_row(
    tables: Sequence[LookupTable], field: Field, column: str, key_columns: Sequence[Collection[int]]
) -> list[dict[int, list[Value]]]:
    """For each table. `column` is a lookup's key. `key_columns` are those that say which course a row is about."""
    found = [
        _without_rivals(table, list(_candidates(table, field, column, keys)))
        for table, keys in zip(tables, key_columns, strict=True)
    ]
    if field.kind.name == "money":
        # Where a file has a part for one audience, a part that names none may well be for the others.
        is_parted = any(map(_is_for_one_audience, found))
        found = [
            _for_period(table, _for_audience(table, own, field, is_parted=is_parted, is_chosen=bool(column)), field)
            for table, own in zip(tables, found, strict=True)
        ]
    by_row: list[dict[int, list[Value]]] = [defaultdict(list) for _ in tables]
    for rows, own in zip(by_row, found, strict=True):
        for each in own:
            rows[each.row].append(each.value)
    return by_row


def column_labels(table: LookupTable, column: int) -> tuple[str, ...]:
    """A stacked heading is read whole as well as line by line, since "Fee per" may stand over "semester"."""
    names = [_SHORT_AUDIENCE.sub(_in_full, name) for name in table.table.column_names(column)]
    if not any(
        "offshore" in cell.text.lower() for row in table.table.rows[: table.table.heading_count] for cell in row
    ):
        names = [re.sub(r"(?i) ?\(?\bonshore\b\)?", "", name).strip() for name in names]
    return tuple(dict.fromkeys(filter(None, (*names, " ".join(reversed(names))))))


def _in_full(short: re.Match[str]) -> str:
    return "Home/EU" if short[0].startswith("H") else "Overseas"


def _candidates(table: LookupTable, field: Field, wanted: str, key_columns: Collection[int]) -> Iterator[_Found]:
    scorer, rows = Scorer(field, ""), table.table.body
    labels = {column: column_labels(table, column) for column in range(len(rows[0])) if column not in key_columns}
    if wanted:
        words = set(name_key(wanted).split()) or {wanted}
        columns = [at for at, own in labels.items() if own and words <= {*name_key(own[-1]).split(), *own[-1].split()}]
    else:
        columns = [at for at, own in labels.items() if _may_hold(own, field, scorer)]
    for number, (row, context) in enumerate(zip(rows, table.contexts, strict=True)):
        beside = tuple(row[column].text for column in labels if _is_qualifier(row[column].text))
        beside += tuple(filter(None, (audience_of(row[column].text) for column in key_columns)))
        is_under_name = any(map(scorer.is_named_by, context.headings))
        for column in (each for each in columns if could_hold(field, row[each].text)):
            text, own = row[column].text, labels[column]
            is_named = wanted or any(map(scorer.is_named_by, own))
            if not (is_named or _is_evident(text, own, field, is_under_name=is_under_name)):
                continue
            block = Block(text, Region.BODY, (*own, *beside), context.headings, outer_marks=table.marks)
            for scored in map(scorer.score, candidates_in(block, field)):
                if (wanted or _OTHER_THINGS.isdisjoint(scored.signs)) and _is_unconditional(scored.candidate, field):
                    value = _value(scored.candidate, field, wanted, own)
                    yield _Found(number, column, value, scored.score)


def _is_unconditional(candidate: Candidate, field: Field) -> bool:
    """A cell such as "£500 extra" or "approx. £900 per module" says more than an amount's wording would keep."""
    words = f"{candidate.before} {candidate.after}"
    return field.kind.name != "money" or not (unknown_words(words) or (has("per", words) and not periods_in(words)))


def _value(candidate: Candidate, field: Field, column: str, labels: tuple[str, ...]) -> Value:
    qualifiers = candidate.qualifiers
    if qualifiers.award not in candidate.block.text:  # A section such as "MSc fees" does not set awards apart.
        qualifiers = qualifiers._replace(award=qualifiers_of(Block("", Region.BODY, labels)).award)
    return Value(field.name, column, "".join(labels[-1:]), candidate.value, qualifiers, candidate.kind)


def _may_hold(labels: Sequence[str], field: Field, scorer: Scorer) -> bool:
    """Its heading names the field, or says only whose value it is. A rate must be for a period that can be told."""
    if field.kind.name == "money" and any(has("per", each) and not periods_in(each) for each in labels[-1:]):
        return False
    if any(map(scorer.is_named_by, labels)):
        return True
    return not any(unknown_words(each) or names_any_fact(each) for each in labels)


def _is_evident(text: str, labels: Sequence[str], field: Field, *, is_under_name: bool) -> bool:
    """For a column that does not name the field. A bare number may be a code or a count of credits."""
    if field.kind.name != "money":
        return is_under_name and bool(labels)
    is_counted = any(
        has("(?<!per )(?<!per \\d+ )(?<!credit )(?:credits?|points?|ects|weeks|hours)", each) for each in labels
    )
    is_qualified = any(audiences_in(each) or currency_in(each) or periods_in(each) or year_in(each) for each in labels)
    return has_currency(text) or (is_qualified and not is_counted)


def _is_qualifier(text: str) -> bool:
    """As in a column of "Home" and "Overseas", or of years."""
    if not 0 < len(text) < 40 or has_currency(text) or unknown_words(text):
        return False
    return bool(audiences_in(text) or periods_in(text) or year_in(text) == text)


def _without_rivals(table: LookupTable, found: list[_Found]) -> list[_Found]:
    """Of columns that no qualifier tells apart, one stays if its heading scores clearly better in every row."""
    cells: dict[int, dict[int, _Found]] = defaultdict(dict)
    for each in found:
        cells[each.column][each.row] = each
    labels = {column: column_labels(table, column) for column in cells}
    qualifiers = {column: qualifiers_of(Block("", Region.BODY, own)) for column, own in labels.items()}
    beaten = set()
    for one, other in permutations(cells, 2):
        pairs = [(cells[one][row], cells[other][row]) for row in cells[one].keys() & cells[other].keys()]
        is_same = cells[one].keys() == cells[other].keys() and all(a.value.text == b.value.text for a, b in pairs)
        is_better = bool(labels[one] and pairs) and all(a.score >= b.score + CLOSE for a, b in pairs)
        if qualifiers[one] == qualifiers[other] and not (is_same or is_better):
            beaten.add(one)
    return [each for each in found if each.column not in beaten]


def _is_for_one_audience(found: list[_Found]) -> bool:
    audiences = {each.value.qualifiers.audience for each in found} - {""}
    return len(audiences) == 1 and not {HOME, INTERNATIONAL} <= _audiences(audiences.pop())


def _for_audience(
    table: LookupTable, found: list[_Found], field: Field, *, is_parted: bool, is_chosen: bool
) -> list[_Found]:
    """Only the amounts that the field is declared to be of. One that names nobody is everybody's, if none does."""
    wanted = tracked_audiences(field)
    headings = (label for column in range(len(table.table.body[0])) for label in column_labels(table, column))
    is_headed = any(
        qualifiers_of(Block("", Region.BODY, (each,))).audience and not _names_other_fact(each) for each in headings
    )
    is_named = any(each.value.qualifiers.audience for each in found)
    if not wanted or not (is_named or (not is_chosen and (is_headed or is_parted))):
        return found
    return [each for each in found if wanted & _audiences(each.value.qualifiers.audience)]


def _names_other_fact(heading: str) -> bool:
    return names_any_fact(heading) and not names_fact("fee", heading)


@lru_cache(maxsize=1024)
def _audiences(wording: str) -> frozenset[str]:
    fee = read_fee(f"{wording}: £1,000") if wording else None
    return frozenset(audience for amount in (fee.amounts if fee else ()) for audience in amount.audiences)


def _for_period(table: LookupTable, found: list[_Found], field: Field) -> list[_Found]:
    """The declared period if the table has it. Otherwise the amounts keep their own, for a reviewer to see."""
    by_period = defaultdict(list)
    for each in found:
        by_period[next((one.meaning for one in periods_in(each.value.qualifiers.period)), "")].append(each)
    if not field.period:
        return found
    if field.period in by_period or (_has_blank_column_for(field.period, table, found) and "" not in by_period):
        return by_period[field.period]
    # Beside a semester's fee, a "course fee" is not known to be a year's.
    if "" in by_period and (field.period == "course" or by_period.keys() <= {"", "course"}):
        return by_period[""]
    return [each for each in found if each.value.qualifiers.period]


def _has_blank_column_for(period: str, table: LookupTable, found: list[_Found]) -> bool:
    blank = set(range(len(table.table.body[0]))) - {each.column for each in found}
    return any(
        names_fact("fee", label) and period in (each.meaning for each in periods_in(period_in(label)))
        for column in blank
        if not any(is_number(row[column].text) for row in table.table.body)
        for label in column_labels(table, column)[-1:]
    )
