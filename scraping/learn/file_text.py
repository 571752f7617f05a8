"""Rewrites some keys of a source file, and leaves the rest of its text, with its comments, as it was."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from matching.errors import BadInput
from scraping.config.source import Source
from scraping.config.yaml_text import dump_yaml, load_yaml
from scraping.learn.fields import WHOLE_PAGE

_BLOCK = re.compile(r"((?:^(?:#.*| *)\n)*)^(\w+):.*\n(?:(?:^ *\n|^#.*\n)*^[ -].*\n)*", re.MULTILINE)
"""A key with the comments above it and the lines below it."""
_READING = (
    "index",
    "index_has_courses",
    "embedded",
    "item",
    "match",
    "fields",
    "next",
    "paging",
    "load_more",
    "total",
    "detail",
)
_OUR_NOTE = re.compile(r"^# (?:Check:|Left out:|Learnt from)(?:.*[^.\n]\n#)*.*\n", re.MULTILINE)


def rewritten(text: str, source: Source, notes: Sequence[str], remarks: Mapping[str, str] | None) -> str:
    """The text, changed to describe `source`. `notes` go at the top, and `remarks` beside their fields."""
    settings = _settings(source)
    head = "".join(f"# {_printable(note)}\n" for note in notes)
    try:
        kept = head + _edited(text, settings, remarks)
        if Source.model_validate(load_yaml(kept)[0]).model_dump() == source.model_dump():
            return kept
    except (BadInput, ValueError):  # It is laid out in a way that cannot be edited key by key.
        pass
    return head + _edited(dump_yaml(settings), settings, remarks)


def _settings(source: Source) -> dict[str, Any]:
    settings = source.model_dump(mode="json", exclude_defaults=True)
    if "delay" in settings and source.delay == int(source.delay):
        settings["delay"] = int(source.delay)
    return {"name": source.name} | settings


def _edited(text: str, settings: Mapping[str, Any], remarks: Mapping[str, str] | None) -> str:
    before = _settings(Source.model_validate(next(filter(None, load_yaml(text)))))
    blocks = {found[2]: found for found in _BLOCK.finditer(text.rstrip() + "\n")}
    parts = []
    for key in _in_order(list(blocks), list(settings)):
        block = blocks.get(key)
        has_remarks = remarks is not None and key in ("fields", "detail")
        is_unchanged = not has_remarks and before.get(key) == settings.get(key)
        if block and is_unchanged:
            parts.append(_OUR_NOTE.sub("", block[0]))
        elif key in settings:
            gap = "\n" if key in ("item", "detail") else ""
            parts.append(gap + "".join(f"{line}\n" for line in _lines(key, settings[key], remarks or {})))
    return "".join(parts)


def _in_order(present: list[str], wanted: list[str]) -> list[str]:
    """New keys that are the team's, such as the schedule, go before those that say how the site is read."""
    start = next((place for place, key in enumerate(present) if key in _READING), len(present))
    new = [key for key in wanted if key not in present]
    settings = [key for key in new if key not in _READING]
    reading = sorted([*present[start:], *(key for key in new if key in _READING)], key=lambda key: key == "detail")
    return [*present[:start], *settings, *reading]


def _lines(key: str, value: object, remarks: Mapping[str, str], *, is_field: bool = False) -> Iterator[str]:
    if key in ("detail", "fields") and isinstance(value, Mapping) and value and not is_field:
        yield f"{key}:"
        for name, inner in value.items():
            yield from (f"  {line}" for line in _lines(name, inner, remarks, is_field=key == "fields"))
        return
    first, *rest = dump_yaml({key: value}).rstrip("\n").split("\n")
    if (key, value) == ("item", WHOLE_PAGE):
        first += "  # Each page is one listing, to which its schema.org data adds nothing."
    yield f"{first}  # {_printable(remarks[key])}" if is_field and key in remarks else first
    yield from (f"  {line}" if rest[0].startswith("- ") else line for line in rest)


def _printable(text: str) -> str:
    """Scraped text must not be able to end a comment and start a setting."""
    return "".join(character if character.isprintable() else " " for character in text)
