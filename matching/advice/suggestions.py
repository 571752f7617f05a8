"""Turning one source's scored candidates into suggestions, cards worth showing, and groups."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from matching.advice.candidates import Candidate, Candidates, P, ranked
from matching.advice.groups import group_pairs
from matching.advice.leftovers import TRAITS, Context, Leftover, Leftovers, Variants, variants_by
from matching.lexicon import lexicon
from matching.names import Role
from matching.records import Group, Rules, Suggestion
from matching.values import changes_between

SUGGESTIONS = 3
PLAUSIBLE_SCORE = 75


class Advice(NamedTuple):
    suggestions: tuple[Suggestion, ...] = ()
    plausible: bool = False
    tie: bool = False
    group: Group | None = None


class Adviser:
    def __init__(
        self, leftovers: Leftovers, context: Context, rules: Rules, apart: Mapping[int, Collection[int]]
    ) -> None:
        self._leftovers, self._context, self._rules, self._apart = leftovers, context, rules, apart
        self._candidates = Candidates(leftovers, context, lexicon(rules))
        self._retired = variants_by(leftovers.retired, lambda old: old.course)

    def advise(self, ties: Mapping[int, Variants]) -> dict[int, Advice]:
        """Advice for each new row. `ties` gives a tied row's catalogue listings."""
        advice: dict[int, Advice] = {}
        options: dict[int, list[Candidate]] = {}
        reserved: set[int] = set()
        for new in self._leftovers.new:
            if new.row in ties:
                tied = self._allowed(ranked(self._candidates.pair(new, old) for old in ties[new.row].nearest(new)))
                reserved.update(each.old.row for each in tied)
                advice[new.row] = Advice(
                    tuple(self._suggest(each, _tie_reason(each, tied)) for each in tied), True, True
                )
            else:
                options[new.row] = self._allowed(self._returning(new)) + self._allowed(self._candidates.of(new))
        pairs = _one_to_one(options, reserved)
        taken = reserved | {pair.old.row for pair in pairs.values()}
        groups = group_pairs(pairs.values(), options, self._context)
        for row, candidates in options.items():
            first = pairs.get(row)
            others = sorted(
                (each for each in candidates if each is not first),
                key=lambda each: P["taken"] * (each.old.row in taken) - each.score,
            )
            best = ([first] if first else []) + others
            suggestions = tuple(self._suggest(each, _reason(each)) for each in best[:SUGGESTIONS])
            plausible = first is not None and (row in groups or self._is_plausible(first))
            advice[row] = Advice(suggestions, plausible, group=groups.get(row))
        return advice

    def _returning(self, new: Leftover) -> list[Candidate]:
        retired = self._retired[new.course].nearest(new) if new.course in self._retired else ()
        return ranked(self._candidates.pair(new, old) for old in retired if new.intake.fits(old.intake))

    def _allowed(self, candidates: list[Candidate]) -> list[Candidate]:
        return [each for each in candidates if each.old.row not in self._apart.get(each.new.row, ())]

    def _is_plausible(self, pair: Candidate) -> bool:
        if not pair.fits:
            return False
        if pair.same_link or pair.same_course:
            return True
        doubtful = pair.difference.swaps(Role.AWARD, Role.NUMBER) or self._context.tells_apart(pair.difference)
        return pair.score >= PLAUSIBLE_SCORE and not doubtful

    def _suggest(self, pair: Candidate, reason: str) -> Suggestion:
        changes = changes_between(pair.old.listing, pair.new.listing, self._rules)
        return Suggestion(pair.old.listing, round(min(max(pair.score, 0), 100)), reason, changes)


def _one_to_one(options: Mapping[int, list[Candidate]], reserved: set[int]) -> dict[int, Candidate]:
    """Give each catalogue listing to the new listing that is most like it, among those not far from their best."""
    worthy = [
        each
        for found in options.values()
        for each in found
        if each.score >= max(P.get("floor", 50), found[0].score - P["taken"])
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
    else:
        reasons.append("same name" if pair.same_course else pair.difference.reason())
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
