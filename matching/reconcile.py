"""Reconciling a site's listings with the catalogue's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

from matching.intakes import NO_INTAKE, read_intakes
from matching.names import name_key, name_words, shown_key
from matching.records import DEFAULT_RULES, NO_MEMORY, Listing, Memory, Outcome, Result, Rules
from matching.table import ListingTable
from matching.values import changes_between


class Reconciliation:
    def __init__(self, results: list[Result]) -> None:
        self._results = results
        counts = Counter(result.outcome for result in results)
        self.counts = {outcome.value: counts[outcome] for outcome in Outcome}

    def __iter__(self) -> Iterator[Result]:
        return iter(self._results)


def reconcile(
    site: ListingTable,
    catalogue: ListingTable,
    *,
    rules: Rules = DEFAULT_RULES,
    memory: Memory = NO_MEMORY,
    today: date | None = None,
) -> Reconciliation:
    buckets: dict[tuple[str, ...], tuple[list[Listing], list[Listing]]] = defaultdict(lambda: ([], []))
    for side, table in enumerate((site, catalogue)):
        for row in (row for row in table if row.active):
            for intake in map(str, read_intakes(row.intake, rules) or (NO_INTAKE,)):
                buckets[row.source, name_key(row.name, rules), intake][side].append(row._replace(intake=intake))
    results = []
    for (_, name, intake), (ours, theirs) in sorted(buckets.items()):
        key, site_key = shown_key(name_words((ours + theirs)[0].name, rules)), f"{name}|{intake}"
        if name and len(ours) == len(theirs) == 1:
            changes = changes_between(theirs[0], ours[0], rules)
            outcome = Outcome.MODIFIED if changes else Outcome.MATCHED
            results.append(Result(outcome, ours[0], theirs[0], key, site_key, ("name", "intake"), changes))
        else:
            results += [Result(Outcome.NEW, row, None, key, site_key) for row in ours]
            results += [Result(Outcome.DELETED, None, row, key) for row in theirs]
    return Reconciliation(results)
