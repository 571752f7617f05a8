"""Facts that the top of a page states with no label: "a two-year, full-time MBA", or "1 year" beside an icon."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from lxml.html import HtmlElement

from matching.fields.months import MONTH_NAMES
from scraping.extract import vocabulary as words
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.qualifiers import (
    MONEY,
    audience_in,
    is_label_of,
    is_plain,
    modes_in,
    only_qualifies,
    start_in,
)
from scraping.extract.values import could_be
from scraping.extract.vocabulary import has_word, plain
from scraping.page.text import HEADINGS, Line, short_text

OPENING = 30
"""How many lines after the title are its opening."""
LONGEST_SENTENCE = 400


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_COUNT = r"(?:\d{1,2}(?:\.\d)?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|sixteen|eighteen)"
_LENGTH = (
    rf"(?<![\w.-]){_COUNT}(?:(?: ?[-–] ?|-? to |-? or ){_COUNT})?(?: \(\d\d?\))?(?:[ -]and[ -]a[ -]half)?"
    r"[ -](?:academic )?(?:year|month|semester|week)s?\b"
)
_MODE = (
    r"(?:(?:full|part)[- ]time|full-? (?:or|and) part[- ]time|online|on[- ]campus|in[- ]person|distance[- ]learning)"
)
_LOAD = r"(?:(?:,| of)? \(?(?:full|part)[- ]time\)?)?"
_LENGTHS = rf"{_LENGTH}{_LOAD}(?:,? (?:or|and) (?:over |in )?{_LENGTH}{_LOAD})?"
_WORDS_BETWEEN = r"(?:,? (?!(?:for|to|of|in|on|at|with|the|a|an|is|that|from|by)\b)[\w’'()-]{1,20}){0,4}?,? "
_COURSE = r"(?:program(?:me)?|course|degree|diploma|certificate|master|bachelor|(?-i:[MB][A-Z][A-Za-z]{0,3}|PhD|LLM))"
_THIS = r"(?:^|\b(?:an?|this|our|the)\b|[’']s)(?: [\w%’'-]{1,20},?){0,3}? ?"
_MONTH = rf"(?-i:{'|'.join(MONTH_NAMES)}|Sept?|Jan|Feb|Oct|[Ff]all|[Ss]pring|[Ss]ummer|[Aa]utumn)\b(?: 20\d\d)?"
_DATES = rf"(?:\d\d?(?:st|nd|rd|th)? )?{_MONTH}(?:(?:,? (?:and|or|&) |, | ?/ ?)(?:in )?{_MONTH}){{0,11}}"

_PATTERNS = {
    "duration": [
        _pattern(rf"{_THIS}({_LENGTH}{_LOAD}){_WORDS_BETWEEN}{_COURSE}\b"),
        _pattern(
            r"\b(?:complet(?:e|ed)|finish|graduate|earn|taken|studied|taught|delivered|spread|runs?)"
            r"(?: [\w-]{1,15}){0,3}? (?:(?:in|over|for) (?:just |a period of )?|(?=within|in as))"
            rf"((?:within |in as (?:little|few) as )?{_LENGTHS})"
        ),
        _pattern(rf"\b{_COURSE} (?:lasts|takes|spans|(?:duration |length )?is) ({_LENGTHS})"),
        _pattern(rf"\b(?:duration|length) of [\w. ]{{1,40}} (?:is|shall be) ({_LENGTHS})"),
        _pattern(rf"^duration ({_LENGTHS})$"),
        _pattern(rf"\btakes ({_LENGTHS}) to complete"),
    ],
    "study_mode": [
        _pattern(rf"{_THIS}\b({_MODE}(?:(?:,| or| and) {_MODE}){{0,2}}){_WORDS_BETWEEN}{_COURSE}\b"),
        _pattern(
            r"\b(?:delivered|offered|taught|studied|taken|available|study (?:this|the) \w+)"
            r"(?: (?:entirely|fully|100%|both|either|on a))? "
            rf"({_MODE}(?:(?:,| or| and) {_MODE}){{0,2}})"
        ),
    ],
    "intake": [
        _pattern(
            rf"\b(?:start(?:s|ing)?|begins?|commenc(?:es?|ing)|intakes?|admitted)(?: dates?)?(?: is| are|:)?"
            rf"(?: in| on| each| every)?(?: the)? ({_DATES})"
        ),
        _pattern(rf"({_DATES}) (?:start|entry|intake)s?\b"),
        _pattern(r"\b(?:starts?|intakes?)(?: dates?)? ((?:the \w+ of )?every month)"),
    ],
    "campus": [
        _pattern(
            r"\b(?:based|taught|delivered|offered) (?:at|on|from) (?:our|the) ((?-i:(?:[A-Z][\w’'-]+ ){1,3})campus)\b"
        )
    ],
}
# A sentence with one of these is about applying, or another course, or a part of this one.
_ABOUT_SOMETHING_ELSE = _pattern(
    r"\b(?:not|no|cannot|also|proceed|progress\w*|after|before|prior|previous\w*|holds?|applica\w+|deadlines?|until"
    r"|require(?:d|ments?)|registrations?|orientation|brochure|prospectus|materials|resources|(?-i:I)|my"
    r"|placements?|internships?|abroad|experience in|visas?|version|pre-?\w+al|foundation year|most|other"
    r"|than|launched|since|instead|unavailable)\b|n[’']t\b|\?"
)
_OPEN_FOR = _pattern(r"\b(?:applications (?:are )?(?:now )?(?:open|invited)|accepting applications) for")
_SPEAKS_OF_ITSELF = _pattern(
    r"(?:duration|next (?:intake|start)|this is an?|this (?:[\w-]+,? ){0,3}(?:course|program(?:me)?|degree)"
    r"|the (?:course|program(?:me)?|(?:duration|length) of (?:the|this) (?:course|program(?:me)?|degree))) "
)
_CARRIES_ON = re.compile(r"(?!to complet|of stud)(?:[a-z]|Of |No$|N/A$|Not )")
_LAYOUT_CLASS = re.compile(
    r"(?:\w+:)?(?:(?:justify|items|align|text|flex|self|content|float|col|row|border)-|duration-\d)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z])")
_SEPARATOR = re.compile(r" ?[|•·] ?")
_MODE_IN_TITLE = _pattern(
    rf"[(,:–|-] ?({_MODE})(?: ?\)|$)|^({_MODE}) (?:{_COURSE}\b|.*\b(?:degree|program(?:me)?)$)|\(({_MODE}) {_COURSE}\b"
)


def stated_fact(field: str, lines: Sequence[Line], opening: Sequence[Line], outline: Outline) -> str:
    """A line that is nothing but the fact counts for more than the title, and the title for more than a sentence."""
    loose = [line for line in opening if not _is_in_table(line, outline)]
    return (
        _bare_fact(field, loose)
        or (_in_title(outline) if field == "study_mode" else "")
        or _in_sentences(field, list(islice(_under_heading(field, lines, outline), OPENING)))
        or _in_sentences(field, opening)
        or (modes_offered(_in_sentences("duration", opening)) if field == "study_mode" else "")
        or _in_sentences(field, list(islice(_about_itself(lines, outline), OPENING)))
    )


def modes_offered(text: str) -> str:
    """The modes in a value such as "1 year full-time, 2 years part-time"."""
    clauses = [clause for clause in text.split(";") if not re.search(r"(?i)\b(?:not?|n/a|unavailable)\b", clause)]
    return ", ".join(modes_in(" ; ".join(clauses)))


def opening_lines(lines: Sequence[Line], outline: Outline) -> list[Line]:
    """The first lines after the title that are about the course itself."""
    in_title = set(() if outline.title is None else outline.title.iter())
    start = next((at for at, line in enumerate(lines) if line.element in in_title), len(lines))
    following = (line for line in lines[start + 1 : start + OPENING * 4] if not line.is_link)
    own = (line for line in following if line.element is not None and _is_about_the_course(line.element, outline))
    return list(islice(own, OPENING))


def _under_heading(field: str, lines: Sequence[Line], outline: Outline) -> Iterator[Line]:
    """Anywhere on the page, the line under one such as "Duration". A duration often names the modes."""
    fields = (field, "duration") if field == "study_mode" else (field,)
    for heading, line in pairwise(lines):
        is_heading = len(heading.text) < 70 and any(is_label_of(each, heading.text) for each in fields)
        if is_heading and line.element is not None and _is_about_the_course(line.element, outline):
            yield line


def _about_itself(lines: Sequence[Line], outline: Outline) -> Iterator[Line]:
    """Anywhere on the page, the sentences that open with words such as "This programme" or "Next intake"."""
    for line in lines:
        for sentence in filter(_SPEAKS_OF_ITSELF.match, _SENTENCE_END.split(line.text)):
            if line.element is not None and _is_about_the_course(line.element, outline):
                yield line._replace(text=sentence)


def _is_about_the_course(element: HtmlElement, outline: Outline) -> bool:
    return outline.is_about_this_course(element) and not any(
        words.OTHER_SECTION.search(plain(name)) for name in outline.section_names(element)
    )


def _is_marked_as(field: str, line: Line) -> bool:
    """By a class such as "course-location" on the line or its box, or by the icon in front of it."""
    if line.element is None or line.element.getparent() is None:
        return False
    box = line.element.getparent()
    near = [line.element, *islice(line.element.iterchildren("i", "img", "svg"), 1)]
    if short_text(box, len(line.text)) is not None:
        near += [box, *islice(box.iterchildren("*"), 1)]
    marks = [mark for each in near for key in ("class", "id") for mark in each.get(key, "").split()[:12]]
    marks += [each.get(key, "") for each in near for key in ("alt", "title", "aria-label")]
    marks = [mark for mark in marks if not _LAYOUT_CLASS.match(mark) and not has_word(words.OTHER_FACT, mark)]
    return any(has_word(words.FIELD_WORDS[field], mark) and not words.OTHER_THING.search(plain(mark)) for mark in marks)


def _is_in_table(line: Line, outline: Outline) -> bool:
    """There a value has a heading, which did not name this fact."""
    return line.element is not None and outline.cell_around(line.element) is not None


def _in_title(outline: Outline) -> str:
    """In "MSc Online Learning" it is the subject."""
    found = _MODE_IN_TITLE.search("" if outline.title is None else short_text(outline.title, 200) or "")
    return next(filter(None, found.groups())) if found else ""


def _bare_fact(field: str, opening: Sequence[Line]) -> str:
    """Those of the first run of lines that have one, and of later lines that are marked up in the same way."""
    found: dict[int, list[str]] = {}
    for at, line in enumerate(opening):
        first = next(iter(found), at)
        if len(line.text) > 150 or (found and at - 1 not in found and not _are_alike(opening[first], line)):
            continue
        parts = _SEPARATOR.split(line.text)
        facts = [fact for part in parts if (fact := _as_bare_fact(field, part))]
        if not facts and len(parts) == 1 and _is_marked_as(field, line) and _could_be_marked(field, line.text):
            facts = parts
        if facts and not _is_captioned_otherwise(opening, at):
            found[at] = facts
    return "; ".join(dict.fromkeys(fact for facts in found.values() for fact in facts))


def _are_alike(one: Line, other: Line) -> bool:
    makes = {(line.element.tag, line.element.get("class")) for line in (one, other) if line.element is not None}
    return len(makes) == 1 and (any(name for _, name in makes) or any(tag in HEADINGS for tag, _ in makes))


def _is_captioned_otherwise(lines: Sequence[Line], at: int) -> bool:
    """With "Work experience" above it, or alone in a box with it, "2 years" is not the course's length."""
    above = lines[at - 1].text if at else ""
    is_short = above.count(" ") < 6
    if (above.endswith(":") and not is_plain(above)) or (is_short and words.OTHER_SECTION.search(plain(above))):
        return True
    is_own_label = is_label_of("duration", above) or is_label_of("study_mode", above)
    if is_short and plain(above).endswith((" mode", " duration")) and not is_own_label:
        return True
    element = lines[at].element
    box = None if element is None else element.getparent()
    whole = "" if box is None else short_text(box, len(lines[at].text) + 40) or ""
    if box is None or len(box) != 2:
        return False
    caption = whole.partition(lines[at].text)[2].strip()  # "10 years" over "of excellence".
    return bool(words.OTHER_SECTION.search(plain(whole)) or (_CARRIES_ON.match(caption) and not is_plain(caption)))


