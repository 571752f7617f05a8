"""Only tests/support reaches inside the product, so that moving a module breaks no test."""

import re
from pathlib import Path

TESTS = Path(__file__).parent
PRODUCT = r"(?:bot|matching|scraping|storage)\b"
INSIDE = re.compile(rf"^\s*(?:from|import) {PRODUCT}|(?:setattr|patch)\(\"{PRODUCT}|\.(?:new_)?context\b", re.MULTILINE)

EXCEPTIONS = {
    "Tools that are tested by themselves": (
        "matching/test_lazy.py",
        "scraping/test_editing.py",
        "scraping/test_json_tree.py",
        "scraping/test_workers.py",
        "slack/test_pacing.py",
        "storage/test_book.py",
        "storage/test_leases.py",
        "storage/test_workbook.py",
    ),
    "Cases that no server on loopback can make": (
        "scraping/test_addresses.py",
        "slack/test_safeguards.py",
        "storage/test_outages.py",
    ),
    "Page reading, which has yet to go through tests/support/scraping.py": (
        "scraping/sheets/test_descriptors.py",
        "scraping/test_absolute_paths.py",
    ),
}


def test_no_other_test_imports_or_patches_the_product():
    excepted = {file for patterns in EXCEPTIONS.values() for pattern in patterns for file in TESTS.glob(pattern)}
    files = {*TESTS.rglob("test_*.py"), *TESTS.rglob("conftest.py")} - excepted

    assert sorted(str(file.relative_to(TESTS)) for file in files if INSIDE.search(file.read_text("utf-8"))) == []
