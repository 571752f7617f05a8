"""Sources and runs from the terminal, through the real command."""

from openpyxl import load_workbook

from tests.support.site import Reply, course_list
from tests.support.team import SEPTEMBER, course_names


def test_a_source_is_added_filled_and_run(team):
    team.university["/northfield/"] = course_list(
        [{"name": "MSc Law", "intake": SEPTEMBER, "fee": "£2"}], next_page="2"
    )
    team.university["/northfield/2"] = course_list([{"name": "MA Art", "intake": SEPTEMBER}])
    (team.folder / "source.yml").write_text(team.source_file(next="a.next::attr(href)", every="7 days"))
    (team.folder / "catalogue.csv").write_text(f"name,intake,fee\nLaw MSc,{SEPTEMBER},£1\nBSc Zoology,{SEPTEMBER},\n")

    team.intake("source", "add", "source.yml")
    assert team.university.requests == []
    team.intake("import", "catalogue.csv", "--source", "northfield")
    report = team.json("run", "northfield", "--xlsx", "run.xlsx")

    assert (report["status"], report["counts"]) == ("ok", {"matched": 0, "modified": 1, "new": 1, "deleted": 1})
    [modified] = [result for result in report["results"] if result["outcome"] == "modified"]
    assert modified["catalogue_id"] == str(team.stored("Law MSc")["_id"])
    assert (modified["key"], modified["changes"]) == ("msc law", {"fee": ["£1", "£2"]})
    assert load_workbook(team.folder / "run.xlsx")["Deleted"].max_row == 2
    [listed] = team.json("source", "list")
    assert (listed["every"], listed["last_status"], listed["open_findings"]) == ("7 days", "ok", 3)


def test_a_held_run_has_no_results_until_its_drop_is_accepted(team):
    team.catalogue_holds(*course_names(20))
    team.site_lists(*course_names(4))

    held = team.json("run", "northfield", status=1)
    accepted = team.intake("run", "northfield", "--accept-drop")

    assert (held["status"], held["results"]) == ("held", [])
    assert "16 deleted" in accepted.out


def test_run_all_reports_every_source_and_fails_if_one_does(team):
    team.site_lists("MSc Law")
    team.site_lists("MA Art", source="southgate")
    team.university["/southgate/"] = Reply("Gone", 404)

    report = team.json("run", "--all", status=1)

    assert [(run["source"], run["status"]) for run in report["runs"]] == [("northfield", "ok"), ("southgate", "failed")]
    assert [result["name"] for result in report["results"]] == ["MSc Law"]


def test_source_test_prints_what_it_read_before_a_failure_and_needs_no_database(team):
    team.university["/northfield/"] = course_list(["MSc Law"], next_page="missing")
    (team.folder / "source.yml").write_text(team.source_file(next="a.next::attr(href)"))

    report = team.json("source", "test", "source.yml", status=1, MONGODB_URI="not an address")

    assert (report["status"], [listing["name"] for listing in report["listings"]]) == ("failed", ["MSc Law"])


def test_a_detected_source_file_reads_the_list(team):
    team.university["/study/"] = course_list([{"name": name, "url": "#"} for name in course_names(12)])

    (team.folder / "found.yml").write_text(team.intake("source", "detect", team.university.url("/study/")).out)

    assert [one["name"] for one in team.json("source", "test", "found.yml")["listings"]] == course_names(12)


def test_bad_input_gets_one_message_that_names_the_cause(team):
    team.add_source()
    (team.folder / "bad.yml").write_text(
        team.source_file("good") + "---\n" + team.source_file("bad", every="now and then")
    )

    unknown = team.intake("run", "nortfield", status=2)
    bad = team.intake("source", "add", "bad.yml", status=2)

    assert (unknown.out, "Did you mean “northfield”?" in unknown.err) == ("", True)
    assert "Source bad: every:" in bad.err
    assert team.source_names() == ["northfield"]


def test_removing_a_source_closes_its_findings_and_keeps_its_listings(team):
    team.catalogue_holds("MA Art")
    team.site_lists("MSc Law")
    team.run()

    team.intake("source", "remove", "northfield")

    assert (team.source_names(), team.asked(), len(team.active())) == ([], [], 1)
