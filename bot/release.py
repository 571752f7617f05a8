"""Tells this code from any other release's, so that work which was kept is never reused after an upgrade."""

import sys
from functools import cache
from hashlib import blake2b
from pathlib import Path

PACKAGES = ("bot", "matching", "scraping", "storage")


@cache
def code_digest() -> str:
    """Of our own code, and of the versions of Python and of every library."""
    libraries = {library.name for folder in sys.path for library in Path(folder).glob("*.dist-info")}
    digest, root = blake2b(f"{sys.version} {sorted(libraries)}".encode(), digest_size=10), Path(__file__).parents[1]
    for package in PACKAGES:
        for path in sorted((root / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
