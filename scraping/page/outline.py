"""A page's text as short lines, each under the line that heads it.

A heading, a term in a list, a bold line and the words before a colon all head what follows them in their box, up to
the next of their rank. No words are known here: only the markup and the shape of the text decide.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import regex
from lxml.html import HtmlElement

from scraping.page.text import BLOCK_TAGS, HEADINGS, spaced, tidy
from scraping.page.visibility import UNSEEN, Look, look_of, mark_before

LONGEST_LABEL = 100
LONGEST_LINE = 5000
DEEPEST = 400
MOST_LINES = 20_000
MOST_IN_A_MENU = 9
REACH = 12
"""How many lines can stand under words that only their place makes a heading."""


class Rank(IntEnum):
    """Below the six ranks of HTML's headings."""

    TERM = 7
    BOLD = 8
    PLAIN = 9
    INLINE = 10
    """Before a colon, with its value on the same line."""
    NONE = 11


_RANKS = (
    {tag: rank for rank, tag in enumerate(HEADINGS, 1)}
    | dict.fromkeys(("dt", "summary", "legend", "label"), Rank.TERM)
    | dict.fromkeys(("b", "strong"), Rank.BOLD)
)
_APART = BLOCK_TAGS | {"td", "th", "label", "button", "option"}
_NOT_CONTENT = frozenset({"nav", "head", "dialog", "textarea", *UNSEEN}) - {"noscript", "select"}
_TELLING_TAGS = frozenset(("del", "s", "strike", "sup", "button", "footer"))
_CONTROLS = ("label", "select", "option")
_UNREAD = (Look.STRUCK, Look.FOOTNOTE, Look.HINT)
_FURNITURE = re.compile(
    r"(?:(?:site|global|main|mega|page|sub)[-_]?)?(?:menu|navbar|navigation)|(?:nav|menu)-item|colophon|contentinfo"
    r"|breadcrumbs?|.*testimonial.*"
    r"|(?!.*(?:card|panel|box|entry|table|course|program|modal|pric|fee|hero|banner))(?:.*[-_])?footer(?:[-_].*)?"
)
_POINTER = re.compile(
    r"(?:see|view|show|find out|learn more|read more|more info\w*|click|apply|enquire|download|book|register|get)\b",
    re.IGNORECASE,
)
_PROMPT = re.compile(r"\W*(?:please|select|choose|pick|bitte|cho[ií]s|selecci)", re.IGNORECASE)
_FILTER_OPTION = re.compile(
    r"\W*(?:all|any|alle|tous|tod[oa]s|not sure|undecided|other|under|over|up to)\b", re.IGNORECASE
)
_NOT_FILLED_IN = ("hidden", "submit", "button")
_BUTTON_CLASS = re.compile(r"\b(?:btn|button|cta)\b")
_NEW_VALUE = re.compile(
    r"(?:[^\W\d]{2}[^\W\d_]| [a-z]{2}|[)?%])\|(?!20\d\d$)[A-Z\d£$€₹]|[\d*]\|(?:[£$€₹]|[A-Z][a-z]{2})"
)
_SEPARATOR = re.compile(r" ?[|•·] ?")
_LABEL = re.compile(r"((?:(?![.!?] [A-Z])[^:：£$€]){2,80}?) ?(?::(?!\d\d\b(?![,.]\d)|//|(?<=\d:)[\di])|：) ?(.+)")
_NEXT_LABEL = regex.compile(r"(?<=:[^:]{1,200})[;,] (?=[^\W\d][^:;,\d]{1,30}: )")
_NO_FIGURES = re.compile(r"^\d\d?[.)] |\b20\d\d(?: ?[/–-] ?\d{2,4})?\b|\b\d(?:st|nd|rd|th)\b")
_FIGURE = re.compile(r"^\W{0,3}\d|\d[,. ]?\d\d|[£$€] ?\d")
_CUT_VALUE = re.compile(
    r"\d[\d.–-]{0,4} (?i:year|month|semester|week)s?|(?:[£$€₹]|[A-Z]{3}) \d[\d,.]+|\d[\d,. ]+ (?:[£$€]|[A-Z]{3})"
)
_PERIOD = re.compile(r"\(?(?:per |pro |a |each |/|in total).{1,25}")


