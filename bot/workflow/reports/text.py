"""Words that are ready to show, with no layout: Slack marks them up, and the terminal prints them.

Every string in a `Text` is taken as it stands, so a scraped name needs no escaping before it goes in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from enum import Enum, auto
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True)
class Strong:
    text: "Text"


@dataclass(frozen=True)
class Link:
    url: str
    label: str


@dataclass(frozen=True)
class Person:
    """A Slack user or group, or anyone else by name."""

    id: str


@dataclass(frozen=True)
class When:
    at: datetime
    with_time: bool = True


@dataclass(frozen=True)
class Prose:
    """One of the bot's own explanations. It is never shortened, and a `selector` in it comes through exactly."""

    words: str


@dataclass(frozen=True)
class Quote:
    """A page's own words. They end the line that they belong to."""

    words: str


Text: TypeAlias = str | Strong | Link | Person | When | Prose | Quote | list["Text"]


class Tone(Enum):
    PLAIN = auto()
    GOOD = auto()
    WARNING = auto()
    ALARM = auto()


class Section(NamedTuple):
    heading: Text
    lines: Sequence[Text] = ()
    items: Sequence[Text] = ()
    """A list, the most important first."""
    brief: int = 6
    """How many of the items are worth showing where room is short."""
    unlisted: int = 0
    """How many more items there are."""
    tone: Tone = Tone.PLAIN
    is_narrow: bool = False
    """It can stand beside another."""


class Chart(NamedTuple):
    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[int]]
    """By name, a value for each label."""
    top: int = 0
    """The most that a value can be, where there is a most."""


def joined(separator: str, *parts: Text) -> Text:
    """Empty parts are left out."""
    return [piece for part in parts if part for piece in (separator, part)][1:]


def progress_bar(done: int, size: int, length: int = 20) -> str:
    filled = length * done // max(size, 1)
    return "█" * filled + "░" * (length - filled)


def as_plain(text: Text, zone: tzinfo) -> str:
    match text:
        case str():
            return text
        case Strong(inner):
            return as_plain(inner, zone)
        case Link(url, label):
            return label if url in ("", label) else f"{label} ({url})"
        case Person(name):
            return name
        case When(at, with_time):
            return at.astimezone(zone).strftime("%Y-%m-%d %H:%M" if with_time else "%Y-%m-%d")
        case Prose(words):
            return words
        case Quote(words):
            return f"\nThe page said: “{words}”"
        case _:
            return "".join(as_plain(part, zone) for part in text)
