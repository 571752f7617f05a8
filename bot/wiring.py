"""The one place where settings become a working whole."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from bot.release import code_digest
from bot.settings import Settings, load_settings, read_settings_file, scraper_secrets
from bot.workflow.context import Context, Reviewers, why_failed
from bot.workflow.sources.stored import parse_stored
from matching.errors import BadInput
from matching.fields.registry import BUILT_IN, Fields
from scraping.config.yaml_text import load_yaml
from scraping.crawl.scraper import Scraper
from storage.catalogue.collection import Catalogue
from storage.catalogue.mapping import STORED_AS_GIVEN, CatalogueMapping, checked_mapping, default_mapping
from storage.connection import DatabaseDown, DatabaseRefusal, Handle, is_outage, open_database, open_team_database
from storage.migrations.runner import migrate
from storage.records.store import Store

OPEN_FILES = 10_000


@contextmanager
def open_context(
    settings: Settings | None = None, opener: AbstractContextManager[Handle] | None = None
) -> Iterator[Context]:
    settings = settings or load_settings()
    _allow_many_open_files()
    fields = settings.declared_fields()
    mapping = _mapping(settings, fields)
    with ExitStack() as stack:
        database = stack.enter_context(opener or open_database(settings.uri, settings.data_dir))
        of_team = stack.enter_context(open_catalogue_server(settings)) if settings.team_uri else database
        store = Store(database)
        catalogue = Catalogue(of_team, mapping, fields, store.sources)
        try:
            store.prepare()
            catalogue.prepare()
            migrate(database, catalogue, rules_in=lambda text: parse_stored(text, fields).rules())
            scraper = Scraper(
                settings.allow_hosts,
                store.pages,
                scraper_secrets(),
                settings.proxy_url,
                settings.no_proxy,
                code_digest(),
            )
            reviewers = _reviewers(settings)
            yield Context(store, catalogue, scraper, settings.timezone, fields, settings.channel, reviewers)
        except (DatabaseDown, DatabaseRefusal) as error:
            advice = " It is safe to repeat the command once the database is back." if is_outage(error) else ""
            raise BadInput(why_failed(error, store, catalogue) + advice) from None


def open_catalogue_server(settings: Settings) -> AbstractContextManager[Handle]:
    """Where the team's own collection is. Opening it writes nothing."""
    if settings.team_uri:
        return open_team_database(settings.team_uri, "INTAKE_CATALOGUE_URI")
    if settings.uri:
        return open_team_database(settings.uri, "MONGODB_URI")
    return open_database(None, settings.data_dir)


def read_mapping(text: str | bytes, file_name: str, fields: Fields = BUILT_IN) -> CatalogueMapping:
    documents = load_yaml(text, file_name, typed_under=STORED_AS_GIVEN)
    return checked_mapping(documents[0] if len(documents) == 1 else None, file_name, fields)


def _mapping(settings: Settings, fields: Fields) -> CatalogueMapping:
    if settings.team_uri and not settings.catalogue:
        raise BadInput(
            "INTAKE_CATALOGUE_URI is set, so INTAKE_CATALOGUE must name a mapping of your collection. "
            "“intake mapping detect COLLECTION” drafts one."
        )
    if not settings.catalogue:
        return default_mapping(fields)
    text = read_settings_file("INTAKE_CATALOGUE", settings.catalogue)
    return read_mapping(text, f"INTAKE_CATALOGUE: {settings.catalogue}", fields)


def _reviewers(settings: Settings) -> Reviewers:
    """A run in a terminal uses standing approvals too, so it may have to ask Slack who is in a group."""
    if not (settings.bot_token and any(each.startswith("S") for each in settings.reviewers)):
        return Reviewers(settings.reviewers)
    from bot.slack.client import web_client  # Slack's library is slow to import, and most commands need none of it.
    from bot.slack.user_groups import UserGroups

    client = web_client(settings.bot_token.get_secret_value().strip(), settings.slack_api_url)
    return Reviewers(settings.reviewers, UserGroups(client).current)


def _allow_many_open_files() -> None:
    """Each run in progress holds a few sockets. The usual allowance, 256 on a Mac, is too small for hundreds."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
        if allowed != resource.RLIM_INFINITY and allowed < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
