"""A lookup's rows as entries: which course or band each is about, and the values that it gives."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.reading.durations import read_duration
from matching.fields.vocabulary import MODE, audiences_in
from matching.text import fold
from scraping.extract.candidates import has_currency
from scraping.extract.quotes import quote_of_row
from scraping.extract.topics import has, names_fact, unknown_words
from scraping.extract.vocabulary import has_award, share
from scraping.lookups.audiences import is_for_others, statements_in, tracked_audiences
from scraping.lookups.names import (
    awards_in,
    codes_in,
    is_only_awards,
    usual_awards,
    with_award,
    without_asides,
    without_code,
)
from scraping.lookups.tables import LookupTable
from scraping.lookups.values import Value, column_labels, values_by_row

BAND_WORDS = "bands?|profiles?|tiers?|categor(?:y|ies)|groups?|clusters?"

_NAME_HEADING = r"(?:course|program(?:me)?|degree|qualification|subject|award)s?(?: name| title)?$|title$|^name|name of"
_AWARD_HEADING = r"awards?|qualifications?|degrees?"
_CODE_HEADING = r"codes?|cricos|ucas|id|ref(?:erence)?|(?:course|program(?:me)?) (?:no|number)"
_GROUP_HEADING = r"facult(?:y|ies)|school|department|college|notes?|comments?"
_BAND = re.compile(r"(?:fee )?band \w{1,3}", re.IGNORECASE)


class Entry(NamedTuple):
    names: tuple[str, ...]
    """As the row has it, and with the award that its own column or its section gives."""
    codes: tuple[str, ...]
    band: str
    study_mode: str
    campus: str
    duration: str
    values: tuple[Value, ...]
    quote: str
    page: int
    possible_awards: tuple[str, ...] = ()
    """Where its name has no award, and its section gives only a level."""
    statements: tuple[str, ...] = ()
    """What the words around its table say of an audience."""
    doubt: str = ""
    """Why its name is uncertain, in a PDF."""

    def gives(self, value: Value, field: Field) -> bool:
        """An amount that names no audience is not the field's, if its table is said to be for others."""
        is_open = field.kind.name == "money" and not value.qualifiers.audience
        return not (is_open and is_for_others(self.statements, tracked_audiences(field)))


class _Keys(NamedTuple):
    """The columns that say what a row is about."""

    name: int | None
    awards: list[int]
    codes: list[int]
    bands: list[int]
    campuses: list[int]
    durations: list[int]
    modes: list[int]

    def naming(self, field: Field) -> list[int]:
        """Those that can hold no value of the field."""
        return [*(() if self.name is None else [self.name]), *(() if field.name == "code" else self.codes)]


def entries_of(tables: Sequence[LookupTable], wanted: Sequence[tuple[Field, str]]) -> list[Entry]:
    """`wanted` has each field, with the words of its column if a lookup gives them."""
    keys = list(map(_keys_of, tables))
    by_field = [values_by_row(tables, field, column, [each.naming(field) for each in keys]) for field, column in wanted]
    return [
        entry
        for at, table in enumerate(tables)
        for entry in _entries(table, keys[at], [values[at] for values in by_field])
    ]


def _entries(table: LookupTable, keys: _Keys, values: Sequence[dict[int, list[Value]]]) -> Iterator[Entry]:
    headings = [table.table.column_names(column) for column in range(len(table.table.body[0]))]
    above: Entry | None = None
    for number, (cells, context) in enumerate(zip(table.table.body, table.contexts, strict=True)):
        row = [cell.text for cell in cells]
        stated = row[keys.name] if keys.name is not None else ""
        stated = stated or next((text for text in row if has_award(text) and not is_only_awards(text)), "")
        code, name = without_code(stated)
        awards = [row[at] for at in keys.awards if row[at]] or list(filter(is_only_awards, context.headings[:1]))
        names = (stated, name, *(with_award(name, award) for award in awards[:1])) if name else ()
        entry = Entry(
            tuple(dict.fromkeys(names)),
            tuple(filter(None, (code, *(each for at in keys.codes for each in codes_in(row[at]))))),
            next(filter(None, [*(row[at] for at in keys.bands), *filter(_BAND.fullmatch, row)]), ""),
            " ".join(row[at] for at in keys.modes).strip(),
            " ".join(row[at] for at in keys.campuses).strip(),
            next(filter(read_duration, (*(row[at] for at in keys.durations), *_asides(name, context.headings))), ""),
            tuple(value for own in values for value in own.get(number, ())),
            quote_of_row(row, headings),
            context.page,
            () if awards or awards_in(name) else next(filter(None, map(usual_awards, context.headings)), ()),
            statements_in(context.notes),
            context.doubt,
        )
        # A course's name is often given once, over its rows for each mode or audience.
        is_variant = entry.study_mode or entry.campus or any(audiences_in(text) for text in row)
        if above and is_variant and not (names or awards) and context.headings == table.contexts[number - 1].headings:
            is_same = (
                not entry.codes or not above.codes or entry.study_mode != above.study_mode or entry.codes == above.codes
            )
            entry = entry._replace(names=above.names, codes=entry.codes or above.codes) if is_same else entry
        above = entry._replace(names=(), codes=(), band="") if context.is_overprinted else entry
        yield above


def _keys_of(table: LookupTable) -> _Keys:
    rows = table.table.body
    texts = [[row[at].text for row in rows if row[at].text] for at in range(len(rows[0]))]
    labels = [column_labels(table, at) for at in range(len(texts))]

    def headed(pattern: str) -> list[int]:
        return [at for at, own in enumerate(labels) if any(has(pattern, label) for label in own)]

    def naming(field: str) -> list[int]:
        return [
            at for at, own in enumerate(labels) if any(names_fact(field, label) for label in own) and at not in priced
        ]

    priced = [at for at, own in enumerate(texts) if share(has_currency, own[:50]) > 0.5]
    awards = [
        at
        for at, own in enumerate(texts)
        if share(is_only_awards, own[:50]) > (0.2 if at in headed(_AWARD_HEADING) else 0.5)
    ]
    codes = [
        at
        for at in headed(_CODE_HEADING)
        if at not in priced and share(lambda text: text.count(" ") < 2 or text[0].isdigit(), texts[at]) > 0.5
    ]
    modes = [at for at, own in enumerate(texts) if at not in priced and share(_is_mode, own[:50]) > 0.3]
    others = {*priced, *awards, *codes, *modes, *headed(_GROUP_HEADING)} - set(
        headed("^(?:course|program)\\w* (?:name|title)")
    )
    wordy = [at for at, own in enumerate(texts) if at not in others and share(_has_words, own[:50]) > 0.5]
    named = headed(_NAME_HEADING)
    name = max(
        wordy, key=lambda at: (share(has_award, texts[at][:50]) > 0.5, at in named, len(set(texts[at]))), default=None
    )
    bands = [at for at in headed(BAND_WORDS) if at not in priced]
    campuses = [at for at in naming("campus") if at != name]
    return _Keys(name, awards, codes, bands, campuses, naming("duration"), modes)


def _asides(name: str, headings: Sequence[str]) -> Iterator[str]:
    """As in "MSc Art (2 years)", or under "Part-time (36 months)"."""
    yield without_asides(name)[1]
    yield from (without_asides(each)[1] for each in headings if MODE.match(fold(each)))


def _is_mode(text: str) -> bool:
    return bool(MODE.search(fold(text))) and not unknown_words(text) and not has_award(text)


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{3}", text)) and not has_currency(text) and not re.match(r"[\d.]+ ?\w+$", text)
