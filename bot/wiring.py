"""The one place where settings become a working whole."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from bot.settings import Settings, load_settings, scraper_secrets
from bot.workflow.context import Context
from matching.errors import BadInput
from scraping.crawl.scraper import Scraper
from storage.catalogue.collection import Catalogue
from storage.catalogue.mapping import DEFAULT_MAPPING, load_mapping
from storage.connection import DatabaseDown, DatabaseRefusal, Handle, open_database
from storage.records.store import Store


@contextmanager
def open_context(
    settings: Settings | None = None, opener: AbstractContextManager[Handle] | None = None
) -> Iterator[Context]:
    settings = settings or load_settings()
    mapping = load_mapping(settings.catalogue) if settings.catalogue else DEFAULT_MAPPING
    with opener or open_database(settings.uri, settings.data_dir) as database:
        try:
            store, catalogue = Store(database), Catalogue(database, mapping)
            store.prepare()
            catalogue.prepare()
            scraper = Scraper(
                settings.allow_hosts, store.pages, scraper_secrets(), settings.proxy_url, settings.no_proxy
            )
            yield Context(store, catalogue, scraper, settings.timezone, settings.channel)
        except DatabaseDown:
            raise BadInput(
                "The connection to MongoDB was lost. It is safe to repeat the command once it is back."
            ) from None
        except DatabaseRefusal as refusal:
            cause = (refusal.details or {}).get("errmsg", "")[:200]
            raise BadInput(f"MongoDB refused a request. Check the roles of the user in MONGODB_URI. {cause}") from None
