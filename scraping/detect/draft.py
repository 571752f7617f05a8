"""A source file in the making: its settings, and the comments that explain them."""

import re
import textwrap
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from matching.fields.registry import BUILT_IN, Fields
from scraping.config.editing import YamlFile, comment_lines
from scraping.config.yaml_text import dump_yaml
from scraping.extract.choices import Ranking

_ORDER = (  # noqa: SIM905
    "name url kind delay browser index index_has_courses embedded item match fields next paging load_more total detail"
).split()
_HOST_FILLER = re.compile(r"www\d?|api|courses?|study|catalog(?:ue)?|search|ac|edu|com?|org|gov")
_WIDTH = 100


class SourceDraft:
    def __init__(self, url: str, fields: Fields = BUILT_IN) -> None:
        self.fields = fields
        self.settings: dict[str, Any] = {"name": _name_for(url), "url": url}
        self.examples: dict[str, str] = {}
        """A value that each field read."""
        self.warnings: list[str] = []
        """What a person should check before relying on the source."""
        self.rankings: dict[str, Ranking] = {}
        """The ways of reading each field that was looked for on the courses' pages."""
        self._comments: dict[str, str] = {}

    def set(self, key: str, value: object, comment: str = "") -> None:
        is_section = isinstance(value, BaseModel)
        self.settings[key] = value.model_dump(mode="json", exclude_defaults=True) if is_section else value  # type: ignore[attr-defined]
        self._comments[key] = comment

    def text(self) -> str:
        file = YamlFile(dump_yaml({key: self.settings[key] for key in sorted(self.settings, key=_ORDER.index)}))
        for key, comment in self._comments.items():
            if comment and key in self.settings:
                file.comment_above(key, _wrapped(comment))
        for section in (("fields",), ("detail", "fields")):
            for field in file.keys(section):
                example = textwrap.shorten(self.examples.get(field, ""), 70, placeholder="…")
                if example.strip("…") and field != "url":
                    file.comment_beside((*section, field), example)
        return comment_lines([line for each in self.warnings for line in _wrapped(f"Check: {each}")]) + file.text()


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, break_long_words=False)


def _name_for(url: str) -> str:
    """The institution and the page, as one university often has several lists."""
    parts = urlsplit(url)
    labels = [label for label in (parts.hostname or "").split(".")[:-1] if not _HOST_FILLER.fullmatch(label)]
    site = [label for label in labels if not label.isdigit()][-1:]
    page = re.findall(
        r"[^\W_]+", re.sub(r"(?:/index)?(?:\.\w+)+$", "", unquote(parts.path)).lower().strip("/").split("/")[-1]
    )
    return "-".join([*site, *page])[:60].strip("-") or "courses"
