"""What a source's bare numbers are in: the units of most of its fees."""

from collections import Counter
from collections.abc import Sequence

from matching.fields.field import Field, Units
from matching.fields.reading.currencies import same_currency
from matching.fields.reading.fees import Amount, read_fee
from matching.model.listing import Listing


def usual_units(field: Field, stored: Sequence[Listing], site: Sequence[Listing]) -> Units:
    """What most of the catalogue's fees state, or else most of the site's, or else most of those that state any."""
    sides = [[amount for listing in side if (amount := _main_amount(field, listing))] for side in (stored, site)]
    currencies = [Counter(amount.currency for amount in side) for side in sides]
    periods = [Counter(amount.period for amount in side) for side in sides]
    stated_currencies, stated_periods = _stated(currencies), _stated(periods)
    currency = _of_most(currencies[0]) or _of_most(currencies[1]) or _of_most(stated_currencies)
    # A few fees "per month" among many that name no period are the exceptions, and a few "per year" are not.
    is_yearly = stated_periods["year"] * 2 > stated_periods.total()
    period = _of_most(periods[0]) or _of_most(periods[1]) or ("year" if is_yearly else "")
    is_mixed = not currency and any(not same_currency(min(stated_currencies), each) for each in stated_currencies)
    return Units(currency, period, is_mixed)


def _main_amount(field: Field, listing: Listing) -> Amount | None:
    wording = listing.value(field.name)
    fee = read_fee(wording, field.audience) if wording and listing.active else None
    return next((amount for amount in fee.amounts if amount.number), None) if fee else None


def _stated(sides: list[Counter[str]]) -> Counter[str]:
    both = sides[0] + sides[1]
    del both[""]
    return both


def _of_most(counts: Counter[str]) -> str:
    """One fee is no custom."""
    return next((unit for unit, count in counts.items() if count > max(counts.total() / 2, 1)), "")
