"""Working out a source from an address, with the help of the catalogue's listings. Nothing is stored."""

import threading
from collections.abc import Callable, Mapping

from bot.workflow.context import Context
from bot.workflow.sources.names import TakenNames
from bot.workflow.sources.stored import read_one_source, rules_of
from matching.model.learning import Learnt
from matching.model.listing import Listing
from scraping import drafting
from scraping.config.yaml_text import dump_yaml
from scraping.crawl.outcome import Step
from scraping.detect.draft import SourceDraft
from scraping.web.addresses import with_scheme


def learn_source(
    context: Context,
    url: str,
    settings: Mapping[str, object],
    on_step: Callable[[Step], None] = lambda step: None,
    cancelled: threading.Event | None = None,
) -> Learnt:
    """`settings` are keys for the file to have, such as its name. Blank ones are left out."""
    url = with_scheme(url)
    given = {"name": SourceDraft(url).settings["name"]} | {key: value for key, value in settings.items() if value != ""}
    # A mistake in them is reported before the site is asked for anything.
    checked = read_one_source(dump_yaml(given | {"url": "https://site.example/", "kind": "sheet"}), context.fields)
    TakenNames(context).check_catalogue_value(checked)
    listings = catalogue_listings(context, checked.name, checked.catalogue_value)
    unmapped = [
        field for field in ("intake", *context.fields.names) if not context.catalogue.mapping.fields.holds(field)
    ]
    keys = {key: getattr(checked, key) for key in given}
    rules = rules_of(context, checked.name)
    return drafting.learn(context.scraper, listings, rules, url, keys, unmapped, on_step, cancelled)


def catalogue_listings(context: Context, name: str, catalogue_value: str = "") -> list[Listing]:
    """Those that are not retired."""
    stored = context.catalogue.documents_of(name, catalogue_value)
    return [listing for listing in context.catalogue.listings(stored, name, rules_of(context, name)) if listing.active]
