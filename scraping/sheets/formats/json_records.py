"""Reads JSON and JSON Lines: a list of objects, alone or under a key."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import orjson

from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from scraping.sheets.files import check_shape
from scraping.sheets.formats.grid import Grid, cell_text, columns_of
from scraping.sheets.headers import meaning_of

_DEEPEST_LIST = 3
_PYTHON_BLANK = re.compile(r'"(?<!\\"): ?NaN(?=\s*[,}])')
"""How Python's own json module writes pandas' empty cells."""


def read_json(text: str) -> list[Grid]:
    document = _parse(_PYTHON_BLANK.sub('": null', text))
    if isinstance(document, list):
        return [_grid(document)]
    return [_grid(records, key) for key, records in _lists_in(document)] or [_grid([document])]


def _lists_in(document: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """Each list of objects under its keys, as in "data.courses". One course's own intakes or fees are no such list."""
    for key, value in document.items():
        if (meaning := meaning_of(key)) and meaning.field in ("intake", *BUILT_IN.names):
            continue
        if isinstance(value, list) and value and _all_are(value, dict):
            yield key, value
        elif isinstance(value, dict) and depth < _DEEPEST_LIST:
            yield from ((f"{key}.{inner}", records) for inner, records in _lists_in(value, depth + 1))


def _parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if not re.match(r"\s*\{.*\}\s*[\r\n]\s*\{", text):
            raise _broken(error.lineno, error) from None
    records = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                records.append(orjson.loads(line))
        except orjson.JSONDecodeError as error:
            raise _broken(number, error) from None
    return records


def _broken(line: int, error: orjson.JSONDecodeError) -> BadInput:
    return BadInput(f"Line {line} is not valid JSON: {error.msg}.")


def _all_are(values: list[Any], kind: type) -> bool:
    return all(isinstance(value, kind) for value in values)


def _grid(records: list[Any], name: str = "") -> Grid:
    if records and _all_are(records, list):
        return Grid(columns_of([list(map(_text, row)) for row in records]), name)
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise BadInput(f'Record {number} is not a JSON object, such as {{"name": "MSc Finance"}}.')
    keys = dict.fromkeys(chain.from_iterable(records)) or ["name"]
    check_shape(len(records), len(keys))
    return Grid([[key, *(_text(record.get(key)) for record in records)] for key in keys], name, of_records=True)


def _text(value: object, depth: int = 0) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, list | dict):
        return cell_text(value)
    if not value:
        return ""
    if depth > 20:
        raise BadInput("The JSON is nested over the limit of 20 levels.")
    # An object's values say it all: {"amount": 9000, "currency": "EUR"}, or mongoexport's {"$oid": "…"}.
    parts = [_text(part, depth + 1) for part in (value.values() if isinstance(value, dict) else value)]
    if isinstance(value, dict):
        return " ".join(parts)
    # A list stays in brackets where joining it would blur its items.
    return orjson.dumps(parts).decode() if re.search(r"[;|\n\[]", "".join(parts)) else "; ".join(parts)
