"""Finds a course's tuition fees, and keeps every one with its audience and period."""

import re
from collections.abc import Sequence

from scraping.extract import vocabulary as words
from scraping.extract.facts.amounts import StatedAmount, amounts_in, names_fee, names_side_charge
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.qualifiers import (
    MONEY,
    audience_in,
    award_in,
    is_plain,
    nearest,
    only_qualifies,
    other_words,
    worded_amount,
)
from scraping.extract.vocabulary import plain
from scraping.page.text import Line

MOST_FEES = 16
NEARBY = 6
"""In lines. Fees this close together are one statement."""

_SUM = re.compile(r"(?:estimated |grand )?total(?: estimated)?(?: costs?)?")
_BOUND = re.compile(r"\b(from|up to)\W*$", re.IGNORECASE)
_RANGE_WORD = re.compile(r"\b(?:from|up to|for|over|about|around|approx\w*)\W*$", re.IGNORECASE)


def find_fees(lines: Sequence[Line], outline: Outline) -> str:
    amounts = list(amounts_in(lines, outline))
    # In a table of all the courses' fees, one row has this course's name.
    own_row = [
        amount._replace(captions=others)
        for amount in amounts
        if outline.table_names(amount.element)
        and (others := [each for each in amount.captions if not outline.is_this_course(each)]) != amount.captions
    ]
    fees = list(filter(_is_tuition, own_row)) or list(filter(_is_tuition, amounts))
    # Where tuition is one row among several costs, their total is not the fee.
    if any("tuition" in plain(" ".join(fee.captions)) for fee in fees):
        fees = [fee for fee in fees if not any(_SUM.fullmatch(plain(caption)) for caption in fee.captions)]
    # Prose mostly repeats the figures, or quotes other people's, so it counts only for what they leave unsaid.
    figures = [fee for fee in fees if not _is_prose(fee)]
    has_audiences = len(set(map(_audience, figures)) - {""}) > 1
    if figures:
        fees = figures if has_audiences else [fee for fee in fees if not _is_prose(fee) or _audience(fee)]
    # Beside fees that say whose they are, one that does not is a headline for just one of them.
    fees = [fee for fee in fees if _audience(fee)] or _first_statement(fees)
    # An MSc's page may also price the PGDip. Of several awards that the title lacks, none is known to be its own.
    awards = [nearest(award_in, [fee.text, *fee.names[:3]]) for fee in fees]
    if any(map(outline.is_own_award, awards)) or len(set(awards) - {""}) > 1:
        fees = [fee for fee, award in zip(fees, awards, strict=True) if not award or outline.is_own_award(award)]
    return "; ".join(_without_repeats(fees)[:MOST_FEES])


def wording_of(fee: StatedAmount, label: str = "") -> str:
    """A label in front of the amount gives way to the usual wording, so that all of a page's fees read alike."""
    amounts = list(MONEY.finditer(fee.text))
    lead = fee.text[: amounts[0].start()]
    if lead and len(amounts) == 1 and is_plain(lead) and not _RANGE_WORD.search(lead) and not _has_count(lead):
        return worded_amount(fee.text[len(lead) :], [lead.strip(":：-–— "), *fee.names], label)
    # "Fees from", on the line above, is part of the amount.
    bound = None if lead else _BOUND.search(" ".join(fee.captions[:1]) or label)
    return worded_amount(f"{bound[1].lower()} {fee.text}" if bound else fee.text, fee.names, label)


def _has_count(text: str) -> bool:
    """As in "Fee for 3 years", which the usual wording would lose."""
    return bool(re.search(r"(?<![\d/-])\d{1,3} \w", text))


def _is_tuition(amount: StatedAmount) -> bool:
    if amount.is_side_charge or not re.search(r"[1-9]", "".join(MONEY.findall(amount.text))):
        return False
    # "Fees and funding" holds the fees, and "Funding" does not.
    telling = next((name for name in amount.sections if names_fee(name) or names_side_charge(name)), "")
    in_fees = names_fee(telling) and (not names_side_charge(telling) or bool(re.search(r"&| and |,", telling)))
    says_tuition = any("tuition" in plain(text) for text in (amount.text, *amount.captions))
    is_elsewhere = any(words.OTHER_THING.search(plain(name)) and not names_fee(name) for name in amount.sections[:1])
    if (is_elsewhere or (telling and not in_fees)) and not says_tuition:
        return False
    if names_fee(amount.text):
        return not _is_prose(amount) or not words.HEARSAY.search(plain(amount.text))
    if any(map(names_fee, amount.captions)):
        # A row of a table of costs may be anything: "Books | £200".
        rest = [caption for caption in amount.captions if not names_fee(caption)]
        is_named_aside = len(rest) == 1 and not only_qualifies(rest[0]) and not says_tuition and not _audience(amount)
        return len(other_words(amount.text)) < 4 and not is_named_aside
    if not only_qualifies(amount.text):
        return in_fees and bool(audience_in(amount.text))
    only_says_whose = all(only_qualifies(caption) or audience_in(caption) for caption in amount.captions)
    is_unexplained = only_says_whose or bool(audience_in(amount.text))
    return is_unexplained and (in_fees or bool(nearest(audience_in, [amount.text, *amount.captions])))


def _is_prose(amount: StatedAmount) -> bool:
    return amount.text.count(" ") > 8 and len(other_words(amount.text)) > 3


def _audience(fee: StatedAmount) -> str:
    return nearest(audience_in, [fee.text, *fee.names]).casefold()


def _first_statement(fees: list[StatedAmount]) -> list[StatedAmount]:
    """And any later one under the same words, which may be the same box for another audience."""
    kept = fees[:1]
    for fee in fees[1:]:
        is_twin = fee.captions == kept[0].captions and MONEY.sub("", fee.text) == MONEY.sub("", kept[0].text)
        if is_twin or (fee.line - kept[-1].line <= NEARBY and not _is_prose(fee)):
            kept.append(fee)
    return kept


def _without_repeats(fees: list[StatedAmount]) -> list[str]:
    """Of two wordings of one fee, the one that says all that the other does."""
    wordings = list(dict.fromkeys(map(wording_of, fees)))
    parts = [set(re.findall(r"[\w,.]*\w", wording.casefold())) for wording in wordings]
    return [wording for wording, own in zip(wordings, parts, strict=True) if not any(own < other for other in parts)]
