"""The values in a block that a field's kind can read, each with the qualifiers that its context gives."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import zip_longest

import regex

from matching.fields.field import Field
from matching.fields.months import MONTHS, SEASONS
from matching.fields.qualifiers import UNQUALIFIED, Qualifiers
from matching.fields.reading.durations import read_duration
from matching.fields.reading.fee_pieces import FREE_WORDS
from matching.fields.reading.fees import Amount, read_fee
from matching.fields.reading.intakes import read_intake_cell, read_intakes
from matching.fields.vocabulary import (
    FULL_TIME,
    MODE,
    PART_TIME,
    audiences_in,
    currencies_in,
    currency_in,
    fold_in_place,
    mode_of,
    period_in,
    year_in,
)
from matching.text import LONGEST_VALUE
from scraping.extract.topics import OVERALL, has, names_fact, says, topic_of, unknown_words
from scraping.extract.vocabulary import MENU, has_award, plain
from scraping.page.blocks import Block
from scraping.page.outline import is_pointer

LONGEST_SENTENCE = 500
LONGEST_PHRASE = 200
MOST_IN_A_BLOCK = 12

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"(?:(?<=[a-z)*]{2}[.!?])|(?<=[\d.]\d\d\.)|(?<=\.\d\.)) (?=[A-Z])|; ")
_NUMBER = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:[,.' ]\d\d){0,3}(?:[,.' ]\d{3})+|\d+)(?:[.,]\d\d?)?(?!\d)")
_FIGURE = re.compile(
    r"(?:\d{1,3}(?:[,.]\d\d){0,3}(?:[,.' ]\d{3})+|\d+)(?:[.,]\d\d?)?(?!\d)"
    r"(?: ?(?:k|m|million|lakhs?|lacs?|crores?|тыс\.?|万)(?![a-zа-я]))?(?:[.,/]-)?"
)
_BARE_NUMBER = re.compile(r"\d[\d,. ]{0,12}(?:[-–] ?\d[\d,.]{0,9})?\*?")
_LIKELY_AMOUNT = regex.compile(r"\d[,. ]?\d\d|\p{Sc} ?\d|\b0\b|\d ?(?:\p{Sc}|lakh|lac|million|万)")
_DIGIT = re.compile(r"[0-9]")
_FREE = re.compile(FREE_WORDS)
_WORD = re.compile(r"[^\W\d]+")
_CLAUSE = re.compile(r"(?:,|\b(?:and|or|plus|equivalent to)) (?:an? )?(?:academic )?|\((?=[^()]*\d)", re.IGNORECASE)
_BOUND = re.compile(r"\b(?:from|up to) ?$", re.IGNORECASE)
_TIME_UNIT = re.compile(
    r"\b(?:year|month|week|semester|trimester)s\b|\b(?:yrs|mths)\b|(?<=^per )(?:year|month|week|semester)$"
)
_COUNT = r"(?:\d{1,3}(?:[.,]\d\d?)?½?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|twenty(?:.\w+)?)"
_LOAD = r"(?:(?:full|part)[- ]?time|ft|pt)\b"
_LENGTH = (
    rf"{_COUNT}(?:(?: ?[-/] ?|-? to |-? or ){_COUNT})?(?: \(\d\d?\))?(?:[ -]and[ -]a[ -]half)?\+?[ -]?"
    rf"(?:academic |calendar |{_LOAD} )?(?!{_LOAD})[^\W\d]+(?:\(s\))?"
)
_LENGTH_START = re.compile(rf"(?<![\w.,-])(?={_COUNT})")
_ONE_LENGTH = re.compile(_LENGTH)
_LOAD_AFTER = re.compile(rf"(?:,| of| -)? (?:{_LOAD}|\({_LOAD}[^()]{{0,25}}\))")
_LOAD_BEFORE = re.compile(rf"(?:{_LOAD}(?: [-–]|:)? \(?|up to )$")
_BETWEEN_LENGTHS = re.compile(r",? ?(?:or|and|&|/|to|-|,)? ?(?:over |in )?")
_TO = re.compile(r"(?:,? (?:at )?\d\d?[:.]\d\d)? ?(?:[-–]|to|until|bis) ?")
_PERIOD_OF_STUDY = re.compile(r"(\d\d?\w* \w+ 20\d\d) ?(?:[-–]|to|until) ?\d\d?\w* \w+ 20\d\d$")
_LOADS = {"fulltime": "Full-time", "parttime": "Part-time"}
_NEGATION = r"not?|n|n a|unavailable|none|✗|✘"
_PLACE = r"\p{Lu}[\w’'-]+"
_NAMED_CAMPUS = regex.compile(rf"(?!The |Our )(?:{_PLACE} ){{1,3}}[Cc]ampus\b|\bCampus {_PLACE}")
_BEFORE_PLACE = r"(?i)(?:(?:campus|location) [-–—]|(?:available|offered|taught|based) (?:at|in)) (?=\S)"
_NO_PLACE = re.compile(
    r"^(?:please|select|choose|explore|discover|virtual|multiple|all)\b|^on[- ]campus$|\btours?$"
    r"|^(?:room|office) \w*\d|\b(?:hall|room) \d+$|@|[?!]$|(?: \S+){5}\.$"
    # A slogan speaks to the reader, or praises something.
    r"|^(?:find|learn|live|join|meet|be|come|make|feel|enjoy|experience|welcome|modern|free|vibrant|beautiful)\b"
    r"|\b(?:your?|we|us|is|are|that|(?:any|every)\w+|facilities|amenities|life|living|community|world-class)\b",
    re.IGNORECASE,
)
_OTHER_AUDIENCE = re.compile(r"(?:[A-Z]\w+an|All other|Other) (?:students|nationals|citizens)|Others|All others")
_BETWEEN_AUDIENCES = re.compile(r"(?:[\s,/&()+–-]|\b(?:and|or|und|et|y|the|from|students|all|other)\b)*", re.IGNORECASE)
_LAYOUT_WORDS = re.compile(r"tabs?|pane|panel|content|section|block|box|only|item|value|active|js|is|show|data|\d+")


@dataclass(frozen=True, eq=False)
class Candidate:
    value: str
    block: Block
    before: str = ""
    """The words of its sentence that lead up to it, back to the value before."""
    after: str = ""
    qualifiers: Qualifiers = UNQUALIFIED
    is_first: bool = True
    """In its sentence."""
    is_side_charge: bool = False
    """The kind reads its sentence as being about other money, such as a deposit or a former price."""
    kind: str = ""
    """The name of the kind that read it. Blank for text that is taken as it is written."""

    @property
    def sentence(self) -> str:
        """With § for the value, and ¶ for the one before it."""
        return f"{'' if self.is_first else '¶'}{self.before} § {self.after}"

    @property
    def quote(self) -> str:
        """The words around it, for a person."""
        names = [*reversed(self.block.names[:2]), self.block.text]
        return " › ".join(name if len(name) < 120 else f"{name[:120]}…" for name in names)


def could_hold(field: Field, text: str) -> bool:
    """A quick test, so that most of a page's lines need no context."""
    return quick_test(field)(text)


