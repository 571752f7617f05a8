"""A team's own fields, added by declaration alone."""

import io
import json
import re
from datetime import UTC, datetime

import pytest
from bson import Decimal128, encode
from openpyxl import load_workbook

from tests.support.catalogues import FIELDS, course, documents, use_courses
from tests.support.team import NEXT_YEAR, SEPTEMBER, SOURCE, course_names

DECLARED = """\
level: {kind: text}
languages: {kind: words}
brochure: {kind: link}
home_fee: {kind: money, audience: home}
deadline: {kind: date, label: Application deadline}
ielts: {kind: number, label: IELTS}
placement: {kind: duration, unit: weeks}
graduation: {kind: intake}
scholarship: {kind: flag}
"""
# (what the document holds, what the page says, what is then written)
VALUES = {
    "level": ("Undergraduate", "Postgraduate taught", "Postgraduate taught"),
    "languages": (["English"], "English, Welsh", ["English", "Welsh"]),
    "brochure": ("https://a.example/1.pdf", "https://a.example/2.pdf", "https://a.example/2.pdf"),
    "home_fee": (Decimal128("9000"), "Home: £9,500; International: £18,000", Decimal128("9500.00")),
    "deadline": (
        datetime(NEXT_YEAR, 6, 30, 23, 59, tzinfo=UTC),
        f"Apply by 31 July {NEXT_YEAR}",
        datetime(NEXT_YEAR, 7, 31, 23, 59, tzinfo=UTC),
    ),
    "ielts": (6.0, "6.5 overall, with 6.0 in each part", 6.5),
    "placement": (12, "6 months", 26),
    "graduation": (f"Jul {NEXT_YEAR + 1}", f"December {NEXT_YEAR + 1}", f"Dec {NEXT_YEAR + 1}"),
    "scholarship": (False, "Yes", True),
}
LABELS = {name: name.replace("_", " ").capitalize() for name in VALUES} | {
    "deadline": "Application deadline",
    "ielts": "IELTS",
}
ON_THE_PAGE = {name: page for name, (_, page, _) in VALUES.items()}


@pytest.fixture
def declared(team):
    team.declare_fields(DECLARED)


def site_shows(team, values, names=("MSc Law",)):
    facts = "".join(
        f'<a class="{field}" href="{text}">Download</a>' if field == "brochure" else f'<p class="{field}">{text}</p>'
        for field, text in values.items()
    )
    items = (f'<li class="course"><h3>{name}</h3><p class="start">{SEPTEMBER}</p>{facts}</li>' for name in names)
    team.university[f"/{SOURCE}/"] = "".join(items)
    team.add_source(fields={"name": "h3", "intake": ".start"} | {field: f".{field}" for field in VALUES})


def test_there_is_a_field_of_every_kind_here(team):
    team.write("fields.yml", "ielts: {kind: score}")
    offered = team.refusal("history", INTAKE_FIELDS="fields.yml").partition("Use one of")[2]
    assert set(re.findall(r"kind: (\w+)", DECLARED)) == set(re.findall(r"\w+", offered))


@pytest.mark.slow
@pytest.mark.parametrize("field", VALUES)
def test_a_field_goes_from_a_page_to_a_card_a_mapped_document_and_undo(team, declared, local_slack, field):
    stored, page, written = VALUES[field]
    use_courses(team, course("MSc Law", about={field: stored}), fields=FIELDS | {field: f"about.{field}"})
    [before] = documents(team)
    site_shows(team, ON_THE_PAGE)

    with team.serving(local_slack) as bot:
        bot.run()
        card = bot.card("MSc Law")
        assert LABELS[field] in card and page.removeprefix("https://") in card
        assert f"Confirm sets {LABELS[field]} to".lower() in card.visible.lower()
        bot.click("Confirm", "MSc Law")
        assert encode(documents(team)[0]) == encode(before | {"about": {field: written}})
        assert (team.run().opened, team.asked()) == ({}, [])
        bot.click("Undo", "MSc Law")

    assert encode(documents(team)[0]) == encode(before)
    sheet = load_workbook(io.BytesIO(local_slack.files()[0].data))["Modified"]
    row = {header.value: cell.value for header, cell in zip(sheet[1], sheet[2], strict=True)}
    assert row[f"{LABELS[field]} (site)"] and f"sets {LABELS[field]} to".lower() in row["Confirm will"].lower()


