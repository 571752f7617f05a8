"""A write as one conditional update of one document, and how to tell afterwards whether a document has had it.

An element is found by its marks, never by its position, and an array is only ever appended to or pulled from.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pymongo import UpdateOne

from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.rows import Layout
from storage.catalogue.values import NUMBER
from storage.connection import Document
from storage.writes import ABSENT, Element, Place, Write, is_same, overlap, value_at, with_value, without

FLAT = Place(None, (), ())


def update_for(
    mapping: CatalogueMapping,
    layout: Layout,
    write: Write,
    times: Mapping[str, Any],
    versions: Sequence[str],
    new_element: Document | None,
) -> UpdateOne:
    """It applies only to the values that it was planned on.

    `times` are set too, as far in as the write reaches. `versions` are raised, so that an application cannot save a
    copy that it read earlier over the write, or to a position that another element has taken.
    """
    place, before, after = write.place or FLAT, dict(write.before), dict(write.after)
    elements = outside(place) if place.array else place.before
    # For the document and then for each element on the way in, what it must hold.
    conditions: list[Document] = [{"_id": write.document_id}, *(_equal_to(element.marks) for element in elements)]
    arrays = ["", *(element.array for element in elements)]

    def require(path: str, condition: Document) -> None:
        at = sum(path.startswith(f"{array}.") for array in arrays[1:])
        conditions[at][path.removeprefix(f"{arrays[at]}.")] = condition

    update: dict[str, Document] = {}
    if new_element is not None:
        # A list of intakes may have gained more by the time that this is repeated.
        absent = {
            path: {"$all" if isinstance(mark, list) and mark else "$eq": mark} for path, mark in _own(place).marks
        }
        require(place.array, {"$not": {"$elemMatch": absent}})
        position = {} if place.position is None else {"$position": place.position}
        update["$push"] = {place.array: {"$each": [new_element], **position}}
    elif place.array:
        pulled = _equal_to((*_own(place).marks, *_plain_fields(mapping, place.array, before[place.array])))
        require(place.array, {"$elemMatch": pulled})
        update["$pull"] = {place.array: pulled}
    else:
        for path in before | after:
            require(path, {"$eq": before[path]} if path in before else {"$exists": False})
        update = {"$set": after, "$unset": {path: "" for path in before if path not in after}}
    reached = {path: time for path, time in times.items() if layout.level_of(path) <= layout.level_of(f"{arrays[-1]}.")}
    update["$set"] = _stamped(update.get("$set", {}), {} if place.array else before, reached)
    update["$inc"] = {path: 1 for path in versions if not any(overlap(path, written) for written in before | after)}

    filters = [{f"e{at}.{path}": each for path, each in own.items()} for at, own in enumerate(conditions[1:])]
    for at in range(len(elements), 0, -1):
        holds: Document = {"$elemMatch": conditions[at]}
        if not place.array and _moves(place.before[at - 1], place.after[at - 1]):
            # Repeated after a crash, it must not also move an element that has since been given the old marks.
            holds["$not"] = {"$elemMatch": _equal_to(place.after[at - 1].marks)}
        conditions[at - 1][arrays[at].removeprefix(f"{arrays[at - 1]}.")] = holds
    return UpdateOne(
        conditions[0],
        {
            verb: {_filtered(path, arrays[1:]): fields[path] for path in fields}
            for verb, fields in update.items()
            if fields
        },
        array_filters=[each or {f"e{at}": {"$exists": True}} for at, each in enumerate(filters)] or None,
    )


def in_turns(writes: Sequence[Write]) -> Iterator[list[Write]]:
    """One document's writes, in groups whose order does not matter since each keeps to an element of its own."""
    turn: list[Write] = []
    reaches: list[tuple[Element, ...]] = []
    for write in writes:
        reach = _reach(write)
        if any(_meet(reach, other) for other in reaches):
            yield turn
            turn, reaches = [], []
        turn.append(write)
        reaches.append(reach)
    yield turn


def may_rest_on(write: Write, earlier: Write) -> bool:
    """Of two writes to one document: whether they do not each keep to an element of their own."""
    return _meet(_reach(write), _reach(earlier))


def made_among(mapping: CatalogueMapping, document: Document, writes: Sequence[Write]) -> list[Write]:
    """Those of its writes that the document has had, which are those that can be taken back in turn."""
    layout, made = Layout(mapping), []
    for write in reversed(writes):
        if write.adds_document:
            ours = signs_of_ours(mapping, dict(write.after))
            if all(value_at(document, path) == condition["$eq"] for path, condition in ours.items()):
                made.append(write)
        elif (earlier := _taken_back(mapping, layout, document, write)) is not None:
            made.append(write)
            document = earlier
    return made[::-1]


def signs_of_ours(mapping: CatalogueMapping, added: Document) -> Document:
    """Another writer may have given a counter's number to a document of their own. No other id can be so taken."""
    paths = (mapping.fields.source, mapping.fields.name) if mapping.new_id else ()
    return {path: {"$eq": value} for path in paths if (value := value_at(added, path)) is not None}


