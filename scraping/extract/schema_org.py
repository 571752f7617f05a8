"""schema.org courses, from JSON-LD or microdata, as the fields of listings."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement
from parsel import Selector

from scraping.extract.lines import text_of, tidy

Thing = dict[str, Any]

_COURSE_TYPES = frozenset({"Course", "CourseInstance", "EducationalOccupationalProgram", "WorkBasedProgram"})
_WRAPPER = re.compile(r"^\s*(?:(?://|/\*)?\s*<!(?:\[CDATA\[|--)(?:\s*\*/)?)|(?://|/\*)?\s*(?:\]\]|--)>(?:\s*\*/)?\s*$")
_ISO_DURATION = re.compile(r"P(?:([\d.]+)Y)?(?:([\d.]+)M)?(?:([\d.]+)W)?(?:([\d.]+)D)?")
_DEEPEST = 12
_MOST_NAMES = 3


def course_facts(page: Selector) -> list[dict[str, str]]:
    """One dict for each instance of each course that the page describes. A broken script spoils only itself."""
    scripts = [_parsed(script.text or "") for script in page.root.iter("script") if "ld+json" in script.get("type", "")]
    if courses := courses_in(scripts):
        return courses
    typed = page.root.xpath("descendant-or-self::*/@itemtype/parent::*[not(ancestor::*[@itemtype][1])]")
    return courses_in([_microdata(scope) for scope in typed])


def courses_in(data: object) -> list[dict[str, str]]:
    """The same for JSON-LD already parsed. Blank fields are left out."""
    things = list(_things(data))
    by_id = {_text(thing["@id"]): thing for thing in things if _text(thing.get("@id")) and len(thing) > 1}
    courses = [_resolved(thing, by_id) for thing in things if _is_course(thing)]
    instances = [[_resolved(each, by_id) for each in _dicts(course.get("hasCourseInstance"))] for course in courses]
    owned = {_text(each.get("@id")) for some in instances for each in some} - {""}
    found = [
        {**_fields(instance), **_fields(course), **_fields(instance | {"name": None, "url": None})}
        for course, some in zip(courses, instances, strict=True)
        if some or _text(course.get("@id")) not in owned
        for instance in some or [{}]
    ]
    return list({tuple(sorted(fields.items())): fields for fields in found if fields}.values())


def _parsed(script: str) -> object:
    script = _WRAPPER.sub("", tidy(script))
    try:
        return json.loads(html.unescape(script) if "&quot;" in script[:20] else script)
    except (ValueError, RecursionError):
        return None


def _microdata(scope: HtmlElement, depth: int = 0) -> Thing:
    """`depth` counts the scopes and properties around an element, since each of them reads it again."""
    thing: Thing = {"@type": scope.get("itemtype")}
    pending = [(child, depth) for child in scope.iterchildren("*", reversed=True)]
    while pending:
        element, depth = pending.pop()
        is_scope = element.get("itemscope") is not None
        names = element.get("itemprop", "@graph" if is_scope else "").split()
        if names and depth < _DEEPEST:
            stated = element.get("content") or element.get("datetime")
            value = _microdata(element, depth + 1) if is_scope else stated or text_of(element)
            for name in names[:_MOST_NAMES]:
                thing.setdefault(name, []).append(element.get("href", value) if name == "url" else value)
        if not is_scope:
            pending += [(child, depth + bool(names)) for child in element.iterchildren("*", reversed=True)]
    return thing


def _things(data: object, depth: int = 0) -> Iterator[Thing]:
    """Every object, but none inside a course: its prerequisites and modules are not on offer here."""
    if depth > _DEEPEST:
        return
    if isinstance(data, dict):
        yield data
        data = [] if _is_course(data) else list(data.values())
    if isinstance(data, list):
        for each in data:
            yield from _things(each, depth + 1)


def _is_course(thing: Thing) -> bool:
    return any(re.split("[/:]", str(kind))[-1] in _COURSE_TYPES for kind in _all(thing.get("@type")))


def _resolved(thing: Thing, by_id: dict[str, Thing]) -> Thing:
    """The thing, with the things that it names only by `@id` filled in."""

    def whole(value: Any) -> Any:
        return by_id.get(_text(value.get("@id")), {}) | value if isinstance(value, dict) else value

    filled: Thing = whole(thing)
    return filled | {name: [whole(each) for each in _all(filled.get(name))] for name in ("location", "offers")}


def _fields(thing: Thing) -> dict[str, str]:
    schedules = [thing, *_dicts(thing.get("courseSchedule"))]
    starts = next(filter(None, (_all(each.get("startDate")) for each in schedules)), [])
    fields = {
        "name": _text(thing.get("name")),
        "url": _text(thing.get("url")),
        "intake": ", ".join(re.sub(r"(?<=\d)T\d.*", "", _text(start)) for start in starts),
        "campus": ", ".join(filter(None, map(_place, _all(thing.get("location"))))),
        "study_mode": ", ".join(map(_text, _all(thing.get("courseMode") or thing.get("educationalProgramMode")))),
        "duration": _duration(_text(thing.get("timeToComplete") or thing.get("duration") or thing.get("timeRequired"))),
        "fee": "; ".join(filter(None, map(_price, _dicts(thing.get("offers"))))),
    }
    return {name: value for name, value in fields.items() if value}


def _place(place: object) -> str:
    if not isinstance(place, dict):
        return _text(place)
    towns = [each.get("addressLocality") if isinstance(each, dict) else each for each in _all(place.get("address"))]
    return _text(place.get("name")) or _text(towns) or _text(place.get("addressLocality"))


def _duration(text: str) -> str:
    """P1Y6M in words. Hours are a workload, not the length of a course."""
    if parts := _ISO_DURATION.fullmatch(text):
        units = zip(parts.groups(), ("year", "month", "week", "day"), strict=True)
        return " ".join(f"{count} {unit}{'s' * (count != '1')}" for count, unit in units if count and count != "0")
    return "" if re.match(r"P\w*T\d", text) else text


def _price(offer: Thing) -> str:
    priced = offer | next(iter(_dicts(offer.get("priceSpecification"))), {})
    if not (amount := _text(priced.get("price"))):
        return ""
    audience = _text(offer.get("name") or offer.get("category"))
    price = f"{_text(priced.get('priceCurrency'))} {amount}".strip()
    return f"{audience}: {price}" if audience and audience.casefold() not in ("paid", "free") else price


def _text(value: object) -> str:
    """The first value, as text."""
    value = next(iter(_all(value)), None)
    if isinstance(value, dict):
        value = value.get("@value", value.get("name"))
    return tidy(html.unescape(str(value))) if isinstance(value, str | int | float) else ""


def _all(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _dicts(value: object) -> list[Thing]:
    return [each for each in _all(value) if isinstance(each, dict)]
