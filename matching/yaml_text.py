"""YAML as source files use it: bounded in size, with no repeated keys and no surprising types."""

import json
import re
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
        raise yaml.MarkedYAMLError(problem="a source file has no use for ! tags", problem_mark=self.get_mark())


for _type, _spelling in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "null|~|",
    "int": "0|-?[1-9][0-9]{0,17}",
    "float": r"-?[0-9]{1,9}\.[0-9]{0,8}[1-9]",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _type, re.compile(f"(?:{_spelling})$"), None)


def load_yaml(text: str | bytes) -> list[Any]:
    """Every document of the text."""
    if len(text) > MAX_BYTES:
        raise BadInput(f"The source file is larger than {MAX_BYTES // 1_000_000} MB. Split it.")
    try:
        nodes = list(yaml.compose_all(_as_meant(text), _Loader))
        _check(nodes)
        return [_Loader("").construct_document(node) for node in nodes]
    except yaml.MarkedYAMLError as error:
        # The line itself is left out: it may hold a credential.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(
            f"The source file is not valid YAML at line {line}: {error.problem}. "
            "Indent with spaces, and quote a value that holds `: ` or starts with a symbol."
        ) from None
    except (yaml.YAMLError, UnicodeDecodeError):
        raise BadInput("The source file is not plain text in UTF-8. Save it again as UTF-8.") from None
    except RecursionError:
        raise BadInput(f"The source file is nested more than {MAX_DEPTH} deep.") from None


def dump_yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=1000)


def _as_meant(text: str | bytes) -> str:
    """Without what pasting from a chat or an editor adds: a code fence, no-break spaces and tabs."""
    if isinstance(text, bytes):
        text = text.decode(json.detect_encoding(text))
    text = re.sub(r"(?m)^```(?:ya?ml)?|```(?=\s*\Z)", "", text.replace("\xa0", " "))
    return re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)


def _check(documents: list[yaml.Node]) -> None:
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
            children = _values_of(node) if isinstance(node, yaml.MappingNode) else node.value
            values += len(children)
            waiting += [(child, depth + 1) for child in children]
        if values > MAX_VALUES or characters > 5 * MAX_BYTES:
            raise BadInput(f"The source file expands to more than {MAX_VALUES:,} values or 10 MB. Split it.")


def _values_of(mapping: yaml.MappingNode) -> list[yaml.Node]:
    seen = set()
    for key, _ in mapping.value:
        where = f"The source file, line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise BadInput(f"{where}: a value that starts with {{ needs quotes.")
        if key.value in seen:
            raise BadInput(f"{where}: `{key.value[:100]}` is given twice. Put a line of --- between sources.")
        seen.add(key.value)
    return [value for _, value in mapping.value]