@lru_cache(maxsize=32)
def quick_test(field: Field) -> Callable[[str], bool]:
    """`could_hold` for one field. It remembers its answers, since a site's pages share many lines."""
    return lru_cache(maxsize=5000)(partial(_could_hold, field))


def _could_hold(field: Field, text: str) -> bool:
    finder = _finder_of(field)
    if len(text) > LONGEST_VALUE:
        return False
    if _BARE_NUMBER.fullmatch(text):
        return finder in (_amounts, _numbers, _lengths, _phrases, _intakes, _dates)
    if finder in (_amounts, _numbers) and not _DIGIT.search(text):
        return finder is _amounts and _is_free(text)
    if finder in (_lengths, _intakes, _dates) and len(text) > 40:
        words = set(_WORD.findall(fold_in_place(text)))
        is_timed = any(map(_is_unit, words)) if finder is _lengths else not words.isdisjoint(_date_words())
        if not (is_timed or (finder is not _lengths and re.search(r"\d[/.-]\d", text))):
            return False
    if finder is _amounts and not _LIKELY_AMOUNT.search(text):
        return False
    return bool(next(finder(field, text), None))


def is_free_text(field: Field) -> bool:
    """Almost any words could be its value."""
    return _finder_of(field) in (_phrases, _places)


def candidates_in(block: Block, field: Field, usual_currency: str = "") -> list[Candidate]:
    """`usual_currency` is the one that the page shows, for data that gives none."""
    text = block.text
    if field.kind.name in ("money", "duration"):
        text = with_unit(text, [*block.names, usual_currency], field.kind.name)
    finder, found = _finder_of(field), []
    for sentence in [text] if finder in (_phrases, _links) else _SENTENCE_END.split(text):
        spans = list(finder(field, sentence))[:MOST_IN_A_BLOCK] if len(sentence) <= LONGEST_SENTENCE else []
        edges = [0, *(edge for span in spans for edge in span), len(sentence)]
        for number, (start, end) in enumerate(spans):
            before, after = sentence[edges[2 * number] : start], sentence[end : edges[2 * number + 3]]
            candidate = Candidate(
                sentence[start:end].strip(" ,:*").removesuffix("."),
                block,
                before,
                after,
                qualifiers_of(block),
                not number,
                kind=field.kind.name,
            )
            found.append(_as_amount(candidate, sentence, number) if finder is _amounts else candidate)
    return [] if finder is _modes and _is_unanswered(block) else found


