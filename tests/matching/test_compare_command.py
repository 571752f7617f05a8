import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from benchmarks.generate import listings, write_csv
from tests.support.work import has_ended, wait_for_pid

pytestmark = pytest.mark.slow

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


def in_workers(setup=""):
    """The command, with even a small sheet shared between two workers."""
    program = (
        "from bot.cli import comparing; from bot.cli.main import main\n"
        f"comparing.CORES, comparing.ROWS_IN_A_BATCH = 2, 100\n{setup}\nmain()"
    )
    return [sys.executable, "-c", program, "compare", "site.csv", "catalogue.csv"]


@pytest.fixture
def estate(tmp_path, monkeypatch):
    """Some thirty sources, with rows in no order. One is only on the site, and one only in the catalogue."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.chdir(tmp_path)
    for name, columns in zip(("site", "catalogue"), listings(1500, per_source=50), strict=True):
        columns["source"][7] = f"only-{name}"
        write_csv(columns, tmp_path / f"{name}.csv")


@pytest.mark.parametrize("options", [["--json"], []])
def test_workers_print_what_one_process_does(estate, options):
    # A workbook needs every result in one process.
    alone, shared = (
        subprocess.run([*in_workers(), *options, *more], capture_output=True, check=True).stdout
        for more in (["--xlsx", "out.xlsx"], [])
    )
    assert shared == alone


def test_results_are_in_order_and_each_card_points_at_its_own(estate):
    report = json.loads(subprocess.run([*in_workers(), "--json"], capture_output=True, check=True).stdout)
    results = report["results"]
    sections = [{"new": 1, "deleted": 2}.get(result["outcome"], 0) for result in results]
    assert sections == sorted(sections)
    assert sum(report["counts"].values()) == len(results)
    assert {"only-site", "only-catalogue"} <= {card["source"] for card in report["cards"]}
    for card in report["cards"]:
        members = [results[place] for place in card["results"]]
        assert {member["source"] for member in members} == {card["source"]}
        assert "matched" not in {member["outcome"] for member in members}
        assert len(members) > 1 or card["title"].endswith(members[0]["name"])


def test_ctrl_c_ends_a_comparison_and_its_workers(estate, tmp_path):
    endless = (
        "import functools, pathlib; from tests.support.work import note_pid_and_spin as spin\n"
        "run = comparing._WORKERS.run\n"
        "comparing._WORKERS.run = lambda work: run(functools.partial(spin, pathlib.Path('pid')))"
    )
    with subprocess.Popen(in_workers(endless), stderr=subprocess.PIPE, start_new_session=True) as command:
        worker = wait_for_pid(tmp_path / "pid")
        os.killpg(command.pid, signal.SIGINT)
        assert command.wait(timeout=5) == 130

    assert has_ended(worker)
