"""Which of a table's cells give a field's values, and for whom, when and how.

The choice is made by column. If the international column says "N/A" for a course, no other column stands in for it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.qualifiers import Qualifiers
from matching.fields.reading.fees import audience_named, read_fee
from matching.fields.vocabulary import audiences_in, currency_in, periods_in, year_in
from scraping.extract.candidates import candidates_in, could_hold, has_currency, qualifiers_of
from scraping.extract.score import CLOSE, Scorer, Sign
from scraping.extract.topics import has, names_any_fact, unknown_words
from scraping.lookups.tables import LookupTable
from scraping.page.blocks import Block, Region


class Value(NamedTuple):
    field: str
    text: str
    qualifiers: Qualifiers


class _Found(NamedTuple):
    row: int
    column: int
    value: Value
    score: float


def values_by_row(
    tables: Sequence[LookupTable], field: Field, key_columns: Sequence[Collection[int]]
) -> list[dict[int, list[Value]]]:
    """For each table. `key_columns` are those that say which course a row is about."""
    found = [
        _without_rivals(table, list(_candidates(table, field, keys)))
        for table, keys in zip(tables, key_columns, strict=True)
    ]
    if field.kind.name == "money":
        # Where a file has a part for one audience, a part that names none may well be for the others.
        is_parted = any(_is_for_one_audience(table, own) for table, own in zip(tables, found, strict=True))
        found = [
            _for_period(_for_audience(table, own, field, is_parted=is_parted), field)
            for table, own in zip(tables, found, strict=True)
        ]
    by_row: list[dict[int, list[Value]]] = [defaultdict(list) for _ in tables]
    for rows, own in zip(by_row, found, strict=True):
        for each in own:
            rows[each.row].append(each.value)
    return by_row


def column_labels(table: LookupTable, column: int) -> tuple[str, ...]:
    """A stacked heading is read whole as well as line by line, since "Fee per" may stand over "semester"."""
    names = table.table.column_names(column)
    return tuple(dict.fromkeys(filter(None, (*names, " ".join(reversed(names))))))


def _candidates(table: LookupTable, field: Field, key_columns: Collection[int]) -> Iterator[_Found]:
    scorer, rows = Scorer(field, ""), table.table.body
    labels = {column: column_labels(table, column) for column in range(len(rows[0])) if column not in key_columns}
    columns = [column for column in labels if _may_hold(labels[column], field, scorer)]
    for number, (row, context) in enumerate(zip(rows, table.contexts, strict=True)):
        beside = tuple(row[column].text for column in labels if _is_qualifier(row[column].text))
        is_under_name = any(map(scorer.is_named_by, context.headings))
        for column in (each for each in columns if could_hold(field, row[each].text)):
            text, own = row[column].text, labels[column]
            is_named = any(map(scorer.is_named_by, own))
            if not (is_named or _is_evident(text, own, field, is_under_name=is_under_name)):
                continue
            block = Block(text, Region.BODY, (*own, *beside), context.headings, outer_marks=table.marks)
            # A section such as "Master's degrees" says nothing of which award a column prices.
            award = qualifiers_of(Block(text, Region.BODY, own)).award
            for scored in map(scorer.score, candidates_in(block, field)):
                candidate = scored.candidate
                if {Sign.OTHER_THING, Sign.OTHER_SECTION}.isdisjoint(scored.signs) and not unknown_words(
                    candidate.before
                ):
                    qualifiers = candidate.qualifiers
                    if qualifiers.award not in text:
                        qualifiers = qualifiers._replace(award=award)
                    yield _Found(number, column, Value(field.name, candidate.value, qualifiers), scored.score)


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
    is_counted = any(has("credits?|points?|ects|weeks", each) and not periods_in(each) for each in labels)
    is_qualified = any(audiences_in(each) or currency_in(each) or periods_in(each) or year_in(each) for each in labels)
    return has_currency(text) or (is_qualified and not is_counted)


def _is_qualifier(text: str) -> bool:
    """As in a column of "Home" and "Overseas", or of years."""
    if not 0 < len(text) < 40 or has_currency(text) or unknown_words(text):
        return False
    return bool(audiences_in(text) or periods_in(text) or year_in(text) == text)


def _without_rivals(table: LookupTable, found: list[_Found]) -> list[_Found]:
    """Of columns that nothing tells apart, the one that scores clearly best stays, or else none."""
    best: dict[int, float] = {}
    texts: dict[int, set[tuple[int, str]]] = defaultdict(set)
    for each in found:
        best[each.column] = max(each.score, best.get(each.column, each.score))
        texts[each.column].add((each.row, each.value.text))
    qualifiers = {column: qualifiers_of(Block("", Region.BODY, column_labels(table, column))) for column in best}
    beaten = set()
    for pair in combinations(best, 2):
        if qualifiers[pair[0]] == qualifiers[pair[1]] and texts[pair[0]] != texts[pair[1]]:
            beaten |= {one for one, other in (pair, pair[::-1]) if best[one] < best[other] + CLOSE}
    return [each for each in found if each.column not in beaten]


def _is_for_one_audience(table: LookupTable, found: list[_Found]) -> bool:
    return len({each.value.qualifiers.audience for each in found} - {""}) == 1 and not any(
        len(_audiences(each.value.qualifiers.audience)) > 2 for each in found[:1]
    )


def _for_audience(table: LookupTable, found: list[_Found], field: Field, *, is_parted: bool) -> list[_Found]:
    """Only the amounts that the field is declared to be of. One that names nobody is everybody's, if none does."""
    wanted = (
        {audience_named(field.audience)} if field.audience else {each.meaning for each in audiences_in(field.label)}
    )
    headings = (label for column in range(len(table.table.body[0])) for label in column_labels(table, column))
    names_any = any(each.value.qualifiers.audience for each in found) or any(
        qualifiers_of(Block("", Region.BODY, (label,))).audience for label in headings
    )
    if not wanted:
        return found
    if not (names_any or is_parted):
        return found
    return [each for each in found if wanted & _audiences(each.value.qualifiers.audience)]


def _audiences(wording: str) -> frozenset[str]:
    fee = read_fee(f"{wording}: £1,000") if wording else None
    return frozenset(audience for amount in (fee.amounts if fee else ()) for audience in amount.audiences)


def _for_period(found: list[_Found], field: Field) -> list[_Found]:
    """The declared period if the table has it. Otherwise the amounts keep their own, for a reviewer to see."""
    by_period = defaultdict(list)
    for each in found:
        by_period[next((one.meaning for one in periods_in(each.value.qualifiers.period)), "")].append(each)
    if not field.period or field.period in by_period:
        return by_period[field.period] if field.period else found
    # Beside a semester's fee, a "course fee" is not known to be a year's.
    if "" in by_period and (field.period == "course" or by_period.keys() <= {"", "course"}):
        return by_period[""]
    return [each for each in found if each.value.qualifiers.period]
