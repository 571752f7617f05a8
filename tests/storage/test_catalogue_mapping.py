"""The mapping file."""

import re
from pathlib import Path

import pytest

from bot.wiring import read_mapping
from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from storage.catalogue.mapping import CatalogueMapping, FieldPaths
from tests.support.catalogues import UNIVERSITY, course, run_with, titled
from tests.support.team import NEXT_YEAR

MANUAL = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text()
EXAMPLE = re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1]


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "catalogue.yml").write_text(text, encoding)
    return read_mapping((tmp_path / "catalogue.yml").read_bytes(), "catalogue.yml")


def test_the_manuals_example_works(team):
    team.use_collection([course("MSc Law", slug="law")], **load(team.folder, EXAMPLE).model_dump(mode="json"))
    run_with(team, {"name": "MSc Law", "intake": f"September {NEXT_YEAR + 1}"}, "MA Dance")

    for finding in team.findings():
        team.decide(finding, "confirm")

    copy, added = titled(team, "MSc Law", intake=f"Sep {NEXT_YEAR + 1}"), titled(team, "MA Dance")
    assert (copy["slug"], copy["blurb"]) == (f"msc-law-september-{NEXT_YEAR + 1}", "All about MSc Law")
    assert (added["uni"], added["reviewed"]) == ({"id": UNIVERSITY}, False)


def test_the_manual_names_every_setting():
    settings = [*CatalogueMapping.model_fields, *FieldPaths.model_fields, *BUILT_IN.names]

    assert [name for name in settings if not re.search(rf"`(fields\.)?{name}[`.]", MANUAL)] == []


def test_a_collection_is_read_only_unless_the_file_says_otherwise(tmp_path):
    assert not load(tmp_path, "collection: courses\nfields: {source: uni, name: title}\nsources:").allow_writes


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert load(tmp_path, EXAMPLE.replace("\n", "\r\n"), encoding) == load(tmp_path, EXAMPLE)


@pytest.mark.parametrize("value", ["000000000000000000000017", "0042", "no", "1e5"])
def test_a_sources_value_is_taken_as_typed(tmp_path, value):
    assert load(tmp_path, EXAMPLE.replace(str(UNIVERSITY), value)).sources == {"northfield": value}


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
        (EXAMPLE, "", "expected lines of the form"),
        (EXAMPLE, "#" * 2_000_001, "larger than 2 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(tmp_path, old, new, cause):
    with pytest.raises(BadInput, match=cause):
        load(tmp_path, EXAMPLE.replace(old, new))
