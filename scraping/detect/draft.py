"""A source file in the making: its settings, and the comments that explain them."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from scraping.config.yaml_text import dump_yaml

_ORDER = (  # noqa: SIM905
    "name url kind delay browser index index_has_courses embedded item match fields next paging load_more total detail"
).split()
_HOST_FILLER = re.compile(r"www\d?|api|courses?|study|catalog(?:ue)?|search|ac|edu|com?|org|gov")
_WIDTH = 100


class SourceDraft:
    def __init__(self, url: str) -> None:
        self.settings: dict[str, Any] = {"name": _name_for(url), "url": url}
        self.examples: dict[str, str] = {}
        """A value that each field read."""
        self.warnings: list[str] = []
        """What a person should check before relying on the source."""
        self._comments: dict[str, str] = {}

    def set(self, key: str, value: object, comment: str = "") -> None:
        is_section = isinstance(value, BaseModel)
        self.settings[key] = value.model_dump(mode="json", exclude_defaults=True) if is_section else value  # type: ignore[attr-defined]
        self._comments[key] = comment

    def text(self) -> str:
        lines = [line for warning in self.warnings for line in _comment(f"Check: {warning}")]
        for key in sorted(self.settings, key=_ORDER.index):
            if comment := self._comments.get(key):
                lines += ["", *_comment(comment)]
            lines += self._lines(key, self.settings[key])
        return "\n".join(lines).strip() + "\n"

    def _lines(self, key: str, value: object, *, is_field: bool = False) -> Iterator[str]:
        if key in ("detail", "fields") and isinstance(value, Mapping) and value:
            yield f"{key}:"
            for name, inner in value.items():
                yield from (f"  {line}" for line in self._lines(name, inner, is_field=key == "fields"))
            return
        first, *rest = dump_yaml({key: value}).rstrip("\n").split("\n")
        example = textwrap.shorten(_printable(self.examples.get(key, "")), 70, placeholder="…") if is_field else ""
        yield f"{first}  # {example}" if example.strip("…") and key != "url" else first
        yield from (f"  {line}" if rest[0].startswith("- ") else line for line in rest)


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(_printable(text), _WIDTH, break_long_words=False)]


def _printable(text: str) -> str:
    """Scraped text must not be able to end a comment and start a setting."""
    return "".join(character if character.isprintable() else " " for character in text)


def _name_for(url: str) -> str:
    """The institution and the page, as one university often has several lists."""
    parts = urlsplit(url)
    labels = [label for label in (parts.hostname or "").split(".")[:-1] if not _HOST_FILLER.fullmatch(label)]
    site = [label for label in labels if not label.isdigit()][-1:]
    page = re.findall(
        r"[^\W_]+", re.sub(r"(?:/index)?(?:\.\w+)+$", "", unquote(parts.path)).lower().strip("/").split("/")[-1]
    )
    return "-".join([*site, *page])[:60].strip("-") or "courses"
