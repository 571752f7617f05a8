"""What is drawn on each page of a PDF: lines of phrases, and the rules and shading that part them."""

import io
import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple
from unicodedata import category, normalize

import pdfplumber
from pdfminer.layout import LTChar, LTComponent, LTContainer, LTCurve, LTRect
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

from matching.errors import BadInput

MAX_BYTES = 20_000_000
MAX_PAGES = 150
MAX_SECONDS = 45
"""Of the processor's time."""
MAX_SHAPES = 5000
"""A page with more is a drawing, and its shapes are no table's rules."""

# Gaps between letters, as shares of the font's size.
KERNED_GAP, WORD_GAP, UNTYPED_GAP, CELL_GAP = 0.03, 0.15, 0.3, 0.9
NEARBY = 12
"""In lines. Those within it show where a line's columns are."""
THIN = 3.0
"""In points. A filled box that is thinner than this is a rule."""
_CURRENCY_SIGNS = ("£", "$", "€")

logging.getLogger("pdfminer").setLevel(logging.CRITICAL)  # It complains of every odd font and colour.


@dataclass(frozen=True, eq=False)
class Phrase:
    """Words that stand together. Places are in points, from the left and downwards."""

    text: str
    left: float
    right: float
    middle: float
    size: float
    font: str
    seams: tuple[tuple[int, float], ...] = ()
    """Where a letter does not follow on from the last, so that another cell may start: its index and its left."""

    @property
    def style(self) -> tuple[str, int]:
        return self.font, round(self.size)

    @property
    def is_bold(self) -> bool:
        return "bold" in self.font.lower()

    def overlaps(self, left: float, right: float) -> bool:
        return min(self.right, right) - max(self.left, left) > 1


Line = Sequence[Phrase]
"""From left to right."""


class Rule(NamedTuple):
    """It lies at `place` on one axis, and runs from `start` to `end` on the other."""

    place: float
    start: float
    end: float
    is_drawn: bool = True
    """False for the edge of some shading."""


class PdfPage(NamedTuple):
    number: int
    lines: list[Line]
    across: list[Rule]
    down: list[Rule]


def read_pages(data: bytes) -> list[PdfPage]:
    """Raises BadInput for a file that is damaged, locked, scanned or past a limit."""
    if len(data) > MAX_BYTES:
        raise BadInput(f"The PDF is over the limit of {MAX_BYTES // 10**6} MB.")
    pages, deadline = [], time.thread_time() + MAX_SECONDS
    try:
        with pdfplumber.open(io.BytesIO(data)) as document:
            if len(document.pages) > MAX_PAGES:
                raise BadInput(f"The PDF has {len(document.pages):,} pages, over the limit of {MAX_PAGES}.")
            for page in document.pages:
                if time.thread_time() > deadline:
                    raise BadInput(f"The PDF takes more than {MAX_SECONDS} s to read.")
                # The layout is read directly, since making a dictionary of each letter would double the time.
                pages.append(_page(page.page_number, list(_flattened(page.layout))))
                page.close()
    except (PdfminerException, MalformedPDFException) as error:
        if any(isinstance(cause, PDFEncryptionError) for cause in error.args):
            raise BadInput("The PDF is protected by a password. Save a copy without one.") from None
        raise BadInput("The PDF is damaged.") from None
    if not any(page.lines for page in pages):
        raise BadInput("The PDF has no text: its pages are pictures, as a scan's are. Ask for the original file.")
    return pages


def read_title(data: bytes) -> str:
    """The one in the properties of a file that `read_pages` has read."""
    with pdfplumber.open(io.BytesIO(data)) as document:
        return str(document.metadata.get("Title", ""))[:300]


def _flattened(items: Iterable[LTComponent]) -> Iterator[LTComponent]:
    for item in items:
        if isinstance(item, LTContainer):
            yield from _flattened(item)
        else:
            yield item


