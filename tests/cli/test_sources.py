"""Learning, mending and onboarding sources in a terminal."""

import pytest
from openpyxl import load_workbook

from tests.support.courses import make_courses, show
from tests.support.faults import refused
from tests.support.team import course_names

COURSES = make_courses()
ITEM = "<li><h3>{name}</h3><span class='near'>£{home}</span><span class='far'>£{fee}</span></li>"


@pytest.fixture
def mapped(team):
    """The team's own collection, in which universities go by numbers."""
    documents = [{"uni": uni, "title": one.name, "cost": one.fee} for uni in (7, 8) for one in COURSES[1:]]
    team.use_collection(documents, fields={"source": "uni", "name": "title", "fee": "cost"})
    show(team.university, COURSES, item=ITEM)
    show(team.university, COURSES, item="<li><h3>{name}</h3><span>Fee: £{home}</span></li>", at="/other/")


@pytest.mark.slow
def test_a_sheet_of_sites_is_drafted_sorted_resumed_and_added(team, mapped):
    url = team.university.url
    rows = [f"North/field,{url('/courses/')},7,0", f"Southfield,{url('/other/')},8,0", f"Westfield,{url('/gone/')},9,0"]
    (team.folder / "sites.csv").write_text("\n".join(["University,URL,Catalogue value,delay", *rows]))

    first = team.json("source", "onboard", "sites.csv", "--every", "7 days")
    assert [row["status"] for row in first] == ["ready", "check", "cannot"]
    assert first[0]["fields"] == {"fee": "agrees with 15 of 15"}
    assert "Fee: left out" in first[1]["reason"]
    book = load_workbook(team.folder / "sites-drafts" / "report.xlsx")
    assert [sheet["A2"].value for sheet in book] == ["North/field", "Southfield", "Westfield"]
    assert team.source_names() == []

    team.university.requests.clear()
    assert team.json("source", "onboard", "sites.csv", "--every", "7 days") == first
    assert team.university.paths == ["/gone/"]

    team.intake("source", "add", "--only-new", "sites-drafts/ready")
    assert team.source("North/field").every == "7 days"
    assert team.run("North/field").counts == {"new": 1, "deleted": 0, "modified": 0, "matched": 15}

    draft = team.folder / first[1]["file"]
    draft.write_text(edited := draft.read_text() + "# Mine\n")
    assert "Your edited file is now" in team.intake("source", "onboard", "sites.csv", "--every", "daily").err
    assert [file.read_text() for file in (team.folder / "sites-drafts" / "edited").iterdir()] == [edited]
    assert "daily" in draft.read_text()


@pytest.mark.slow
def test_a_source_is_learnt_mended_and_restored(team, mapped):
    address = team.university.url("/courses/")
    draft = team.intake("source", "detect", address, "--name", "northfield", "--catalogue-value", "7").out
    assert "# agrees with 15 of 15" in draft
    assert "# Trial: 15 courses: 15 agree, 1 new course on the list." in draft
    (team.folder / "source.yml").write_text(draft + "delay: 0\n")
    team.intake("source", "add", "source.yml")
    team.run()
    show(team.university, COURSES, item="<tr><td>{name}</td><td class='x'>{fee}</td></tr>", around="<table>{}</table>")

    (team.folder / "source.yml").write_text(team.intake("source", "repair", "northfield").out)
    assert team.run().status == "failed"
    team.intake("source", "add", "source.yml")
    assert team.run().counts["matched"] == 15
    team.intake("source", "restore", "northfield")
    assert ".far" in team.source("northfield").text


def test_two_sources_cannot_share_a_catalogue_value(team, mapped):
    team.add_source("one", catalogue_value="7")
    for name, settings in (("two", {"catalogue_value": "7"}), ("7", {})):
        with refused("belongs to “one”"):
            team.add_source(name, **settings)


@pytest.mark.parametrize(
    ("second", "problem"), [("name: two\ncatalogue_value: 7", "belongs to “one”"), ("name: One", "only in case")]
)
def test_two_sources_in_one_file_cannot_share_a_name_or_a_catalogue_value(team, mapped, second, problem):
    rest = "\nurl: https://northfield.example/\nitem: li\nfields: {name: a}\n"
    (team.folder / "two.yml").write_text(f"name: one\ncatalogue_value: 7{rest}---\n{second}{rest}")

    assert problem in team.intake("source", "add", "two.yml", status=2).err
    assert team.source_names() == ["one"]


def test_a_file_of_many_sources_is_tested_a_line_each(team):
    team.site_lists("MSc Law")
    (team.folder / "all.yml").write_text(team.source_file() + "---\n" + team.source_file("gone"))

    report = team.json("source", "test", "all.yml", status=1)

    assert [(one["source"], one["status"]) for one in report] == [("northfield", "ok"), ("gone", "failed")]


@pytest.mark.parametrize(
    ("sheet", "complaint"),
    [
        ("title,page\na,b", "needs a column"),
        ("name,url\n", "no sources"),
        ("name,url\n,{site}a", "no name in row 2"),
        ("name,url\nA,{site}a\na,{site}b", "both row 2 and row 3"),
        ("name,url\nLeeds, University of,{site}a\nB,{site}b", "more cells in row 2"),
    ],
)
def test_a_faulty_sheet_is_refused_before_any_site_is_read(team, sheet, complaint):
    team.write("sites.csv", sheet.format(site=team.university.url()))

    assert complaint in team.refusal("source", "onboard", "sites.csv")
    assert team.university.requests == []


def test_a_test_says_why_the_rows_past_its_sample_lack_values(team):
    names = course_names(7)
    team.site_lists(*names)
    for name in names:
        team.university["/course/" + "-".join(name.lower().split())] = f"<h1>{name}</h1><p class='cost'>£9,000</p>"
    assert "only the first few" not in team.intake("source", "test", "northfield").err

    team.add_source(fields={"name": "h3", "url": "a::attr(href)"}, detail={"fields": {"fee": ".cost"}})
    tested = team.intake("source", "test", "northfield")

    assert tested.out.count("£9,000") == 5
    assert "only the first few detail pages" in tested.err


def test_testing_an_empty_folder_says_that_it_is_empty(team):
    (team.folder / "check").mkdir()

    assert "no .yml file in the folder check" in team.intake("source", "test", "check", status=2).err
