"""Short ways to write listings and to read what became of them."""

from matching.engine.site_keys import site_key
from matching.errors import BadInput
from matching.explain import explain
from matching.fields.field import Calendar, Field, Offering, StoredForm
from matching.fields.kinds.duration import single_months
from matching.fields.reading.fees import read_fee
from matching.fields.reading.intakes import read_intakes
from matching.fields.reading.moments import local_midnights, stored_day
from matching.fields.registry import KINDS
from matching.model.listing import Listing
from matching.model.memory import Memory, Pair, SeenListing
from matching.model.table import ListingTable
from matching.names.key import name_key
from matching.questions.report import reports_on
from matching.reconcile import reconcile
from matching.rules import Rules
from scraping.sheets.options import SheetOptions
from scraping.sheets.reader import read_listings
from storage.catalogue.export import export_listings

EXPIRED = "its intake has passed"
SUPERSEDED = "superseded by a confirmed rollover"
KEPT = "kept by a reviewer"
PAGE_FAILED = "its detail page failed"
UNDATED = "the site lists the course without saying which intakes"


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


def source_rules(**settings):
    return Rules(**settings)


def remembering(links=(), apart=(), site_marks_closures=False):
    """Each pair is a site listing and a catalogue id."""
    remembered = ([Pair(SeenListing(listing), record) for listing, record in given] for given in (links, apart))
    return Memory(*remembered, site_marks_closures)


def key_of(name):
    return name_key(name)


def identity_of(result):
    """What finds its site listing again in a later scrape."""
    return site_key(result.seen, Rules())


def explained(result, results):
    return explain(result, results)


def tracked(name, **rules):
    """One of the built-in fields."""
    return Rules(**rules).fields[name]


def declared(kind, **settings):
    return Field(kind, KINDS[kind], kind, **settings)


def every_field(**rules):
    """The built-in fields, and one of each kind."""
    return [*Rules(**rules).fields, *map(declared, KINDS)]


def changed_values(stored, site):
    return Rules().fields.changes(stored, site)


def offering(intake, study_mode, duration):
    return Offering(intake, study_mode, duration)


def stored_like(example, unit=""):
    return StoredForm(example, unit=unit)


def intakes_in(text, **rules):
    return read_intakes(text, Rules(**rules).calendar)


def fee_in(text, audience=""):
    return read_fee(text, audience)


def months_in(text):
    return single_months(text)


def first_stored_day(starts, deadlines):
    """The day that the first of a source's stored moments stands for."""
    return stored_day([*starts, *deadlines][0], Calendar(midnights=local_midnights(starts, deadlines)))


def read_sheet(data, **options):
    return read_listings(data.encode() if isinstance(data, str) else data, SheetOptions(**options))


def exported(listings, suffix):
    return export_listings(listings, suffix, Rules().fields)


def listings_or_message(data):
    """The message is None if the sheet could be read."""
    try:
        return read_sheet(data).listings, None
    except BadInput as error:
        return [], str(error)
