"""Turning one source's scored candidates into suggestions, cards worth showing, and groups."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from matching.fields.values import changes_between
from matching.model.result import Group, Suggestion
from matching.model.rules import Rules
from matching.names.key import key_of
from matching.names.lexicon import lexicon
from matching.suggestions.candidates import RELATED, SUGGESTIONS, Candidate, Candidates
from matching.suggestions.groups import group_pairs
from matching.suggestions.leftovers import (
    ENOUGH_VARIANTS,
    TRAITS,
    Leftover,
    Leftovers,
    SourceNames,
    Variants,
    variants_by,
)

PLAUSIBLE_SCORE = 75
TAKEN = 20
"""How far a candidate falls when another new listing has the better claim to it."""


class Advice(NamedTuple):
    suggestions: tuple[Suggestion, ...] = ()
    plausible: bool = False
    tie: bool = False
    group: Group | None = None


class Tie(NamedTuple):
    listings: Variants
    is_crowded: bool
    """It has more site listings than catalogue listings, so some of them must be other courses."""


class Adviser:
    def __init__(
        self, leftovers: Leftovers, context: SourceNames, rules: Rules, apart: Mapping[int, Collection[int]]
    ) -> None:
        self._leftovers, self._context, self._rules, self._apart = leftovers, context, rules, apart
        self._candidates = Candidates(leftovers, context, lexicon(rules))
        self._retired = variants_by(leftovers.retired, lambda old: old.course)

    def advise(self, ties: Mapping[int, Tie]) -> dict[int, Advice]:
        """Advice for each new row."""
        tied = {new.row: self._tied(new, ties[new.row]) for new in self._leftovers.new if new.row in ties}
        options = {
            new.row: self._allowed(self._returning(new) + self._candidates.of(new))
            for new in self._leftovers.new
            if new.row not in ties
        }
        reserved = {each.old.row for found in tied.values() for each in found}
        pairs = _one_to_one(options, reserved)
        taken = reserved | {pair.old.row for pair in pairs.values()}
        groups = group_pairs(pairs.values(), options, self._context)
        advice = {row: self._advise_tie(found, ties[row], taken) for row, found in tied.items()}
        for row, candidates in options.items():
            first = pairs.get(row)
            for each in candidates:
                each.score -= TAKEN * (each.old.row in taken and each is not first)
            best = sorted(candidates, key=lambda each: (each is not first, -each.score))
            suggestions = tuple(self._suggest(each, _reason(each)) for each in best[:SUGGESTIONS])
            plausible = first is not None and (row in groups or self._is_plausible(first))
            advice[row] = Advice(suggestions, plausible, group=groups.get(row))
        return advice

    def _tied(self, new: Leftover, tie: Tie) -> list[Candidate]:
        return self._allowed(self._candidates.among(new, tie.listings.nearest(new)))[:ENOUGH_VARIANTS]

    def _advise_tie(self, tied: list[Candidate], tie: Tie, taken: set[int]) -> Advice:
        suggestions = [self._suggest(each, _tie_reason(each, tied)) for each in tied]
        if tie.is_crowded and 0 < len(tied) < SUGGESTIONS:
            others = self._allowed(self._candidates.of(tied[0].new))
            spare = [each for each in others if each.old.row not in taken and each.score >= RELATED]
            suggestions += [self._suggest(each, _reason(each)) for each in spare[: SUGGESTIONS - len(tied)]]
        return Advice(tuple(suggestions), plausible=bool(tied), tie=bool(tied))

    def _returning(self, new: Leftover) -> list[Candidate]:
        retired = self._retired[new.course].nearest(new) if new.course in self._retired else ()
        return self._candidates.among(new, (old for old in retired if new.intake.fits(old.intake)))

    def _allowed(self, candidates: list[Candidate]) -> list[Candidate]:
        return [each for each in candidates if each.old.row not in self._apart.get(each.new.row, ())]

    def _is_plausible(self, pair: Candidate) -> bool:
        if not pair.fits:
            return pair.years_on > 0
        if pair.same_link or pair.same_course:
            return True
        difference = pair.names.difference
        return bool(difference and pair.score >= PLAUSIBLE_SCORE and not self._context.doubts(difference))

    def _suggest(self, pair: Candidate, reason: str) -> Suggestion:
        changes = changes_between(pair.old.listing, pair.new.listing, self._rules)
        return Suggestion(pair.old.listing, round(min(max(pair.score, 0), 100)), reason, changes)


def _one_to_one(options: Mapping[int, list[Candidate]], reserved: set[int]) -> dict[int, Candidate]:
    """Give each catalogue listing to the new listing that is most like it, among those not far from their best."""
    worthy = [
        each for found in options.values() for each in found if each.score >= max(RELATED, found[0].score - TAKEN)
    ]
    pairs: dict[int, Candidate] = {}
    taken = set(reserved)
    for each in sorted(worthy, key=lambda each: (each.old.listing.active, -each.score)):
        if each.new.row not in pairs and each.old.row not in taken:
            pairs[each.new.row] = each
            taken.add(each.old.row)
    return pairs


def _reason(pair: Candidate) -> str:
    reasons = ["same link"] if pair.same_link else []
    if not pair.old.listing.active:
        reasons.append("a retired listing of the same name")
    elif pair.same_course:
        alike = key_of(pair.names.site.words) == key_of(pair.names.catalogue.words)
        reasons.append("same name" if alike else "same course, by an alias or a kept rule")
    else:
        reasons.append(pair.names.reason())
    if not pair.fits:
        reasons.append(f"its intake is {pair.old.intake}")
    return "; ".join(reasons)


def _tie_reason(pair: Candidate, tied: Sequence[Candidate]) -> str:
    """Names what tells this listing from the others of its tie."""
    if len(tied) == 1:
        return "same name, but several site listings fit it"
    listing = pair.old.listing
    telling = [
        f"{field.replace('_', ' ')} {getattr(listing, field) or 'blank'}"
        for field in ("name", "intake", *TRAITS, "url")
        if any(getattr(each.old.listing, field) != getattr(listing, field) for each in tied)
    ]
    return f"same name; {', '.join(telling) or 'a duplicate in the catalogue'}"
