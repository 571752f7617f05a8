"""Reads a fee's text as amounts, each with the labels that belong to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from matching.fields.currencies import CODES_THAT_ARE_WORDS, currency_of, is_at_home, spellings
from matching.fields.reading.fee_pieces import (
    DEPOSIT,
    FREE,
    NOT_THE_FEE_NEXT,
    ON_TOP,
    PART_ONLY,
    SIDE_CHARGE,
    TUITION,
    Piece,
    Role,
    pieces_of,
)
from matching.fields.vocabulary import AUDIENCES, EU, FULL_TIME, HOME, PART_TIME
from matching.text import LONGEST_VALUE, fold, plain_words, says_nothing

VARIES = "varies"

_BARE_NUMBER = re.compile(r"\d{1,12}(?:\.\d\d?)?")
_VARIES = re.compile(r"\b(?:var(?:y|ies|ied|ying|iable|ious)|depend(?:s|ing))\b")
_LABELS = (Role.AUDIENCE, Role.PERIOD, Role.YEAR, Role.OPTION, Role.CHARGE)
_PAID_AT_ONCE = Decimal("0.8")
"""A fee that is paid at once may be a little less than its instalments come to."""
_HARMLESS_REMARK = re.compile(r"\b(?:subject|may|increases?|reviewed|inflation)\b")


class Amount(NamedTuple):
    """Whatever the text does not state is empty. A unit that is stated but not understood is kept as it is written."""

    number: Decimal | None
    """None while it is to be confirmed."""
    currency: str = ""
    period: str = ""
    audiences: frozenset[str] = frozenset()
    year: str = ""
    """Such as 2028, or 2028/29."""
    option: str = ""
    """Full-time, part-time, or a later year of the course."""
    remark: str = ""
    """The words about it that were not understood, such as "from" or "PGDip"."""

    @property
    def is_partial(self) -> bool:
        """It is less than what a student pays."""
        return PART_ONLY in self.remark or self.period in ("instalment", "installment", "payment")


class Fee(NamedTuple):
    amounts: tuple[Amount, ...] = ()
    wording: str = ""
    """What the text says, when it gives no amount."""

    @property
    def amount(self) -> Decimal | None:
        numbers = {amount.number for amount in self.amounts}
        return numbers.pop() if len(numbers) == 1 else None

    @property
    def currency(self) -> str:
        currencies = {amount.currency for amount in self.amounts} - {""}
        return currencies.pop() if len(currencies) == 1 else ""


@dataclass
class _Labelled:
    """An amount, and the pieces on either side that are about it."""

    amount: Piece
    before: list[Piece] = field(default_factory=list)
    after: list[Piece] = field(default_factory=list)
    is_aside: bool = False

    def said(self, role: Role) -> list[str]:
        return list(dict.fromkeys(piece.text for piece in (*self.before, *self.after) if piece.role is role))


@lru_cache(maxsize=100_000)
def read_fee(text: str, audience: str = "") -> Fee | None:
    """The fee for the audience, or None if the text states none. Free is an amount of 0."""
    if len(text) > LONGEST_VALUE:
        return None
    if _BARE_NUMBER.fullmatch(text):
        return Fee((Amount(Decimal(text)),))
    known = audience_named(audience)
    pieces = _with_real_amounts(_with_instalments_added_up(pieces_of(text, "" if known in AUDIENCES else known)))
    if not any(piece.number is not None for piece in pieces):
        return _without_amount(fold(text))
    amounts = _for_audience(_amounts(pieces), known)
    return Fee(tuple(dict.fromkeys(amounts))) if any(each.number is not None for each in amounts) else None


@lru_cache(maxsize=20_000)
def is_one_plain_amount(text: str) -> bool:
    """Whether the text says nothing besides one amount and its labels: no deposit, former price or condition."""
    pieces = pieces_of(text)
    has_aside = any(
        piece.role in (Role.UNKNOWN, Role.ADDITION, Role.TIMES) or _is_side_charge(piece) for piece in pieces
    )
    return not has_aside and sum(piece.role is Role.AMOUNT for piece in pieces) == 1


def says_what_it_covers(text: str) -> bool:
    """As "including accommodation" and "plus a bench fee" do."""
    return any(piece.role is Role.ADDITION for piece in pieces_of(text))


@lru_cache(maxsize=100)
def audience_named(label: str) -> str:
    """Home, EU or international for any of their spellings. Any other label stands for itself."""
    pieces = pieces_of(label) if label else []
    return pieces[0].text if [piece.role for piece in pieces] == [Role.AUDIENCE] else " ".join(fold(label).split())


def _without_amount(folded: str) -> Fee | None:
    said = " ".join(word for word in plain_words(folded) if not word.isdigit())
    if says_nothing(folded) or not said:
        return None
    return Fee(wording=VARIES if _VARIES.search(said) else said)


def _for_audience(amounts: list[Amount], audience: str) -> list[Amount]:
    if not audience:
        return amounts
    # A university in the EU calls its home fee the EU fee.
    for wanted in (audience, EU) if audience == HOME else (audience,):
        if own := [amount for amount in amounts if wanted in amount.audiences]:
            # England and Scotland each have a home fee, and only their labels tell the two apart.
            if len({amount.audiences.difference(AUDIENCES) for amount in own}) > 1:
                return own
            return [amount._replace(audiences=frozenset({audience})) for amount in own]
    return [amount for amount in amounts if not amount.audiences]


def _with_instalments_added_up(pieces: list[Piece]) -> list[Piece]:
    """In "3 instalments of £6,000" the fee is £18,000, unless the text also says what the fee is."""
    beside = {
        at: next((each for each in (at + 1, at - 1) if 0 <= each < len(pieces) and pieces[each].number), None)
        for at, piece in enumerate(pieces)
        if piece.role is Role.TIMES
    }
    others = [at for at, piece in enumerate(pieces) if piece.number and at not in beside.values()] if beside else []
    added = list(pieces)
    for at, instalment in beside.items():
        added[at] = Piece(Role.UNKNOWN, "instalments")
        if instalment is None:
            continue
        instalments = (pieces[instalment].number or 0) * Decimal(pieces[at].text)
        if total := _total_paid(pieces, at, instalments, others):
            added[instalment] = pieces[instalment]._replace(number=total)
            # In "£2,000 deposit + 3 x £6,000" the total is not on top of anything.
            if at and pieces[at - 1].text in ON_TOP and total > instalments:
                added[at - 1] = Piece(Role.STOP)
            # "12 payments of £500 a month" do not come to £6,000 a month.
            if [piece.role for piece in added[instalment + 1 : instalment + 2]] == [Role.PERIOD]:
                added[instalment + 1] = added[at]
        else:
            added[at] = Piece(Role.CHARGE, NOT_THE_FEE_NEXT if instalment > at else SIDE_CHARGE)
    return added


def _total_paid(pieces: list[Piece], at: int, instalments: Decimal, others: list[int]) -> Decimal | None:
    """The instalments, with any deposit besides them. None if another amount is the fee, or may add to it."""
    total = instalments
    for other in others:
        number, charge = pieces[other].number or 0, _charge_beside(pieces, other)
        between = pieces[min(at, other) : max(at, other)]
        is_in_sentence = all(piece.role is not Role.STOP for piece in between)
        if charge == DEPOSIT:
            joints = {piece.text for piece in between if piece.role in (Role.COMMA, Role.ADDITION)}
            if not (is_in_sentence and joints and joints <= {",", "and", "und", "et", *ON_TOP}):
                return None
            total += number
        elif charge != SIDE_CHARGE and (is_in_sentence or number >= instalments * _PAID_AT_ONCE):
            return None
    return total


def _charge_beside(pieces: list[Piece], at: int) -> str:
    """What the word next to an amount says that it is for."""
    before = [piece for piece in pieces[max(at - 2, 0) : at] if piece.role is not Role.COLON][-1:]
    return next((piece.text for piece in (*before, *pieces[at + 1 : at + 2]) if piece.role is Role.CHARGE), "")


def _with_real_amounts(pieces: list[Piece]) -> list[Piece]:
    """A number with no currency may be a count or a code, and "free" may be about the parking."""
    has_currency = any(piece.number and piece.text for piece in pieces)
    is_alone = all(piece.role not in (Role.UNKNOWN, Role.CHARGE) for piece in pieces)
    checked = []
    for at, piece in enumerate(pieces):
        before, after = pieces[max(at - 1, 0)], pieces[min(at + 1, len(pieces) - 1)]
        if piece.role is Role.AMOUNT and piece.text == FREE:
            is_about_else = any(each.role is Role.UNKNOWN or _is_side_charge(each) for each in (before, after))
            piece = Piece(Role.UNKNOWN, FREE) if is_about_else else piece._replace(text="")
        elif piece.number is not None and not piece.text:
            is_labelled = before.role in (Role.COLON, Role.AUDIENCE) and after.role is not Role.UNKNOWN
            least = 1000 if has_currency and after.role is not Role.DASH else 0 if is_alone else 100
            if piece.number < least and not is_labelled:
                piece = Piece(Role.UNKNOWN, f"{piece.number.normalize():f}")
        checked.append(piece)
    # "2030 per semester" has no other number, so that one is no year.
    if [piece.role for piece in checked] == [Role.YEAR, Role.PERIOD] and checked[0].text.isdecimal():
        checked[0] = Piece(Role.AMOUNT, "", Decimal(checked[0].text))
    return checked


def _is_side_charge(piece: Piece) -> bool:
    return piece.role is Role.CHARGE and piece.text != TUITION


def _amounts(pieces: list[Piece]) -> list[Amount]:
    labelled: list[_Labelled] = []
    loose: list[Piece] = []
    for clause, is_aside in _clauses(pieces):
        if any(piece.role is Role.AMOUNT for piece in clause):
            labelled += _label(clause, is_aside)
        elif not _is_beside_the_point(clause):
            loose += clause
    # In "£6,000 + £1,200 VAT" nothing names the second amount as a charge of its own, so the first is not the fee.
    for each, following in pairwise(labelled):
        is_named = following.said(Role.UNKNOWN) or following.said(Role.CHARGE)
        if not is_named and not set(ON_TOP).isdisjoint(following.said(Role.ADDITION)):
            each.before = [Piece(Role.UNKNOWN, PART_ONLY), *each.before]
    fees = [each for each in labelled if not _is_for_something_else(each)]
    # "Fees for 2028 are to be confirmed" is about an amount. A bare "to be confirmed" beside a figure is a remark.
    if any(each.amount.number is not None for each in fees):
        unsaid = [each for each in fees if each.amount.number is None and not any(map(each.said, _LABELS[:4]))]
        # In "Tuition to be confirmed. Uniform: £300" the only amount is for something else.
        if unsaid:
            fees = [each for each in fees if not each.said(Role.UNKNOWN) or TUITION in each.said(Role.CHARGE)]
            fees = [each for each in fees if set(each.said(Role.OPTION)) <= {FULL_TIME, PART_TIME}]
        loose += [Piece(Role.UNKNOWN, "unconfirmed") for _ in unsaid]
        fees = [each for each in fees if each not in unsaid]
    _carry_headings(fees)
    return _with_shared_units([_as_amount(each, loose) for each in fees], loose)


def _clauses(pieces: list[Piece]) -> Iterator[tuple[list[Piece], bool]]:
    """Each sentence, and after it each of its brackets that holds an amount, which is an aside."""
    clause: list[Piece] = []
    asides: list[list[Piece]] = []
    bracket: list[Piece] = []
    for piece in (*pieces, Piece(Role.CLOSE), Piece(Role.STOP)):
        if piece.role is Role.CLOSE:
            if any(each.role is Role.AMOUNT for each in bracket):
                asides.append(bracket[1:])
            elif bracket and not _is_beside_the_point(bracket[1:], in_brackets=True):
                clause += [*bracket, piece]
            bracket = []
        elif bracket or piece.role is Role.OPEN:
            bracket.append(piece)
        elif piece.role in (Role.STOP, Role.ADDITION):
            yield clause, False
            yield from ((aside, True) for aside in asides)
            clause, asides = [piece] if piece.role is Role.ADDITION else [], []
        else:
            clause.append(piece)


def _is_beside_the_point(pieces: list[Piece], *, in_brackets: bool = False) -> bool:
    """For words with no amount, such as "including VAT" or "see our website". "(Deposit)" does name its amount."""
    if in_brackets and len(pieces) == 1 and pieces[0].role is Role.CHARGE:
        return False
    unknown = " ".join(piece.text for piece in pieces if piece.role is Role.UNKNOWN)
    is_pointer = bool(unknown) and (says_nothing(unknown) or bool(_HARMLESS_REMARK.search(unknown)))
    return is_pointer or any(piece.role is Role.ADDITION or _is_side_charge(piece) for piece in pieces)


def _label(clause: list[Piece], is_aside: bool) -> list[_Labelled]:
    """Share out the pieces between each two amounts."""
    gaps: list[list[Piece]] = [[]]
    labelled = []
    for piece in clause:
        if piece.role is Role.AMOUNT:
            labelled.append(_Labelled(piece, is_aside=is_aside))
            gaps.append([])
        else:
            gaps[-1].append(piece)
    # "Tuition and registration fee: €4,500" is the fee, with something more in it.
    if gaps[0][:1] == [Piece(Role.CHARGE, TUITION)] and [each.role for each in gaps[0][1:3]] == [
        Role.COMMA,
        Role.CHARGE,
    ]:
        gaps[0] = [each._replace(role=Role.UNKNOWN) if _is_side_charge(each) else each for each in gaps[0]]
    first, last = ({piece.role for piece in gap} for gap in (gaps[0], gaps[-1]))
    # A clause keeps to one order for each sort of label: "Home £1 Overseas £2", or "£1 home £2 overseas".
    trailing = (last | {Role.PERIOD}) - first
    labelled[0].before, labelled[-1].after = gaps[0], gaps[-1]
    for (left, right), gap in zip(pairwise(labelled), gaps[1:-1], strict=True):
        left.after, right.before = _divide(gap, trailing)
        if [piece.role for piece in gap] == [Role.DASH]:
            _join_range(left, right)
    if len(labelled) > 1 and all([piece.text for piece in gap] == ["/"] for gap in gaps[1:-1]):
        _share_in_turn(labelled)
    return labelled


def _share_in_turn(labelled: list[_Labelled]) -> None:
    """In "UK / International: £9,535 / £24,000" each amount has the label in the same place."""
    if len({each.amount.text for each in labelled if each.amount.number} - {""}) > 1:
        return  # One amount, in several currencies.
    before, after = labelled[0].before, labelled[-1].after
    for role in (Role.AUDIENCE, Role.OPTION, Role.YEAR):
        labels = [piece for piece in (*before, *after) if piece.role is role]
        if len(labels) == len(labelled) and (labels[-1] in before or labels[0] in after):
            for each, label in zip(labelled, labels, strict=True):
                each.before = [label, *(piece for piece in before if piece.role is not role)]
                each.after = [piece for piece in after if piece.role is not role]
            return


def _divide(gap: list[Piece], trailing: set[Role]) -> tuple[list[Piece], list[Piece]]:
    """The pieces that are about the amount before the gap, and those about the one after."""
    commas, in_brackets, attached = [], False, 0
    for at, piece in enumerate(gap):
        in_brackets = piece.role is Role.OPEN or (in_brackets and piece.role is not Role.CLOSE)
        is_period = piece.role is Role.PERIOD and Role.PERIOD in trailing
        if at == attached and (in_brackets or is_period or piece.role is Role.CLOSE):
            attached += 1
        joins_labels = 0 < at < len(gap) - 1 and gap[at - 1].role is gap[at + 1].role is Role.AUDIENCE
        if piece.role is Role.COMMA and not in_brackets and (piece.text == "," or not joins_labels):
            commas.append(at)
    has_colon = any(piece.role is Role.COLON for piece in gap)
    left = gap[:attached]
    right: list[Piece] = []
    for at, piece in enumerate(gap[attached:], attached):
        trails = piece.role in trailing and not has_colon
        is_left = at < commas[-1 if trails else 0] if commas else trails
        (left if is_left else right).append(piece)
    return left, right


def _join_range(low: _Labelled, high: _Labelled) -> None:
    """Both ends have the same labels. In "£18-20k" they also share the thousands."""
    low.after, high.before = high.after, low.before
    if low.amount.number and high.amount.number and low.amount.number * 1000 <= high.amount.number:
        low.amount = low.amount._replace(number=low.amount.number * 1000)


def _is_for_something_else(each: _Labelled) -> bool:
    before = [piece for piece in each.before if piece.role in (Role.CHARGE, Role.ADDITION)]
    after = []
    for piece in each.after:
        if piece.role in (Role.COMMA, Role.DASH) and each.after[-1].role is not Role.CHARGE:
            break
        if piece.role is Role.CHARGE and piece.text != NOT_THE_FEE_NEXT:
            after.append(piece)
    # The nearest word in front decides, and failing that the nearest behind.
    nearest = before[-1:] if before and before[-1].role is Role.CHARGE else after[:1] or before
    return bool(nearest) and nearest[0].text != TUITION


def _carry_headings(fees: list[_Labelled]) -> None:
    """In "Home: £9,000 full-time, £4,500 part-time" the heading covers both amounts."""
    for role in (Role.AUDIENCE, Role.YEAR):
        heading: list[Piece] = []
        for each in fees:
            own = [piece for piece in each.before if piece.role is role]
            if own or each.said(role):
                heading = heading if each.is_aside else own
                if own:  # What trails it is the heading of something that has no amount.
                    each.after = [piece for piece in each.after if piece.role is not role]
            elif all(piece.role is not Role.UNKNOWN for piece in each.before):
                each.before = [*heading, *each.before]


def _as_amount(each: _Labelled, loose: list[Piece]) -> Amount:
    unknown = each.said(Role.UNKNOWN)
    currency, periods, years, options = each.amount.text, *map(each.said, (Role.PERIOD, Role.YEAR, Role.OPTION))
    # "Fee (EUR): 9,000" names its currency apart. A short word after a number may be one that nobody knows.
    named = [word for word in unknown if word in spellings() and len(word) > 1 and word not in CODES_THAT_ARE_WORDS]
    is_lone_word = len(unknown) == 1 and [piece.role for piece in (*each.before, *each.after[:1])] == [Role.UNKNOWN]
    if not currency and named:
        currency = currency_of(named[0])
        unknown.remove(named[0])
    elif not currency and is_lone_word and each.after and unknown[0].isalpha() and len(unknown[0]) <= 3:
        currency = unknown[0]
    # "Total" often only sums up a year's charges, or goes with "for 3 years".
    periods = [period for period in periods if period != "course"] or periods
    unknown += [piece.text for piece in loose if piece.role in (Role.UNKNOWN, Role.AUDIENCE, Role.OPTION)]
    audiences = set(each.said(Role.AUDIENCE))
    if any(is_at_home(audience, currency) for audience in audiences):
        audiences.add(HOME)
    return Amount(
        each.amount.number,
        currency if each.amount.number else "",
        " ".join(periods) if each.amount.number else "",
        frozenset(audiences),
        max(years, default=""),
        options[0] if len(options) == 1 else "",
        " ".join(unknown),
    )


def _with_shared_units(amounts: list[Amount], loose: list[Piece]) -> list[Amount]:
    """A currency or a period that is stated once covers the amounts for other people, options and years."""
    currencies = {amount.currency for amount in amounts} - {""}
    periods = {amount.period for amount in amounts} | {piece.text for piece in loose if piece.role is Role.PERIOD}
    periods -= {""}
    with_period = {(amount.audiences, amount.option, amount.year) for amount in amounts if amount.period}
    shared = []
    for amount in amounts:
        if amount.number and len(currencies) == 1:
            amount = amount._replace(currency=min(currencies))
        if amount.number and len(periods) == 1 and (amount.audiences, amount.option, amount.year) not in with_period:
            amount = amount._replace(period=min(periods))
        shared.append(amount)
    return shared
