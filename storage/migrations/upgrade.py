"""What a migration works with."""

from collections.abc import Callable
from typing import NamedTuple

from matching.model.rules import Rules
from storage.catalogue.collection import Catalogue
from storage.connection import Handle


class Upgrade(NamedTuple):
    database: Handle
    catalogue: Catalogue
    """Only ever read."""
    rules_in: Callable[[str], Rules]
    """Reads a source's rules from its file."""
