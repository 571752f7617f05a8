"""What is said of one source's new listings: their suggestions, ties, groups and siblings."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from matching.engine.pairing import Pairing
from matching.engine.rows import Row, Rows
from matching.engine.unlisted import course_month
from matching.fields.registry import Fields
from matching.model.listing import Listing
from matching.model.result import Group, Suggestion
from matching.suggestions.candidates import (
    ENOUGH_VARIANTS,
    RELATED,
    SUGGESTIONS,
    Candidate,
    Candidates,
    Leftover,
    Variants,
    as_leftovers,
    variants_by,
)
from matching.suggestions.groups import NEW_CODE_LABEL, SAME_CODE_LABEL, group_pairs
from matching.suggestions.source_names import SourceNames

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


def advise(
    rows: Rows,
    pairing: Pairing,
    source_names: SourceNames,
    new: Sequence[Row],
    deleted: Sequence[Row],
    today: date | None,
) -> dict[Row, Advice]:
    """Advice for each of the new rows, drawn from the deleted rows and the retired ones."""
    return _Adviser(rows, pairing, source_names, new, _without_outdated(deleted, rows), today).advise()


class _Adviser:
    def __init__(
        self,
        rows: Rows,
        pairing: Pairing,
        source_names: SourceNames,
        new: Sequence[Row],
        old: Sequence[Row],
        today: date | None,
    ) -> None:
        self._pairing, self._source_names, self._fields = pairing, source_names, rows.rules.fields
        self._new = as_leftovers(new, self._fields)
        stored = as_leftovers([*old, *rows.retired], self._fields)
        self._old = {each.row: each for each in stored if each.listing.active}
        self._candidates = Candidates(self._new, list(self._old.values()), source_names, rows.rules, today)
        retired = [each for each in stored if not each.listing.active]
        self._retired_by_course = variants_by(retired, lambda each: each.row.course)
        self._retired_by_code = variants_by([each for each in retired if each.row.code], lambda each: each.row.code)

    def advise(self) -> dict[Row, Advice]:
        ties = self._ties()
        tied = {new.row: self._tied(new, ties[new.row]) for new in self._new if new.row in ties}
        options = {
            new.row: self._allowed(self._returning(new) + self._candidates.of(new))
            for new in self._new
            if new.row not in ties
        }
        reserved = {each.old.row for found in tied.values() for each in found}
        pairs = _one_to_one(options, reserved)
        taken = reserved | {pair.old.row for pair in pairs.values()}
        groups = group_pairs(pairs.values(), options, self._source_names)
        advice = {row: self._advise_tie(found, ties[row], taken) for row, found in tied.items()}
        for row, candidates in options.items():
            first = pairs.get(row)
            for each in candidates:
                if each.old.row in taken and each is not first and not each.same_code:
                    each.score -= TAKEN
            best = sorted(candidates, key=lambda each: (not each.same_code, each is not first, -each.score))
            suggestions = tuple(
                self._suggest(each, _reason(each), is_shown=each is best[0]) for each in best[:SUGGESTIONS]
            )
            plausible = first is not None and first is best[0] and (row in groups or self._is_plausible(first))
            advice[row] = Advice(suggestions, plausible, group=groups.get(row) if plausible else None)
        return advice

    def _ties(self) -> dict[Row, Tie]:
        ties: dict[Row, Tie] = {}
        for site, catalogue in self._pairing.ties:
            tie = Tie(Variants(sorted(self._old[entry.row] for entry in catalogue)), len(site) > len(catalogue))
            ties |= {entry.row: tie for entry in site}
        return ties

    def _tied(self, new: Leftover, tie: Tie) -> list[Candidate]:
        return self._allowed(self._candidates.among(new, tie.listings.nearest(new)))[:ENOUGH_VARIANTS]

    def _advise_tie(self, tied: list[Candidate], tie: Tie, taken: set[Row]) -> Advice:
        suggestions = [self._suggest(each, _tie_reason(each, tied, self._fields)) for each in tied]
        if tie.is_crowded and 0 < len(tied) < SUGGESTIONS:
            others = self._allowed(self._candidates.of(tied[0].new))
            spare = [each for each in others if each.old.row not in taken and each.score >= RELATED]
            suggestions += [self._suggest(each, _reason(each)) for each in spare[: SUGGESTIONS - len(tied)]]
        return Advice(tuple(suggestions), plausible=bool(tied), tie=bool(tied))

    def _returning(self, new: Leftover) -> list[Candidate]:
        retired = self._retired_by_code.get(new.row.code) or self._retired_by_course.get(new.row.course)
        fitting = (old for old in retired.nearest(new) if new.intake.fits(old.intake)) if retired else ()
        return self._candidates.among(new, fitting)

    def _allowed(self, candidates: list[Candidate]) -> list[Candidate]:
        return [each for each in candidates if not self._pairing.is_rejected(each.new.row, each.old.row)]

    def _is_plausible(self, pair: Candidate) -> bool:
        if pair.other_code and not (pair.has_new_code and (pair.same_course or pair.same_link)):
            return False
        if not pair.fits:
            return pair.years_on > 0
        if pair.same_code or pair.same_link or pair.same_course or pair.names.reads_alike:
            return True
        difference = pair.names.difference
        return bool(difference and pair.score >= PLAUSIBLE_SCORE and not self._source_names.doubts(difference))

    def _suggest(self, pair: Candidate, reason: str, *, is_shown: bool = True) -> Suggestion:
        changes = self._fields.changes(pair.old.listing, pair.new.listing) if is_shown else {}
        return Suggestion(pair.old.listing, round(min(max(pair.score, 0), 100)), reason, changes)


def siblings(rows: Rows, new: Sequence[Row]) -> dict[Row, Listing]:
    """For each new row of a known course, the catalogue's listing in another intake that is most like it."""
    wanted = {row.course for row in new} - {""}
    known = as_leftovers([row for row in rows.catalogue if row.course in wanted], rows.rules.fields)
    courses = variants_by(known, lambda each: each.row.course)
    found = {}
    for each in as_leftovers([row for row in new if row.course in courses], rows.rules.fields):
        nearest = courses[each.row.course].nearest(each)
        if others := [old for old in nearest if old.intake != each.intake and each.row.code_allows(old.row)]:
            found[each.row] = max(others, key=partial(_likeness, each)).listing
    return found


