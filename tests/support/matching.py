"""Short ways to write listings and to read what became of them."""

from matching.model.listing import Listing
from matching.model.table import ListingTable
from matching.reconcile import reconcile


def course(name="MSc Data Science", intake="", **values):
    return Listing(name=name, intake=intake, **values)


def table(rows, prefix):
    """A row is a listing or just a name. Those with no id get s1, s2… or c1, c2…"""
    listings = (course(row) if isinstance(row, str) else row for row in rows)
    return ListingTable.of(row._replace(id=row.id or f"{prefix}{at}") for at, row in enumerate(listings, 1))


def compare(site, catalogue, **options):
    return list(reconcile(table(site, "s"), table(catalogue, "c"), **options))


def pairs(results):
    return {(result.site.id, result.catalogue.id) for result in results if result.site and result.catalogue}


def having(outcome, results):
    return [result for result in results if result.outcome == outcome]


def suggested(result):
    return [suggestion.listing.id for suggestion in result.suggestions]
