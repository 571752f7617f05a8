"""Changes a source file's keys, and keeps its comments, quotes and indentation. ruamel.yaml does the round trip."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark, YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import FoldedScalarString, LiteralScalarString
from ruamel.yaml.tokens import CommentToken

from matching.errors import BadInput
from scraping.config.yaml_text import as_meant, dump_yaml

KeyPath = Sequence[str]
"""Such as ("detail", "fields", "fee")."""

# ruamel.yaml drops the comments that stand above a document's ---.
_PREAMBLE = re.compile(r"(?:(?: *#.*| *|%.*)\n)*---(?: +#.*| *)\n")
# The places in ruamel.yaml's record of an entry's comments.
_AFTER_ITEM, _ABOVE_KEY, _AFTER_VALUE = 0, 1, 2


class YamlFile:
    """The text of one mapping, alone or in a list. Raises BadInput for a text that cannot be edited."""

    def __init__(self, text: str) -> None:
        text = as_meant(text).replace("\r\n", "\n").rstrip() + "\n"
        self._preamble = preamble[0] if (preamble := _PREAMBLE.match(text)) else ""
        self._document = _load(text.removeprefix(self._preamble))
        is_list = isinstance(self._document, CommentedSeq)
        self._root: CommentedMap = self._document[0] if is_list else self._document
        self._indents = _indents(self._document)
        self._ending = _attach_comments_to_next_key(self._root)

    def keys(self, path: KeyPath = ()) -> list[str]:
        """Empty unless there is a mapping at the path."""
        mapping: object = self._root
        for key in path:
            mapping = mapping.get(key) if isinstance(mapping, CommentedMap) else None
        return list(mapping) if isinstance(mapping, CommentedMap) else []

    def set(self, path: KeyPath, value: object, before: str | None = None) -> None:
        """A new key goes before the one that is named, or else last."""
        mapping, key = self._holder(path), path[-1]
        spelt = _load(dump_yaml({"value": value}))["value"]
        if key in mapping or before is None:
            mapping[key] = spelt
        else:
            mapping.insert(list(mapping).index(before), key, spelt)

    def remove(self, path: KeyPath) -> None:
        del self._holder(path)[path[-1]]

    def comment_above(self, key: str, lines: Sequence[str]) -> None:
        """It is set off by a blank line."""
        _put_above(self._root, key, "\n" + comment_lines(lines))

    def comment_beside(self, path: KeyPath, text: str, *, replace: bool = False) -> None:
        """It follows any comment that is there, unless it is to replace that."""
        mapping, key = self._holder(path), path[-1]
        for depth in range(1, len(path)):  # Within braces there is no room for a comment.
            self._holder(path[: depth + 1]).fa.set_block_style()
        comments = _comments_of(mapping, key)
        old, _, below = (comments[_AFTER_VALUE].value if comments[_AFTER_VALUE] else "").partition("\n")
        kept = f"{old}  " if old and not replace else ""
        comments[_AFTER_VALUE] = _token(f" {kept}# {_printable(text)}\n{below}")
        if isinstance(value := mapping[key], CommentedMap | CommentedSeq):
            value.ca.comment = None  # It is the same comment, and would be written in place of the new one.

    def text(self) -> str:
        yaml, written = _round_trip(), io.StringIO()
        yaml.indent(**self._indents)
        yaml.dump(self._document, written)
        return self._preamble + written.getvalue() + self._ending

    def _holder(self, path: KeyPath) -> CommentedMap:
        mapping = self._root
        for key in path[:-1]:
            mapping = mapping[key]
        return mapping


def comment_lines(lines: Sequence[str]) -> str:
    return "".join(f"# {_printable(line)}\n" for line in lines)


class _NoTypes(VersionedResolver):
    """Takes `010`, `True` and `09:30` for text, so that each is written back as it was spelt."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and value not in ("", "<<"):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.Resolver = _NoTypes
    yaml.preserve_quotes, yaml.width = True, 1000
    return yaml


def _load(text: str) -> Any:
    try:
        return next(document for document in _round_trip().load_all(text) if document)
    except YAMLError:  # Its own message quotes the line, which may hold a credential.
        raise BadInput("The file is laid out in a way that cannot be edited key by key.") from None


def _indents(document: CommentedMap | CommentedSeq) -> dict[str, int]:
    """As the document's first nested mapping and first list have them."""
    is_list = isinstance(document, CommentedSeq)
    depths: dict[type, int] = {CommentedSeq: document.lc.col} if is_list else {}
    for mapping in _block_mappings(document[0] if is_list else document):
        for value in filter(_is_block, mapping.values()):
            depths.setdefault(type(value), max(value.lc.col - mapping.lc.col, 0))
    dash = depths.get(CommentedSeq, 2)
    return {"mapping": depths.get(CommentedMap) or 2, "sequence": dash + 2, "offset": dash}


def _attach_comments_to_next_key(root: CommentedMap) -> str:
    """ruamel.yaml keeps the lines above a key with the value before it, so they would go when that is replaced.

    Returns those that end the file.
    """
    ending = _take_lines_below(root, list(root)[-1]) if _is_block(root) else ""
    for mapping in _block_mappings(root):
        for key, next_key in pairwise(key for key, _ in mapping.non_merged_items()):
            _put_above(mapping, next_key, _take_lines_below(mapping, key))
    return ending


def _take_lines_below(holder: CommentedMap | CommentedSeq, key: str | int) -> str:
    value = holder[key]
    if _is_block(value):
        return _take_lines_below(value, list(value)[-1] if isinstance(value, CommentedMap) else len(value) - 1)
    comments = _comments_of(holder, key)
    place = _AFTER_VALUE if isinstance(holder, CommentedMap) else _AFTER_ITEM
    if not (token := comments[place]):
        return ""
    if isinstance(value, LiteralScalarString | FoldedScalarString):  # No comment can stand beside its last line.
        comments[place] = None
        return " " * int(token.column) + str(token.value)
    beside, _, below = str(token.value).partition("\n")
    token.value = f"{beside}\n"
    comments[place] = token if beside else None
    return below


def _put_above(mapping: CommentedMap, key: str, lines: str) -> None:
    if lines:
        comments = _comments_of(mapping, key)
        comments[_ABOVE_KEY] = [_token(lines), *(comments[_ABOVE_KEY] or ())]


def _block_mappings(value: object) -> Iterator[CommentedMap]:
    if isinstance(value, CommentedMap) and _is_block(value):
        yield value
        for inner in value.values():
            yield from _block_mappings(inner)


def _is_block(value: object) -> bool:
    """Whether it is a mapping or a list with a line for each entry."""
    return isinstance(value, CommentedMap | CommentedSeq) and bool(value) and not value.fa.flow_style()


def _comments_of(holder: CommentedMap | CommentedSeq, key: str | int) -> list[Any]:
    comments: list[Any] = holder.ca.items.setdefault(key, [None, None, None, None])
    return comments


def _token(text: str) -> CommentToken:
    return CommentToken(text, CommentMark(0))


def _printable(text: str) -> str:
    """Scraped text must not be able to end a comment and start a setting."""
    return "".join(character if character.isprintable() else " " for character in text)
