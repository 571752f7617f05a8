"""YAML as sources, fields and the mapping use it: bounded in size, with no repeated keys and no surprising types."""

import json
import re
from collections.abc import Collection
from typing import Any, NoReturn

import yaml

from matching.errors import BadInput

MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    """Types only what JSON would, so that `no`, `09:00`, `010` and `2027-09-01` stay text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def scan_tag(self) -> NoReturn:
        raise yaml.MarkedYAMLError(problem="there is no use for ! tags here", problem_mark=self.get_mark())


for _type, _spelling in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "null|~|",
    "int": "0|-?[1-9][0-9]{0,17}",
    "float": r"-?[0-9]{1,9}\.[0-9]{0,8}[1-9]",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _type, re.compile(f"(?:{_spelling})$"), None)


def load_yaml(text: str | bytes, what: str = "The source file", *, typed_under: Collection[str] = ()) -> list[Any]:
    """Every document of the text. `what` names the file in messages.

    Values under the top-level keys `typed_under` get all of YAML's types, such as timestamps and 1.0.
    """
    if len(text) > MAX_BYTES:
        raise BadInput(f"{what} is larger than {MAX_BYTES // 1_000_000} MB. Split it.")
    try:
        nodes = list(yaml.compose_all(as_meant(text), _Loader))
        _check(nodes, what)
        _give_all_types(nodes, typed_under)
        return [_Loader("").construct_document(node) for node in nodes]
    except yaml.MarkedYAMLError as error:
        # The line itself is left out: it may hold a credential.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(
            f"{what} is not valid YAML at line {line}: {error.problem}. "
            "Indent with spaces, and quote a value that holds `: ` or starts with a symbol."
        ) from None
    except (yaml.YAMLError, UnicodeDecodeError):
        raise BadInput(f"{what} is not plain text in UTF-8. Save it again as UTF-8.") from None
    except ValueError as error:  # YAML's own, for a date that does not exist.
        raise BadInput(f"{what}: {error}.") from None
    except RecursionError:
        raise BadInput(f"{what} is nested more than {MAX_DEPTH} deep.") from None


def key_lines(text: str | bytes) -> dict[tuple[str, ...], int]:
    """The line of each key in the top two levels of a text that `load_yaml` has accepted."""
    lines: dict[tuple[str, ...], int] = {}
    for document in yaml.compose_all(as_meant(text), _Loader):
        for key, value in _entries(document):
            lines[(key.value,)] = key.start_mark.line + 1
            lines |= {(key.value, inner.value): inner.start_mark.line + 1 for inner, _ in _entries(value)}
    return lines


def dump_yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=1000)


def as_meant(text: str | bytes) -> str:
    """Without what pasting from a chat or an editor adds: a code fence, no-break spaces and tabs."""
    if isinstance(text, bytes):
        text = text.decode(json.detect_encoding(text))
    text = re.sub(r"(?m)^```(?:ya?ml)?|```(?=\s*\Z)", "", text.replace("\xa0", " "))
    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)


def _check(documents: list[yaml.Node], what: str) -> None:
    """Walk the values as anchors would expand them, which a few lines can make endless."""
    waiting = [(node, 0) for node in documents]
    values = characters = 0
    while waiting:
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise RecursionError
        if isinstance(node, yaml.ScalarNode):
            characters += len(node.value)
        else:
            children = _values_of(node, what) if isinstance(node, yaml.MappingNode) else node.value
            values += len(children)
            waiting += [(child, depth + 1) for child in children]
        if values > MAX_VALUES or characters > 5 * MAX_BYTES:
            raise BadInput(f"{what} expands to more than {MAX_VALUES:,} values or 10 MB. Split it.")


def _values_of(mapping: yaml.MappingNode, what: str) -> list[yaml.Node]:
    seen = set()
    for key, _ in mapping.value:
        where = f"{what}, line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise BadInput(f"{where}: a value that starts with {{ needs quotes.")
        if key.value in seen:
            hint = " Put a line of --- between sources." if key.value == "name" and "source" in what else ""
            raise BadInput(f"{where}: `{key.value[:100]}` is given twice.{hint}")
        seen.add(key.value)
    return [value for _, value in mapping.value]


def _entries(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    return list(node.value) if isinstance(node, yaml.MappingNode) else []


def _give_all_types(documents: list[yaml.Node], under: Collection[str]) -> None:
    waiting = [value for document in documents for key, value in _entries(document) if key.value in under]
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.MappingNode):
            waiting += [value for _, value in node.value]
        elif isinstance(node, yaml.ScalarNode) and not node.style:
            node.tag = yaml.SafeLoader("").resolve(yaml.ScalarNode, node.value, (True, False))  # type: ignore[no-untyped-call]
