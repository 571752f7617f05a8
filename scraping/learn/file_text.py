"""Brings a source file into line with what was learnt, and leaves the rest of its text as it was."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from scraping.config.editing import KeyPath, YamlFile, comment_lines
from scraping.config.source import Source, dump_source, parse_stored_sources
from scraping.learn.fields import WHOLE_PAGE

_READING = (
    "index", "index_has_courses", "embedded", "item", "match", "fields", "next", "paging", "load_more", "total",
    "detail",
)  # fmt: skip
"""The keys that say how the site is read, in their usual order."""
_FIELD_SECTIONS = (("fields",), ("detail", "fields"))
_OUR_NOTE = re.compile(r"^# (?:Check:|Left out:|Learnt from)(?:.*[^.\n]\n#)*.*\n", re.MULTILINE)
_OUR_REMARK = re.compile(r" +# (?:agrees with \d|left out, because|no known values|Each page is one listing).*")


def rewritten(
    text: str, source: Source, notes: Sequence[str], remarks: Mapping[str, str] | None, *, is_draft: bool = False
) -> str:
    """The text, changed to describe `source`. `notes` go at the top, and `remarks` beside their fields.

    Beside the fields of a draft stand detection's examples, which remarks replace. A person's comments stay.
    """
    text = _OUR_NOTE.sub("", text if remarks is None else _OUR_REMARK.sub("", text))
    with suppress(BadInput):
        edited = comment_lines(notes) + _edited(text, source, remarks or {}, is_draft)
        # Anchors can tie two keys together, so that changing one changes the other.
        if _settings_in(edited) == _settings_of(source):
            return edited
    return comment_lines(notes) + _edited(dump_source(source), source, remarks or {}, is_draft)


def _edited(text: str, source: Source, remarks: Mapping[str, str], is_draft: bool) -> str:
    file = YamlFile(text)
    _update(file, (), _settings_in(text), _settings_of(source))
    for section in _FIELD_SECTIONS:
        for field in remarks.keys() & file.keys(section):
            file.comment_beside((*section, field), remarks[field], replace=is_draft)
    if remarks and source.detail and source.detail.item == WHOLE_PAGE:
        file.comment_beside(("detail", "item"), "Each page is one listing, to which its schema.org data adds nothing.")
    return file.text()


def _update(file: YamlFile, path: KeyPath, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    for key, value in new.items():
        inner = (*path, key)
        if value == old.get(key):
            continue
        if inner in (("detail",), *_FIELD_SECTIONS) and file.keys(inner):
            _update(file, inner, old.get(key, {}), value)
        else:
            file.set(inner, value, before=_key_after(key, file.keys(path)))
    for key in old.keys() - new.keys():
        file.remove((*path, key))


def _key_after(new: str, present: Sequence[str]) -> str | None:
    """New keys that are the team's, such as the schedule, go before those that say how the site is read."""
    later = _READING[_READING.index(new) + 1 :] if new in _READING else _READING
    return next((key for key in present if key in later), None)


def _settings_in(text: str) -> dict[str, Any]:
    return _settings_of(parse_stored_sources(text, BUILT_IN)[0])


def _settings_of(source: Source) -> dict[str, Any]:
    settings = source.model_dump(mode="json", exclude_defaults=True)
    if "delay" in settings and source.delay == int(source.delay):
        settings["delay"] = int(source.delay)
    return settings
