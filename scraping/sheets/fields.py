"""Builds each field of the listings from the columns that hold it."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress
from typing import Any

import orjson

from matching.fields.field import Field
from matching.fields.kinds.date import Date
from matching.fields.kinds.duration import Duration
from matching.fields.kinds.flag import FLAGS
from matching.fields.kinds.link import without_session
from matching.fields.kinds.money import Money
from matching.fields.reading.intakes import read_intakes, without_year
from matching.fields.reading.moments import midnights_in, with_local_days
from matching.fields.vocabulary import year_in
from matching.names.key import name_words
from matching.names.words import LONGEST_NAME
from matching.text import fold, says_nothing
from scraping.page.scripts import plain_text
from scraping.sheets.body import Body
from scraping.sheets.columns import Columns
from scraping.sheets.dates import counted_from_1900, date_text, day_order, intake_text, is_only_intakes
from scraping.sheets.descriptors import Aspect, aspects_of, column_name, with_descriptors, with_time_units
from scraping.sheets.headers import header_words
from scraping.sheets.options import SheetOptions

_ACTIVE = FLAGS | {"active": True, "inactive": False, "retired": False}
_MARKUP = re.compile(r"<[/b]|&#?\w+;", re.IGNORECASE)
_AWARD_HEADER = re.compile("(award|degree|qualification)( type)?|abschluss|diplome")


def read_fields(body: Body, columns: Columns, options: SheetOptions, tab: Mapping[str, str]) -> dict[str, list[Any]]:
    """Every field that the sheet has, but for the id. `tab` has what its name says of all its rows."""
    cells = {field: body[column] for field, column in columns.single.items()}
    _check_lengths(body, [columns.single["name"], *columns.aliases])
    cells["name"] = _without_markup(cells["name"])
    blank = [""] * len(body.rows)
    fields: dict[str, list[Any]] = {field: cells[field] for field in ("source", "name") if field in cells}
    for field in options.fields:
        if field.name in cells:
            fields[field.name] = _values(body, columns, field, options)
    if "award" in cells:
        fields["name"] = list(map(_with_award, cells["name"], cells["award"]))
    elif "award" not in options.columns:
        _warn_of_unread_awards(body, columns.single["name"])
    if options.source:
        fields["source"] = [source or options.source for source in cells.get("source", blank)]
    _warn_of_twin_sources(body, fields.get("source", []))
    if cells.keys() & {"intake", "intake_month", "intake_year"}:
        fields["intake"] = _intakes(body, cells, _day_order(body, columns, options, cells.get("intake", blank)))
        _warn_of_unread_intakes(body, fields["intake"])
    if any(around := _intakes_around(body, tab.get("intake", ""))):
        fields["intake"] = body.convert(list(zip(fields.get("intake", blank), around, strict=True)), _completed)
    if "active" in cells:
        fields["active"] = body.convert(cells["active"], _is_active)
    if columns.aliases:
        fields["aliases"] = _aliases(body, columns.aliases)
    if columns.modes:
        fields["study_mode"] = _modes(body, columns.modes)
    if "study_mode" in tab:
        fields["study_mode"] = [mode or tab["study_mode"] for mode in fields.get("study_mode", blank)]
    return fields


def _check_lengths(body: Body, columns: Sequence[int]) -> None:
    for cells in (body[column] for column in columns):
        if len(longest := max(cells, key=len, default="")) > LONGEST_NAME:
            problem = f"a name of {len(longest):,} characters is over the limit of {LONGEST_NAME:,}. Shorten it."
            raise body.refuse(cells.index(longest), problem)


def _intakes_around(body: Body, of_tab: str) -> list[str]:
    """For each row, the intake that the nearest such heading above it names, or else its tab."""
    headings = {row: text for row, text in body.headings.items() if is_only_intakes(text)}
    if not (headings or of_tab):
        return []
    places, texts = list(headings), [of_tab, *headings.values()]
    return [texts[bisect(places, row)] for row in body.rows]


def _completed(intakes: tuple[str, str]) -> str:
    """A row's own intake comes first. If that has no year, it takes the one around it where that plainly applies."""
    own, around = intakes
    if not own:
        return around
    stated, given = read_intakes(own), read_intakes(around)
    if not (stated and given and all(intake.lacks_year for intake in stated)):
        return own
    if not (given[0].month or given[0].term):
        return f"{own} {year_in(around)}".strip()
    return around if stated == tuple(map(without_year, given)) else own


def _values(body: Body, columns: Columns, field: Field, options: SheetOptions) -> list[str]:
    """A field's cells, with what the sheet says of them elsewhere: behind a cell, in a header or in another column."""
    column = columns.single[field.name]
    if field.kind.is_link:
        return list(map(without_session, _addresses(body, column)))
    cells = _without_markup(body[column])
    if field.kind.has_dates:
        cells, order = _date_cells(body, cells), _day_order(body, columns, options, cells)
        if isinstance(field.kind, Date):
            return body.convert(cells, lambda text: date_text(text, order))
        return body.convert(cells, lambda text: intake_text(text, "", order))
    beside = {
        aspect: body[columns.single[name]]
        for aspect in aspects_of(field)
        if (name := column_name(field, aspect)) in columns.single and name not in options.fields
    }
    if isinstance(field.kind, Duration):
        if shown := body.units(column):
            cells = with_time_units(cells, "", shown)
        return with_time_units(cells, body.headers[column], beside.get(Aspect.UNIT))
    if isinstance(field.kind, Money):
        if "currency" in columns.single:
            beside.setdefault(Aspect.CURRENCY, body[columns.single["currency"]])
        return with_descriptors(field, cells, body.headers[column], beside, body.units(column))
    return cells


