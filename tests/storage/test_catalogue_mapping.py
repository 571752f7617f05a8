"""The mapping file."""

import re
from pathlib import Path

import pytest

from tests.support.catalogues import SEP, UNIVERSITY, mapping_in, mapping_keys, run_with
from tests.support.team import NEXT_YEAR, SOURCE

MANUAL = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text()
EXAMPLE = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]
MAPPING = f"""collection: courses
allow_writes: true
fields:
  source: uni
  name: courseTitle
  fee: fees.intl
  active: isActive
sources:
  northfield: {UNIVERSITY}
defaults:
  reviewed: false
"""


def test_the_manuals_example_works(team):
    fee = {"amount": 18000, "currency": "GBP", "term": "Annual", "year": NEXT_YEAR}
    intake = {"start": SEP, "open": True, "fee": fee}
    team.database.counters.insert_one({"_id": "courses", "seq": 7})
    team.collection = team.database.courses
    team.collection.insert_one({"_id": 7, "university": SOURCE, "title": "MSc Law", "slug": "law", "intakes": [intake]})
    team.restart(INTAKE_CATALOGUE=str(team.write("catalogue.yml", f"{EXAMPLE}allow_writes: true")))
    run_with(team, {"name": "MSc Law", "intake": f"September {NEXT_YEAR + 1}", "fee": "£19,000 per year"}, "MA Dance")

    for finding in team.findings():
        team.decide(finding, "confirm")

    law, dance = team.collection.find().sort("_id")
    next_fee = fee | {"amount": 19000, "year": NEXT_YEAR + 1}
    assert law["intakes"] == [intake, {"start": f"Sep {NEXT_YEAR + 1}", "open": True, "fee": next_fee}]
    assert (dance["_id"], dance["slug"], dance["university"]) == (8, "ma-dance", SOURCE)


def test_the_manual_names_every_setting():
    assert [name for name in mapping_keys() if not re.search(rf"`(fields\.)?{name}[`.]", MANUAL)] == []


def test_a_collection_is_read_only_unless_the_file_says_otherwise():
    assert not mapping_in("collection: courses\nfields: {source: uni, name: title}\nsources:")["allow_writes"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    assert mapping_in(MAPPING.replace("\n", "\r\n").encode(encoding)) == mapping_in(MAPPING)


@pytest.mark.parametrize("value", ["000000000000000000000017", "0042", "no", "1e5"])
def test_a_sources_value_is_taken_as_typed(value):
    assert mapping_in(MAPPING.replace(str(UNIVERSITY), value))["sources"] == {"northfield": value}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("fee:", "fees:", "fields.fees: there is no such field"),
        ("  name: courseTitle\n", "", "fields.name: it is required"),
        ("  active: isActive\n", "", "allow_writes needs fields.active"),
        ("collection: courses", "collection: courses\nallow_writes: false", "line 3: `allow_writes` is given twice"),
        ("fees.intl", "uni", "uni is named for two fields"),
        ("fees.intl", "$where", "fields.fee: MongoDB does not allow that name"),
        ("sources:", f"sources:\n  southfield: {UNIVERSITY}", "two sources have the same value"),
        ("reviewed: false", "added: 2027-09-01", "a date needs a time"),
        ("reviewed: false", "a: &a [1, *a]", "nested more than"),
        ("reviewed: false", "a: " + "[" * 5000, "nested more than"),
        ("  source:", " source:", "not valid YAML at line 5"),
        (MAPPING, "", "expected lines of the form"),
        (MAPPING, "#" * 2_000_001, "larger than 2 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(terminal, old, new, cause):
    terminal.write("catalogue.yml", MAPPING.replace(old, new))

    assert cause in terminal.refusal("history", INTAKE_CATALOGUE="catalogue.yml")
