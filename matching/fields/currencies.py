"""What currencies are called, and whose they are. The codes and English names are Babel's, loaded when first needed."""

from collections import defaultdict
from functools import cache

from matching.text import fold

# How people write a currency, where Babel's English has no such spelling: as another spelling that it does have.
_ALSO_WRITTEN = """us$=usd u$s=usd au$=aud c$=cad can$=cad s$=sgd sg$=sgd rmb=cny 人民币=cny 円=jpy 원=krw
    บาท=thb руб=rub рублей=rub грн=uah tl=try lira=try sterling=gbp pound=gbp pounds=gbp евро=eur zlotych=pln
    franken=chf sfr=chf r=zar kronor=sek tk=bdt đồng=vnd đ=vnd dh=dirham dhs=dirham
    د.إ=aed ج.م=egp ر.ق=qar ر.س=sar ৳=bdt kč=czk gh₵=ghs ksh=kes kshs=kes ₦=ngn ft=huf rp=idr ₸=kzt rm=myr zł=pln
    ₽=rub ฿=thb ₺=try ₴=uah nrs=npr"""
# A sign that several currencies share stands for all whose names end in these words.
_SHARED_SIGNS = {
    "$": ("dollar", "peso"),
    "¥": ("yen", "yuan"),
    "元": ("yuan", "dollar"),
    "kr": ("krona", "krone"),
    "rs": ("rupee",),
}
CODES_THAT_ARE_WORDS = frozenset(("all", "bob", "cop", "cup", "gel", "mad", "mop", "pen", "top", "try"))
"""These name a currency only in capitals."""
UK_NATIONS = ("england", "scotland", "wales", "northern ireland", "ruk", "rest of uk", "rest of the uk")
"""These name an audience by themselves. Any other country may as well be where a campus is."""
_UK_PEOPLES = ("english", "scottish", "welsh", "northern irish")


@cache
def codes() -> tuple[str, ...]:
    """The currencies that have been legal tender since 2020."""
    from babel.core import get_global

    uses = (use for territory in get_global("territory_currencies").values() for use in territory)
    return tuple(sorted({code for code, _, end, is_tender in uses if is_tender and (not end or end[0] >= 2020)}))


@cache
def spellings() -> dict[str, frozenset[str]]:
    """Each folded spelling, with the codes that it may stand for."""
    from babel import Locale
    from babel.numbers import get_currency_name

    english, meanings = Locale("en"), defaultdict(set)
    for code in codes():
        names = [fold(get_currency_name(code, count, english)) for count in (1, 2)]
        # The "mark" and the "real" are currencies too, but only by their full names.
        nouns = [noun for name in names if len(noun := name.split()[-1]) > 3 and not noun.startswith(("mark", "real"))]
        for spelling in (code, english.currency_symbols.get(code, code), *names, *nouns):
            meanings[fold(spelling).rstrip(".")].add(code)
    for sign, nouns_of_sign in _SHARED_SIGNS.items():
        meanings[sign] = {code for noun in nouns_of_sign for code in meanings[noun]}
    for pair in fold(_ALSO_WRITTEN).split():
        spelling, _, known = pair.partition("=")
        meanings[spelling] = meanings[known]
    return {spelling: frozenset(found) for spelling, found in meanings.items()}


def currency_of(spelling: str) -> str:
    """Its code. A spelling that several currencies share, or that nobody knows, stands for itself."""
    found = spellings().get(spelling, ())
    return next(iter(found)) if len(found) == 1 else spelling


def same_currency(one: str, other: str) -> bool:
    """Whether both can be one currency, as $ and AUD can. One that is not stated can be any."""
    if one == other or not (one and other):
        return True
    ours, theirs = (spellings().get(each.lower(), frozenset()) for each in (one, other))
    return not ours.isdisjoint(theirs)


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
    """The fee of "Indian students" is a home fee where it is in that country's own currency."""
    return any(same_currency(own, currency) for own in peoples().get(people, ()))
