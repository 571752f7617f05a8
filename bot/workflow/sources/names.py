"""Sources' names as people type them, and keeping each source's name and catalogue value its own."""

from bot.workflow.context import Context
from matching.errors import BadInput
from scraping.config.source import Source

QUOTES = "\"'“”‘’„«»`"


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
