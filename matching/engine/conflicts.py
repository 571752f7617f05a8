"""Conflicts: what speaks against two listings being one, although their names fit."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from math import inf

from matching.engine.rows import Row
from matching.fields.field import Field
from matching.fields.reading.intakes import Intake
from matching.fields.registry import Fields, offering_of

FAR_APART = 1.5
"""No yearly rise makes one fee this many times another."""
LONG_AGO = timedelta(days=365)


def passed_long_ago(intake: Intake, today: date | None) -> bool:
    return today is not None and intake.has_passed(today - LONG_AGO)


def intakes_fit(site: Intake, stored: Intake, today: date | None) -> bool:
    """A site that gives no year is not speaking of an intake that passed long ago."""
    return site.fits(stored) and not (site.year is None and passed_long_ago(stored, today))


def signs_of_another_variant(site: Row, stored: Row, fields: Fields) -> list[str]:
    """The fields that contradict each other, if there are several. One alone is an ordinary change."""
    if site.variant == stored.variant:
        return []
    offering = offering_of(site.listing, stored.listing)
    signs = []
    for field, ours, theirs in zip(fields.in_key, site.variant, stored.variant, strict=True):
        old, new = stored.listing.value(field.name), site.listing.value(field.name)
        if ours and theirs and field.is_change(old, new, offering) and not _overlap(field, old, new):
            signs.append(field.name)
    # A course that grows longer costs more, so beside the duration a fee is a second sign only in other units.
    if signs and fees_are_far_apart(site, stored, fields, most=inf if signs == ["duration"] else FAR_APART):
        signs.append("fee")
    return signs if len(signs) > 1 else []


def fees_are_far_apart(site: Row, stored: Row, fields: Fields, most: float = FAR_APART) -> bool:
    fee, old, new = fields["fee"], stored.listing.value("fee"), site.listing.value("fee")
    if _amount(site, fields) is None or _amount(stored, fields) is None or not fee.is_change(old, new):
        return False
    change = fee.relative_change(old, new)
    # Two amounts that cannot be set against each other are in different currencies or for different periods.
    return change is None or not 1 / most <= 1 + change <= most


def most_fees_rose(fees: Iterable[tuple[str, str]], fields: Fields) -> bool:
    """Of the site's and the catalogue's wording, for each pair."""
    amounts = [(_amount_in(new, fields), _amount_in(old, fields)) for new, old in fees]
    rose = [new > old for new, old in amounts if new and old]
    return 2 * sum(rose) > len(rose)


def with_chance_fees(site: Sequence[Row], stored: Sequence[Row], fields: Fields, *, most_rose: bool) -> set[Row]:
    """Of one course's variants, the site's rows whose fee may equal a stored one only by chance.

    When £18,000 and £19,000 become £19,000 and £20,000, the two at £19,000 are different variants.
    """
    ours, theirs = ({amount for row in side if (amount := _amount(row, fields))} for side in (site, stored))
    arrived, gone = ours - theirs, theirs - ours
    least_new, greatest_new = min(arrived, default=inf), max(arrived, default=0)
    least_old, greatest_old = min(gone, default=inf), max(gone, default=0)

    def may_be_chance(fee: Decimal) -> bool:
        if most_rose and (least_old < fee or fee < greatest_new):
            return True
        return least_old < fee < greatest_new or least_new < fee < greatest_old

    return {row for row in site if (fee := _amount(row, fields)) and may_be_chance(fee)}


def _amount(row: Row, fields: Fields) -> Decimal | None:
    return _amount_in(row.listing.value("fee"), fields)


def _amount_in(wording: str, fields: Fields) -> Decimal | None:
    amount = fields["fee"].as_cell(wording)
    return amount if isinstance(amount, Decimal) else None


def _overlap(field: Field, old: str, new: str) -> bool:
    """A list of campuses or of modes that only grows or shrinks contradicts nothing."""
    one, other = (value.meaning if (value := field.read(wording)) else None for wording in (old, new))
    return isinstance(one, frozenset) and isinstance(other, frozenset) and (one <= other or other <= one)