def _without_outdated(deleted: Sequence[Row], rows: Rows) -> list[Row]:
    """Nothing rolls over from a row whose course has been matched in the same month of a later year."""
    courses = {row.course for row in deleted}
    matched = [row for row in rows.catalogue if row.partner and row.course in courses]
    latest = {course_month(row): row.intake.year or 0 for row in sorted(matched, key=lambda row: row.intake.year or 0)}
    return [
        row for row in deleted if not (row.is_open and 0 < (row.intake.year or 0) < latest.get(course_month(row), 0))
    ]


def _one_to_one(options: Mapping[Row, list[Candidate]], reserved: set[Row]) -> dict[Row, Candidate]:
    """Give each catalogue listing to the new listing that is most like it, among those not far from their best."""
    worthy = [
        each
        for found in options.values()
        for each in found
        if each.same_code or each.score >= max(RELATED, found[0].score - TAKEN)
    ]
    pairs: dict[Row, Candidate] = {}
    taken = set(reserved)
    for each in sorted(worthy, key=lambda each: (not each.same_code, each.old.listing.active, -each.score)):
        if each.new.row not in pairs and each.old.row not in taken:
            pairs[each.new.row] = each
            taken.add(each.old.row)
    return pairs


def _reason(pair: Candidate) -> str:
    reasons = ["same link"] if pair.same_link else []
    if not pair.old.listing.active:
        reasons.append(f"a retired listing of the same {'code' if pair.is_renamed else 'name'}")
    elif pair.is_renamed:
        reasons.append(SAME_CODE_LABEL)
    elif pair.same_course:
        reasons.append("same name" if pair.same_key else "same course, by an alias or a kept rule")
    else:
        reasons.append(pair.names.reason())
    if pair.other_code:
        reasons.append(NEW_CODE_LABEL if pair.has_new_code and pair.same_course else "another code")
    if (pair.same_course or pair.same_code) and pair.contradictions:
        reasons.append(f"another {', '.join(pair.contradictions[:-1])} and {pair.contradictions[-1]}")
    if not pair.fits:
        reasons.append(f"its intake is {pair.old.intake}")
    return "; ".join(reasons)


def _tie_reason(pair: Candidate, tied: Sequence[Candidate], fields: Fields) -> str:
    """Names what tells this listing from the others of its tie."""
    if len(tied) == 1:
        return "same name, but several site listings fit it"
    own, *others = (each.old.listing.wordings() for each in (pair, *tied))
    telling = [
        f"{fields.noun(field)} {own.get(field, 'blank')}"
        for field in ("name", "intake", *fields.names)
        if any(other.get(field) != own.get(field) for other in others)
    ]
    return f"same name; {', '.join(telling) or 'a duplicate in the catalogue'}"


def _likeness(new: Leftover, old: Leftover) -> tuple[object, ...]:
    """The same campus and mode count most, then the same month, then the latest year."""
    alike = [one == other for one, other in zip(new.traits, old.traits, strict=True)]
    return alike[:2], new.intake[1:] == old.intake[1:], old.intake.year or 0, alike[2:]