def outside(place: Place) -> tuple[Element, ...]:
    """The elements that lead to the array which gains or loses one."""
    return tuple(element for element in place.after if place.array.startswith(f"{element.array}."))


def _taken_back(mapping: CatalogueMapping, layout: Layout, document: Document, write: Write) -> Document | None:
    place, before, after = write.place or FLAT, dict(write.before), dict(write.after)
    found = layout.find(document, outside(place) if place.array else place.after)
    if not found:
        return None
    positions = found[0]
    if not place.array:
        for path in before | after:
            view = without(layout.unwound(document, positions[: layout.level_of(path)]), mapping.computed)
            wanted = without(with_value({}, path, after.get(path, ABSENT)), mapping.computed)
            is_new_array = path in layout.steps and after.get(path) == [] and isinstance(value_at(view, path), list)
            if not (is_new_array or is_same(value_at(view, path, ABSENT), value_at(wanted, path, ABSENT))):
                return None
            document = layout.with_value(document, positions, path, before.get(path, ABSENT))
        return document
    held = value_at(layout.unwound(document, positions), place.array) or []
    matching = [each[-1] for each in layout.find(document, (*outside(place), _own(place))) if each[-1] is not None]
    if not after:
        return None if matching else layout.with_value(document, positions, place.array, [*held, before[place.array]])
    ours = [at for at in matching if _is_as_added(mapping, place, held[at], after[place.array])]
    kept = [each for at, each in enumerate(held) if at not in ours]
    return layout.with_value(document, positions, place.array, kept) if ours else None


def _is_as_added(mapping: CatalogueMapping, place: Place, element: Document, added: Document) -> bool:
    """An id that the bot made proves it. Anything else may be on an element that another writer added."""
    marks = _own(place).marks
    has_made_id = len(marks) == 1 and f"{place.array}.{marks[0][0]}" not in mapping.fields.paths()
    if has_made_id and not isinstance(marks[0][1], NUMBER):
        return True
    return _holds_all(mapping, place.array, element, added)


def _holds_all(mapping: CatalogueMapping, path: str, held: Any, added: Any) -> bool:
    """Since it was added, it may have gained fields, and its arrays may have gained elements."""
    if isinstance(added, dict) and isinstance(held, dict):
        return all(_holds_all(mapping, f"{path}.{name}", held.get(name), value) for name, value in added.items())
    if path in mapping.steps and isinstance(added, list) and isinstance(held, list):
        return all(any(_holds_all(mapping, path, one, each) for one in held) for each in added)
    return path in mapping.computed or is_same(held, added)


def _plain_fields(mapping: CatalogueMapping, array: str, element: Document) -> list[tuple[str, Any]]:
    """Those of the element that hold nothing computed, and that a query can name."""
    names = (name for name in element if name and "." not in name and not name.startswith("$"))
    plain = (name for name in names if not any(overlap(f"{array}.{name}", path) for path in mapping.computed))
    return [(name, element[name]) for name in plain]


def _own(place: Place) -> Element:
    return next(element for element in place.after if element.array == place.array)


def _reach(write: Write) -> tuple[Element, ...]:
    """The elements down to the innermost one that holds all that the write touches."""
    place = write.place or FLAT
    if place.array:
        return (*outside(place), _own(place))
    if write.inserts or place.before != place.after:
        return ()
    paths = [path for path, _ in write.before + write.after]
    return tuple(each for each in place.before if all(path.startswith(f"{each.array}.") for path in paths))


def _meet(reach: Sequence[Element], other: Sequence[Element]) -> bool:
    return reach[: len(other)] == other[: len(reach)]


def _moves(before: Element, after: Element) -> bool:
    old = dict(before.marks)
    return any(path in old and not is_same(old[path], mark) for path, mark in after.marks)


def _equal_to(values: Sequence[tuple[str, Any]]) -> Document:
    return {path: {"$eq": value} for path, value in values}


def _filtered(path: str, arrays: Sequence[str]) -> str:
    """The path with the name of an array filter after each array, as in `intakes.$[e0].fee`."""
    for at, array in reversed(list(enumerate(arrays))):
        if path.startswith(f"{array}."):
            path = f"{array}.$[e{at}]{path.removeprefix(array)}"
    return path


def _stamped(after: Document, before: Document, times: Mapping[str, Any]) -> Document:
    """MongoDB will not set a sub-document and a field inside it at once, so there the time goes into the former."""
    stamped = dict(after)
    for path, time in times.items():
        parent = next((written for written in before | after if overlap(written, path)), None)
        if parent is None:
            stamped[path] = time
        elif isinstance(stamped.get(parent), dict):
            stamped[parent] = with_value(stamped[parent], path.removeprefix(f"{parent}."), time)
    return stamped
