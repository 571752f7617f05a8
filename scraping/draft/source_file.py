"""Writes a draft's file. Of a file that exists it changes only what differs, and keeps what people wrote."""

import dataclasses
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote, urlsplit

from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from matching.model.learning import Learnt, Option, Question, is_row_topic, row_topic
from scraping.config.editing import KeyPath, YamlFile, comment_lines
from scraping.config.schema import Detail, FieldLocators, Locator, Lookup
from scraping.config.source import Source, parse_stored_sources
from scraping.config.yaml_text import dump_yaml
from scraping.web.page import Page

WHOLE_PAGE = "html"
"""As `detail.item` it reads each page whole, and schema.org data adds nothing."""
READING_KEYS = (
    "index", "index_has_courses", "embedded", "item", "match", "fields", "next", "paging", "load_more", "total",
    "detail", "lookups",
)  # fmt: skip
"""The keys that say how the site is read, in their usual order."""

_WIDTH = 116
_HOST_FILLER = re.compile(r"www\d?|api|courses?|study|catalog(?:ue)?|search|ac|edu|com?|org|gov")
_FIELD_SECTIONS = (("fields",), ("detail", "fields"))
_OUR_NOTE = re.compile(
    r"^# (?:Check:|Left out:|Learnt from|Trial:|Choices for)(?:.*[^.\n]\n#)*.*\n(?:#   .*\n)*", re.MULTILINE
)
_OUR_REMARK = re.compile(
    r" +# (?:agrees with \d|left out, because|no known values|such as |Each page is one listing).*"
)


@dataclass
class SourceDraft:
    """A source in the making, with what its file is to say about it."""

    source: Source
    comments: dict[str, str] = dataclasses.field(default_factory=dict)
    """By key."""
    examples: dict[str, str] = dataclasses.field(default_factory=dict)
    """A value that each field read from the courses' pages."""
    warnings: list[str] = dataclasses.field(default_factory=list)
    """What a person should check."""
    corrections: list[Question] = dataclasses.field(default_factory=list)
    """Of the sure fields that a person has chosen for, so that the file shows what each number stands for."""
    entries: list[dict[str, str]] = dataclasses.field(default_factory=list)
    """What it has read from the list so far."""
    pages: list[Page] = dataclasses.field(default_factory=list)

    def set(self, key: str, value: object, comment: str = "") -> None:
        self.source = self.source.model_copy(update={key: value})
        if comment:
            self.comments[key] = comment


def written(learnt: Learnt, draft: SourceDraft) -> Learnt:
    """With its text changed to describe the draft's source, and to report on it."""
    if learnt.trial:
        remarks = dict.fromkeys(fields_read(draft.source), "no known values to compare")
        remarks |= {each.name: f"{each.agreement}: {each.example}" for each in learnt.fields}
        remarks.pop("name", None)
    else:
        examples = {name: text for row in reversed(draft.entries) for name, text in row.items()} | draft.examples
        remarks = {name: _remark_on(text) for name, text in examples.items()}
    remarks.pop("url", None)
    notes = list(_notes_on(learnt, draft.corrections))
    return replace(learnt, text=rewritten(learnt.text, draft.source, notes, remarks, draft.comments))


def rewritten(
    text: str, source: Source, notes: Sequence[str], remarks: Mapping[str, str], comments: Mapping[str, str] = {}
) -> str:
    """The text, which may be blank, changed to describe `source`. Earlier notes and remarks are replaced.

    `notes` go at the top, `remarks` beside their fields, and `comments` above their keys.
    """
    text = _OUR_NOTE.sub("", _OUR_REMARK.sub("", text))
    lines = [line for note in notes for line in _wrapped(note, indent="     " if note.startswith(" ") else "  ")]
    file = _file_for(source, text)
    for key in comments.keys() & file.keys():
        file.comment_above(key, _wrapped(comments[key]))
    for section in _FIELD_SECTIONS:
        for field in remarks.keys() & file.keys(section):
            file.comment_beside((*section, field), remarks[field])
    if remarks and source.detail and source.detail.item == WHOLE_PAGE:
        file.comment_beside(("detail", "item"), "Each page is one listing, to which its schema.org data adds nothing.")
    return comment_lines(lines) + file.text()


def with_option(source: Source, field: str, option: Option | None) -> Source:
    """The source with the field settled: read as the option says, or else not at all."""
    if is_row_topic(field):
        return _with_row(source, field, option)
    detail = source.detail or Detail(item=WHOLE_PAGE)
    on_list, on_pages = source.fields.given(), detail.fields.given()
    on_list.pop(field, None)
    on_pages.pop(field, None)
    if option:
        (on_list if option.is_on_list else on_pages)[field] = Locator.model_validate(option.locator)
        if option.link and not (detail.url or source.fields.url):
            detail = detail.model_copy(update={"url": Locator.model_validate(option.link)})
    # With no `item`, a page's schema.org data is read even if no field is named.
    is_read = on_pages or source.names_on_detail_pages or not detail.item
    changes = {
        "fields": FieldLocators(**on_list),
        "detail": detail.model_copy(update={"fields": FieldLocators(**on_pages)}) if is_read else None,
        "lookups": source.lookups if option else without_lookups_of(field, source.lookups),
        "settled": tuple(dict.fromkeys((*source.settled, field))),
    }
    return source.model_copy(update=changes)


