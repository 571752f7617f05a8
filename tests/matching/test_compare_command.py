import json
import subprocess
import sys

import openpyxl
import pytest

SITE = """id,source,name,intake,campus,fee
s1,northfield,MSc Data Science (Full Time),Sep 2031,City,"£18,500"
s2,northfield,BSc (Hons) Biology,Sep 2031,City,
"""
CATALOGUE = """id,source,name,intake,campus,fee
c7,northfield,Data Science MSc - Full Time,September 2031,City,"£18,000"
c9,northfield,BSc Biology,September 2031,City,
"""


@pytest.fixture
def compare(tmp_path):
    def run(*options, site=SITE, catalogue=CATALOGUE):
        (tmp_path / "site.csv").write_text(site, encoding="utf-8")
        (tmp_path / "catalogue.csv").write_text(catalogue, encoding="utf-8")
        command = [
            sys.executable,
            "-c",
            "from bot.cli.main import main; main()",
            "compare",
            "site.csv",
            "catalogue.csv",
        ]
        return subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


def test_json_and_the_workbook_hold_every_outcome(compare, tmp_path):
    report = json.loads(compare("--json", "--xlsx", "out.xlsx").stdout)
    assert (report["status"], report["counts"]) == ("ok", {"matched": 0, "modified": 1, "new": 1, "deleted": 1})
    modified, new, deleted = report["results"]
    assert modified == {
        "outcome": "modified",
        "source": "northfield",
        "name": "MSc Data Science (Full Time)",
        "intake": "September 2031",
        "site_id": "s1",
        "catalogue_id": "c7",
        "key": "full-time msc data science",
        "matched_on": ["name", "intake", "campus"],
        "changes": {"fee": ["£18,000", "£18,500"]},
        "group": None,
    }
    assert [(each["catalogue_id"], each["reason"]) for each in new["suggestions"]] == [("c9", "the site adds 'Hons'")]
    assert (deleted["outcome"], deleted["catalogue_id"]) == ("deleted", "c9")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").sheetnames == [
        "Summary",
        "New",
        "Deleted",
        "Modified",
        "Matched",
    ]


def test_the_tables_show_scraped_text_as_text(compare):
    output = compare(site=SITE + "s3,northfield,[red]Art\x1b[2J,,,\n").stdout
    assert "[red]Art" in output
    assert "\x1b" not in output
    assert output.endswith("0 matched, 1 modified, 2 new, 1 deleted\n")


def test_a_rules_file_changes_how_names_are_read(compare, tmp_path):
    (tmp_path / "rules.yml").write_text("stop_words: [Hons]")
    assert json.loads(compare("--json", "--rules", "rules.yml").stdout)["counts"]["new"] == 0


def test_a_sheet_with_no_source_takes_the_other_sheets_or_is_asked_which(compare):
    site, several = "name\nBSc Biology\n", CATALOGUE + "c10,southfield,BSc Biology,,,\n"
    assert compare(site=site).stdout.endswith("1 matched, 0 modified, 0 new, 1 deleted\n")
    refused = compare(site=site, catalogue=several)
    assert (refused.returncode, '--source "southfield"' in refused.stderr) == (2, True)
    chosen = compare("--source", "southfield", site=site, catalogue=several)
    assert chosen.stdout == "1 matched, 0 modified, 0 new, 0 deleted\n"


def test_the_workbook_never_overwrites_an_input(compare, tmp_path):
    assert compare("--xlsx", "site.csv").returncode == 2
    assert (tmp_path / "site.csv").read_text(encoding="utf-8") == SITE


def test_codes_and_availability_count_only_if_the_catalogue_has_a_column_for_them(compare):
    site = "name,code\nBA Latin (suspended),Q600\n"
    [ignored] = json.loads(compare("--json", site=site, catalogue="name\nBA Latin\n").stdout)["results"]
    catalogue = "name,code,availability\nBA Latin,,open\n"
    [tracked] = json.loads(compare("--json", site=site, catalogue=catalogue).stdout)["results"]
    assert (ignored["outcome"], list(tracked["changes"])) == ("matched", ["code", "availability"])