def with_unit(text: str, names: Sequence[str], kind: str = "") -> str:
    """A bare number takes the unit in its label, as under "Duration (years)" or "Fee (£)"."""
    for name in names if _BARE_NUMBER.fullmatch(text) else ():
        if kind != "duration" and (currency := currency_in(name)):
            return f"{currency} {text}" if currency[-1].isalpha() else f"{currency}{text}"
        if kind != "money" and (unit := _TIME_UNIT.search(plain(name))):
            return f"{text} {unit[0].removesuffix('s')}{'' if text == '1' else 's'}"
    return text


@lru_cache(maxsize=8192)
def has_currency(text: str) -> bool:
    is_bare = _BARE_NUMBER.fullmatch(text) or _is_free(text)
    return not is_bare and bool(next(_amounts(None, text), None))


def qualifiers_of(block: Block) -> Qualifiers:
    """From the nearest name that gives each."""
    names = [plain(name) if block.line is None and name.isidentifier() else name for name in block.names]
    marks = [words for mark in (*block.marks, *block.outer_marks) if (words := _telling_words(mark))]
    given = [_qualifiers_in(name) for name in names] + [
        Qualifiers(audience_in(mark), mode=_LOADS.get(mark.replace(" ", ""), "")) for mark in marks
    ]
    return Qualifiers(*(next(filter(None, each), "") for each in zip(*given, strict=True)))


@lru_cache(maxsize=8192)
def audience_in(text: str) -> str:
    """ "International" in "International fees", but not in "International Business" or "Study in the UK"."""
    found = audiences_in(text)
    if not found:
        return text if _OTHER_AUDIENCE.fullmatch(text) else ""
    start, end = found[0].start, found[0].end
    for each in found[1:]:
        if _BETWEEN_AUDIENCES.fullmatch(text, end, each.start):
            end = each.end
    following = "".join(re.findall(r"^ [^\W\d]+", text[end:]))
    rest = re.sub(r"\([^()]*\)", "", text)
    if unknown_words(following) or (unknown_words(rest) and not names_fact("fee", text)) or has("in the", text[:start]):
        return ""
    wording = text[start:end] + ")" * (text[start:end].count("(") - text[start:end].count(")"))
    return wording[0].upper() + wording[1:]


@lru_cache(maxsize=8192)
def _qualifiers_in(name: str) -> Qualifiers:
    is_plain = not unknown_words(name)
    opens_with_mode = bool(re.match(rf"{_LOAD} \(", name.lower()))  # Whatever note follows it.
    folded = fold_in_place(name)
    modes = {mode_of(each): name[each.start() : each.end()] for each in MODE.finditer(folded)}
    awards = [word for word in re.findall(r"[\w.]+", name) if has_award(word) and word.lower() not in MONTHS]
    campus = _NAMED_CAMPUS.fullmatch(name)
    # A date that only stands beside a fee may be a deadline, and says nothing of the fee's year.
    is_about_year = set(unknown_words(name)) <= SEASONS.keys() and (
        names_fact("intake", name) or MONTHS.keys().isdisjoint(folded.split())
    )
    return Qualifiers(
        audience_in(name),
        "/".join(awards) if name.count(" ") < 8 else "",
        next(iter(modes.values())) if len(modes) == 1 and (is_plain or opens_with_mode) else "",
        campus[0] if campus and not is_plain else "",
        period_in(name) if is_plain or names_fact("fee", name) else "",
        year_in(name) if is_about_year or names_fact("fee", name) else "",
    )


@lru_cache(maxsize=8192)
def _telling_words(mark: str) -> str:
    """Alone, "home" is usually the first tab of a template, and "uk" belongs to a style kit."""
    words = " ".join(word for word in plain(mark.rpartition("=")[2]).split() if not _LAYOUT_WORDS.fullmatch(word))
    return "" if re.fullmatch(r"home|local|uk(?! fee).*", words) else words


