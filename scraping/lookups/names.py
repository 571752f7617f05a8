"""A table's way of writing a course's name: with its code, notes and footnote marks, or with several awards at once."""

import re
from functools import lru_cache

from matching.fields.reading.durations import read_duration
from matching.fields.vocabulary import MODE, audiences_in
from matching.names.key import name_words
from matching.names.wordlists import LABELLING, WordRole, role_of
from matching.text import fold, says_nothing
from scraping.extract.topics import has, unknown_words
from scraping.extract.vocabulary import has_award

_CODE = r"(?=[A-Z\d-]{4})[A-Z]{0,6}-?\d[A-Z\d-]*"
_LEADING_CODE = re.compile(rf"\(?({_CODE})\)?(?: ?[:–-])? (?=\w)")
_CODE_LABEL = r"(?i:(?:cricos|ucas|course|code)[: ]+)"
_CODE_IN_PARTS = r"(?=[A-Z/-]*\d)[A-Z][A-Z\d]*(?:/[A-Z\d-]+){2,}"
_TRAILING_CODE = re.compile(
    rf" (?:[(\[]{_CODE_LABEL}*({_CODE}|{_CODE_IN_PARTS})[)\]]"
    rf"|(?:[–|-] {_CODE_LABEL}*|{_CODE_LABEL}+)({_CODE})|(\d{{6}}[A-Z\d]))$"
)
_NOTE = re.compile(
    r" \(?(?:available )?(?:majors|speciali[sz]ations|streams|pathways|(?:please )?notes?) ?:.*"
    r"| \(?subject to (?:validation|approval)\)?$",
    re.IGNORECASE,
)
_MARKS = re.compile(r"[*†‡^§¹²³⁴⁵⁶⁷⁸⁹]+|(?<!\b[CF])#+| ?\[\d]| ?\((?:see )?notes? ?\d*\)", re.IGNORECASE)
_ASIDE = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)]|(?: [–-]|–|,) ?([^()\[\],–]*)$")
_SIZE = re.compile(r"\d+ ?(?:credits?(?: points?)?|cps?|ects|units)|new(?: for 20\d\d)?|nested award", re.IGNORECASE)
_LETTERS = re.compile(r"(?:[A-Z][a-z]{0,5}){2,8}")
_SPELT_OUT_AWARD = re.compile(r"(?:\w+ )?(?:bachelor|master|doctor|diploma|certificate) (?:of|in) ", re.IGNORECASE)
_BETWEEN_AWARDS = re.compile(r" ?[/,] ?| or ")
_USUAL_AWARDS = {"bachelor": ("BA", "BSc", "Bachelor"), "master": ("MA", "MSc", "Master")}
_SHORTER_AWARDS = frozenset(("pgdip", "pgcert", "graduate-diploma", "graduate-certificate"))


def without_code(text: str) -> tuple[str, str]:
    """The code that a name opens or ends with, if any, and the name without it, a footnote mark or a note."""
    name = _NOTE.sub("", " ".join(_MARKS.sub(" ", text).split()))
    if found := _LEADING_CODE.match(name):
        return found[1], name[found.end() :]
    if found := _TRAILING_CODE.search(name):
        return found[1] or found[2] or found[3], name[: found.start()]
    return "", name


def codes_in(cell: str) -> list[str]:
    """A cell may give several, each with a remark. "N/A" and "NULL" are none."""
    whole = _MARKS.sub("", cell).strip()
    return (
        list(dict.fromkeys([whole, *re.findall(rf"\b{_CODE}", whole)]))
        if whole and not says_nothing(fold(whole))
        else []
    )


