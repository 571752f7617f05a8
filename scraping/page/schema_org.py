"""schema.org courses, from JSON-LD or microdata, as the fields of listings."""

import re
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

from scraping.json_tree import walk
from scraping.page.scripts import json_values, plain_text
from scraping.page.text import text_of, tidy

Thing = dict[str, Any]

_COURSE_TYPES = frozenset({"Course", "CourseInstance", "EducationalOccupationalProgram", "WorkBasedProgram"})
_CDATA = re.compile(r"<!\[CDATA\[")
_NAMES_A_COURSE = re.compile(rf"""@type\W{{1,12}}(?:[\w:/.]{{1,30}}[/:])?(?:{"|".join(sorted(_COURSE_TYPES))})\b""")
_ISO_DURATION = re.compile(r"P(?:([\d.]+)Y)?(?:([\d.]+)M)?(?:([\d.]+)W)?(?:([\d.]+)D)?(?:T[\d.HMS]*)?")
_UNIT_CODES = {"ANN": "year", "MON": "month", "WEE": "week", "DAY": "day"}
_DEEPEST = 12
_MOST_NAMES = 3


def course_facts(root: HtmlElement) -> list[dict[str, str]]:
    """One dict for each instance of each course that the page describes. A broken script spoils only itself."""
    if courses := courses_in([_values_in(script) for script in _scripts(root)]):
        return courses
    typed = root.xpath("descendant-or-self::*/@itemtype/parent::*[not(ancestor::*[@itemtype][1])]")
    return courses_in([_microdata(scope) for scope in typed])


def has_unreadable_course(root: HtmlElement) -> bool:
    """Whether a script describes a course, and is too broken to be read."""
    return any(_NAMES_A_COURSE.search(script) and not _values_in(script) for script in _scripts(root))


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


def _scripts(root: HtmlElement) -> list[str]:
    return [script.text or "" for script in root.iter("script") if "ld+json" in script.get("type", "").lower()]


def _values_in(script: str) -> list[Any]:
    return json_values(_CDATA.sub("", script, count=1))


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


def _things(data: object) -> Iterator[Thing]:
    """Every object, but none inside a course: its prerequisites and modules are not on offer here."""
    nodes = walk(data, _DEEPEST, enter=lambda node: not (isinstance(node.value, dict) and _is_course(node.value)))
    return (node.value for node in nodes if isinstance(node.value, dict))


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
    modes = _all(thing.get("courseMode") or thing.get("educationalProgramMode"))
    lengths = (_duration(thing.get(key)) for key in ("timeToComplete", "duration", "timeRequired"))
    prices = [price for offer in _dicts(thing.get("offers")) for price in _prices(offer)]
    intakes = [re.sub(r"(?<=\d)T\d.*", "", _text(start)) for start in starts]
    if _text(thing.get("eventStatus")).endswith("EventCancelled"):
        intakes = [f"{intake} (cancelled)" for intake in intakes]
    fields = {
        "name": _text(thing.get("name")),
        "url": _text(thing.get("url")),
        "intake": ", ".join(intakes),
        "campus": ", ".join(filter(None, map(_place, _all(thing.get("location"))))),
        "study_mode": ", ".join(filter(None, map(_text, modes))),
        "duration": next(filter(None, lengths), ""),
        "fee": "; ".join(dict.fromkeys(prices)),
    }
    return {name: value for name, value in fields.items() if value}


def _place(place: object) -> str:
    if not isinstance(place, dict):
        return _text(place)
    towns = [each.get("addressLocality") if isinstance(each, dict) else each for each in _all(place.get("address"))]
    return _text(place.get("name")) or _text(towns) or _text(place.get("addressLocality"))


def _duration(value: object) -> str:
    """P1Y6M in words. Hours are a workload, not the length of a course."""
    if quantity := next((each for each in _dicts(value) if _text(each.get("value")) and _unit(each)), None):
        return _counted(_text(quantity["value"]), _unit(quantity))
    if parts := _ISO_DURATION.fullmatch(_text(value)):
        units = zip(parts.groups(), ("year", "month", "week", "day"), strict=True)
        return " ".join(_counted(count, unit) for count, unit in units if count and count.strip("0."))
    return _text(value)


def _counted(count: str, unit: str) -> str:
    return f"{count} {unit}" if count == "1" or unit.endswith("s") else f"{count} {unit}s"


def _unit(thing: Thing) -> str:
    return _text(thing.get("unitText")) or _UNIT_CODES.get(_text(thing.get("unitCode")), "")


def _prices(offer: Thing, depth: int = 0) -> list[str]:
    """Each price of an offer, with whose it is and what it pays for. An offer's parts inherit its name and currency."""
    parts = _dicts(offer.get("priceSpecification")) + _dicts(offer.get("offers")) if depth < _DEEPEST else []
    inherited = {key: offer[key] for key in ("priceCurrency", "price") if key in offer and len(parts) == 1}
    prices = []
    for part in parts:
        whose = " ".join(dict.fromkeys(filter(None, (_whose(offer), _whose(part)))))
        prices += _prices({"priceCurrency": offer.get("priceCurrency")} | inherited | part | {"name": whose}, depth + 1)
    if prices or _text(offer.get("priceType")).endswith(("StrikethroughPrice", "ListPrice")):
        return prices
    ends = [_text(offer.get(key)) for key in ("lowPrice", "minPrice", "highPrice", "maxPrice")]
    amounts = [_text(offer.get("price"))] if _text(offer.get("price")) else list(dict.fromkeys(filter(None, ends)))
    # A template that must give a price gives 0, even for a course that it calls paid.
    if not amounts or (_text(offer.get("category")).casefold() == "paid" and not "".join(amounts).strip("0.,")):
        return []
    price = " - ".join(f"{_text(offer.get('priceCurrency'))} {amount}".strip() for amount in amounts)
    if not _text(offer.get("price")) and any(ends[:2]) != any(ends[2:]):
        price = f"from {price}" if any(ends[:2]) else f"up to {price}"
    price = f"{price} {_period(offer)}".strip()
    return [f"{_whose(offer)}: {price}" if _whose(offer) else price]


def _whose(offer: Thing) -> str:
    names = (_text(offer.get(key)) for key in ("name", "category", "eligibleCustomerType"))
    return next((name for name in names if name and name.casefold() not in ("paid", "free") and "://" not in name), "")


def _period(price: Thing) -> str:
    quantity = next(iter(_dicts(price.get("referenceQuantity"))), price)
    unit, count = _unit(quantity), _text(quantity.get("value"))
    if not unit:
        billed_for = _duration(price.get("billingDuration"))
        return f"per {billed_for}" if " " in billed_for else ""
    if re.match(r"(?i)per\b|/|(?:in )?total|annual|\w+ly$", unit):
        return unit
    return f"per {_counted(count, unit)}" if count not in ("", "1") else f"per {unit}"


def _text(value: object) -> str:
    """The first value, as text. `false` is how some systems say that there is none."""
    value = next(iter(_all(value)), None)
    if isinstance(value, dict):
        value = value.get("@value", value.get("name"))
    return tidy(plain_text(str(value))) if type(value) in (str, int, float) else ""


def _all(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _dicts(value: object) -> list[Thing]:
    return [each for each in _all(value) if isinstance(each, dict)]
