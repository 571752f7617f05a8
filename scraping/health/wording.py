"""The parts of a reason that send someone to the right place."""

from scraping.config.source import Source

LONGEST_EXAMPLE = 60


def with_item(source: Source) -> str:
    return f" with item `{source.item}`" if source.item else ""


def read_from(source: Source, field: str) -> str:
    locator = (source.fields.given() | (source.detail.fields.given() if source.detail else {})).get(field)
    return f" (read from {locator})" if locator else ""


def quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= LONGEST_EXAMPLE else f"“{text[:LONGEST_EXAMPLE]}…”"
