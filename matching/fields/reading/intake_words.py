"""The words that say what a date in an intake cell is. Each is a pattern over folded text."""

_INTAKE = r"(?:intakes?|entry|starts?|admissions?|cohort)"

START = (
    rf"{_INTAKE}|start\w+|begin\w*|commenc\w+|classes|teaching|next|available|offered|running|confirmed|yes|✓|✔"
    r"|(?:studien|vorlesungs)beginn|rentree|debut|inicio|inizio"
)
OTHER_EVENT = (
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
BEFORE_OTHER_EVENT = (
    r"(?:apply|register|enrol+|book|pay|arrive|accept) (?:by|before|from|until|between)"
    r"|(?:applications?|registrations?|enrol+ments?) (?:will )?(?:closes?|opens?|due|by|from|accepted)"
    r"(?! (?:now )?for\b)|closes|due(?! to)|ends?|ending|finish\w*|completion|graduat(?:e|es|ing)|results|decisions?"
    r"|offers (?:made|sent|released)|(?:last )?updated|published|reviewed|arrival|(?:registration|enrol+ment)(?=:| \d)"
    r"|bewerbung(?:en)? (?:bis|ab)|ende|candidatures? (?:avant|jusqu'au)|plazo|fin"
    r"|(?<!with )(?:placements?|internships?|residentials?|field ?trips?|dissertation)(?= (?:starts?|begins?|in|from) )"
)
CALLED_OFF = (
    r"cancel+ed|withdrawn|discontinued|(?:not|no longer) (?:currently |be |being )?(?:running|run|offered|going ahead)"
    rf"|no {_INTAKE}|abgesagt|entfallt|fallt aus|kein (?:studien)?(?:beginn|start)|nicht angeboten|annulee?s?"
    r"|pas de rentree|cancelad[oa]s?|no se oferta|annullat[oa]|geannuleerd|vervalt|installd|odwolan[ya]|отменен\w*"
    r"|中止|募集停止|取消"
)
"""A cell that says only this means that the course is not offered."""
NOT_OFFERED = (
    r"(?:not|no longer) (?:currently )?available|unavailable|✗|✘|nicht verfugbar|non disponible"
    r"|no disponible|nicht moglich|not possible|postponed|deferred"
)
NO = r"n/a|no|not|none"
"""These call a date off only as an answer after it, or directly before it."""
MOVED = (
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
_FILLER = """the a an in for of on this that is are has have been will be there currently now sorry please note
    unfortunately course programme program date dates intake intakes entry start starts cohort admission admissions
    semester term year academic and or nor st nd rd th im zum fur en de und et ou y"""
FILLER = frozenset(_FILLER.split())