def _is_unanswered(block: Block) -> bool:
    """Whether a mode only heads a "No", a blank in place of a length, or the one of its modes that applies."""
    if block.line and block.line.reach and MODE.fullmatch(fold_in_place(block.below)):
        return len(MODE.findall(fold_in_place(block.text))) > 1
    is_label = names_fact("duration", block.text) and not read_duration(block.text)
    is_refused = _is_negated(block.below, 0, 20) and not MODE.match(fold_in_place(block.below))
    return is_refused or (is_label and not _DIGIT.search(block.below))


def _is_negated(text: str, start: int, end: int) -> bool:
    """Only whole words count, or the end of "London" would be an "N" and the start of "north" a "no"."""
    words = (each[0] for each in re.finditer(r"\w+|\S", text) if start <= each.start() and each.end() <= end)
    return has(_NEGATION, " ".join(words))


def _as_amount(candidate: Candidate, sentence: str, number: int) -> Candidate:
    """The kind says which of a sentence's words go with which of its amounts."""
    alone, whole = read_fee(candidate.value), read_fee(sentence)
    figure = alone.amounts[0].number if alone and alone.amounts else None
    alike = [each for each in (whole.amounts if whole else ()) if each.number == figure]
    amount = alike[min(number, len(alike) - 1)] if alike else Amount(figure)
    near = [*reversed(audiences_in(candidate.before)), *audiences_in(candidate.after)]
    audiences = {each.meaning: each.wording for each in reversed(near) if each.meaning in amount.audiences}
    others = "".join(_OTHER_AUDIENCE.findall(candidate.before)[-1:])
    audience = "/".join(sorted(audiences.values(), key=sentence.index)) or others
    period = period_in(candidate.after) or period_in(candidate.before) if amount.period else ""
    awards = _qualifiers_in(candidate.before).award if not unknown_words(candidate.before) else ""
    own = Qualifiers(
        audience[:1].upper() + audience[1:],
        awards,
        amount.option.capitalize() if amount.option in (FULL_TIME, PART_TIME) else "",
        period=period or (period_in(sentence) if amount.option not in (FULL_TIME, PART_TIME, "") else ""),
        year=year_in(sentence) if amount.year and year_in(sentence) else amount.year,
    )
    bound = _BOUND.search(candidate.before or "".join(candidate.block.labels[:1]))
    return replace(
        candidate,
        value=f"{bound[0].strip().lower()} {candidate.value}" if bound else candidate.value,
        qualifiers=Qualifiers(*(ours or outer for ours, outer in zip(own, candidate.qualifiers, strict=True))),
        is_first=True,  # Each amount has its own words, whatever comes before it.
        is_side_charge=not alike,
    )


def _finder_of(field: Field) -> Callable[[Field, str], Iterator[Span]]:
    if field.name in ("study_mode", "campus"):
        return _modes if field.name == "study_mode" else _places
    by_kind = {"money": _amounts, "duration": _lengths, "intake": _intakes, "date": _dates, "number": _numbers}
    return _links if field.kind.is_link else by_kind.get(field.kind.name, _phrases)


def _amounts(field: Field | None, text: str) -> Iterator[Span]:
    """With their currencies. A number that has none counts only if it stands alone."""
    folded = fold_in_place(text)
    currencies = list(currencies_in(text))
    ends, starts = {each.end: each.start for each in currencies}, {each.start: each.end for each in currencies}
    spans: list[Span] = []
    for figure in _FIGURE.finditer(folded) if currencies else ():
        start, end = figure.span()
        taken = spans[-1][1] if spans else 0
        for _ in range(2):  # As in "AUD $46,900".
            gap = len(folded[:start]) - len(folded[:start].removesuffix(" ").removesuffix("."))
            start = sign if (sign := ends.get(start - gap, -1)) >= taken else start
        after = starts.get(end + (folded[end : end + 1] == " "), 0)
        if (
            after
            and (start == figure.start() or text[end:after].strip().isupper())
            and not folded[after : after + 1].isdigit()
        ):
            end = after
        is_sign = (
            not text[start : figure.start()].strip(". ").isalpha() and not text[figure.end() : end].strip().isalpha()
        )
        if spans and re.fullmatch(r" ?(?:-|to) ?", folded[taken:start]):
            spans[-1] = spans[-1][0], end
        elif (start, end) != figure.span() and (is_sign or len(figure[0]) > 2 or figure[0] == "0"):
            spans.append((start, end))
    is_bare = _BARE_NUMBER.fullmatch(text) and (len(text) > 2 or text == "0") and year_in(text) != text
    yield from spans or ([(0, len(text))] if is_bare or _is_free(text) else [])


