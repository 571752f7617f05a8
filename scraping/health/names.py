"""Holds a scrape whose names are not the source's courses: another list, or the same one in another language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from matching.model.listing import Listing
from matching.model.run import Hold
from matching.names.key import name_key, name_words
from matching.names.wordlists import WordRole, role_of
from matching.rules import Rules
from scraping.config.source import Source
from scraping.health.measures import A_FEW, Sign
from scraping.health.wording import quoted, read_from

KNOWN_SINCE_LAST_RUN = 0.5
KNOWN_TO_THE_CATALOGUE = 0.25
"""Lower, because a catalogue may be old, and may name courses in its own way."""
SAMPLE = 200


def replaced(before: Sequence[Listing], now: Sequence[Listing], source: Source, *, is_first: bool) -> Iterator[Hold]:
    old, new = _names(before), _names(now)
    if min(len(old), len(new)) <= A_FEW + 1:
        return
    needed = KNOWN_TO_THE_CATALOGUE if is_first else KNOWN_SINCE_LAST_RUN
    if len(set(old) & set(new)) >= needed * min(len(old), len(new)):
        return
    rules = source.rules()
    known_before = _KnownNames([*old, *(alias for listing in before for alias in listing.aliases)], rules)
    strangers = [name for name in _sample(new) if name not in known_before]
    # Either side may be much the longer, so it is enough for one of them to be found in the other.
    if 1 - len(strangers) / len(_sample(new)) >= needed:
        return
    known_now = _KnownNames(new, rules)
    missing = [name for name in _sample(old) if name not in known_now]
    if 1 - len(missing) / len(_sample(old)) >= needed:
        return
    reason = (
        f"Most of the {len(new):,} names{read_from(source, 'name')} are unlike any in "
        f"{'the catalogue' if is_first else 'the last good run'}: it had {quoted(missing[0])}, and the site has "
        f"{quoted(strangers[0])}. This may be another list, or another language."
    )
    yield Hold(Sign.REPLACED, reason, "name", strangers[0])


class _KnownNames:
    """A name is known if it has the key of one of these, or only adds words to one or leaves some out."""

    def __init__(self, names: Sequence[str], rules: Rules) -> None:
        self._rules = rules
        self._keys = {name_key(name, rules) for name in names}
        self._words = [set(name_words(name, rules)) for name in names]
        self._places = defaultdict(list)
        for place, words in enumerate(self._words):
            for word in words:
                if role_of(word) is WordRole.PLAIN:
                    self._places[word].append(place)

    def __contains__(self, name: str) -> bool:
        if name_key(name, self._rules) in self._keys:
            return True
        words = set(name_words(name, self._rules))
        sharing_a_subject = {place for word in words for place in self._places.get(word, ())}
        return any(words <= self._words[place] or self._words[place] <= words for place in sharing_a_subject)


def _names(listings: Sequence[Listing]) -> list[str]:
    return list(dict.fromkeys(listing.name for listing in listings if listing.name))


def _sample(names: list[str]) -> list[str]:
    return names[:: len(names) // SAMPLE + 1]