@dataclass(slots=True, eq=False)
class Line:
    text: str
    element: HtmlElement
    """The one that its first words are in."""
    depth: int
    """Of that element."""
    shared: int
    """The depth of the smallest box that holds this line and the one before. The deeper, the closer they are."""
    rank: int
    is_link: bool
    is_hidden: bool
    cell: HtmlElement | None
    number: int = 0
    heading: "Line | None" = None
    caption: "Line | None" = None
    """The words under a figure."""
    reach: int = 0
    """The depth of the box in which it heads lines, or 0 if it heads none."""

    @property
    def style(self) -> tuple[str, str | None, int]:
        return self.element.tag, self.element.get("class"), self.depth


def outline_of(root: HtmlElement) -> list[Line]:
    """Without menus, footers, buttons and whatever is struck out. Hidden lines are marked as such."""
    lines = _whole_values(_LineCutter(root).lines)
    for number, line in enumerate(lines):
        line.number = number
    _find_captions(lines)
    _find_headings(lines)
    return lines


@lru_cache(maxsize=8192)
def is_figure(text: str) -> bool:
    """Such as "£9,000" or "2 years", but not "2027 entry" or "Year 1"."""
    return bool(_FIGURE.search(_NO_FIGURES.sub("", text)))


def is_pointer(text: str) -> bool:
    """Such as "See key dates"."""
    return bool(_POINTER.match(text))


def could_be_label(line: Line) -> bool:
    text = line.text
    is_sentence = text.endswith((".", "!")) and text.count(" ") > 3
    return len(text) <= LONGEST_LABEL and not (is_sentence or is_figure(text))


class _Setting(NamedTuple):
    """What the elements around some text make of it."""

    rank: int = Rank.NONE
    is_link: bool = False
    is_hidden: bool = False
    cell: HtmlElement | None = None


