"""Doing a use case's heavy part in a child process, which reads the database for itself and writes nothing."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Generic, TypeVar, cast
from zoneinfo import ZoneInfo

from bot.workflow.context import Context
from matching.fields.registry import Fields
from scraping.crawl.scraper import Scraper
from scraping.workers import FOR_PEOPLE, Workers, preload
from storage.catalogue.collection import Catalogue
from storage.catalogue.mapping import CatalogueMapping
from storage.connection import DatabaseAddress, reopen
from storage.records.store import Store

Answer = TypeVar("Answer")
Content = TypeVar("Content")

preload("bot.workflow.runs.perform", "bot.workflow.decisions.review")


class Parcel(Generic[Content]):
    """Goes from one worker to another by way of the bot's process, which spends no time on unpacking it."""

    def __init__(self, content: Content | None, pickled: bytes = b"") -> None:
        self._content, self._pickled = content, pickled

    def __reduce__(self) -> tuple[type, tuple[None, bytes]]:
        return Parcel, (None, self._pickled or pickle.dumps(self._content))

    def open(self) -> Content:
        return cast(Content, pickle.loads(self._pickled) if self._pickled else self._content)


@dataclass(frozen=True)
class _Recipe:
    """What a worker makes its own context from."""

    address: DatabaseAddress
    catalogue_address: DatabaseAddress
    settings: str
    mapping: CatalogueMapping
    fields: Fields
    timezone: ZoneInfo
    release: str
    now: datetime


_opened: dict[tuple[DatabaseAddress, DatabaseAddress, str], Context] = {}
"""In a worker, the context of its last piece of work."""


def in_worker(
    workers: Workers, context: Context, work: Callable[[Context], Answer], check: Callable[[], None] = lambda: None
) -> Answer:
    """A terminal has nobody else to answer, so it does the work itself, and is spared starting the workers."""
    if not context.has_workers:
        return work(context)
    recipe = _Recipe(
        context.store.address(),
        context.catalogue.address(),
        context.catalogue_settings(),
        context.catalogue.mapping,
        context.fields,
        context.timezone,
        context.release,
        context.now(),
    )
    return workers.run(partial(_with_own_context, recipe, work), check)


def start_workers(context: Context) -> None:
    """So that the first click does not wait for them."""
    in_worker(FOR_PEOPLE, context, _do_nothing)


def _do_nothing(context: Context) -> None:
    pass


def _with_own_context(recipe: _Recipe, work: Callable[[Context], Answer]) -> Answer:
    key = recipe.address, recipe.catalogue_address, recipe.settings
    if key not in _opened:
        while _opened:
            _, earlier = _opened.popitem()
            earlier.store.close()
            earlier.catalogue.close()
        database = reopen(recipe.address)
        store = Store(database)
        is_on_one_server = recipe.catalogue_address.uri == recipe.address.uri
        of_team = (
            database.client[recipe.catalogue_address.name] if is_on_one_server else reopen(recipe.catalogue_address)
        )
        catalogue = Catalogue(of_team, recipe.mapping, recipe.fields, store.sources)
        _opened[key] = Context(store, catalogue, Scraper(), recipe.timezone, recipe.fields)
    return work(replace(_opened[key], timezone=recipe.timezone, release=recipe.release, now=lambda: recipe.now))
