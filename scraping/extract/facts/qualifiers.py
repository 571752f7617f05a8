"""The words that say whose a value is and what it covers: its audience, study mode, period, year and unit."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from matching.fields.currencies import CODES_THAT_ARE_WORDS, codes
from matching.fields.months import MONTHS
from matching.fields.study_modes import MODE
from matching.text import fold
from scraping.extract import vocabulary as words
from scraping.extract.vocabulary import has_award, has_word, plain

_CODES = "|".join(code.upper() for code in codes() if code.lower() not in CODES_THAT_ARE_WORDS)
_LOCAL_SIGNS = r"(?:N?Rs|Tk|K[Ss]hs?|Dhs?|Rp)\.?|RMB?|TRY|[RN](?= ?\d{1,3}[, ]\d{3})"
_SIGN = rf"[£$€¥₹฿₩₽₺₦₪₱]|(?<![A-Za-z])(?=[A-Z])(?:[A-Z]{{1,2}}\$|{_LOCAL_SIGNS}|{_CODES})(?![A-Za-z])"
CURRENCY = re.compile(_SIGN)
_NUMBER = r"\d(?:\d|[,.' ](?=\d\d)){0,14}"
MONEY = re.compile(
    rf"(?:{_SIGN}) ?[$£€]? ?{_NUMBER}"
    rf"|(?<![\d,.]){_NUMBER} ?(?:тыс\.? |万)?(?:{_SIGN}|(?i:euros?|kr|zł|kč)\b|руб|[円元원])"
)
SEPARATOR = re.compile("[:：]| [-–—] ")
"""Between a label and its value."""
_BARE_NUMBER = re.compile(r"\d[\d,. ]{0,12}(?:[-–] ?\d[\d,.]{0,9})?\*?")
_YEAR = re.compile(r"(?<![\d£$€,.])20[1-4]\d(?: ?[/–-] ?(?:20)?\d\d)?(?![\d,])")
_UNIT = re.compile(r"\b(?:year|month|week|semester|trimester)s\b|(?<=\()(?:yrs|mths)\b", re.IGNORECASE)

_NUMBERING = re.compile(r"^\d\d?[.)] ")
_BRACKETS = re.compile(r" \([^()]*\)$")
_OTHER_LENGTH = re.compile(r"^max|\b(?:term|semester|class) (?:length|duration)")

_ONE_AUDIENCE = (
    r"(?:non[- ]?|rest of (?:the )?)(?:EU|EEA|UK|world|resident(?: indian)?|local|citizen|european|malaysian)s?"
    r"|outside (?:of )?(?:the )?(?:EU|EEA|UK)|(?<=\()(?-i:[A-Z])\w{2,12}(?:ian|ean|ese)(?=\))"
    r"|other (?:countries|nationalities)|(?:non-)?(?-i:[A-Z])\w{2,14} residents?"
    r"|international(?:es|e)?|intl|overseas|foreign(?:ers?| nationals)?|(?:out[- ]of|in)[- ]state|home|domestic|local"
    r"|UK|EU|EEA|ROI|RUK|NRI"
    r"|(?:permanent )?residents?|citizens?|england|scotland|wales|(?:northern |republic of )?ireland"
    r"|channel islands|commonwealth supported|CSP|(?:hors|extra|nicht)[- ][UE]{2}|UE|extranjeros|иностран\w+"
    r"|(?-i:[A-Z])\w{2,12}(?:an|ish|ese) (?:students|nationals|citizens?)|(?-i:[A-Z])\w{2,12} citizens"
)
_AUDIENCE = re.compile(
    rf"\b(?:{_ONE_AUDIENCE})(?:(?: ?[/,&] ?| and | or | )(?:{_ONE_AUDIENCE})){{0,5}}\b", re.IGNORECASE
)
_PERIOD = re.compile(
    r"(?P<stated>(?:\b(?:per|each|pro|par|por)\b|/) ?(?:[\w-]{1,12} ){0,2}?"
    r"(?:year|yr|annum|semester|trimester|term|quarter|month|credit(?: hour| point)?|unit|module|subject|ects|hour"
    r"|course|programme|program|jahr|an|año|semestre)s?\b"
    r"|\ba (?:year|semester|term|month)\b|\bp\.a\b|\bв (?:год|семестр)\b)"
    r"|(?P<year>\b(?:annual(?:ly)?|yearly|annuels?|anual)\b|\((?:year|год)\))|(?P<month>\b(?:monthly|mensalidade|mensual)\b)"
    r"|(?P<count>\bfor (?:\d{1,3}|one|two|three|four|five|six) (?:year|semester|term|month|credit|point|unit)s?\b)"
    r"|(?P<of>\b(?:semester|term|module|unit|subject|credit)(?= (?:fee|cost|price|tuition)))"
    r"|(?P<part>\b(?:(?:first|second|third|1st|2nd|3rd|4th)[- ](?:year|semester)|(?:year|semester) (?:\d|one))\b)"
    r"|(?P<whole>\b(?:(?:in )?total|(?:full|whole|entire|complete) (?:course|programme|program|degree))\b)",
    re.IGNORECASE,
)
_PERIOD_WORDING = {"year": "per year", "month": "per month", "whole": "in total"}


@lru_cache(maxsize=4096)
def audience_in(text: str) -> str:
    """ "International" in "International fees", but not in "International Business" or "Study in the UK"."""
    for found in _AUDIENCE.finditer(text):
        following = re.match(r" ([^\W\d]+)", text[found.end() :])
        if following and not is_plain(following[1]):
            continue
        is_only_audience = is_plain(text[: found.end()] + _BRACKETS.sub("", text[found.end() :]))
        if is_only_audience or MONEY.search(text) or has_word(words.FIELD_WORDS["fee"], text):
            return "International" if found[0].lower() == "intl" else found[0][0].upper() + found[0][1:]
    return ""


def period_in(text: str) -> str:
    """Worded to follow an amount."""
    found = sorted(_PERIOD.finditer(text), key=lambda each: each.lastgroup == "whole")  # "Total annual fee" is yearly.
    if not found:
        return ""
    kind, phrase = found[0].lastgroup, found[0][0].lower()
    if kind in ("stated", "count"):
        return re.sub(r"^(?:each |/ ?)", "per ", phrase)
    if kind == "of":
        return f"per {phrase}"
    return f"({phrase})" if kind == "part" else _PERIOD_WORDING[str(kind)]


def year_in(text: str) -> str:
    """Blank if it names several."""
    years = set(_YEAR.findall(text))
    return years.pop() if len(years) == 1 else ""


def modes_in(text: str) -> list[str]:
    """As the text spells them."""
    folded = fold(text)
    spelt = text if len(folded) == len(text) else folded
    found = {plain(each[0]): spelt[each.start() : each.end()] for each in MODE.finditer(folded)}
    return list(found.values())


def mode_in(text: str) -> str:
    """The one mode that a heading is about."""
    modes = modes_in(text)
    return modes[0] if len(modes) == 1 and only_qualifies(text) else ""


def start_in(text: str) -> str:
    """The month that a heading such as "January 2028 start" is about."""
    found = [each[0] for each in re.finditer(r"([^\W\d]+)(?: 20\d\d)?", text) if fold(each[1]) in MONTHS]
    return found[0] if len(found) == 1 and only_qualifies(text) and not _YEAR.sub("", text)[:1].isdigit() else ""


def states_a_fact(text: str) -> bool:
    """Whether a line has a label and a value of its own, as "Mode: Part-time" does, and so heads nothing."""
    label, *value = SEPARATOR.split(text, 1)
    return bool(value and value[0].strip()) and any(
        is_label_of(field, label) for field in words.FIELD_WORDS if field != "fee"
    )


def award_in(text: str) -> str:
    """The award that a heading such as "PGDip (part-time)" is about."""
    awards = [word for word in re.findall(r"[\w.]+", text) if has_award(word) and word != "March"]
    return "/".join(awards) if awards and only_qualifies(text) else ""


def only_qualifies(text: str) -> bool:
    """Such as "UK, full-time" or "MSc"."""
    return all(has_award(word.upper()) or word == "hons" for word in other_words(text))


@lru_cache(maxsize=4096)
def is_plain(text: str) -> bool:
    """Whether the text only names a fact, or says whose it is and what it covers."""
    return not other_words(text)


@lru_cache(maxsize=4096)
def other_words(text: str) -> tuple[str, ...]:
    for pattern in (_AUDIENCE, _PERIOD, MONEY, CURRENCY, _YEAR):
        text = pattern.sub(" ", text)
    known = (*words.FIELD_WORDS.values(), words.LABEL_FILLER, words.HEADING_FILLER)
    rest = re.findall(r"[^\W\d_]+", MODE.sub(" ", fold(text)))
    return tuple(word for word in rest if word not in MONTHS and not any(each.fullmatch(word) for each in known))


@lru_cache(maxsize=8192)
def is_label_of(field: str, label: str) -> bool:
    """Whether the text is a name for the field, and little else."""
    label = _NUMBERING.sub("", label)
    text = plain(label).rstrip("? ")
    if words.FIELD_PHRASES[field].fullmatch(text):
        return True
    if text.count(" ") > 6 or not has_word(words.FIELD_WORDS[field], text) or re.search(r"\d", _YEAR.sub("", label)):
        return False
    if words.INVITATION.search(text) or words.OTHER_SECTION.search(text.replace("fee", "").replace("tuition", "")):
        return False
    if any(word in MONTHS for word in text.split() if len(word) > 3):
        return False
    if field == "duration" and _OTHER_LENGTH.search(text):
        return False
    if field != "fee" and has_word(words.FIELD_WORDS["fee"], text):
        return False
    if field in ("campus", "fee"):
        return is_plain(label) and not (field == "campus" and modes_in(label))
    # The other kinds of value are hard to mistake, so one unknown word may follow, or any in another language.
    unknown = other_words(label)
    opens_with_it = words.FIELD_WORDS[field].fullmatch(text.split()[0]) and not has_word(words.OTHER_FACT, text)
    return not unknown or (len(unknown) < 2 and bool(opens_with_it or not label.isascii()))


def nearest(read: Callable[[str], str], names: Sequence[str]) -> str:
    return next(filter(None, map(read, names)), "")


def with_unit(text: str, names: Sequence[str]) -> str:
    """A bare number takes the unit in its label, as under "Duration (years)" or "Fee (£)"."""
    if not _BARE_NUMBER.fullmatch(text):
        return text
    for name in names:
        if currency := CURRENCY.search(name):
            return f"{currency[0]} {text}" if currency[0][-1].isalpha() else f"{currency[0]}{text}"
        if unit := _UNIT.search(name):
            return f"{text} {unit[0].lower().removesuffix('s') if text == '1' else unit[0].lower()}"
    return text


def worded_amount(text: str, names: Sequence[str], label: str = "") -> str:
    """The amount with whatever `names` say of it and it does not say itself: "Home: £9,535 per year (2027/28)".

    The nearest name comes first. `label` is the one that was asked for, so its audience needs no repeating.
    """
    own = [label, *names]
    audience = "" if audience_in(text) or audience_in(label) else nearest(audience_in, names)
    mode = "" if modes_in(text) else nearest(mode_in, own)
    award = "" if award_in(text) else nearest(award_in, names[:3])
    period = "" if period_in(text) else nearest(period_in, [name for name in own if len(name) < 80])
    year = "" if _YEAR.search(text) else nearest(year_in, [name for name in own if is_plain(name)])
    whose = " ".join(filter(None, (audience, award, mode)))
    return " ".join(filter(None, (whose and f"{whose}:", text, period, year and f"({year})")))