class _LineCutter:
    """Ends a line where a browser does, and between a label and its value."""

    def __init__(self, root: HtmlElement) -> None:
        self.lines: list[Line] = []
        self._open: Line | None = None
        self._holder = root
        """Of the open line's latest words."""
        self._shallowest = 0
        """Since the latest words."""
        self._wrappers = {*root.findall("body"), *(each for title in root.iter("h1") for each in title.iterancestors())}
        self._read(root, 1, _Setting(cell=root if root.tag in ("td", "th") else None))
        self._end_line()

    def _read(self, element: HtmlElement, depth: int, setting: _Setting) -> None:
        if (text := element.text) and (self._open or not text.isspace()):
            self._add(text, element, depth, setting)
        for child in element:
            tag = child.tag
            if tag not in _NOT_CONTENT and depth < DEEPEST and (inner := self._setting_in(child, tag, setting)):
                is_apart = tag in _APART or inner.is_hidden != setting.is_hidden
                if self._open and (is_apart or self._starts_anew(child)):
                    self._end_line()
                self._read(child, depth + 1, inner)
                if self._open and is_apart:
                    self._end_line()
                self._shallowest = min(self._shallowest, depth)
            if (text := child.tail) and (self._open or not text.isspace()):
                self._add(text, element, depth, setting)

    def _setting_in(self, element: HtmlElement, tag: str, outer: _Setting) -> _Setting | None:
        """None for an element that is not read."""
        if not isinstance(tag, str) or len(self.lines) > MOST_LINES:
            return None
        if element.keys() or tag in _TELLING_TAGS:
            role = element.get("role")
            if _is_furniture(tag, element.get("class"), element.get("id"), role) and not self._is_content(element):
                return None
            look = look_of(element)
            # Words for screen readers count where they open a line, as the label of an icon does.
            if look in _UNREAD or (look is Look.SPOKEN and self._open):
                return None
            if tag == "button" or role in ("button", "tab"):
                # The title of a closed section is a button too.
                if outer.rank > len(HEADINGS) and not _opens_section(element):
                    return None
                outer = outer._replace(rank=min(outer.rank, Rank.TERM))
            if look is Look.HIDDEN:
                outer = outer._replace(is_hidden=True)
        if tag in _CONTROLS and not _states_a_fact(element):
            return None
        if tag == "select":
            return outer._replace(rank=Rank.NONE)
        if tag in _RANKS:
            return _Setting(min(outer.rank, _RANKS[tag]), *outer[1:])
        if tag == "a":
            return _Setting(outer.rank, True, *outer[2:])
        return outer._replace(cell=element) if tag in ("td", "th") else outer

    def _is_content(self, furniture: HtmlElement) -> bool:
        """A wrapper of the whole page is often named after its menu, and a card may have a footer."""
        is_in_card = furniture.tag == "footer" and next(furniture.iterancestors("article", "main"), None) is not None
        return is_in_card or furniture in self._wrappers

    def _starts_anew(self, element: HtmlElement) -> bool:
        """A link that is no part of the words before it, or the next label or icon on the line."""
        assert self._open
        text, before = (element.text or "").strip(), self._open.text
        if element.tag == "a":
            return bool(_POINTER.match(text) or _BUTTON_CLASS.search(element.get("class", "")))
        if _opens_with_icon(element) and _opens_with_icon(element.getprevious()):
            return True
        self._open.text += mark_before(element)
        is_label = text.endswith((":", "：")) or (element.tail or "").startswith((":", "："))
        return is_label and any(map(str.isdigit, before)) and not before.lstrip().startswith("20")

    def _add(self, text: str, element: HtmlElement, depth: int, setting: _Setting) -> None:
        line = self._open
        if text.isspace():
            if line and not line.text.endswith(" "):
                line.text += " "
            return
        is_new = line and element is not self._holder and self._is_new_value(line, text, element, setting)
        if line and (is_new or len(line.text) > LONGEST_LINE):
            self._end_line(is_inline=True)
            line = None
        if line:
            line.text = line.text + spaced(line.text, text)
            line.is_link = line.is_link and setting.is_link
            if any(map(str.isalnum, text)):
                line.rank = max(line.rank, setting.rank)
        else:
            self._open = Line(text, element, depth, self._shallowest, *setting)
        self._holder, self._shallowest = element, depth

    def _is_new_value(self, line: Line, text: str, element: HtmlElement, setting: _Setting) -> bool:
        """Elements that stand side by side, like "Duration" and "1 year", and not within one sentence."""
        before, after = line.text.rstrip(), text.strip()
        if len(before) > LONGEST_LABEL:
            return False
        if before.endswith((":", "：")):
            return True
        if after.startswith((":", "：")):
            return False
        is_glued = before == line.text and not text[0].isspace()
        is_set_off = self._holder is line.element and self._shallowest < line.depth
        differs = line.style[:2] != (element.tag, element.get("class")) or line.is_link != setting.is_link
        if not _NEW_VALUE.search(f"{before[-3:]}|{after[:5]}"):  # A figure's caption may have no capital.
            return is_glued and is_set_off and differs and " " in after and bool(_CUT_VALUE.fullmatch(before))
        return is_glued or (is_set_off and (differs or _is_in_list_of_pairs(element)))

    def _end_line(self, *, is_inline: bool = False) -> None:
        line, self._open = self._open, None
        if line is None:
            return
        text = line.text = tidy(line.text).lstrip(":： ")
        if is_inline and text.endswith((":", "：")):
            line.rank = Rank.INLINE
        if ":" in text or "：" in text or "|" in text or "•" in text or "·" in text:
            self.lines += _parts_of(line)
        elif text:
            self.lines.append(line)


@lru_cache(maxsize=8192)
def _is_furniture(tag: str, classes: str | None, identifier: str | None, role: str | None) -> bool:
    names = f"{classes or ''} {identifier or ''} {role or ''}"[:1000].lower().split()
    return tag == "footer" or any(map(_FURNITURE.fullmatch, names))


def _states_a_fact(control: HtmlElement) -> bool:
    if control.tag == "label":
        return control.find("input") is None
    if control.tag == "option":
        return control.get("disabled") is None and not _PROMPT.match(tidy(control.text or ""))
    return _lists_ways_to_study(control)


def _lists_ways_to_study(menu: HtmlElement) -> bool:
    """Not the drop-down of an enquiry or a search, which lists what the whole site offers."""
    options = [tidy(each.text or "") for each in islice(menu.iter("option"), MOST_IN_A_MENU + 1)]
    if len(options) > MOST_IN_A_MENU or any(map(_FILTER_OPTION.match, options)):
        return False
    form = next(menu.iterancestors("form"), menu)
    inputs = islice(form.iter("input", "textarea"), 100)
    # Some systems put the whole page in one form.
    return form.find(".//h1") is not None or all(each.get("type") in _NOT_FILLED_IN for each in inputs)


