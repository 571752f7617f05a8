"""Chooses the columns of a list that hold its facts. Each cell is a block under its column's name, scored as any is."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.kinds.words import load_of
from matching.fields.qualifiers import Qualifiers, wordings_of
from matching.fields.vocabulary import audiences_in, period_in
from matching.text import fold, says_nothing
from scraping.config.schema import Locator
from scraping.draft.lists.columns import ListColumn
from scraping.extract.answers import LONGEST_FACT
from scraping.extract.candidates import candidates_in, could_hold, qualifiers_of, with_unit
from scraping.extract.score import ENOUGH, Scored, Scorer, Sign
from scraping.extract.topics import sought_fields, unknown_words
from scraping.extract.vocabulary import plain, share
from scraping.page.blocks import Block, Region

FEWEST_FILLED = 0.2
MOSTLY, NEARLY_ALWAYS = 0.8, 0.98
"""The share of cells that must hold the fact, in a column that is named for it and in one that is not."""
_CAMEL_CASE = re.compile(r"(?<=[a-z])[A-Z](?=[a-z])")
_ANY_VALUE = "98765"
"""Stands for a cell while its column's wording is worked out."""


class _FactColumn(NamedTuple):
    column: ListColumn
    is_named: bool


def fact_fields(name: ListColumn, columns: Sequence[ListColumn]) -> dict[str, Locator]:
    """The facts that a column clearly holds. A doubtful one is left out, since a wrong value does harm."""
    others = [column for column in columns if column.coverage >= FEWEST_FILLED and not _repeats(name, column)]
    fields: dict[str, Locator] = {}
    for field in sought_fields():
        found = sorted(filter(None, (_as_fact(field, column) for column in others)), key=_preference)
        if found:
            fields[field.name] = _locator(field, [each.column for each in found])
    return fields


def _repeats(name: ListColumn, column: ListColumn) -> bool:
    return share(lambda pair: pair[0] and pair[0] in pair[1], list(zip(name.texts, column.texts, strict=True))) >= 0.3


def _as_fact(field: Field, column: ListColumn) -> _FactColumn | None:
    stated = [text for text in column.filled if not says_nothing(fold(text))]
    if share(lambda text: len(text) <= LONGEST_FACT and could_hold(field, text), stated) < MOSTLY:
        return None
    scorer = Scorer(field, "")
    best = {text: _best_in(field, scorer, _block(column, text)) for text in set(stated)}
    sound = [each for text in stated if (each := best[text]) and each.score >= ENOUGH]
    is_named = share(lambda each: Sign.LABEL in each.signs, sound) > 0.5
    if not is_named and column.value.label and unknown_words(column.hint):  # The site calls it something else.
        return None
    is_held = len(sound) >= (MOSTLY if is_named else NEARLY_ALWAYS) * len(stated)
    return _FactColumn(column, is_named) if is_held else None


def _best_in(field: Field, scorer: Scorer, block: Block) -> Scored | None:
    return max(map(scorer.score, candidates_in(block, field)), key=lambda each: each.score, default=None)


def _block(column: ListColumn, text: str) -> Block:
    return Block(text, Region.COLUMN, (column.hint,) if plain(column.hint) else ())


def _preference(found: _FactColumn) -> tuple[bool, bool, float, float]:
    """Of two kinds of mode, full-time or part-time is the one that catalogues keep."""
    column = found.column
    is_load = share(lambda text: load_of(text) and not any(map(str.isdigit, text)), column.filled) > 0.5
    return not is_load, not found.is_named, -round(column.coverage, 1), fmean(map(len, column.filled))


def _locator(field: Field, columns: Sequence[ListColumn]) -> Locator:
    """Fees for different students, or lengths for different loads, are read together and keep their headings."""
    by_option: dict[tuple[str, ...], ListColumn] = {}
    for column in columns if field.kind.name in ("money", "duration") else ():
        if any(option := _qualifiers(column).option):
            by_option.setdefault(option, column)
    chosen = [by_option[option] for option in sorted(by_option)] if len(by_option) > 1 else columns[:1]
    parts = [_worded(field, column) for column in chosen]
    return Locator(parts=tuple(parts), join="; ") if len(parts) > 1 else parts[0]


def _qualifiers(column: ListColumn) -> Qualifiers:
    """Those that only its name gives. A year is left out, since the file would go on stating it next year."""
    words = re.findall(r"[^\s_.()\[\]-]+", _CAMEL_CASE.sub(lambda hump: f" {hump[0].lower()}", column.hint))
    known = " ".join(word for word in words if plain(word) not in unknown_words(column.hint))
    known = re.sub(r"(?i)\b(full|part)\b(?! time| fee| course| program)", r"\1-time", known)
    named, example = qualifiers_of(Block("", Region.COLUMN, (known,))), column.filled[0]
    return named._replace(
        audience="" if audiences_in(example) else named.audience,
        period="" if period_in(example) else named.period,
        year="",
        award="",
    )


def _worded(field: Field, column: ListColumn) -> Locator:
    kind, example = field.kind.name, column.filled[0]
    is_bare = kind in ("money", "duration") and with_unit(example, [column.hint], kind) != example
    value = with_unit(_ANY_VALUE, [column.hint], kind) if is_bare else _ANY_VALUE
    [wording] = wordings_of(kind, [(value, _qualifiers(column))])
    template = wording.replace(_ANY_VALUE, "{}")
    return column.value if template == "{}" else column.value.model_copy(update={"template": template})
