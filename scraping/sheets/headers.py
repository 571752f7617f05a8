"""The names that people give their columns, and finding the rows that hold them."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple
from unicodedata import combining, normalize

from matching.fields.field import Field
from matching.fields.registry import BUILT_IN, Fields
from matching.fields.vocabulary import MODE, audiences_in, periods_in, year_in
from scraping.sheets.files import MAX_COLUMNS
from scraping.sheets.grid import Grid
from scraping.sheets.options import SheetOptions

SECTION_HEADING = re.compile(
    r"(?:faculty|school|department|college|institute|division) (?:of|for) .+|.+ (?:faculty|department|business school)"
    r"|(?:[\w'’-]+ ){0,3}(?:courses|programmes|programs|degrees)|(?:under|post)graduate(?: taught| research)?"
    r"|(?:fakultät|fachbereich|faculté|facultad|facoltà) .+",
    re.IGNORECASE,
)
"""One that stands among the rows."""


class HeaderFit(IntEnum):
    """How surely a header names its field. The surest column is the one read."""

    OWN_NAME = 0
    USUAL = 1
    VAGUE = 2
    KEYWORD = 3


class Meaning(NamedTuple):
    field: str
    fit: HeaderFit


class Header(NamedTuple):
    rows: range
    texts: list[str]
    """For each column, what its rows say from the top down, as in "Tuition fee International"."""


_COURSE = "(course|programme|program|degree|award|qualification|listing)s?"
# Field to its usual and its vague names, as patterns over `header_words`. A space may be left out.
_NAMES = {
    "id": ("(course|programme|program|listing|record|catalogue) id", ""),
    "code": (f"{_COURSE} code", ""),
    "source": ("(university|institution|institute|provider)( name)?|hochschule|universitat|universite|universidad", ""),
    "name": (
        f"{_COURSE} (name|title)|(name|title) of (the )?{_COURSE}|studiengang|nombre del (curso|programa)",
        "(course|programme|program)s?|title|titel|titre|intitule|formation|curso|programa|titulo|nombre|corso|opleiding",
    ),
    "url": (f"({_COURSE} )?(url|link|page|web page|web address)|href|hyperlink", "web site|web|lien|enlace"),
    "intake": (
        f"({_COURSE} |next )?(intakes?|starts?|starting|commencement)( dates?)?|(studien )?beginn|rentree|inicio",
        "entry (date|point|term)s?|(start|intake) (term|semester)s?|beginning|date de debut|fecha de inicio",
    ),
    "intake_month": ("(intake|start|starting|entry) months?", "months?"),
    "intake_year": ("(intake|start|starting|entry|academic) years?|year of entry", "year"),
    "campus": ("campus(es| name| location)?|(study )?locations?|standort|studienort|sede", "city|venue|lieu"),
    "study_mode": (
        "(study|attendance) modes?|modes?( of (study|attendance))?|attendance|full (time )?(or )?part time",
        "delivery( mode)?|mode of delivery|study (type|load|option)s?|studienform|modalidad",
    ),
    "duration": (f"({_COURSE} |study )?(duration|length)|length of (study|{_COURSE})", "dauer|duree|duracion|durata"),
    "fee": (f"({_COURSE} |annual )?(tuition|(tuition )?fees?|costs?|price)", "(studien )?gebuhren|frais|precio"),
    "aliases": (r"alias(es)?( names?)?( \d+)?|(alternative|alternate|other) names?( \d+)?|also known as", ""),
    "availability": ("applications? status", ""),
    "active": ("is active", ""),
}
_KEYWORDS = {
    "fee": "fees?|tuition|tution|costs?|price",
    "url": "url|href",
    "intake": "intakes?|start dates?",
    "duration": "duration",
    "study_mode": "mode",
    "campus": "campus",
}
# With one of these words, a header is about something else: "Application fee", "Gap duration", "Image URL".
_OTHER_THINGS = (
    "application|deposit|other|additional|registration|scholarship|discount|living|accommodation|waiver|gap|"
    "image|logo|photo|video|deadline|visa|exam"
)
_OTHER_MATTERS = re.compile(
    rf"\b({_OTHER_THINGS}|type|status|notes?|period|basis|id|code|count|size|capacity|payment|currency)s?\b"
)
_LONGEST_HEADER = 80


def column_names(fields: Fields) -> list[str]:
    """All that a column can be read as. An award is read only when asked for: the other side's names may have none."""
    return list(dict.fromkeys([*_NAMES, *fields.names, "award"]))