def with_answer(text: str, source: Source, field: str, option: Option | None) -> str:
    """The same for the source's file. The notes about that field go, and so do those of a trial of the old file."""
    subject = rf"(?:{re.escape(field)}|{re.escape(source.declared.noun(field))})\b"
    outdated = re.compile(rf"# (?:Trial:|(?:Check:|Left out:|Choices for) {subject})")
    text = _OUR_NOTE.sub(lambda note: "" if outdated.match(note[0]) else note[0], text)
    file = _file_for(with_option(source, field, option), text)
    for section in _FIELD_SECTIONS:
        if option and option.examples and field in file.keys(section):
            file.comment_beside((*section, field), _remark_on(option.examples[0].value), replace=True)
    return file.text()


def without_lookups_of(field: str, lookups: Sequence[Lookup]) -> tuple[Lookup, ...]:
    kept = (
        each.model_copy(update={"fields": tuple(name for name in each.fields if name != field)}) for each in lookups
    )
    return tuple(each for each in kept if each.fields)


def fields_looked_up(source: Source) -> set[str]:
    return {name for lookup in source.lookups for name in lookup.fields}


def fields_read(source: Source) -> dict[str, Locator]:
    return source.fields.given() | (source.detail.fields.given() if source.detail else {})


def name_for(url: str) -> str:
    """The institution and the page, as one university often has several lists."""
    parts = urlsplit(url)
    labels = [label for label in (parts.hostname or "").split(".")[:-1] if not _HOST_FILLER.fullmatch(label)]
    site = [label for label in labels if not label.isdigit()][-1:]
    page = re.findall(
        r"[^\W_]+", re.sub(r"(?:/index)?(?:\.\w+)+$", "", unquote(parts.path)).lower().strip("/").split("/")[-1]
    )
    return "-".join([*site, *page])[:60].strip("-") or "courses"


def _with_row(source: Source, topic: str, option: Option | None) -> Source:
    """The source with a course linked to a lookup's row, or to none."""
    lookups = []
    for lookup in source.lookups:
        aliases = {course: row for course, row in lookup.aliases.items() if row_topic(course) != topic}
        if option and option.locator["url"] == lookup.url:
            aliases[option.locator["course"]] = option.locator["row"]
        lookups.append(lookup.model_copy(update={"aliases": aliases}))
    return source.model_copy(
        update={"lookups": tuple(lookups), "settled": tuple(dict.fromkeys((*source.settled, topic)))}
    )


def _notes_on(learnt: Learnt, corrections: Sequence[Question]) -> Iterator[str]:
    if learnt.found:
        yield (
            f"Learnt from {learnt.known:,} known courses. "
            f"The site lists {learnt.found:,} of them, and {learnt.listed:,} in all."
        )
    if learnt.trial:
        yield f"Trial: {learnt.trial.summary}."
        yield from (f"Check: {fault}" for fault in learnt.trial.faults)
    yield from (f"Check: {doubt}" for doubt in learnt.doubts)
    yield from (f"Left out: {each.name}, because {each.left_out}." for each in learnt.fields if each.left_out)
    for question in (
        each for each in (*learnt.questions, *corrections) if each.options and not is_row_topic(each.field)
    ):
        yield f"Choices for {question.field}, to take one with --choose {question.field}=N."
        for number, option in enumerate(question.options, 1):
            yield f"  {number}. " + ", and ".join(
                f"“{each.value[:80]}” for {each.course[:60]}" + (f" ({each.quote[:100]})" if each.quote else "")
                for each in option.examples
            )


def _remark_on(example: str) -> str:
    return f"such as {example[:70]}{'…' if example[70:] else ''}"


def _settings_of(source: Source) -> dict[str, Any]:
    """As plain data, in the order of a file."""
    settings = source.model_dump(mode="json", exclude_defaults=True)
    if "delay" in settings and source.delay == int(source.delay):
        settings["delay"] = int(source.delay)
    order = ["name", "url", *(key for key in settings if key not in READING_KEYS), *READING_KEYS]
    return {key: settings[key] for key in order if key in settings}


def _file_for(source: Source, text: str) -> YamlFile:
    settings = _settings_of(source)
    with suppress(BadInput):
        old, file = _settings_in(text), YamlFile(text)
        _update(file, (), old, settings)
        # Anchors can tie two keys together, so that changing one changes the other.
        if _settings_in(file.text()) == settings:
            return file
    return YamlFile(dump_yaml(settings))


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
    later = READING_KEYS[READING_KEYS.index(new) + 1 :] if new in READING_KEYS else READING_KEYS
    return next((key for key in present if key in later), None)


def _settings_in(text: str) -> dict[str, Any]:
    return _settings_of(parse_stored_sources(text, BUILT_IN)[0])


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(text, _WIDTH, subsequent_indent=indent, break_long_words=False)
