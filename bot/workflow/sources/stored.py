"""Adding, finding and changing the stored sources, and keeping each one's name and catalogue value its own."""

from datetime import datetime
from functools import lru_cache

from rapidfuzz import fuzz, process

from bot.workflow.context import Context
from bot.workflow.sources.schedule import read_schedule
from matching.errors import BadInput
from matching.fields.registry import Fields
from matching.rules import Rules
from scraping.config.credentials import with_keys_hidden, with_keys_restored, without_credentials
from scraping.config.source import Source, dump_source, parse_sources, parse_stored_sources
from scraping.crawl.scraper import read_upload
from storage.records.sources import SourceState

QUOTES = "\"'“”‘’„«»`"

LEAST_LIKENESS = 60
"""Out of 100. A name less alike than this is not offered as what was meant."""
NO_SCHEDULE = ("", "never", "off", "none", "manual", "on request")


def as_typed(name: str) -> str:
    return " ".join(name.casefold().translate(dict.fromkeys(map(ord, QUOTES))).split())


class TakenNames:
    """Those of the stored sources, read once, so that adding thousands does not read them all for each."""

    def __init__(self, context: Context) -> None:
        sources, self._catalogue = context.store.sources, context.catalogue
        names = sources.names()
        self._names = {as_typed(name): name for name in names}
        self._values = {name: name for name in names} | sources.catalogue_values()

    def __contains__(self, name: str) -> bool:
        return as_typed(name) in self._names

    def take(self, source: Source) -> None:
        twin = self._names.get(as_typed(source.name), source.name)
        if twin != source.name:
            raise BadInput(
                f"Source {source.name}: name: it differs from “{twin}” only in case or quotes. Use that one."
            )
        self.check_catalogue_value(source)
        self._names[as_typed(source.name)] = source.name
        self._values[source.name] = source.catalogue_value or source.name

    def check_catalogue_value(self, source: Source) -> None:
        """Two sources with one value would each retire the other's listings."""
        mapped, where = self._catalogue.mapping.sources, f"Source {source.name}: catalogue_value:"
        if source.catalogue_value and self._catalogue.is_default:
            raise BadInput(f"{where} it is for a mapped collection. The default one goes by the source's name.")
        if source.catalogue_value and mapped.get(source.name, source.catalogue_value) != source.catalogue_value:
            raise BadInput(f"{where} the mapping gives this source “{mapped[source.name]}”. Remove one of the two.")
        if self._catalogue.is_default:
            return
        values, own = self._values | mapped, mapped.get(source.name) or source.catalogue_value or source.name
        if other := next((name for name, value in values.items() if value == own and name != source.name), ""):
            raise BadInput(f"{where} “{own}” belongs to “{other}” already, and each would retire the other's listings.")


@lru_cache(maxsize=1024)
def parse_stored(text: str, fields: Fields) -> Source:
    return parse_stored_sources(text, fields)[0]


def definition(context: Context, state: SourceState) -> Source:
    return parse_stored(state.text, context.fields)


def shown(text: str) -> str:
    """An address or a message, without any credential that was typed into it."""
    return without_credentials(text)


def shown_file(text: str) -> str:
    """A source's file without its credentials. Saving it puts back those that a source may have."""
    return with_keys_hidden(text)


def with_its_keys(context: Context, name: str, text: str) -> str:
    """A file that was shown with its keys hidden, and perhaps edited, as it is to be used."""
    state = context.store.sources.get(name)
    return with_keys_restored(text, state.text if state else "")


def rules_of(context: Context, name: str) -> Rules:
    state = context.store.sources.get(name)
    return definition(context, state).rules() if state else Rules(declared=context.fields)


class NoSuchSource(BadInput):
    """There are sources, but none of that name."""


def find_source(context: Context, name: str) -> SourceState:
    if state := context.store.sources.get(name):
        return state
    names = context.store.sources.names()
    if len(alike := [known for known in names if as_typed(known) == as_typed(name)]) == 1:
        return find_source(context, alike[0])
    if not names:
        raise BadInput("There are no sources yet. Add one with “intake source add FILE” or “/intake add URL”.")
    nearest = process.extract(
        name[:200], names, scorer=fuzz.WRatio, processor=as_typed, limit=3, score_cutoff=LEAST_LIKENESS
    )
    if not nearest:
        raise NoSuchSource(f"There is no source called “{name[:100]}”.")
    offered = " or ".join(f"“{known}”" for known, score, _ in nearest if score >= nearest[0][1] - 10)
    raise NoSuchSource(f"There is no source called “{name[:100]}”. Did you mean {offered}?")


def is_source(context: Context, name: str) -> bool:
    return as_typed(name) in map(as_typed, context.store.sources.names())


def split_source(context: Context, text: str) -> tuple[SourceState, str]:
    """The source whose name starts the text, spaces and all, and the words after it."""
    words, names = text.split(), {as_typed(name) for name in context.store.sources.names()}
    length = next((n for n in range(len(words), 0, -1) if as_typed(" ".join(words[:n])) in names), 1)
    return find_source(context, " ".join(words[:length])), " ".join(words[length:])


