"""The one vocabulary for what qualifies a value: whose it is, its study mode, period, year and currency.

Fees, sheets' headers and pages are all read with it. Each pattern is over folded text. The functions take any text,
and give back its own spelling.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from matching.fields.currencies import CODES_THAT_ARE_WORDS, UK_NATIONS, peoples, spellings
from matching.text import fold

HOME, EU, INTERNATIONAL = "home", "eu", "international"

_EU = r"(?:eu|eea|ue|eee|ewr|efta)"
AUDIENCES = {
    INTERNATIONAL: r"(?:non|nicht|hors|no|extra|outside(?: of)?(?: the)?)[- ]?"
    rf"(?:{_EU}|uk|resident(?:s| indians?)?|domestic|locals?|citizens?|europeans?)"
    rf"(?:(?: ?/ ?| or | and ){_EU})*|internationa\w*|internacion\w*|internazional[ei]|int(?:'?l)?|overseas"
    r"|foreign(?: nationals|ers?)?|nri|other (?:countries|nationalities)|third[- ]countr(?:y|ies)"
    r"|out[- ]of[- ]state|rest of (?:the )?world|auslandisch\w*|drittstaat\w*|etrangers?|extranjer[oa]s?"
    r"|estrangeir[oa]s?|extracomunitari\w*|иностран\w+|留学生|外国人",
    HOME: r"home|uk|domestic|locals?|(?:permanent )?residents?|in[- ]state|nationals|nacionales|inlandisch\w*|csp"
    r"|commonwealth supported(?: places?)?",
    EU: rf"{_EU}|european union|comunitari\w*|statutory|wettelijk",
}

PER = r"(?:(?:per|pro|je|par|por|al|each|every|for each|za|в|за) |/ ?)"
_A = rf"(?:{PER}|an? )"
PERIODS = {
    "year": rf"{_A}(?:academic |full[- ]time |study )?(?:year|yr|y|annum|(?:studien)?jahr|an|annee|ano|anno|jaar|ar"
    r"|lasar|rok|год|tahun|nam|eftsl)|annual(?:ly)?|yearly|p\.? ?a\.?|p/a|jahrlich|annuel(?:le)?s?"
    r"|anual(?:es)?|annu[oi]|all'anno|rocznie|yillik|(?:first|1st)[- ]year|year (?:1|one)"
    r"|ต่อปี\p{Thai}*|/ ?[学學]?年|年額|年間|每年|연간",
    "semester": rf"{_A}(?:sem|semest\w+|termin|семестр)|semesterly|semestral"
    r"|ต่อภาค\p{Thai}*|ต่อเทอม|[/每] ?[学學]期|학기당",
    "term": rf"{_A}(?:term|trimest\w+)|termly",
    "month": rf"{_A}(?:month|mo|monat|mois|mes|mese|maand|месяц)|monthly|monatlich|mensu[ae]l\w*|mensalidade|pcm|月額"
    r"|[/每] ?月",
    "credit": rf"{_A}(?:credit(?:[- ](?:hour|point))?|ects(?: credit)?|credito|cr)",
    "course": r"(?:in )?total[e]?|(?:(?:whole|full|entire|complete|per) |/)(?:course|program(?:me)?|degree)"
    r"|(?:ins)?gesamt\w*|ตลอดหลักสูตร|総額|за весь (?:курс|период)",
}
COUNTED = r"(?:credit|ects|unit|point|year|month|week|semester|trimester|term|hour|module|subject|instal+ment|day)"
COUNTED_PERIOD = (
    rf"(?:{PER}|(?:for|over) (?:the |all )?(?:full |whole )?)"
    rf"(?P<count>\d{{1,3}}(?:\.\d)?|one|two|three|four|five|six)[- ]?(?P<counted>{COUNTED})s?(?: points?| hours?)?"
)
"""Such as "per 20 credits"."""
LATER_YEAR = (
    r"years? [2-7](?![\d,.]\d)|(?:second|third|fourth|final|2nd|3rd|4th|placement|sandwich|foundation) years?"
    r"|subsequent years?|year (?:abroad|in industry)"
)
YEAR = r"(?<![\d,.\p{Sc}])(?P<year>20[1-4]\d)(?: ?[/-] ?(?P<end>(?:20)?[1-4]\d))?(?![,.]?\d)"

FULL_TIME, PART_TIME = "full-time", "part-time"

# In these a space stands for any punctuation between two words, or for none.
_SPELLINGS = {
    FULL_TIME: "full time|full(?=\\W+(?:or\\W+|and\\W+)?part time)|f t|vollzeit|temps plein|tiempo completo|voltijd"
    "|heltid|tempo (?:pieno|integral)|denna|prezencni|stacjonarne|全日制",
    PART_TIME: "part time|p t|teilzeit|berufsbegleitend|temps partiel|tiempo parcial|deeltijd|deltid"
    "|tempo (?:parziale|parcial)|externa|niestacjonarne|非全日制",
    "online": "(?:100 |fully )?(?:on line|distance)(?: learning)?|a distan(?:ce|cia|za)",
    "in-person": "in person|on campus|on site|face to face|classroom|presencial|presentiel|очная",
    "blended": "(?:blended|hybrid|mixed|multi modal)(?: learning)?|semi presencial",
    "work-study": "alternance",
}
_MODES = list(_SPELLINGS)
SPELLINGS = {mode: spellings.replace(" ", "[-_/ .]{0,2}") for mode, spellings in _SPELLINGS.items()}
_ANY_MODE = "|".join(f"({spellings})" for spellings in SPELLINGS.values())
MODE = re.compile(rf"(?<![^\W_])(?:{_ANY_MODE})(?![^\W_])")
"""Finds any study mode in folded text. `mode_of` says which one was found."""

# In scripts that are written without spaces, a word may touch its neighbours.
LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}]"
EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"

_PERSONS = regex.compile(r" (?:students?|citizens?|nationals?|applicants?|candidates?|(?:permanent )?residents?)\b")
_NON = regex.compile(r"(?<=\bnon[- ]?)")
_ELSEWHERE = regex.compile(r"(?<=south |new )")
_NAME_START = regex.compile(rf"(?<!{LETTER})[^\s\d]|(?!{LETTER})[\p{{L}}\p{{Sc}}]|(?<=\bnon)\w")
_EDGE = regex.compile(EDGE)
_YEAR = regex.compile(YEAR)


class Mention(NamedTuple):
    """Words in a text, and what they mean."""

    start: int
    end: int
    wording: str
    meaning: str


def audiences_in(text: str) -> list[Mention]:
    """Each means home, EU or international, or else it is a people, as in "Indian students"."""
    folded = fold_in_place(text)
    found = [_mention(text, each, str(each.lastgroup)) for each in _audiences().finditer(folded)]
    named = [each._replace(wording=text[each.start : each.end]) for each in peoples_in(folded)]
    return sorted(named + [each for each in found if not any(one.start <= each.start < one.end for one in named)])


def peoples_in(folded: str) -> Iterator[Mention]:
    """A country is an audience only before a word such as "students", since it may as well be where a campus is."""
    if not (_PERSONS.search(folded) or "non" in folded or any(nation in folded for nation in UK_NATIONS)):
        return
    for start, end in _names_in(folded, _people_names()):
        people = folded[start:end]
        if _NON.match(folded, start):
            start = folded.rindex("non", 0, start)
            yield Mention(start, end, folded[start:end], INTERNATIONAL)
        elif persons := _PERSONS.match(folded, end):
            yield Mention(start, persons.end(), folded[start : persons.end()], people)
        elif people in UK_NATIONS and not _ELSEWHERE.match(folded, start):
            yield Mention(start, end, people, people)


def periods_in(text: str) -> list[Mention]:
    """Each means a key of PERIODS, or else a count or a part, as in "per 20 credits", "unit fee" and "2nd year"."""
    return [_mention(text, each, str(each.lastgroup)) for each in _periods().finditer(fold_in_place(text))]


def period_in(text: str) -> str:
    """The text's period, worded to follow an amount. "Total annual fee" is for a year."""
    found = min(periods_in(text), key=lambda each: each.meaning == "course", default=None)
    if found is None:
        return ""
    wording = found.wording.lower()
    if found.meaning == "priced_part":
        return f"per {wording}"
    if found.meaning == "later_year" or regex.search(r"first|1st|year (?:1|one)", wording):
        return f"({wording})"
    if found.meaning in PERIODS:
        return "in total" if found.meaning == "course" else f"per {found.meaning}"
    return regex.sub(r"^(?:each |/ ?)", "per ", wording)