def _is_in_list_of_pairs(element: HtmlElement) -> bool:
    """Its box and a neighbour each hold two elements, and no words of their own."""
    box = element.getparent()
    pairs = [
        each
        for each in (() if box is None else (box, box.getprevious(), box.getnext()))
        if each is not None and len(each) == 2 and not tidy(f"{each.text or ''}{each[0].tail or ''}")
    ]
    return len(pairs) > 1 and pairs[0] is box and box.tag not in HEADINGS


def _opens_with_icon(element: HtmlElement | None) -> bool:
    if element is None or not len(element) or (element.text or "").strip():
        return False
    return element[0].tag in ("img", "svg", "i") and not element[0].text


def _opens_section(button: HtmlElement) -> bool:
    text = "".join(button.itertext()).strip()
    is_named = len(text) > 2 and not _POINTER.match(text)
    is_placed = button.getprevious() is None or button.getnext() is not None
    return is_named and button.get("aria-expanded") is not None and is_placed


def _parts_of(line: Line) -> list[Line]:
    """ "Fee: £9,000 | Hull" is three lines."""
    parts: list[Line] = []

    def add(text: str, rank: int, shared: int) -> None:
        shared = shared if parts else line.shared
        parts.append(Line(text, line.element, line.depth, shared, rank, line.is_link, line.is_hidden, line.cell))

    pieces = list(filter(None, _SEPARATOR.split(line.text)))
    for piece in pieces:
        for statement in _NEXT_LABEL.split(piece) if _LABEL.match(piece) else [piece]:
            labelled = _LABEL.match(statement) if line.rank > len(HEADINGS) or is_figure(statement) else None
            if labelled and line.rank != Rank.TERM:
                add(f"{labelled[1]}:", Rank.INLINE, line.depth)
                add(labelled[2], Rank.NONE, line.depth + (len(pieces) > 1))
            else:
                add(statement, line.rank, line.depth)
    return parts


def _whole_values(lines: list[Line]) -> list[Line]:
    """A figure in large type often has a box of its own, apart from its unit or its period."""
    whole: list[Line] = []
    for line in lines:
        last = whole[-1] if whole else None
        is_short = last is not None and len(last.text) < 25 and last.cell is line.cell
        is_period = last is not None and _PERIOD.fullmatch(line.text) and is_figure(last.text)
        if last and is_short and (is_period or _CUT_VALUE.fullmatch(f"{last.text} {line.text}")):
            last.text += f" {line.text}"
        else:
            whole.append(line)
    return whole


def _shared_with_next(lines: list[Line], number: int) -> int:
    return lines[number + 1].shared if number + 1 < len(lines) else 0


def _find_captions(lines: list[Line]) -> None:
    for value, words in pairwise(lines):
        if len(value.text) > LONGEST_LABEL or words.shared < value.shared or words.is_link or value.rank < 2:
            continue
        if value.cell is not words.cell or words.text.endswith((":", "：")) or not could_be_label(words):
            continue
        is_pair = value.shared < words.shared > _shared_with_next(lines, words.number)
        if is_figure(value.text):
            opens_box = value.shared < words.shared and value.style != words.style
            is_caption = is_pair or opens_box or _captions_take_turns(lines, value)
        else:
            is_caption = is_pair and value.style != words.style and not value.text.endswith((":", "："))
        if is_caption:
            value.caption = words


def _captions_take_turns(lines: list[Line], figure: Line) -> bool:
    """Whether figures and words follow each other in one box, from a figure under no label to words over no figure."""
    at, box = figure.number, lines[figure.number + 1].shared
    if at and figure.shared == box and lines[at - 1].rank > len(HEADINGS):
        return at > 1 and lines[at - 2].caption is lines[at - 1]
    for words in lines[at + 1 : at + REACH : 2]:
        if words.shared != box or words.rank <= Rank.TERM or words.is_link or not could_be_label(words):
            return False
        if _shared_with_next(lines, words.number) < box or lines[words.number + 1].rank <= len(HEADINGS):
            return True
        if not is_figure(lines[words.number + 1].text):
            return False
    return False


