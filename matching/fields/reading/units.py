"""What a source's bare numbers are in: the units of most of its fees."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from matching.fields.currencies import same_currency
from matching.fields.field import Field, Units
from matching.fields.reading.fees import Amount, read_fee
from matching.text import fold, plain_words

if TYPE_CHECKING:
    from matching.model.table import ListingTable

# A team that keeps a document for each audience follows no one of them.
LEAST_SHARE_OF_AN_AUDIENCE = 0.75

AmountsByWording = Mapping[str, Sequence[Amount]]


def usual_units(field: Field, stored: "ListingTable", site: "ListingTable") -> Units:
    """What most of the catalogue's fees state, or else most of the site's, or else most of those that state any."""
    wordings = [Counter(side.value(field.name).cells()) for side in (stored, site)]
    amounts = {wording: _amounts(wording, field.audience) for wording in wordings[0].keys() | wordings[1].keys()}
    currencies, periods = zip(*(_main_units(side, amounts) for side in wordings), strict=True)
    stated_currencies, stated_periods = _stated(currencies), _stated(periods)
    currency = _of_most(currencies[0]) or _of_most(currencies[1]) or _of_most(stated_currencies)
    # A few fees "per month" among many that name no period are the exceptions, and a few "per year" are not.
    is_yearly = stated_periods["year"] * 2 > stated_periods.total()
    period = _of_most(periods[1]) or ("year" if is_yearly else "")
    # Fees that are to be converted say nothing of the catalogue's period.
    if field.per_year and period != "course":
        period = ""
    period = _of_most(periods[0]) or period
    is_mixed = not currency and any(not same_currency(min(stated_currencies), each) for each in stated_currencies)
    audience = "" if field.audience else _kept_audience(field, stored, site, amounts)
    return Units(currency, period, is_mixed, audience)


def _main_units(wordings: Counter[str], amounts: AmountsByWording) -> tuple[Counter[str], Counter[str]]:
    """How many fees have their first amount in each currency, and for each period."""
    currencies: Counter[str] = Counter()
    periods: Counter[str] = Counter()
    for wording, count in wordings.items():
        if found := amounts[wording]:
            currencies[found[0].currency] += count
            periods[found[0].period] += count
    return currencies, periods


def _kept_audience(field: Field, stored: "ListingTable", site: "ListingTable", amounts: AmountsByWording) -> str:
    """The audience whose amount, of those that the site gives for a course, is nearly always nearest the stored one."""
    if not any(len(found) > 1 for found in amounts.values()):
        return ""
    choices: dict[str, set[Amount]] = defaultdict(set)
    for name, wording in zip(site.part("name").cells(), site.value(field.name).cells(), strict=True):
        labelled = [amount for amount in amounts[wording] if amount.audiences]
        if len({amount.audiences for amount in labelled}) > 1:
            choices[_sorted_name(name)].update(labelled)
    if not choices:
        return ""
    nearest: list[frozenset[str]] = []
    for name, wording in zip(stored.part("name").cells(), stored.value(field.name).cells(), strict=True):
        ours, theirs = amounts[wording], choices.get(_sorted_name(name), set())
        if len(ours) == 1 and len({amount.number for amount in theirs}) > 1:
            gaps = {amount: abs(float(amount.number or 0) - float(ours[0].number or 0)) for amount in theirs}
            least = min(gaps.values())
            nearest.append(frozenset().union(*(amount.audiences for amount, gap in gaps.items() if gap == least)))
    counts = Counter(audience for audiences in nearest for audience in sorted(audiences))
    enough = max(len(nearest) * LEAST_SHARE_OF_AN_AUDIENCE, 2)
    return next((audience for audience, count in counts.most_common(1) if count >= enough), "")


def _sorted_name(name: str) -> str:
    return " ".join(sorted(plain_words(fold(name))))


@lru_cache(maxsize=20_000)
def _amounts(wording: str, audience: str) -> tuple[Amount, ...]:
    fee = read_fee(wording, audience) if wording else None
    return tuple(amount for amount in fee.amounts if amount.number) if fee else ()


def _stated(sides: Sequence[Counter[str]]) -> Counter[str]:
    both = sides[0] + sides[1]
    del both[""]
    return both


def _of_most(counts: Counter[str]) -> str:
    """One fee is no custom."""
    return next((unit for unit, count in counts.items() if count > max(counts.total() / 2, 1)), "")