def _is_free(text: str) -> bool:
    return len(text) < 30 and bool(_FREE.fullmatch(fold_in_place(text)))


def _lengths(field: Field, text: str) -> Iterator[Span]:
    """Several that stand together are one value, as in "1 year full-time or 2 years part-time"."""
    folded = fold_in_place(text)
    spans: list[Span] = []
    for count in _LENGTH_START.finditer(folded):
        taken = spans[-1][1] if spans else 0
        found = _ONE_LENGTH.match(folded, count.start()) if count.start() >= taken else None
        if not (found and any(0 < length.longest <= 120 for length in read_duration(found[0]))):
            continue
        start, end = found.span()
        if before := _LOAD_BEFORE.search(folded, taken, start):
            start = before.start()
        if (not before or before[0] == "up to ") and (after := _LOAD_AFTER.match(folded, end)):
            end = after.end()
        is_restated = folded[taken:start] == " (" and folded[end : end + 1] == ")"  # "4 years (8 semesters)"
        if spans and (is_restated or _BETWEEN_LENGTHS.fullmatch(folded, taken, start)):
            start = spans.pop()[0]
        if folded.count("(", start, end) > folded.count(")", start, end):
            end = folded.find(")", end) + 1 or end
        spans.append((start, end))
    if not spans and len(text) < 25 and read_duration(text):  # In another language's words.
        spans = [(0, len(text))]
    yield from (span for span in spans if read_duration(text[span[0] : span[1] + 12]))


def _intakes(field: Field, text: str) -> Iterator[Span]:
    """Only those that the whole sentence offers. One that calls an intake off is kept whole."""
    if period := _PERIOD_OF_STUDY.match(text):  # Its first day is the intake.
        text = period[1]
    spans = _runs_of_dates(text, _date_patterns()[1])
    if not spans and year_in(text) == text:
        yield 0, len(text)
    if not spans and (len(text) > 40 or _BARE_NUMBER.fullmatch(text)):
        return
    cell = read_intake_cell(text, field.calendar)
    in_spans = [intake for start, end in spans for intake in read_intakes(text[start:end], field.calendar)]
    has_more = len(text) < 50 and sum(bool(each.month or each.term) for each in cell.offered) > len(in_spans)
    if has_more or (cell.called_off and len(text) < 100):
        yield 0, len(text)
        return
    for start, end in spans:
        own = read_intakes(text[start:end], field.calendar)
        if not own or any(one.fits(other) for one in own for other in cell.offered):
            first = _TO.split(text[start:end])[0]  # Of "September - December", only the first is a start.
            yield start, start + len(first) if own and read_intakes(first, field.calendar) == own else end


def _dates(field: Field, text: str) -> Iterator[Span]:
    spans = _runs_of_dates(text, _date_patterns()[0])
    # Of a period in which to apply, the end is the date.
    ends = [
        span for span, later in zip_longest(spans, spans[1:]) if not (later and _TO.fullmatch(text, span[1], later[0]))
    ]
    with_days = [(start, end) for start, end in ends if re.search(r"(?<!\d)\d\d?(?!\d)", text[start:end])]
    if not with_days and len(text) < 40 and not has("entry|intake|start", text):
        with_days = [(0, len(text))]
    yield from ((start, end) for start, end in with_days if field.read(text[start:end]))


def _runs_of_dates(text: str, pattern: regex.Pattern[str]) -> list[Span]:
    """Within a sentence, "may" and "fall" are words unless they have a capital or a figure."""
    found = (each.span() for each in pattern.finditer(fold_in_place(text), partial=False))
    return [(start, end) for start, end in found if len(text) < 40 or not re.fullmatch(r"[a-z]+", text[start:end])]


@lru_cache(maxsize=50_000)
def _is_unit(word: str) -> bool:
    return len(word) < 12 and bool(read_duration(f"2 {word}"))


@cache
def _date_words() -> frozenset[str]:
    return frozenset((*MONTHS, *SEASONS, "semester", "trimester", "term", "session", "month"))