def _find_headings(lines: list[Line]) -> None:
    above: list[Line] = []
    for line in lines:
        while above and (line.shared < above[-1].reach or _has_run_out(above[-1], line)):
            above.pop()
        line.heading = above[-1] if above else None
        is_value = line.heading is not None and line.heading.number + 1 == line.number
        if line.number + 1 < len(lines) and (rank := _rank_as_heading(lines, line)) < Rank.NONE:
            line.rank, line.reach = rank, _reach_of(lines, line)
            above = [each for each in above if not _gives_way(each, line)]
            # Plain words just after a label are its value, whatever they head themselves.
            if not (is_value and rank == Rank.PLAIN):
                line.heading = above[-1] if above else None
        if line.reach:
            above.append(line)


def _has_run_out(heading: Line, line: Line) -> bool:
    distance = line.number - heading.number
    if heading.rank == Rank.INLINE:  # The next line goes on with the value only if it is one more date or the like.
        return distance > 1 and line.text.count(" ") > 2 and not is_figure(line.text)
    if heading.rank == Rank.PLAIN and distance > 1:
        return distance > REACH or (line.style == heading.style and could_be_label(line) and line.rank != Rank.INLINE)
    return False


def _gives_way(earlier: Line, later: Line) -> bool:
    if later.rank <= len(HEADINGS):
        is_ended = earlier.rank <= len(HEADINGS) or later.rank < 4 or earlier.reach >= later.reach
        return earlier.rank >= later.rank and is_ended
    if earlier.rank == later.rank == Rank.INLINE and earlier.number + 1 == later.number:
        if earlier.style == later.style and earlier.element is not later.element:
            return True
        earlier.rank = Rank.BOLD  # As in "Fees: Home: £9,000".
    return earlier.rank >= later.rank and earlier.reach >= later.reach


def _rank_as_heading(lines: list[Line], line: Line) -> int:
    following, previous = lines[line.number + 1], lines[line.number - 1]
    if line.rank == Rank.INLINE:
        return line.rank
    is_question = line.rank <= Rank.TERM and line.text.endswith("?")
    if (line.cell is not None and following.cell is not line.cell) or not (is_question or could_be_label(line)):
        return Rank.NONE
    ends_box = following.shared < line.shared
    if line.rank <= 2 or (line.rank == 3 and not (ends_box and previous.reach)):
        return line.rank
    if ends_box or (previous.caption is line and is_figure(previous.text)):
        return Rank.NONE
    if line.rank < Rank.NONE:
        return line.rank
    if line.text.endswith((":", "：")):
        return Rank.BOLD
    return Rank.PLAIN if _stands_as_label(lines, line) else Rank.NONE


def _stands_as_label(lines: list[Line], line: Line) -> bool:
    """For plain words: they come before a figure, or open a box, or take turns with lines of another style."""
    previous, following = lines[line.number - 1], lines[line.number + 1]
    opens_box = line.shared < following.shared
    if line.is_link:
        return opens_box and not following.is_link  # A card that opens with the link to what it describes.
    if line.text.count(" ") > 7 or re.search(r"\d \w", _NO_FIGURES.sub("", line.text)):
        return False
    if (following.rank <= Rank.TERM and not is_figure(following.text)) or (
        previous.rank == Rank.INLINE and line.number
    ):
        return False
    differs = line.style != following.style
    if differs and line.heading and following.style == line.heading.style and previous.style == line.style:
        return False  # The last of one label's values, before the next label.
    is_last_tab = not opens_box and differs and previous.style == line.style and line.element.tag in ("span", "li")
    if is_last_tab and not is_figure(previous.text):
        return False
    ahead = lines[line.number + 2 : line.number + 3]
    if any(map(str.isdigit, following.text)) or following.rank == Rank.INLINE:
        return True
    if opens_box:
        is_pair = _shared_with_next(lines, following.number) < following.shared
        return differs or (is_pair and line.element.tag != "li" and not previous.reach)
    return differs and (not previous.reach or any(each.style == line.style for each in ahead))


def _reach_of(lines: list[Line], heading: Line) -> int:
    """A main heading may share a small box with its subtitle, and still head what follows that box."""
    box = lines[heading.number + 1].shared
    if heading.rank <= 2 and heading.shared < box:
        return next((line.shared for line in lines[heading.number + 2 : heading.number + 3] if line.shared < box), box)
    return box
