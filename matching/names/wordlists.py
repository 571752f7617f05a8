"""The built-in tables that names are read with, and the role that they give a word.

Every entry is folded: lower case, without accents.
"""

import re
from enum import IntEnum
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SYNONYMS = {
    "and": ("und",),
    "associate-degree": ("associate degree",),
    "ba": ("bachelor of arts", "b a"),
    "bachelor": ("bachelors",),
    "advanced-diploma": ("advanced diploma",),
    "bba": ("bachelor of business administration",),
    "beng": ("bachelor of engineering", "b eng"),
    "bfa": ("bachelor of fine arts",),
    "bsc": ("bachelor of science", "b sc"),
    "full-time": ("full time", "fulltime"),
    "graduate-certificate": ("graduate certificate", "grad cert", "gradcert"),
    "graduate-diploma": ("graduate diploma", "grad dip", "graddip"),
    "hons": ("honours", "honors"),
    "llb": ("bachelor of laws", "ll b"),
    "llm": ("master of laws", "ll m"),
    "ma": ("master of arts", "m a"),
    "master": ("masters",),
    "mba": ("master of business administration",),
    "meng": ("master of engineering", "m eng"),
    "mfa": ("master of fine arts",),
    "mphil": ("master of philosophy",),
    "mres": ("master of research",),
    "msc": ("master of science", "m sc"),
    "part-time": ("part time", "parttime"),
    "pgcert": ("postgraduate certificate", "pg cert"),
    "pgdip": ("postgraduate diploma", "pg dip"),
    "phd": ("doctor of philosophy", "ph d"),
    "program": ("programme",),
    # "A" is no stop word, because "Stream A" is not "Stream".
    "with": ("with a", "with an"),
}

STOP_WORDS = _words("in the")

AWARD = re.compile(
    r"[bm](?:a|s|ba|fa|pa|ph|sw|n|(?:sc|sci|eng|ed|res|phil|arch|mus|com|comp|tech|des|chem|phys|math|stat|bio|biol"
    r"|biochem|geol|env|earth|pharm|med|vet|nurs|soc|econ|litt|plan|acc|th|st|optom|psych|nutr|sw){1,3})"
    r"|ll[bm]|phd|dphil|edd|dba|bds|mbbs|mbchb|mbbch|bvms|bvsc|fd(?:a|sc|eng)|hn[cd]|(?:cert|dip)he|pg(?:ce|cert|dip)"
    r"|bachelor|master|doctor|diploma|certificate|(?:graduate|associate|advanced)-\w+|licence|licenciatura|bacharelado|grado|laurea|mestrado"
)


def _counting(text: str) -> dict[str, str]:
    return {word: str(number) for number, word in enumerate(text.split(), 1)}


ROMAN_NUMERALS = _counting("i ii iii iv v vi vii viii ix x xi xii")
ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th"}
NUMERALS = ROMAN_NUMERALS | ORDINALS | _counting("one two three four five six seven eight")
NUMBERED = _words("level part stage year grade phase tier module semester stufe teil niveau nivel")
"""Beside one of these, a numeral is a number."""

LABELS = _words("hons full-time part-time online")
"""Like an award, these describe the whole course wherever they stand."""

CONJUNCTIONS = _words("and or et y e och og ja oraz ve dan и και และ")

RELATIONS = _words(
    "with of for to from through via without including into on as minor major"
    " mit fur der des im von zur zum  avec pour de du d en  con para del  com em da do das dos  di della dell per"
    " met voor van  dla w z  с для в по  av af til  cu pentru  ile icin  dengan untuk  voi  με για  مع  עם"
    " hauptfach nebenfach"
)
"""What comes before one of these is not interchangeable with what comes after."""


_NUMBER = re.compile(r".*\d.*|[a-z]|[ivx]{2,4}")


class WordRole(IntEnum):
    PLAIN = 0
    NUMBER = 1
    CONJUNCTION = 2
    RELATION = 3
    LABEL = 4
    AWARD = 5


LABELLING = frozenset((WordRole.LABEL, WordRole.AWARD))
"""The roles of the words that describe the whole course, wherever they stand."""


@lru_cache(maxsize=100_000)
def role_of(word: str) -> WordRole:
    tables = {WordRole.LABEL: LABELS, WordRole.RELATION: RELATIONS, WordRole.CONJUNCTION: CONJUNCTIONS}
    for role, table in tables.items():
        if word in table:
            return role
    return WordRole.AWARD if AWARD.fullmatch(word) else WordRole.NUMBER if _NUMBER.fullmatch(word) else WordRole.PLAIN