def mode_of(found: re.Match[str]) -> str:
    assert found.lastindex
    return _MODES[found.lastindex - 1]


def years_in(text: str) -> list[Mention]:
    return [_mention(text, each, each["year"]) for each in _YEAR.finditer(fold_in_place(text))]


def year_in(text: str) -> str:
    """Blank if the text names several."""
    years = {each.wording for each in years_in(text)}
    return years.pop() if len(years) == 1 else ""


def currencies_in(text: str, folded: str = "") -> Iterator[Mention]:
    """Each means its folded spelling. Give `folded` if the text is folded already, and the places are in that."""
    spelt = folded or fold_in_place(text)
    for start, end in _names_in(spelt, _currency_names()):
        spelling = spelt[start:end]
        if spelling not in CODES_THAT_ARE_WORDS or spelling.upper() in text:
            yield Mention(start, end, spelling if folded else text[start:end], spelling)


def currency_in(text: str) -> str:
    """The currency that a heading names by its sign or its code, as "Fee (£)", "Fee (RM)" and "FEE_AUD" do."""
    found = [each.wording for each in currencies_in(text)]
    codes = [each for each in found if len(each) == 3 and each.isupper() and each.lower() not in CODES_THAT_ARE_WORDS]
    signs = [each for each in found if regex.search(r"\p{Sc}", each)]
    # "(FT)" is full-time, and not forints.
    letters = [each for each in found if len(each) == 2 and f"({each})" in text and not MODE.match(each.lower())]
    return str(max(codes + signs + letters, key=len, default=""))


