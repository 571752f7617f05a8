"""Tells a cell's start dates from those that it calls off, and from the dates of other events."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache

# The words that say what a date is. Each is a pattern over folded text.
_INTAKE = r"(?:intakes?|entry|starts?|admissions?|cohort)"

_START = (
    rf"{_INTAKE}|start\w+|begin\w*|commenc\w+|classes|teaching|next|available|offered|running|confirmed|yes|✓|✔"
    r"|(?:studien|vorlesungs)beginn|rentree|debut|inicio|inizio"
)
_OTHER_EVENT = (
    r"orientation(?: week| day)?|o-week|induction(?: week)?|(?:welcome|freshers'?) week|interviews?|auditions?"
    r"|(?:application )?deadlines?|closing dates?|open (?:days?|evenings?)|census(?: date)?|exams?|examinations?"
    r"|entrance tests?|graduation|end dates?|bewerbungs(?:frist|schluss|zeitraum)|anmelde(?:frist|schluss)"
    r"|orientierung\w*|einfuhrungswoche|date limite|fecha limite|scadenza|prazo"
    r"|(?:enrol+ment|registration|arrivals?|welcome|info\w*|taster|applicant|visit) (?:day|week|session|event)s?"
    r"|move[- ]in|pre-?sessional|webinar|selection(?: day)?"
    r"|(?:application|enrol+ment|registration|admissions?) (?:period|window)s?|offer rounds?|submissions?"
    r"|(?:last|final|latest) (?:day|date)s?(?! (?:to|of|for) (?:start|entry))(?: (?:to|of|for) [a-z]+)?"
)
"""Each may stand before its date or just after it."""
_BEFORE_OTHER_EVENT = (
    r"(?:apply|register|enrol+|book|pay|arrive|accept) (?:by|before|from|until|between)"
    r"|(?:applications?|registrations?|enrol+ments?) (?:will )?(?:closes?|opens?|due|by|from|accepted)"
    r"(?! (?:now )?for\b)|closes|due(?! to)|ends|ending|finish\w*|completion|graduat(?:e|es|ing)|results|decisions?"
    r"|offers (?:made|sent|released)|(?:last )?updated|published|reviewed|arrival|(?:registration|enrol+ment)(?=:| \d)"
    r"|bewerbung(?:en)? (?:bis|ab)|candidatures? (?:avant|jusqu'au)|plazo"
    r"|end(?! of (?:the month of )?#)|ende(?! #)|fin(?! #)"  # "End of September" is a part of that month.
    r"|(?<!with )(?:placements?|internships?|residentials?|field ?trips?|dissertation)(?= (?:starts?|begins?|in|from) )"
)
_CALLED_OFF = (
    r"cancel+ed|withdrawn|discontinued|(?:not|no longer) (?:currently |be |being )?(?:running|run|offered|going ahead)"
    rf"|no {_INTAKE}|abgesagt|entfallt|fallt aus|kein (?:studien)?(?:beginn|start)|nicht angeboten|annulee?s?"
    r"|pas de rentree|cancelad[oa]s?|no se oferta|annullat[oa]|geannuleerd|vervalt|installd|odwolan[ya]|отменен\w*"
    r"|中止|募集停止|取消"
)
"""A cell that says only this means that the course is not offered."""
_NOT_OFFERED = (
    r"(?:not|no longer) (?:currently )?available|unavailable|✗|✘|nicht verfugbar|non disponible"
    r"|no disponible|nicht moglich|not possible|postponed|deferred"
)
_NO = r"n/a|no|not|none"
"""These call a date off only as an answer after it, or directly before it."""
_MOVED = (
    r"(?:postponed|deferred|moved|delayed|rescheduled|changed) (?:to|until)|replaced by|verschoben auf"
    r"|reportee? (?:a|en)"
)
"""The date before it is off, and the date after it is on."""
EXCEPT = (
    r"except(?: for)?|excluding|excl\.?|apart from|other than|but not|instead of|rather than|was|previously|formerly"
    r"|(?:moved|postponed|deferred) from|ausser|sauf|excepto|salvo|exceto|tranne|behalve|кроме"
)
EVERY_MONTH = (
    r"(?:every|each|any|all) months?|monthly|all year|year[- ]round|jede[nm]? monat|monatlich|tous les mois|chaque mois"
    r"|cada mes|todos los meses|ogni mese|elke maand"
)
_FILLER_WORDS = """the a an in for of on this that is are has have been will be there currently now sorry please note
    unfortunately course programme program date dates intake intakes entry start starts cohort admission admissions
    semester term year academic and or nor st nd rd th im zum fur en de und et ou y"""
_FILLER = frozenset(_FILLER_WORDS.split())


Place = tuple[int, int]
"""Where something starts and ends in the text."""

# The full stop of "Sept." or "1. September" ends no sentence, and the comma of "May 4, 2028" no clause.
_STOP = re.compile(r"[;|()]|(?<=\w{4})(?<!sept)(?<!janv)(?<!fevr)\. |\bbut\b(?! not)")
_COMMA = re.compile(r",(?! ?\d{4}\b)")
_GIVES_A_REASON = re.compile(r"\b(?:due to|because|owing to|wegen)\b.*")
_AFTER_A_COLON = re.compile(r"[a-z# ]{1,40}:([^,;|()]{1,25})")
_LEADS_ON = re.compile(r":| (?:in|for|im|zum|en)\b")


class Standing(Enum):
    OFFERED = auto()
    CALLED_OFF = auto()
    OTHER_EVENT = auto()


def standings(text: str, dates: Sequence[Place]) -> list[Standing]:
    """What each of the dates is. They are in order, and the text is folded."""
    found = [Standing.OFFERED] * len(dates)
    blanked = list(text)
    for start, end in dates:
        blanked[start:end] = "#" * (end - start)
    rest = "".join(blanked)
    labels = list(_labels().finditer(rest))
    claimed = 0
    for at, label in enumerate(labels):
        following = labels[at + 1 :]
        end = next((each.start() for each in following if _ends_the_reach_of(label, each, rest)), len(rest))
        standing, places = _reach(label, rest, claimed, end)
        covered = [n for n, (start, _) in enumerate(dates) if places[0] <= start < places[1]]
        for n in covered:
            found[n] = standing
        if covered and standing is not Standing.OFFERED:
            claimed = max(label.end(), dates[covered[-1]][1])
        elif label.lastgroup == "start" and rest[: label.start()].rstrip().endswith(":"):
            claimed = label.end()
    return found


def says_called_off(text: str) -> bool:
    """For a cell with no date, such as "Cancelled"."""
    label = re.search(rf"\b(?:{_CALLED_OFF})\b", text)
    return label is not None and _is_filler(text[: label.start()] + _GIVES_A_REASON.sub("", text[label.end() :]))


@cache
def _labels() -> re.Pattern[str]:
    patterns = {
        "moved": _MOVED,
        "exception": EXCEPT,
        "off": f"{_CALLED_OFF}|{_NOT_OFFERED}",
        "no": _NO,
        "event": _OTHER_EVENT,
        "before_event": _BEFORE_OTHER_EVENT,
        "start": _START,
    }
    return re.compile("|".join(rf"(?<![a-z])(?P<{name}>{pattern})(?![a-z])" for name, pattern in patterns.items()))


def _ends_the_reach_of(label: re.Match[str], later: re.Match[str], rest: str) -> bool:
    """In "Orientation starts 28 August" and "no intake in May" the second word belongs to the first."""
    between = rest[label.end() : later.start()]
    return later.lastgroup != "start" or "#" in between or bool(_COMMA.search(between))


def _reach(label: re.Match[str], rest: str, claimed: int, end: int) -> tuple[Standing, Place]:
    """What a label makes of its dates, and where they are. In `rest` each date is blanked out with #."""
    name, nothing = label.lastgroup, (0, 0)
    clause = _STOP.split(rest[label.end() : end], maxsplit=1)[0]
    after = _COMMA.split(clause, maxsplit=1)[0]
    before = _dates_before(rest, claimed, label.start())
    # A list follows a colon or "except". Otherwise a comma ends what the label is about.
    onward = (label.end(), label.end() + len(clause if name == "exception" or after.startswith(":") else after))
    if name == "start":
        return Standing.OFFERED, nothing
    if name == "moved":
        return Standing.CALLED_OFF, before or nothing
    if name == "exception":
        return Standing.CALLED_OFF, onward if _is_filler(after.partition("#")[0]) else nothing
    if name in ("off", "no"):
        mark = rest[: label.start()].rstrip()[-1:]
        if name == "no" and mark not in (":", "-", "("):
            before = None
        if "#" in after and (not before or mark in ("(", ",") or _LEADS_ON.match(after)):
            return Standing.CALLED_OFF, onward if _is_filler(after.partition("#")[0]) else nothing
        # "Not available online" and "not offered to international students" leave the intake standing.
        stands_alone = _is_filler(_GIVES_A_REASON.sub("", after.partition("#")[0]))
        if name == "no" and not re.match(r" ?(?:[,;.)#]|$)", rest[label.end() :]):
            stands_alone = False
        return Standing.CALLED_OFF, before if before and stands_alone else nothing
    if "#" in after:
        # In "Deadline for September 2028 entry" and "Apply by 30 June for September" the intake follows "for".
        about = re.search(r"\b(?:for|to start|fur|pour|para)\b(?=[a-z ]{0,12}#)", rest[slice(*onward)])
        if about and (answer := _AFTER_A_COLON.match(rest, onward[0] + about.end())):
            return Standing.OTHER_EVENT, answer.span(1)
        return Standing.OTHER_EVENT, (onward[0], onward[0] + about.start()) if about else onward
    is_named_after = name == "event" and before and not after.strip(" .") and rest.count("#") > before[1] - before[0]
    return Standing.OTHER_EVENT, before if before and is_named_after else nothing


def _dates_before(rest: str, claimed: int, label_start: int) -> Place | None:
    """The run of dates that a label follows, with nothing of substance in between."""
    last = rest.rfind("#", claimed, label_start) + 1
    between = rest[last:label_start]
    if not last or not _is_filler(between) or re.search(r"[;|]", between):
        return None
    if ")" in between:  # "Semester 2 (July): not offered" is about both.
        rest = " ".join(rest[:last].rsplit("(", 1))
    breaks = (mark.end() for mark in _breaks(rest, claimed, last))
    start = max(breaks, default=claimed)
    return rest.index("#", start), last


def _breaks(rest: str, start: int, end: int) -> Iterator[re.Match[str]]:
    yield from _STOP.finditer(rest, start, end)
    yield from _COMMA.finditer(rest, start, end)
    yield from (label for label in _labels().finditer(rest, start, end) if label[0] not in _FILLER)


def _is_filler(text: str) -> bool:
    return all(word in _FILLER for word in re.findall(r"[^\W\d]+", text))