@lru_cache(maxsize=4096)
def header_words(header: str) -> str:
    """A header without its case, accents and punctuation: "StartDate:" gives "start date"."""
    plain = "".join(letter for letter in normalize("NFKD", header) if not combining(letter))
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", plain).casefold()))


def same_header(one: str, other: str) -> bool:
    return header_words(one).replace(" ", "") == header_words(other).replace(" ", "") != ""


@lru_cache(maxsize=4096)
def meaning_of(header: str, fields: Fields = BUILT_IN) -> Meaning | None:
    if len(header.strip()) > _LONGEST_HEADER:
        return None
    words = header_words(header)
    unglossed = header_words(re.sub(r"\(.*?\)", " ", normalize("NFKC", header))).replace(" ", "")
    # A team's own name for a field comes first, so that "Home fee" is not taken for the fee.
    if declared := _declared_meaning(header, unglossed, fields):
        return declared
    for field, names in _NAMES.items():
        if same_header(header, field):
            return Meaning(field, HeaderFit.OWN_NAME)
        for fit, pattern in zip((HeaderFit.USUAL, HeaderFit.VAGUE), names, strict=True):
            if unglossed and re.fullmatch(f"{pattern}|{field}".replace(" ", "").replace("_", ""), unglossed):
                return Meaning(field, fit)
    for own in fields:
        if own.name not in BUILT_IN and names_field(header, own):
            return Meaning(own.name, HeaderFit.KEYWORD)
    if not _OTHER_MATTERS.search(words):
        for field, keywords in _KEYWORDS.items():
            if re.search(rf"\b({keywords})\b", words):
                return Meaning(field, HeaderFit.KEYWORD)
    return None


def names_field(header: str, field: Field) -> bool:
    """Whether the header has the field's name or label among its words, as "IELTS score" has."""
    words = header_words(header)
    if field.name in ("fee", "duration") and re.search(
        rf"\b({_KEYWORDS[field.name]})\b", words.replace("length", "duration")
    ):
        return not names_another_thing(words)
    spellings = (set(header_words(text).split()) for text in (field.name, field.label))
    return any(spelling and spelling <= set(words.split()) for spelling in spellings)


def names_another_thing(words: str) -> bool:
    """Such a thing has a fee, a length or a link of its own, which is not the course's."""
    return bool(re.search(rf"\b({_OTHER_THINGS})s?\b", words))


def _declared_meaning(header: str, unglossed: str, fields: Fields) -> Meaning | None:
    declared = [field for field in fields if field.name not in BUILT_IN or field.label != BUILT_IN[field.name].label]
    for text, fit in ((header, HeaderFit.OWN_NAME), (unglossed, HeaderFit.USUAL)):
        for field in declared:
            if same_header(text, field.name) or same_header(text, field.label):
                return Meaning(field.name, fit)
    return None


def count_known(row: Sequence[str], options: SheetOptions) -> int:
    """How many fields the row names. A keyword does not count, since values hold them too."""
    cells = set(filter(None, row[:MAX_COLUMNS]))
    meanings = (meaning_of(cell, options.fields) for cell in cells)
    known = {meaning.field for meaning in meanings if meaning and meaning.fit < HeaderFit.KEYWORD}
    named = {field for field, header in options.columns.items() if any(same_header(header, cell) for cell in cells)}
    return len(known | named)


