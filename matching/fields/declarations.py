"""Checks the fields that a team declares for itself, and what it says about the built-in ones."""

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from matching.errors import BadInput
from matching.fields.field import Field
from matching.fields.kinds.quantity import Quantity
from matching.fields.registry import BUILT_IN, KINDS, Fields, label_for

MOST_FIELDS = 50
LONGEST_TEXT = 40

_BOUNDS = ("min", "max")
_NAME = re.compile(rf"[a-z][a-z0-9_]{{0,{LONGEST_TEXT - 1}}}")
# A sheet, a source file or the default collection already gives each of these a meaning.
_RESERVED = re.compile(
    r"id|source|name|intake(_month|_year|_term)?|alias(es)?(_\d+)?|active|note|award|currency|duration_unit|detail"
)


class BadDeclaration(BadInput):
    """It names the field and the key at fault, so that the caller can give their line."""

    def __init__(self, message: str, field: str, key: str) -> None:
        super().__init__(message)
        self.field, self.key = field, key


class _DeclarationFault(Exception):
    """A mistake in one field's declaration, and the key that holds it, if it is in one."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


def declared_fields(declarations: Mapping[Any, Any]) -> Fields:
    """The built-in fields, followed by the team's. Raises BadDeclaration."""
    fields = {field.name: field for field in BUILT_IN}
    for name, settings in declarations.items():
        try:
            fields[name] = _declared(str(name), settings)
            _check_label(fields[name], fields.values())
        except _DeclarationFault as fault:
            raise BadDeclaration(f"{str(name)[:LONGEST_TEXT]}: {fault}.", str(name), fault.key) from None
    return Fields(fields.values())


def _declared(name: str, settings: Any) -> Field:
    if not _NAME.fullmatch(name):
        raise _DeclarationFault(f"a name has up to {LONGEST_TEXT} small letters, digits and _, as in home_fee")
    if _RESERVED.fullmatch(name):
        raise _DeclarationFault("this name already has a meaning of its own. Choose another")
    if not isinstance(settings, dict):
        raise _DeclarationFault(f"expected settings, as in `{name}: {{kind: text}}`")
    field = _of_kind(name, settings.get("kind"))
    allowed = {"kind": (), "label": (), **field.kind.settings}
    given: dict[str, Any] = {}
    for key, value in settings.items():
        if key not in allowed:
            hint = _hint(str(key), allowed)
            raise _DeclarationFault(f"a {field.kind.name} field has no setting `{key}`. {hint}", str(key))
        if key in _BOUNDS and isinstance(value, int | float):
            value = str(value)
        if not isinstance(value, str) or not 0 < len(value.strip()) <= LONGEST_TEXT:
            raise _DeclarationFault(f"`{key}` must be text of 1 to {LONGEST_TEXT} characters", key)
        given[key] = _chosen(key, " ".join(value.split()), allowed[key])
    given["kind"] = field.kind
    field = replace(field, **given)
    _check_bounds(field)
    return field


def _of_kind(name: str, kind: object) -> Field:
    kind_name = str(kind).strip().lower()
    if name in BUILT_IN:
        if kind is not None and kind_name != BUILT_IN[name].kind.name:
            raise _DeclarationFault(f"it is built in, and its kind is always {BUILT_IN[name].kind.name}", "kind")
        return BUILT_IN[name]
    if kind is None:
        raise _DeclarationFault(f"it needs a `kind`: one of {', '.join(KINDS)}")
    if kind_name not in KINDS:
        raise _DeclarationFault(f"there is no kind `{kind_name[:LONGEST_TEXT]}`. {_hint(kind_name, KINDS)}", "kind")
    return Field(name, KINDS[kind_name], label_for(name))


def _chosen(key: str, value: str, choices: Collection[str]) -> str:
    if not choices:
        return value
    for choice in choices:
        if choice.lower() == value.lower():
            return choice
    raise _DeclarationFault(f"`{value}` is not a known {key}. {_hint(value, choices)}", key)


def _check_bounds(field: Field) -> None:
    if not isinstance(field.kind, Quantity):
        return
    sizes = []
    for key in _BOUNDS:
        if bound := getattr(field, key):
            if len(size := field.kind.size_of(field, bound)) != 1:
                raise _DeclarationFault(f"`{key}` must be one {field.kind.name} value, which `{bound}` is not", key)
            sizes += size
    if sizes != sorted(sizes):
        raise _DeclarationFault("`min` is more than `max`", "min")


def _check_label(field: Field, fields: Collection[Field]) -> None:
    """A sheet's header may be a name or a label, so each must stand for one field only."""
    own = _headers(field)
    for other in fields:
        if other.name != field.name and own & _headers(other):
            raise _DeclarationFault(f"a sheet could not tell its name or label from those of {other.name}", "label")
    if _RESERVED.fullmatch("_".join(field.label.lower().split())):
        raise _DeclarationFault("this label already has a meaning of its own. Choose another", "label")


def _headers(field: Field) -> set[str]:
    return {re.sub(r"[\W_]", "", text.casefold()) for text in (field.name, field.label)}


def _hint(typed: str, choices: Collection[str]) -> str:
    if len(choices) <= len(KINDS):
        return f"Use one of {', '.join(choices)}"
    nearest = difflib.get_close_matches(typed.upper(), choices) or list(choices)[:3]
    return f"Use one such as {', '.join(nearest)}"