def _without_markup(cells: list[str]) -> list[str]:
    """A content system's export keeps its tags and entities."""
    marked = {text for text in cells if "<" in text or "&" in text}
    plain = {text: plain_text(text) or text for text in marked if _MARKUP.search(text)}
    return [plain.get(text, text) for text in cells] if plain else cells


def _with_award(name: str, award: str) -> str:
    return name if set(name_words(award)) <= set(name_words(name)) else f"{award} {name}"


def _warn_of_unread_awards(body: Body, name: int) -> None:
    for column, header in enumerate(body.headers):
        is_award = _AWARD_HEADER.fullmatch(header_words(header))
        if is_award and len(set(zip(body[name], body[column], strict=True))) > len(set(body[name])):
            body.warnings.append(
                f'Courses of one name differ in "{header}", which is not read. '
                f'To put it in front of the name, use --column "award={body.label(column)}".'
            )


def _warn_of_unread_intakes(body: Body, intakes: list[str]) -> None:
    """Such listings match any intake. A few may well start "at any time", but hardly a whole sheet."""
    texts = [text for text in dict.fromkeys(intakes) if not says_nothing(fold(text))]
    if texts and not any(map(read_intakes, texts)):
        body.warnings.append(
            f'No intake, such as "{texts[0][:40]}", names a known month, term or year. A source\'s `terms` can name it.'
        )


def _warn_of_twin_sources(body: Body, sources: list[str]) -> None:
    """Matching never crosses sources, so a slip in one's spelling would make its rows new."""
    spellings: dict[str, str] = {}
    for source in sorted(set(sources)):
        if (twin := spellings.setdefault(header_words(source.casefold()), source)) != source:
            body.warnings.append(f'"{twin}" and "{source}" are read as two sources. If they are one, spell them alike.')


def _intakes(body: Body, cells: dict[str, list[str]], order: bool | None) -> list[str]:
    starts = cells.get("intake") or [""] * len(body.rows)
    if "intake_month" in cells:
        starts = [start or month for start, month in zip(starts, cells["intake_month"], strict=True)]
    starts = _date_cells(body, starts)
    if midnights := midnights_in(set(starts)):
        starts = body.convert(starts, lambda start: with_local_days(start, midnights))
    if "intake_year" not in cells:
        return body.convert(starts, lambda start: intake_text(start, "", order))
    return body.convert(list(zip(starts, cells["intake_year"], strict=True)), lambda both: intake_text(*both, order))


def _day_order(body: Body, columns: Columns, options: SheetOptions, own: list[str]) -> bool | None:
    """What the person said, or else what the column shows, or else what the sheet's other dates show."""
    if options.day_first is not None:
        return options.day_first
    dated = ["intake", "intake_month", *(field.name for field in options.fields if field.kind.has_dates)]
    return day_order(
        set(own), {text for name in dated if name in columns.single for text in body[columns.single[name]]}
    )


def _date_cells(body: Body, cells: list[str]) -> list[str]:
    return body.convert(cells, counted_from_1900) if body.grid.counts_from_1904 else cells


def _addresses(body: Body, column: int) -> list[str]:
    """A cell that shows "Course page" means the address behind it."""
    if not body.grid.links:
        return body[column]
    return [
        text if "://" in text or not text else body.grid.links.get((row, column), text)
        for row, text in zip(body.rows, body[column], strict=True)
    ]


def _aliases(body: Body, columns: Sequence[int]) -> list[tuple[str, ...]]:
    """A numbered column holds one name, whatever marks are in it. An unnumbered one holds a list."""
    lists = [
        body.convert(body[column], _one_alias if body.headers[column][-1:].isdigit() else _alias_list)
        for column in columns
    ]
    return [tuple(chain(*names)) for names in zip(*lists, strict=True)]


def _one_alias(text: str) -> tuple[str, ...]:
    return (text,) if text else ()


def _modes(body: Body, columns: Sequence[int]) -> list[str]:
    modes = [header_words(body.headers[column]).capitalize() for column in columns]
    ticks = list(zip(*(body[column] for column in columns), strict=True))
    return body.convert(ticks, lambda row: ", ".join(compress(modes, (FLAGS.get(tick.casefold()) for tick in row))))


def _is_active(text: str) -> bool:
    if text and text.casefold() not in _ACTIVE:
        raise ValueError(f'"{text[:40]}" does not say whether the listing is active. Write yes or no.')
    return _ACTIVE.get(text.casefold(), True)


def _alias_list(text: str) -> tuple[str, ...]:
    """Several names in one cell. Commas do not part them, since names hold commas."""
    names = re.split(r"[;|\n]", text)
    if text.startswith("["):
        with suppress(orjson.JSONDecodeError):
            names = list(map(str, orjson.loads(text)))
    return tuple(filter(None, map(str.strip, names)))