def fold_in_place(text: str) -> str:
    """Folded letter by letter, so that what is found in it has the same place in the text."""
    return text.lower() if text.isascii() else "".join(map(_fold_letter, text))


@lru_cache(maxsize=10_000)
def _fold_letter(letter: str) -> str:
    folded = fold(letter)
    return folded if len(folded) == 1 else letter


def _mention(text: str, found: regex.Match[str], meaning: str) -> Mention:
    return Mention(found.start(), found.end(), text[found.start() : found.end()], meaning)


def _any_of(patterns: dict[str, str]) -> regex.Pattern[str]:
    choices = "|".join(f"(?P<{meaning}>{pattern})" for meaning, pattern in patterns.items())
    return regex.compile(f"{EDGE}(?:{choices}){EDGE}")


@cache
def _audiences() -> regex.Pattern[str]:
    return _any_of(AUDIENCES)


@cache
def _periods() -> regex.Pattern[str]:
    others = {
        "other": rf"{PER}{COUNTED}s?",
        "priced_part": r"(?:semester|term|module|unit|subject|credit)(?= (?:fee|cost|price|tuition))",
        "later_year": LATER_YEAR,
    }
    return _any_of({"several": COUNTED_PERIOD, **PERIODS, **others})


def _names_in(folded: str, names: dict[str, tuple[str, ...]]) -> Iterator[tuple[int, int]]:
    """The place of each whole name. There are too many for a pattern, which every process would have to compile."""
    end = 0
    for first in _NAME_START.finditer(folded):
        start, alike = first.start(), names.get(first[0], ())
        if start >= end and folded.startswith(alike, start):
            ends = (start + len(name) for name in alike if folded.startswith(name, start))
            if whole := next((each for each in ends if _EDGE.match(folded, each)), 0):
                end = whole
                yield start, end


@cache
def _currency_names() -> dict[str, tuple[str, ...]]:
    return _by_first_letter(list(spellings()))


@cache
def _people_names() -> dict[str, tuple[str, ...]]:
    return _by_first_letter(list(peoples()))


def _by_first_letter(names: list[str]) -> dict[str, tuple[str, ...]]:
    """The longest first."""
    names.sort(key=len, reverse=True)
    return {letter: tuple(name for name in names if name[0] == letter) for letter in {name[0] for name in names}}