@lru_cache(maxsize=20_000)
def without_asides(name: str) -> tuple[str, str]:
    """The name without its abbreviation or what only gives its mode, length, size or audience, and those words."""
    asides = []

    def remove(found: re.Match[str]) -> str:
        words = (found[1] or found[2] or found[3] or "").strip()
        if _abbreviates(words, found.string[: found.start()]):
            return " "
        is_option = (MODE.search(fold(words)) or read_duration(words)) and not unknown_words(words)
        is_option = is_option and not has_award(words) and not has("placement|foundation|abroad|top up", words)
        if not (is_option or _SIZE.fullmatch(words) or audience_of(found[0])):
            return found[0]
        asides.append(words)
        return " "

    for _ in range(2):  # One after a dash ends the name only once those in brackets have gone.
        name = " ".join(_ASIDE.sub(remove, name).split())
    if found := re.search(r" ((?i:full|part)[- ](?i:time)|[FP]/?T)$", name):
        name, asides = name[: found.start()], [*asides, found[1]]
    return name, " ".join(asides)


def _abbreviates(letters: str, name: str) -> bool:
    """As "BAgSc" does "Bachelor of Agricultural Science": a part for each word in turn, from the award on."""
    if not (_LETTERS.fullmatch(letters) and _SPELT_OUT_AWARD.match(name)):
        return False
    parts, words = re.findall(r"[A-Z][a-z]*", letters), re.findall(r"\b(?!(?:of|in|and)\b)\w+", fold(name))
    return len(parts) <= len(words) and all(
        re.match(".*?".join(part.lower()), word) for part, word in zip(parts, words, strict=False)
    )


def audience_of(name: str) -> str:
    """As in "BA Art (domestic students only)". "Business (International)" is a subject."""
    found = re.search(r"\(([^()]+ (?:students|only))\)", name, re.IGNORECASE)
    return found[1] if found and audiences_in(found[1]) and not unknown_words(found[1]) else ""


def with_award(name: str, award: str) -> str:
    return name if awards_in(name) else f"{award} {name}"


@lru_cache(maxsize=1024)
def usual_awards(heading: str) -> tuple[str, ...]:
    """What a row with no award may be under a heading such as "Master's programmes". An MRes or an MBA would say so."""
    levels = [level for level in _USUAL_AWARDS if has(f"{level}(?:['’]?s)?", heading)]
    is_level_alone = len(levels) == 1 and not unknown_words(heading) and awards_in(heading) <= {levels[0]}
    return _USUAL_AWARDS[levels[0]] if is_level_alone else ()


@lru_cache(maxsize=20_000)
def awards_in(name: str) -> frozenset[str]:
    return frozenset(word for word in name_words(name) if role_of(word) is WordRole.AWARD)


@lru_cache(maxsize=20_000)
def is_only_awards(text: str) -> bool:
    """Such as "BA (Hons)" or "MSc/PGDip"."""
    words = [
        word for word in name_words(text[:100]) if word not in ("of", "or") and role_of(word) is not WordRole.LABEL
    ]
    return bool(words) and all(role_of(word) is WordRole.AWARD or has_award(word.upper()) for word in words)


def alternatives(name: str) -> list[str]:
    """The courses of a row such as "MSc/PGDip Finance" or "MSc Finance / PGDip Finance".

    A double degree is written in the same way. So the subject must be one, and the awards of one level.
    """
    if len(awards := awards_in(name)) < 2:
        return []
    parts = [part for part in re.split(r" ?/ ?| or ", name) if part]
    subjects = {tuple(word for word in name_words(part) if role_of(word) not in LABELLING) for part in parts}
    if len(subjects) == 1 and all(subjects) and all(len(awards_in(part)) == 1 for part in parts):
        return parts
    if len(awards - _SHORTER_AWARDS) > 1 and not (
        awards <= {"ma", "msc", "mres", *_SHORTER_AWARDS} or awards == {"ba", "bsc"}
    ):
        return []
    words = name_words(name)
    places = [at for at, word in enumerate(words) if word in awards]
    if places[-1] - places[0] >= len(places) + words.count("hons") + words.count("or") or not _BETWEEN_AWARDS.search(
        name
    ):
        return []
    subject = " ".join(word for at, word in enumerate(words) if word not in awards and not places[0] < at < places[-1])
    return [f"{award.replace('-', ' ')} {subject}" for award in sorted(awards) if subject]
