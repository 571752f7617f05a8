"""The columns of the New, Deleted, Modified and Matched sheets."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter

from matching.model.listing import Listing
from matching.model.result import Changes, Outcome, Result, Suggestion
from storage.workbook.cells import Column, Look, Styled
from storage.workbook.decisions import ACTIONS, ALIAS_TARGET, DECISION, REFERENCE
from storage.workbook.values import Fees, intake_cell, marked

TO_FILL_IN, OLD_VALUE, NEW_VALUE = "FFF2CC", "F8D7DA", "D4EDDA"

_DATA_POINTS = {"fee": "Fee", "campus": "Campus", "study_mode": "Study mode", "duration": "Duration", "url": "Link"}
_INPUT_CELL = Styled(None, Look("@", TO_FILL_IN))  # As text, so that a typed id keeps its zeros.
_NO_SUGGESTION = Suggestion(Listing(), 0, "", {})


def outcome_columns(
    outcome: Outcome, rows: Sequence[tuple[Result, str]], new: Iterable[Result], fees: Fees
) -> list[Column]:
    """A column that would be empty all the way down is left out."""
    results, references = [result for result, _ in rows], [reference for _, reference in rows]
    listings = [result.listing for result in results]
    inputs = [_INPUT_CELL if reference else None for reference in references]
    columns = [
        Column(DECISION, inputs, choices=ACTIONS),
        Column(ALIAS_TARGET, inputs, min_width=22),
        Column("Confirm will", [_confirm_will(*row) for row in rows] if outcome is Outcome.NEW else []),
        Column("Intake", list(map(intake_cell, _each(listings, "intake")))),
    ]
    if outcome is Outcome.NEW:
        others = ["; ".join(map(_in_brief, result.suggestions[1:])) for result in results]
        columns += [*_suggestions(results), *_values(listings, _DATA_POINTS, fees), Column("Other suggestions", others)]
    elif outcome is Outcome.DELETED:
        columns += [_suggested_for(listings, new), *_values(listings, _DATA_POINTS, fees)]
    else:
        columns += _pair(results, listings, fees)
    columns += [
        Column("Source", _each(listings, "source")),
        Column("Group", [result.group and result.group.label for result in results]),
        Column("Note", [str(result.note) for result in results]),
        Column("Key", _each(results, "key")),
        Column("Site id", [result.site and result.site.id for result in results]),
        Column("Catalogue id", [result.catalogue and result.catalogue.id for result in results]),
        Column(REFERENCE, references),
    ]
    return [
        Column("Name", _each(listings, "name"), min_width=30, wraps=True),
        *(each for each in columns if any(each.values)),
    ]


def _each(records: Iterable[object], field: str) -> list[str]:
    return list(map(attrgetter(field), records))


def _confirm_will(result: Result, reference: str) -> str:
    if not reference:
        return ""
    if not (result.suggestions and (result.plausible or result.tie)):
        return "add it"
    return "take the suggestion" if result.suggestions[0].listing.active else "bring back the suggestion"


def _suggestions(results: Sequence[Result]) -> list[Column]:
    best = [result.suggestions[0] if result.suggestions else _NO_SUGGESTION for result in results]
    return [
        Column("Suggestion", _each(best, "listing.name"), wraps=True),
        Column("Score", [each.score or None for each in best]),
        Column("Reason", _each(best, "reason"), wraps=True),
        Column("Suggestion's intake", list(map(intake_cell, _each(best, "listing.intake")))),
        Column("Suggestion's id", _each(best, "listing.id")),
        Column("Differences (catalogue → site)", [_differences(each.changes) for each in best], wraps=True),
    ]


def _differences(changes: Changes) -> str:
    return "; ".join(f"{_DATA_POINTS[field]}: {old or '(blank)'} → {new}" for field, (old, new) in changes.items())


def _in_brief(suggestion: Suggestion) -> str:
    listing = suggestion.listing
    details = filter(None, (listing.intake, listing.campus, f"id {listing.id}", f"score {suggestion.score}"))
    return f"{listing.name} ({', '.join(details)})"


def _suggested_for(deleted: Sequence[Listing], new: Iterable[Result]) -> Column:
    names = {each.suggestions[0].listing: each.listing.name for each in new if each.plausible and each.suggestions}
    return Column("Suggested for the new listing", list(map(names.get, deleted)), wraps=True)


def _values(listings: Sequence[Listing], fields: Iterable[str], fees: Fees) -> list[Column]:
    return [_value_column(field, _each(listings, field), fees) for field in fields]


def _value_column(field: str, texts: list[str], fees: Fees) -> Column:
    values: Sequence[Hashable] = list(map(fees.cell, texts)) if field == "fee" else texts
    return Column(_DATA_POINTS[field], values, has_links=field == "url")


def _pair(results: Sequence[Result], site: Sequence[Listing], fees: Fees) -> list[Column]:
    """Each data point that changed somewhere, old beside new, and then the rest."""
    catalogue = [result.catalogue or Listing() for result in results]
    kinds_of_change = [tuple(result.changes) for result in results]
    changed = [field for field in _DATA_POINTS if any(field in kind for kind in set(kinds_of_change))]
    columns = [Column("Changed", _in_words(kinds_of_change, lambda field: _DATA_POINTS[field].lower()))]
    for field in changed:
        for side, listings, fill in (("catalogue", catalogue, OLD_VALUE), ("site", site, NEW_VALUE)):
            column = _value_column(field, _each(listings, field), fees)
            cells = zip(column.values, kinds_of_change, strict=True)
            values = [marked(cell, fill) if field in kind else cell for cell, kind in cells]
            columns.append(column._replace(header=f"{column.header} ({side})", values=values))
    return [
        *columns,
        Column("Name in the catalogue", _each(catalogue, "name"), wraps=True),
        *_values(site, (field for field in _DATA_POINTS if field not in changed), fees),
        Column(
            "Matched on", _in_words([result.matched_on for result in results], lambda field: field.replace("_", " "))
        ),
    ]


def _in_words(rows: list[tuple[str, ...]], word: Callable[[str], str]) -> list[str]:
    words = {fields: ", ".join(map(word, fields)) for fields in set(rows)}
    return list(map(words.__getitem__, rows))