def find_header(grid: Grid, options: SheetOptions) -> int | None:
    """The first row that names the most fields. A title is told by being much narrower than the table."""
    if grid.of_records:
        return 0
    if options.header_row:
        return options.header_row - 1 if options.header_row <= len(grid) else None
    rows = {index: row for index, row in enumerate(grid.top_rows()) if any(row)}
    if not rows:
        return None
    filled = {index: sum(map(bool, row)) for index, row in rows.items()}
    is_wide = median_low(filled.values()) > 2
    candidates = [index for index in rows if filled[index] > 1 or not is_wide]
    return max(candidates, key=lambda index: (count_known(rows[index], options), filled[index] > 1 and is_wide))


def whole_header(grid: Grid, row: int, options: SheetOptions) -> Header:
    """The header in this row, with the rows that group its columns from above or divide them from below."""
    texts, first, last = grid.row(row), row, row
    name = _name_column(texts, options)
    while not grid.of_records and last + 1 < len(grid) and _divides(texts, grid.row(last + 1), name):
        last += 1
        texts = _divided(texts, grid.row(last))
    while first and grid.row(first - 1)[name] in ("", texts[name]):
        grouped = _grouped(grid.row(first - 1), texts)
        if grouped == texts:
            break
        first, texts = first - 1, grouped
    return Header(range(first, last + 1), [" ".join(text.split()) for text in texts])


def _name_column(texts: Sequence[str], options: SheetOptions) -> int:
    """Or else the first that has a header."""
    given = options.columns.get("name", "")
    named = (at for at, text in enumerate(texts) if same_header(text, given) or _field_of(text) == "name")
    return next(named, next((at for at, text in enumerate(texts) if text), 0))


def _field_of(header: str) -> str:
    return meaning.field if (meaning := meaning_of(header)) else ""


def _divides(upper: Sequence[str], lower: Sequence[str], name: int) -> bool:
    """Whether the lower row is more of the header: it has no course or amount, and divides a header or is merged."""
    own = [at for at, text in enumerate(lower) if text not in ("", upper[at])]
    if not own or any(re.search(r"\d", lower[at].replace(year_in(lower[at]), "")) for at in own):
        return False
    if name in own and not any(_field_of(lower[at]) == "name" and upper[at] in ("", upper[name]) for at in own):
        return False
    is_merged_down = lower[name] == upper[name] != ""
    return is_merged_down or any(at - 1 in own and upper[at] in ("", upper[at - 1]) for at in own)


def _divided(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A header that is merged across several columns is written only in the first."""
    texts, above = [], ""
    for top, own in zip(upper, lower, strict=True):
        above = top or (above if own else "")
        texts.append(_joined(above, own))
    return texts


def _grouped(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A row above the header may as well be a title or a note, so only what describes a field is taken from it."""
    texts, above = [], ""
    for top, own in zip(upper, lower, strict=True):
        above = top or (above if _is_qualifier(own) or _field_of(own) == "fee" else "")
        meaning = meaning_of(above)
        if not own:
            is_telling = bool(meaning and meaning.fit < HeaderFit.KEYWORD)
        else:
            is_telling = bool(meaning) if _is_qualifier(own) else _field_of(own) == "fee" and _is_qualifier(above)
        texts.append(_joined(above, own) if is_telling else own)
    return texts


def _is_qualifier(text: str) -> bool:
    """Whether it only says which value a column holds: by an audience, a period, a year or a study mode."""
    if not 0 < len(text.split()) <= 3 or _field_of(text) == "fee":
        return False
    return bool(audiences_in(text) or periods_in(text) or year_in(text) == text or MODE.fullmatch(header_words(text)))


def _joined(upper: str, lower: str) -> str:
    """Under "Course details", "Campus" says it all. Under "International", "Fee" does not."""
    joined = f"{upper} {lower}".strip()
    stands_alone = _field_of(lower) not in ("", "fee", _field_of(joined)) and not _is_qualifier(lower)
    return lower if upper == lower or (stands_alone and _field_of(upper) in ("", "name")) else joined
