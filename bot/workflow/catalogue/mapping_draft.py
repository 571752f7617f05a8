"""Drafts a mapping from a survey of the team's collection. Where it is unsure, it says so in a `# Check:` line."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

import yaml

from bot.workflow.catalogue import mapping_clues as clues
from bot.workflow.catalogue.mapping_clues import holds, own_words
from matching.fields.field import Field
from matching.fields.reading.fees import audience_named
from matching.fields.registry import Fields
from matching.fields.vocabulary import INTERNATIONAL
from scraping.config.editing import comment_lines
from scraping.sheets.headers import HeaderFit
from storage.catalogue.flags import NAMES_OF_ACTIVE, is_time
from storage.catalogue.mapping import Computed, names_retirement
from storage.catalogue.survey import Column, IdCounter, Plain, Reference, Survey

WIDTH = 116
MOST_NAMED = 12
_COMPUTED: dict[Computed, tuple[str, Callable[[Plain], bool]]] = {
    "updated": (r"updated?|modified|changed|edited", is_time),
    "created": (r"created?|creation|added|inserted", is_time),
    "slug": (r"slug|permalink", clues.is_text),
}
_PARTS: dict[str, Callable[[Plain], bool]] = {
    "currency": clues.is_currency,
    "period": clues.is_period,
    "year": clues.is_year,
    "unit": clues.is_unit_of_time,
}
_TELLING_VALUES: dict[str, Callable[[Plain], bool]] = {
    "intake": lambda value: isinstance(value, str) and len(value) < 40 and clues.is_intake(value),
    "study_mode": clues.is_study_mode,
}
"""These fields can be told by their values, whatever they are called."""
_STATE = re.compile(r"(?:meta(?:data)?|status|state|flags|audit|settings|visibility)")
_A_VERSION = re.compile(r"_?(?:lock_?)?version", re.IGNORECASE)
_AN_ID = re.compile(r"(?:.* )?(?:id|uuid|guid|sku)")
_A_TALLY = re.compile(r"(?:.* )?(?:views|clicks|likes|visits|enquiries|applications|applicants|enrolled|count)")


def draft_mapping(survey: Survey, fields: Fields) -> str:
    drafter = _Drafter(survey, fields)
    drafter.choose()
    return drafter.as_file()


class _Drafter:
    """Gives each column at most one use. The uses that are easiest to tell go first."""

    def __init__(self, survey: Survey, fields: Fields) -> None:
        self._survey, self._fields = survey, fields
        self._free = [column for column in survey.columns.values() if not column.path.startswith("_")]
        self._meanings = {column.path: clues.meaning_of_name(column, fields) for column in self._free}
        self._each = ""
        self._paths: dict[str, Any] = {}
        self._settings: dict[str, Any] = {}
        self._checks: list[str] = []

    def choose(self) -> None:
        computed = dict(self._computed())
        self._choose_intake()
        computed = {path: how for path, how in computed.items() if self._is_in_reach(self._survey.columns[path])}
        self._choose_flags()
        self._choose_source_and_name()
        # A team's own fields go first, so that the fee does not take the home fee's place.
        for field in sorted(self._fields, key=lambda field: field.name == "fee"):
            self._choose_value(field)
        self._choose_year_of_intake()
        if aliases := [each for each in self._named("aliases") if not each.values or holds(each, clues.is_text)]:
            lists = [each for each in aliases if each.is_list]
            self._paths["aliases"] = self._take(lists[0]) if lists else [self._take(each) for each in aliases]
        self._choose_counters()
        self._settings["computed"] = computed | dict.fromkeys(self._versions(), "version")
        self._settle_the_rest()

    def as_file(self) -> str:
        survey = self._survey
        notes = [
            f"Drafted from {survey.rows['']:,} of the {survey.size:,} documents in {survey.collection}.",
            "Name this file in INTAKE_CATALOGUE, and run “intake doctor” to see what it reads and would write.",
            *(f"Check: {check}" for check in self._checks),
        ]
        lines = [_entry("database", survey.database), _entry("collection", survey.collection)]
        lines.append(f"{_entry('allow_writes', False)}  # until the doctor and the cards show the right writes")
        lines += [_entry("each", self._each)] if self._each else []
        lines.append("fields:")
        for name in ("source", "name", "intake", "intake_month", "intake_year", *self._fields.names):
            lines += [f"  {_entry(name, paths)}{self._example(paths)}"] if (paths := self._paths.pop(name, "")) else []
        lines += [f"  {_entry(name, paths)}" for name, paths in self._paths.items()]
        lines += [_entry(key, value) for key, value in self._settings.items() if value or key == "optional"]
        wrapped = [line for note in notes for line in textwrap.wrap(note, WIDTH, subsequent_indent="  ")]
        return comment_lines(wrapped) + "\n".join(lines)

    def _computed(self) -> Iterator[tuple[str, Computed]]:
        for how, (words, fits) in _COMPUTED.items():
            for column in list(self._free):
                is_own = self._meaning(column) != "source" and (how != "slug" or clues.is_distinct(column))
                if re.search(rf"\b(?:{words})\b", own_words(column)) and is_own and holds(column, fits):
                    yield self._take(column), how

    def _versions(self) -> Iterator[str]:
        """A plain `version` may be the syllabus's. It is taken for a lock only beside Spring Data's `_class`."""
        for path, column in self._survey.columns.items():
            if not (_A_VERSION.fullmatch(path) and holds(column, clues.is_number)) or holds(column, clues.is_year):
                continue
            if path.lower() != "version" or "_class" in self._survey.columns:
                self._checks.append(f"every write raises {path}, which is right if your application locks by it.")
                yield self._take(column) if column in self._free else path
            else:
                self._checks.append(f"if your application locks by {path}, add “{path}: version” under computed.")

    def _choose_intake(self) -> None:
        """Where the intake is, there is one listing, so it settles which array is `each`."""
        whole = [each for each in self._named("intake") if holds(each, clues.is_intake)]
        months = [each for each in self._named("intake_month", "intake") if holds(each, clues.is_month)]
        chosen = self._best("intake", [each for each in whole if each not in months] or months)
        if chosen:
            self._paths["intake_month" if chosen in months else "intake"] = self._take(chosen)
        else:
            self._checks.append("no field looks like an intake. Map intake, or intake_month and intake_year.")
        variants = [each for each in self._named("campus", "study_mode") if each.array]
        self._each = (chosen.array if chosen else "") or (variants[0].array if variants else "")
        if self._each and not (chosen and chosen.array):
            self._checks.append(f"each element of {self._each} is taken for a listing of its own.")
        if out_of_reach := [each.path for each in self._free if self._meaning(each) and not self._is_in_reach(each)]:
            self._checks.append(f"{_listed(out_of_reach)} cannot be mapped: only an array of listings can be read.")
        self._free = list(filter(self._is_in_reach, self._free))

    def _choose_year_of_intake(self) -> None:
        """After the fee, which may have a year of its own."""
        if "intake_month" in self._paths:
            years = [each for each in self._named("intake_year", "intake") if holds(each, clues.is_year)]
            if year := self._best("intake_year", years):
                self._paths["intake_year"] = self._take(year)
            else:
                self._paths["intake"] = self._paths.pop("intake_month")
                self._checks.append("no field looks like the intake's year, so intakes are taken to be months alone.")

    def _choose_flags(self) -> None:
        active, retired = [], []
        for column in list(self._free):
            is_flag = holds(column, clues.is_yes_or_no)
            # A date that every listing has is a deadline, and not a retirement.
            is_date = not column.values or (holds(column, is_time) and not self._survey.is_everywhere(column))
            # In `university.isActive` or `scholarship.available`, the flag is something else's.
            if "." in column.path.removeprefix(f"{column.array}.") and not _STATE.fullmatch(clues.wrapper_of(column)):
                continue
            if names_retirement(column.path) and (is_flag or is_date) and not column.is_list:
                retired.append(column)
            elif is_flag and own_words(column).removeprefix("is ") in NAMES_OF_ACTIVE:
                active.append(column)
        chosen = {"active": self._one_for_each_level(active, retired), "retired": retired}
        for key, columns in chosen.items():
            if paths := [self._take(each) for each in columns]:
                self._paths[key] = paths[0] if len(paths) == 1 else paths
        if "active" not in self._paths:
            self._choose_status()
        if not {"active", "retired"} & set(self._paths):
            self._checks.append("no field says whether a course is still offered. Writes need active or retired.")

    def _one_for_each_level(self, flags: Sequence[Column], retired: Sequence[Column]) -> list[Column]:
        """Beside another flag, "open" is about applications."""
        chosen = []
        for array in dict.fromkeys(each.array for each in flags):
            rivals = [each for each in flags if each.array == array]
            plain = [each for each in rivals if self._meaning(each) != "availability"]
            if plain or not any(each.array == array for each in retired):
                chosen.append(best := min(plain or rivals, key=lambda each: "active" not in own_words(each)))
                if others := [each.path for each in plain if each is not best]:
                    self._checks.append(f"retiring a listing changes {best.path}, and not {_listed(others)}.")
        return chosen

    def _choose_status(self) -> None:
        """A word such as published or archived. The mapping has one pair of such words, so only one is taken."""
        for column in sorted(self._free, key=lambda each: -len(each.array)):
            words = [value for value, _ in column.values.most_common() if isinstance(value, str)]
            live = [word for word in words if word.lower() in NAMES_OF_ACTIVE]
            if own_words(column) in ("status", "state") and live:
                gone = next(filter(names_retirement, words), "ARCHIVED" if live[0].isupper() else "archived")
                self._paths["active"] = self._take(column)
                self._settings |= {"active_value": live[0], "retired_value": gone}
                if gone not in words or len(words) > 2:
                    self._checks.append(
                        f"{column.path} holds {_listed(words)}. Only “{live[0]}” counts as offered, and retiring a "
                        f"listing writes “{gone}”."
                    )
                return

    def _choose_source_and_name(self) -> None:
        outside = [each for each in self._free if not each.array and not each.is_list]
        common = [each for each in outside if self._survey.share_filled(each) >= clues.MOST_VALUES]
        universities = [each for each in self._named("source") if each in common]
        # An id outlasts a change of name, so it is no rival to one.
        ids = [each for each in universities if not holds(each, clues.is_text) or _AN_ID.fullmatch(own_words(each))]
        references = [each for each in common if holds(each, _is_reference) and not clues.is_distinct(each)]
        names = [each for each in self._named("name") if holds(each, clues.is_text) and not each.is_list]
        texts = [each for each in common if holds(each, _could_be_a_name)]
        choices = {
            "source": self._best("source", ids or universities) or self._guess("source", references),
            "name": self._best("name", names) or self._guess("name", sorted(texts, key=lambda each: -len(each.values))),
        }
        for field, column in choices.items():
            if column:
                self._paths[field] = self._take(column)
            else:
                what = "which university a course belongs to" if field == "source" else "a course's name"
                self._checks.append(f"no field looks like {what}. Add {field} under fields, since it is required.")

    def _choose_value(self, field: Field) -> None:
        is_money = field.kind.name == "money"
        named = self._named(field.name, *(["fee"] if is_money and field.audience else []))
        fitting = [each for each in named if holds(each, lambda value: clues.is_value_of(field, value))]
        if is_money:
            amounts = [each for each in fitting if not any(holds(each, fits) for fits in _PARTS.values())]
            fitting = self._for_audience(field, [each for each in amounts if holds(each, _has_a_digit)])
        elif field.kind.parts:
            fitting = [each for each in fitting if holds(each, _has_a_digit)]
        if not (column := self._best(field.name, fitting)):
            return
        self._paths[field.name] = self._take(column)
        if not (field.kind.parts and holds(column, _is_bare_number)):
            return
        main, *others = field.kind.parts
        if parts := {part: self._take(found) for part in others if (found := self._part_of(column, part))}:
            self._paths[field.name] = {main: column.path, **parts}
        if is_money and "currency" not in parts and not field.currency:
            self._checks.append(
                f"{column.path} holds bare numbers, which are taken to be in the currency and period of most of a "
                "site's fees. You can declare those in INTAKE_FIELDS."
            )
        elif not (is_money or parts or field.unit):
            self._settings["duration_unit"] = clues.unit_in_name(column)
            if not self._settings["duration_unit"]:
                self._checks.append(
                    f"{column.path} holds bare numbers. Say what they count, as in duration_unit: months."
                )

    def _for_audience(self, field: Field, amounts: list[Column]) -> list[Column]:
        wanted = audience_named(field.audience) or INTERNATIONAL
        own = [each for each in amounts if clues.audience_of(each) == wanted]
        if own and not field.audience and len(amounts) > len(own):
            self._checks.append(
                f"{field.name} is the international one, {own[0].path}. Declare “{field.name}: {{audience: "
                "international}” in INTAKE_FIELDS, so that the same is read on the sites."
            )
        for_anyone = [each for each in amounts if not clues.audience_of(each)]
        named = [each for each in for_anyone if self._meaning(each) == field.name]
        return own or named or ([] if field.audience else amounts)

    def _part_of(self, main: Column, part: str) -> Column | None:
        """The one whose path is most like the amount's. Only a currency may be stated for the whole course."""
        own = set(clues.words_of(main.path).split()) - set(clues.words_of(main.array).split())
        audience = clues.audience_of(main)

        def likeness(column: Column) -> int:
            return len(own.intersection(clues.words_of(column.path).split()))

        found = [
            each
            for each in self._free
            if holds(each, _PARTS[part]) and clues.audience_of(each) in ("", audience)
            and (likeness(each) or (part == "currency" and re.search("curr|ccy", own_words(each))))
        ]  # fmt: skip
        return max(found, key=likeness, default=None)

    def _choose_counters(self) -> None:
        numbered = [
            each
            for each in (self._survey.columns.get("_id"), *self._free)
            if each and _AN_ID.fullmatch(own_words(each)) and holds(each, clues.is_number)
            and self._survey.is_everywhere(each) and len(each.values) == each.filled
        ]  # fmt: skip
        counters, unused = [], list(self._survey.counters)
        for column in numbered:
            if counter := self._counter_for(column, unused):
                unused.remove(counter)
                into = {} if column.path == "_id" else {"into": self._take(column)}
                counters.append({"collection": counter.collection, "id": counter.id, "field": counter.field} | into)
            elif column.path == "_id":
                self._checks.append(
                    "ids are numbers, and no counter was found that has reached them. Nothing can be added until you "
                    "name yours, as in new_id: {collection: counters, id: courses, field: seq}."
                )
        self._settings["new_id"] = counters[0] if len(counters) == 1 else counters

    def _counter_for(self, ids: Column, counters: Sequence[IdCounter]) -> IdCounter | None:
        highest = max(value for value in ids.values if isinstance(value, Decimal))
        subject = (ids.array.rpartition(".")[2] or self._survey.collection).lower().removesuffix("s")
        reached = sorted((each for each in counters if each.value >= highest), key=lambda each: each.value)
        named = [each for each in reached if subject in f"{each.id} {each.field}".lower()]
        if not named and reached and ids.path == "_id":
            self._checks.append(f"new_id takes the counter “{reached[0].id}”, only because it is nearest to the ids.")
            return reached[0]
        return named[0] if named else None

    def _settle_the_rest(self) -> None:
        """Says what a new course and a copy get in the fields that the bot does not track."""
        rest = [each for each in self._free if not (each.array and own_words(each) == "id")]
        own_ids = [each for each in rest if _AN_ID.fullmatch(own_words(each)) and clues.is_distinct(each)]
        in_a_copy = [each for each in rest if each.array == self._each]
        tallies = [each for each in in_a_copy if _A_TALLY.fullmatch(own_words(each)) and holds(each, clues.is_number)]
        everywhere = [each for each in rest if each.present == self._survey.rows[each.array]]
        defaults: dict[str, object] = {each.path: 0 for each in tallies if each in everywhere}
        # A fee that all courses happen to share is still not known to be a new one's.
        constants = [each for each in everywhere if not self._meaning(each)]
        defaults |= {each.path: value for each in constants if (value := _only_value(each)) is not None}
        self._settings |= {
            "defaults": defaults,
            "never_copy": [each.path for each in own_ids if each in in_a_copy],
            "reset_on_copy": {each.path: 0 for each in tallies},
            "optional": [each.path for each in everywhere if each.path not in defaults],
        }
        if never_copy := self._settings["never_copy"]:
            self._checks.append(f"a copy for a new intake gets no {_listed(never_copy)}, since no two share one.")
        if defaults:
            self._checks.append("a new course gets the values under defaults, which the sampled ones suggest.")
        if optional := self._settings["optional"]:
            self._checks.append(
                f"every course has {_listed(optional)}, and a new one will not. Give a value under defaults to any "
                "that your application needs, or declare it in INTAKE_FIELDS to track it."
            )

    def _best(self, field: str, columns: Sequence[Column]) -> Column | None:
        """By its name, and then by how many documents fill it. Failing those, by its values alone."""
        if not columns:
            fits = _TELLING_VALUES.get(field)
            return self._guess(field, [each for each in self._free if fits and holds(each, fits)])
        best, *others = sorted(columns, key=lambda each: (self._fit(each), -self._survey.share_filled(each)))
        if rivals := [each.path for each in others if self._fit(each) == self._fit(best)]:
            self._checks.append(f"{field} is read from {best.path}, but {_listed(rivals)} would fit too.")
        elif wrapper := clues.wrapper_of(best):
            self._checks.append(f"{field} is read from {best.path}, which is right only if {wrapper} is the course's.")
        return best

    def _guess(self, field: str, columns: Sequence[Column]) -> Column | None:
        if columns:
            self._checks.append(f"{field} is read from {columns[0].path}, only because of what it holds.")
        return columns[0] if columns else None

    def _named(self, *meanings: str) -> list[Column]:
        return [each for each in self._free if self._meaning(each) in meanings]

    def _meaning(self, column: Column) -> str:
        meaning = self._meanings.get(column.path)
        return meaning.field if meaning else ""

    def _fit(self, column: Column) -> tuple[bool, HeaderFit]:
        """The least is the best."""
        meaning = self._meanings.get(column.path)
        return bool(clues.wrapper_of(column)), meaning.fit if meaning else HeaderFit.KEYWORD

    def _is_in_reach(self, column: Column) -> bool:
        return not column.array or f"{self._each}.".startswith(f"{column.array}.")

    def _take(self, column: Column) -> str:
        self._free.remove(column)
        return column.path

    def _example(self, paths: str | dict[str, str]) -> str:
        columns = [self._survey.columns[path] for path in (paths.values() if isinstance(paths, dict) else [paths])]
        shown = " ".join(_shown(each.values.most_common(1)[0][0]) for each in columns if each.values)
        return f"  {comment_lines([f'such as {shown:.60}']).rstrip()}" if shown else ""


def _entry(key: str, value: object) -> str:
    """One line of YAML."""
    return yaml.safe_dump({key: value}, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**20)[1:-2]


def _only_value(column: Column) -> str | bool | int | None:
    """The value that every document has, if a mapping can state it."""
    if len(column.values) != 1 or column.filled < max(column.present, 2) or column.is_list:
        return None
    [value] = column.values
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else None
    return value if isinstance(value, str | bool) and len(str(value)) < 100 else None


def _is_reference(value: Plain) -> bool:
    return isinstance(value, Reference)


def _could_be_a_name(value: Plain) -> bool:
    return isinstance(value, str) and " " in value and len(value) < 150


def _has_a_digit(value: Plain) -> bool:
    return any(map(str.isdigit, str(value)))


def _is_bare_number(value: Plain) -> bool:
    return bool(re.fullmatch(r"[\d.,]+", str(value)))


def _shown(value: Plain) -> str:
    if isinstance(value, Reference):
        return value.text
    return f"{value:%Y-%m-%d}" if isinstance(value, datetime) else str(value)


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else "")