@cache
def _date_patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """One date, and a list of dates or terms."""
    day, year = r"\d\d?(?:st|nd|rd|th|er|\.)?(?![\d:])", r"20\d\d(?:[/-](?:20)?\d\d(?![\d/-]))?"
    month = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b"
    date = (
        rf"20\d\d-\d\d(?:-\d\d)?(?<!-[2-9]\d(?<!-\d\d-\d\d))|\d\d?[/.-]\d\d?[/.-](?:20)?\d\d\b|\d\d?/20\d\d"
        rf"|(?:{day}[ -](?:of |de )?|{year} )?{month}(?:\.? {day})?(?:\.?,?[ -](?:de )?{year})?"
    )
    term = (
        rf"(?:{year} )?(?:(?:{'|'.join(each for each in SEASONS if len(each) > 3)})(?: ?(?:semester|term))?\b"
        rf"|(?:semester|trimester|term|session) [1-3]\b)(?:,? {year})?"
    )
    when = rf"(?:(?:{date}|{term})(?: \((?:{date})\))?|(?:every|each) month)"
    run = rf"{when}(?:(?:,? (?:and|or|&|to|-) |, | ?/ ?| )(?:in )?{when}){{0,12}}"
    return regex.compile(rf"(?<![\w.])(?:{date})"), regex.compile(rf"(?<![\w.]){run}")


def _numbers(field: Field, text: str) -> Iterator[Span]:
    """Where one is called the overall score, the others are its parts."""
    topic = topic_of(field)
    shape = topic.shape
    start = _clause_naming(topic.names, text) if shape else 0
    spans = [each.span() for each in _NUMBER.finditer(text, start) if not shape or _is_score(shape, each)]
    overall = [(start, end) for start, end in spans if shape and says(OVERALL, f"{text[:start]} § {text[end:]}")]
    return iter(overall if len(overall) == 1 else spans)


def _clause_naming(test: str, text: str) -> int:
    """Where a clause first opens with the test's name. In "Level 8, and IELTS 6.5", the 8 is not its score."""
    opening = (each.end() for each in _CLAUSE.finditer(text) if has(f"^(?:{test})", text[each.end() :][:60]))
    start = next(opening, 0)
    return 0 if has(test, text[:start]) else start


def _is_score(shape: str, number: re.Match[str]) -> bool:
    """It has a score's shape, and counts no years or weeks."""
    return bool(re.fullmatch(shape, number[0])) and not any(map(_is_unit, number.string[number.end() :].split()[:1]))


def _modes(field: Field, text: str) -> Iterator[Span]:
    folded = fold_in_place(text)
    spans: list[Span] = []
    for found in MODE.finditer(folded):
        start, end = found.span()
        if spans and re.fullmatch(r"[ ,(]*(?:or|and|/|&)?[ ,(]*", folded[spans[-1][1] : start]):
            start = spans.pop()[0]
        spans.append((start, end))
    yield from (span for span in spans if not _is_negated(text, span[0] - 20, span[1] + 8))


def _places(field: Field, text: str) -> Iterator[Span]:
    """A text that looks like names, and not like a prompt or a slogan. In a sentence, only "Riverside campus"."""
    for start, end in _phrases(field, re.split(r" [-–] (?=\w+ [a-z])", text)[0]):
        name = text[start:end]
        common = re.findall(r"\b(?!cent(?:re|er)|campus|and\b|the\b)[a-z]{3,}", name)
        is_name = len(name) > 2 and (not common or 2 * len(common) < sum(word[0].isupper() for word in name.split()))
        is_other_fact = next(_lengths(field, name), None) or has_currency(name) or has_award(name)
        is_placed = unknown_words(name) or has("online|distance|city", name)
        is_prompt = _NO_PLACE.search(name) or is_pointer(name) or MENU.search(plain(name))
        if is_name and is_placed and not (is_other_fact or is_prompt):
            yield start, end
            return
    yield from (
        each.span() for each in _NAMED_CAMPUS.finditer(text) if unknown_words(each[0]) and not _NO_PLACE.search(each[0])
    )


def _phrases(field: Field, text: str) -> Iterator[Span]:
    """The whole of a short text, after the field's own label if it opens with that."""
    is_place = field.name == "campus"
    label = re.match(_BEFORE_PLACE if is_place else rf"(?i){re.escape(field.label)}(?: [-–—])? (?=\S)", text)
    start = label.end() if label else 0
    if len(text) <= LONGEST_PHRASE and field.read(text[start:]):
        yield start, len(text)


def _links(field: Field, text: str) -> Iterator[Span]:
    if text.startswith(("http", "/")):
        yield 0, len(text)