@pytest.mark.slow
def test_they_are_imported_compared_explained_and_exported(team, declared):
    headers = "Course,Start date,Fee,Home fee,Application deadline,IELTS score"
    (team.folder / "old.csv").write_text(f"{headers}\nMSc Law,{SEPTEMBER},18000,9000,30/06/{NEXT_YEAR},6.0\n")
    (team.folder / "new.csv").write_text(f"{headers}\nMSc Law,{SEPTEMBER},18000,9000,June 30 {NEXT_YEAR},6.5\n")
    site_shows(team, {"ielts": "7"})

    [result] = team.json("compare", "new.csv", "old.csv")["results"]
    team.intake("import", "old.csv", "--source", SOURCE)
    team.accept(team.run())
    team.intake("export", "out.json")

    assert result["changes"] == {"ielts": ["6.0", "6.5"]}
    assert "IELTS: 6.0 → 7" in team.intake("why", "MSc Law").out
    [exported] = json.loads((team.folder / "out.json").read_text())
    assert [exported[name] for name in ("fee", "home_fee", "deadline")] == ["18000", "9000", f"{NEXT_YEAR}-06-30"]


def test_a_declared_field_that_goes_blank_holds_the_run(team, declared):
    site_shows(team, {"ielts": "6.5"}, course_names(10))
    assert team.run().status == "ok"
    site_shows(team, {}, course_names(10))

    run = team.run()

    assert run.status == "held" and "ielts is blank in 10 of 10" in run.reasons[0].lower()


def test_tracking_a_new_field_brings_no_rejected_listing_back(team, declared):
    site_shows(team, {})
    team.run()
    team.decide("MSc Law", "reject")
    site_shows(team, {"ielts": "6.5"})

    assert (team.run().status, team.asked()) == ("ok", [])


def test_a_source_whose_field_is_no_longer_declared_fails_and_says_why(team, declared):
    site_shows(team, ON_THE_PAGE)
    team.restart(INTAKE_FIELDS=None)

    run = team.run()

    assert run.status == "failed" and "must be declared in INTAKE_FIELDS" in run.reasons[0]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("ielts: {kind: score}", "line 2: ielts: there is no kind `score`. Use one of text, words"),
        ("ielts:\n  label: IELTS\n  kind: numbr", "line 4: ielts: there is no kind `numbr`"),
        ("ielts: {label: IELTS}", "line 2: ielts: it needs a `kind`"),
        ("ielts: number", "line 2: ielts: expected settings"),
        ("ielts: {kind: number, period: year}", "line 2: ielts: a number field has no setting `period`"),
        ("fee: {period: annum}", "line 2: fee: `annum` is not a known period"),
        ("fee: {kind: text}", "line 2: fee: it is built in, and its kind is always money"),
        ("Home Fee: {kind: money}", "line 2: Home Fee: a name has up to 40 small letters"),
        ("active: {kind: flag}", "line 2: active: this name already has a meaning"),
        (
            "price: {kind: money, label: Fee}",
            "line 2: price: a sheet could not tell its name or label from those of fee",
        ),
        ("level: {kind: words}", "line 2: `level` is given twice"),
        ("ielts: {kind: number", "not valid YAML at line"),
    ],
)
def test_a_bad_declaration_names_the_line_and_the_fault(terminal, line, fault):
    terminal.write("fields.yml", f"level: {{kind: text}}\n{line}\n")

    refusal = terminal.refusal("history", INTAKE_FIELDS="fields.yml")

    assert refusal.startswith("INTAKE_FIELDS: fields.yml") and fault in refusal