def _could_be_marked(field: str, text: str) -> bool:
    """Any words could be a place, so a place must look like a name."""
    is_name = text[0].isupper() and text.count(" ") < 6 and not (is_plain(text) or re.search(r"[\d:]", text))
    return could_be(field, text) and (
        is_name and not words.MENU.search(plain(text)) if field == "campus" else is_plain(text) or field == "intake"
    )


def _as_bare_fact(field: str, text: str) -> str:
    if MONEY.search(text) or text.count(" ") > 9 or text.endswith(".") or audience_in(text):
        return ""
    if field == "campus":
        if offered := re.fullmatch(r"(?:Available|Offered|Taught|Based) at ((?:[A-Z][\w’'-]+ ?){1,3})", text):
            return offered[1]
        is_named = re.fullmatch(r"(?:[A-Z][\w’'-]+ ){1,3}[Cc]ampus", text) and not modes_in(text)
        return text if is_named and not is_plain(text) and not words.MENU.search(plain(text)) else ""
    rest = re.sub(_LENGTH, " ", text, flags=re.IGNORECASE)
    if not only_qualifies(rest):
        return ""
    if field == "intake":  # A date alone may be a deadline, but beside a mode it names an option.
        return start_in(text) if modes_in(text) else ""
    if field == "study_mode":
        return "" if has_word(words.FIELD_WORDS["fee"], text) else modes_offered(text)
    return text.rstrip("*") if field == "duration" and rest != text and could_be(field, text) else ""


def _in_sentences(field: str, opening: Sequence[Line]) -> str:
    for at, line in enumerate(opening):
        # A figure in large type may end the sentence that the line above began.
        text = f"{line.text} {opening[at + 1].text}" if _runs_on(line.text) and at + 1 < len(opening) else line.text
        for sentence in _SENTENCE_END.split(_OPEN_FOR.sub("intake", text))[:6]:
            if len(sentence) > LONGEST_SENTENCE:
                continue
            for pattern in _PATTERNS[field]:
                found = list(pattern.finditer(sentence))
                if found and not _ABOUT_SOMETHING_ELSE.search(sentence[: found[-1].end() + 25]):
                    return "; ".join(dict.fromkeys(each[1].strip(", ") for each in found))
    return ""


def _runs_on(text: str) -> bool:
    return text.endswith((" in", " within", " is", " over", " as"))