def _page(number: int, items: list[LTComponent]) -> PdfPage:
    shapes = [item for item in items if isinstance(item, LTCurve)]
    across, down = _rules(shapes if len(shapes) <= MAX_SHAPES else [])
    letters = [item for item in items if isinstance(item, LTChar) and item.upright and item.height > 1]
    phrases = list(_phrases(letters, down))
    across = [rule for rule in across if not any(_underlines(rule, phrase) for phrase in phrases)]
    lines = _lines(phrases, down)
    for at, line in enumerate(lines):
        neighbours = [phrase for other in lines[max(at - NEARBY, 0) : at + NEARBY] for phrase in other]
        lines[at] = [cell for phrase in line for cell in _cells_in(phrase, neighbours)]
    return PdfPage(number, lines, sorted(across), down)


def _phrases(letters: list[LTChar], down: list[Rule]) -> Iterator[Phrase]:
    """In the order of drawing, which keeps a cell's text whole even where it runs under the next cell's."""
    # In a file that types its spaces, a gap with no space in it lies between two cells.
    types_spaces = any(letter.get_text() == " " for letter in letters)
    widest_untyped = UNTYPED_GAP if types_spaces else CELL_GAP
    run: list[LTChar] = []
    seams: list[tuple[int, float]] = []
    text, is_spaced = "", False
    for at, letter in enumerate(letters):
        if letter.get_text().isspace():
            is_spaced = True
            continue
        if run:
            last = run[-1]
            gap, rise = (letter.x0 - last.x1) / last.height, (letter.y0 - last.y0) / last.height
            if letter.height < 0.85 * last.height and 0.2 < rise < 1 and -0.5 < gap < CELL_GAP * 2:
                continue  # A footnote's mark.
            is_near = abs(rise) < 0.3 and -0.5 < gap < (CELL_GAP if is_spaced else widest_untyped)
            may_be_parted = gap > (UNTYPED_GAP if is_spaced else WORD_GAP)
            is_next_amount = may_be_parted and not is_spaced and types_spaces and letter.get_text() in _CURRENCY_SIGNS
            if not is_near or is_next_amount or (may_be_parted and _is_parted(last.x1, letter.x0, -last.y0, down)):
                yield _phrase(text, run, seams)
                run, text, seams = [], "", []
            else:
                if _is_seam(letters[at - 1], letter, letters[min(at + 1, len(letters) - 1)]):
                    seams.append((len(_plain(text)), letter.x0))
                text += " " if gap > (KERNED_GAP if is_spaced else WORD_GAP) else ""
        run.append(letter)
        text, is_spaced = text + letter.get_text(), False
    if run:
        yield _phrase(text, run, seams)


def _is_seam(before: LTChar, letter: LTChar, after: LTChar) -> bool:
    """It stands off from the last letter or space, or starts a word or an amount with no space before it."""
    text = letter.get_text()
    is_start = text in _CURRENCY_SIGNS or (text.isupper() and after.get_text().islower())
    is_off = abs(letter.x0 - before.x1) > letter.height * (WORD_GAP if text.islower() else KERNED_GAP)
    return is_off or (is_start and not before.get_text().isspace())


