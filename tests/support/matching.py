"""Short ways to write listings and to read what became of them."""

from matching.model.listing import Listing
from matching.model.memory import Memory, Pair, SeenListing
from matching.model.table import ListingTable
from matching.questions.report import reports_on
from matching.reconcile import reconcile
from matching.rules import Rules


def make_listing(**given):
    """Each field is given by its own name."""
    others = {key: given.pop(key) for key in ("id", "source", "aliases", "active", "note") if key in given}
    return Listing.of(given, **others)


def course(name="MSc Data Science", intake="", **values):
    return make_listing(name=name, intake=intake, **values)


def column_of(listings, field):
    return [getattr(each, field) if field in Listing._fields else each.value(field) for each in listings]


def table(rows, prefix):
    """A row is a listing or just a name. Those with no id get s1, s2… or c1, c2…"""
    listings = (course(row) if isinstance(row, str) else row for row in rows)
    return [row._replace(id=row.id or f"{prefix}{at}") for at, row in enumerate(listings, 1)]


def compare(site, catalogue, **options):
    return reconcile(table(site, "s"), table(catalogue, "c"), **options)


def pairs(results):
    return {(result.site.id, result.catalogue.id) for result in results if result.site and result.catalogue}


def having(outcome, results):
    return [result for result in results if result.outcome == outcome]


def suggested(result):
    return [suggestion.listing.id for suggestion in result.suggestions]


def cards_for(site, catalogue, today):
    [report] = reports_on(ListingTable.of(table(site, "s")), ListingTable.of(table(catalogue, "c")), Rules(), today)
    return report.cards


def kept_rules(*rules):
    return Rules(kept=rules)


def remembering(links=(), apart=()):
    """Each pair is a site listing and a catalogue id."""
    return Memory(*([Pair(SeenListing(listing), record) for listing, record in given] for given in (links, apart)))
