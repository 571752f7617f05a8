"""What currencies are called. The codes, symbols and English names are Babel's, and are loaded when first needed."""

from collections import defaultdict
from functools import cache

from matching.text import fold

# Babel gives each of these countries' own symbol. Loading every country's would take some 90 MB.
_LOCALES = "ar_AE ar_EG ar_QA ar_SA bn_BD cs_CZ en_GH en_KE en_NG hu_HU id_ID kk_KZ ms_MY pl_PL ru_RU th_TH tr_TR uk_UA"
# How people write a currency, where Babel has no such spelling: as another spelling that it does have.
_ALSO_WRITTEN = """us$=usd u$s=usd au$=aud c$=cad can$=cad s$=sgd sg$=sgd rmb=cny 人民币=cny 円=jpy 원=krw
    บาท=thb руб=rub рублей=rub грн=uah tl=try lira=try sterling=gbp pound=gbp pounds=gbp евро=eur zlotych=pln
    franken=chf sfr=chf r=zar kronor=sek tk=bdt đồng=vnd đ=vnd dh=dirham dhs=dirham"""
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
    from babel.numbers import get_currency_name, get_territory_currencies

    english, meanings = Locale("en"), defaultdict(set)
    for code in codes():
        names = [fold(get_currency_name(code, count, english)) for count in (1, 2)]
        # The "mark" and the "real" are currencies too, but only by their full names.
        nouns = [noun for name in names if len(noun := name.split()[-1]) > 3 and not noun.startswith(("mark", "real"))]
        for spelling in (code, english.currency_symbols.get(code, code), *names, *nouns):
            meanings[fold(spelling).rstrip(".")].add(code)
    for locale in map(Locale.parse, _LOCALES.split()):
        for code in get_territory_currencies(locale.territory or ""):
            meanings[fold(locale.currency_symbols.get(code, code)).rstrip(".")].add(code)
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