def _phrase(text: str, letters: list[LTChar], seams: list[tuple[int, float]]) -> Phrase:
    usual = letters[len(letters) // 2]
    font, middle = usual.fontname.rpartition("+")[2], -(usual.y0 + usual.y1) / 2
    return Phrase(_plain(text), letters[0].x0, letters[-1].x1, middle, usual.height, font, tuple(seams))


def _plain(text: str) -> str:
    return normalize("NFKC", text.translate(dict.fromkeys(map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹"))))


def _cells_in(phrase: Phrase, neighbours: list[Phrase]) -> Line:
    """Two cells that touch are parted at the seam from which the rest is aligned as the next column's cells are."""
    for cell in (each for each in neighbours if phrase.seams and phrase.left < each.left < phrase.right):
        at, left = min(phrase.seams, key=lambda seam: abs(seam[1] - cell.left))
        offsets = (left - cell.left, phrase.right - cell.right, left + phrase.right - cell.left - cell.right)
        first = replace(phrase, text=phrase.text[:at].strip(), right=left, seams=())
        rest = replace(phrase, text=phrase.text[at:].strip(), left=left, seams=())
        in_first_column = (each for each in neighbours if abs(each.left - phrase.left) < 0.1)
        is_aligned = first.text and rest.text and min(map(abs, offsets)) < 0.1
        if is_aligned and any(each.right < min(left, cell.left) for each in in_first_column):
            return [first, rest]
    return [phrase]


def _lines(phrases: list[Phrase], down: list[Rule]) -> list[Line]:
    lines: list[list[Phrase]] = []
    for phrase in sorted((each for each in phrases if each.text), key=lambda each: each.middle):
        if lines and phrase.middle - lines[-1][0].middle < 0.35 * min(phrase.size, lines[-1][0].size):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [_mended(sorted(line, key=lambda each: each.left), down) for line in lines]


def _mended(line: list[Phrase], down: list[Rule]) -> Line:
    """Text may be drawn in pieces, or twice to look bold, and accountants set a currency's sign apart."""
    mended = line[:1]
    for before, phrase in pairwise(line):
        gap = (phrase.left - before.right) / phrase.size
        if phrase.text == before.text and abs(phrase.left - before.left) < 1:
            continue
        is_sign = len(before.text) <= 3 and category(before.text[-1]) == "Sc" and phrase.text[0].isdigit()
        is_piece = -0.1 < gap < WORD_GAP and not (before.text[-1].isdigit() or phrase.text[0].isdigit())
        if (is_sign or is_piece) and not _is_parted(before.right, phrase.left, phrase.middle, down):
            start = mended[-1]
            seams = (*start.seams, (len(start.text), phrase.left)) if is_piece else start.seams
            mended[-1] = replace(start, text=start.text + phrase.text, right=phrase.right, seams=seams)
        else:
            mended.append(phrase)
    return mended


def _is_parted(left: float, right: float, height: float, down: list[Rule]) -> bool:
    return any(left <= rule.place <= right and rule.start <= height <= rule.end for rule in down)


def _rules(shapes: list[LTCurve]) -> tuple[list[Rule], list[Rule]]:
    across, down = [], []
    shading: dict[str, list[LTCurve]] = defaultdict(list)
    for shape in shapes:
        left, right, top, bottom = shape.x0, shape.x1, -shape.y1, -shape.y0
        if shape.height < THIN < shape.width:
            across.append(Rule((top + bottom) / 2, left, right))
        elif shape.width < THIN < shape.height:
            down.append(Rule((left + right) / 2, top, bottom))
        elif isinstance(shape, LTRect) and shape.width > THIN and shape.stroke:
            across += [Rule(top, left, right), Rule(bottom, left, right)]
            down += [Rule(left, top, bottom), Rule(right, top, bottom)]
        elif shape.width > THIN and shape.fill and not _is_white(shape.non_stroking_color):
            shading[str(shape.non_stroking_color)].append(shape)
    return [*_joined(across), *(edge for boxes in shading.values() for edge in _edges(boxes))], _joined(down)


def _is_white(colour: object) -> bool:
    return colour in (1, (1,), (1, 1, 1), (0, 0, 0, 0))


def _edges(boxes: list[LTCurve]) -> Iterator[Rule]:
    """Of shading in one colour. A word processor also shades each line within a cell, which shows no edge."""
    for box in boxes:
        centre = (box.x0 + box.x1) / 2
        for edge, beyond in ((box.y1, box.y1 + 0.3), (box.y0, box.y0 - 0.3)):
            if not any(other.y0 < beyond < other.y1 and other.x0 < centre < other.x1 for other in boxes):
                yield Rule(-edge, box.x0, box.x1, is_drawn=False)


def _joined(pieces: list[Rule]) -> list[Rule]:
    """A rule is often drawn cell by cell."""
    rules: list[Rule] = []
    for piece in sorted(pieces, key=lambda each: (round(each.place), each.start)):
        if rules and round(rules[-1].place) == round(piece.place) and piece.start < rules[-1].end + THIN:
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
        else:
            rules.append(piece)
    return rules


def _underlines(rule: Rule, phrase: Phrase) -> bool:
    is_just_under = 0 < rule.place - phrase.middle < 0.6 * phrase.size
    return is_just_under and rule.start > phrase.left - 1 and rule.end < phrase.right + phrase.size / 2
