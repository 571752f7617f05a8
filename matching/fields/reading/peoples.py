"""Whose fee "Indian students" or "England" names. It is a home fee where it is in that country's own currency."""

from collections import defaultdict
from functools import cache

from matching.fields.reading.currencies import same_currency
from matching.text import fold

UK_NATIONS = ("england", "scotland", "wales", "northern ireland", "ruk", "rest of uk", "rest of the uk")
"""These name an audience by themselves. Any other country may as well be where a campus is."""
_UK_PEOPLES = ("english", "scottish", "welsh", "northern irish")


@cache
def peoples() -> dict[str, frozenset[str]]:
    """Each country's name and adjective, with its currencies. The adjective is the "Indian" of "Indian rupee"."""
    from babel import Locale
    from babel.core import get_global
    from babel.numbers import get_currency_name

    english = Locale("en")
    found: dict[str, set[str]] = defaultdict(set)
    countries = get_global("territory_currencies")
    for country, uses in countries.items():
        current = {code for code, _, end, is_tender in uses if is_tender and not end}
        # A currency's code starts with that of the country that issues it.
        own = (get_currency_name(code, 1, english) for code, *_ in uses if code.startswith(country))
        for name in (english.territories.get(country, ""), *(each.rpartition(" ")[0] for each in own)):
            if name and current:
                found[fold(name)] |= current
    found |= {name: {"GBP"} for name in (*UK_NATIONS, *_UK_PEOPLES)}
    return {name: frozenset(currencies) for name, currencies in found.items()}


def is_at_home(people: str, currency: str) -> bool:
    return any(same_currency(own, currency) for own in peoples().get(people, ()))