def read_sources(text: str | bytes, fields: Fields) -> list[Source]:
    sources = parse_sources(text, fields)
    for source in sources:
        try:
            if _checked_schedule(source.every or "") and source.upload:
                raise BadInput("cannot go with `upload: true`, since there is no address to scrape.")
        except BadInput as fault:
            raise BadInput(f"Source {source.name}: every: {fault}") from None
    return sources


def read_one_source(text: str | bytes, fields: Fields) -> Source:
    source, *others = read_sources(text, fields)
    if others:
        raise BadInput(f"This takes one source, and there are {len(others) + 1}.")
    return source


def without_comments(text: str, fields: Fields) -> str:
    return dump_source(read_one_source(text, fields))


def check_name_is_free(context: Context, name: str, editing: str) -> None:
    """Saving from Slack never replaces another source, and never leaves this one's listings behind."""
    if editing and name != editing:
        raise BadInput(f"name: keep it as “{editing}”, because its listings and decisions go by that name.")
    if not editing and context.store.sources.get(name):
        raise BadInput(f"name: there is a source called “{name}” already. Choose another, or use “/intake edit”.")


def save_source(
    context: Context,
    source: Source,
    by: str,
    text: str | None = None,
    taken: TakenNames | None = None,
    replacing: str | None = None,
) -> bool:
    """Store the source, in its author's own text if given. True if it is new. A caller with many shares `taken`.

    With `replacing`, nothing is stored unless that is the source's present file. A new source has a blank one.
    """
    text, sources = with_its_keys(context, source.name, text or dump_source(source)), context.store.sources
    _check_channel(context, source)
    (taken or TakenNames(context)).take(source)
    is_new = not replacing and sources.add(SourceState(source.name, text, catalogue_value=source.catalogue_value))
    old = find_source(context, source.name)
    is_saved = sources.set(
        source.name,
        {} if is_new or replacing is None else {"text": replacing},
        text=text,
        earlier_text=old.earlier_text if old.text == text else old.text,
        changed_by=by,
        channel=source.channel,
        owner=source.owner,
        catalogue_value=source.catalogue_value,
    )
    if not is_saved:
        raise BadInput(f"“{source.name}” has just been changed by someone else, so nothing was stored.")
    # A schedule set from Slack survives an edit that leaves the file's own schedule alone.
    if is_new or definition(context, old).every != source.every:
        set_schedule(context, old, source.every or "", by)
    return is_new


def restore_source(context: Context, state: SourceState, by: str) -> None:
    """The two files change places, so restoring again undoes it."""
    if not state.earlier_text:
        raise BadInput(f"“{state.id}” has no earlier file.")
    save_source(context, read_one_source(state.earlier_text, context.fields), by, state.earlier_text)


def set_schedule(context: Context, state: SourceState, words: str, by: str) -> datetime | None:
    """Returns when the source is next due."""
    words, due = _checked_schedule(words), None
    if words and definition(context, find_source(context, state.id)).upload:
        raise BadInput(f"“{state.id}” has no address to scrape, so it runs only when a sheet is uploaded.")
    if words:
        schedule, due, last = read_schedule(words), context.now(), state.last_good_at
        if last:
            names_a_time = schedule.weekdays or schedule.at is not None
            due = max(due, schedule.next_after(due if names_a_time else last, last, context.timezone))
    context.store.sources.set(state.id, every=words, next_run_at=due, retry_at=None, changed_by=by)
    context.run_wanted.set()
    return due


def set_paused(context: Context, state: SourceState, paused: bool, by: str) -> None:
    context.store.sources.set(state.id, paused=paused, changed_by=by)
    context.run_wanted.set()


def remove_source(context: Context, state: SourceState) -> None:
    """Its listings and decisions stay. Its open findings close."""
    if context.store.runs.unfinished(state.id):
        raise BadInput(f"“{state.id}” is running. Cancel the run first.")
    context.store.sources.remove(state.id)
    asked = [found.id for found in context.store.findings.summaries_of_source(state.id) if found.state == "open"]
    context.store.findings.close(asked, context.now())
    context.store.outbox.touch_showing(asked)


def store_upload(context: Context, state: SourceState, sheet: bytes) -> str:
    """Stores a sheet for the source's next run. One that cannot be read is the person's to fix, not a failed run."""
    if failures := read_upload(sheet, definition(context, state)).failures:
        raise BadInput(failures[0])
    return context.store.files.put("upload", sheet, context.now())


def _check_channel(context: Context, source: Source) -> None:
    """Slack cannot find a message again by its channel's name. One that is stored already must not stop a repair."""
    if source.channel.startswith("#") or source.channel != source.channel.upper():
        stored = context.store.sources.get(source.name)
        if not stored or stored.channel != source.channel:
            raise BadInput(
                f"Source {source.name}: channel: give its id, such as C0123ABCD, from the foot of its About tab."
            )


def _checked_schedule(words: str) -> str:
    words = words.strip(f"{QUOTES} ")
    if words.lower() in NO_SCHEDULE:
        return ""
    read_schedule(words)
    return " ".join(words.split())
