"""Tells a page that broke off part-way. A server that fails while writing one can still call its reply whole."""

import csv
import io
import re
from collections import Counter

_DOCUMENT = re.compile(r"<(?:!doctype html|html|body)\b", re.IGNORECASE)
_END = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
# HTML lets a page leave out many end tags, those of `html` and `body` among them, but never these.
_CONTAINER = re.compile(r"<(/?)(div|ul|ol|dl|table|main|section|article|select|script)\b", re.IGNORECASE)
_LAST_CHARACTERS = 20_000


def html_is_cut_off(text: str) -> bool:
    if _END.search(text):
        return False
    if re.match(r"</?[a-zA-Z][^>]*\Z", text[text.rfind("<") :]):
        return True
    tags = Counter((name.lower(), slash) for slash, name in _CONTAINER.findall(text))
    return bool(_DOCUMENT.search(text)) and any(tags[name, ""] > tags[name, "/"] for name, _ in tags)


def csv_is_cut_off(text: str) -> bool:
    """The last line is unfinished, and has fewer cells than the lines above it, which all have as many."""
    if text.endswith(("\n", "\r")) or text.lstrip().startswith(("[", "{")):
        return False
    lines = text[-_LAST_CHARACTERS:].partition("\n")[2]
    for separator in ",;\t|":
        widths = [len(row) for row in csv.reader(io.StringIO(lines, newline=""), delimiter=separator)]
        if len(widths) > 3 and len(set(widths[:-1])) == 1 and widths[-1] < widths[0]:
            return True
    return False
