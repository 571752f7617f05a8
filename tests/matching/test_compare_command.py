import json
import signal

import openpyxl
import psutil
import pytest

from benchmarks.generate import listings, strangers, write_csv
from tests.support.faults import limit
from tests.support.work import has_ended

SITE = """id,source,name,intake,campus,fee
s1,northfield,MSc Data Science (Full Time),Sep 2031,City,"£18,500"
s2,northfield,BSc (Hons) Biology,Sep 2031,City,
"""
CATALOGUE = """id,source,name,intake,campus,fee
c7,northfield,Data Science MSc - Full Time,September 2031,City,"£18,000"
c9,northfield,BSc Biology,September 2031,City,
"""


@pytest.fixture
def compare(terminal):
    def run(*options, site=SITE, catalogue=CATALOGUE, status=0):
        terminal.write("site.csv", site)
        terminal.write("catalogue.csv", catalogue)
        return terminal.intake("compare", "site.csv", "catalogue.csv", *options, status=status)

    return run


def test_json_and_the_workbook_hold_every_outcome(compare, tmp_path):
    report = json.loads(compare("--json", "--xlsx", "out.xlsx").out)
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
    output = compare(site=SITE + "s3,northfield,[red]Art\x1b[2J,,,\n").out
    assert "[red]Art" in output
    assert "\x1b" not in output
    assert output.endswith("0 matched, 1 modified, 2 new, 1 deleted\n")


def test_a_rules_file_changes_how_names_are_read(compare, tmp_path):
    (tmp_path / "rules.yml").write_text("stop_words: [Hons]")
    assert json.loads(compare("--json", "--rules", "rules.yml").out)["counts"]["new"] == 0


def test_a_sheet_with_no_source_takes_the_other_sheets_or_is_asked_which(compare):
    site, several = "name\nBSc Biology\n", CATALOGUE + "c10,southfield,BSc Biology,,,\n"
    assert compare(site=site).out.endswith("1 matched, 0 modified, 0 new, 1 deleted\n")
    refused = compare(site=site, catalogue=several, status=2)
    assert '--source "southfield"' in refused.err
    chosen = compare("--source", "southfield", site=site, catalogue=several)
    assert chosen.out == "1 matched, 0 modified, 0 new, 0 deleted\n"


def test_the_workbook_never_overwrites_an_input(compare, tmp_path):
    compare("--xlsx", "site.csv", status=2)
    assert (tmp_path / "site.csv").read_text(encoding="utf-8") == SITE


def test_codes_and_availability_count_only_if_the_catalogue_has_a_column_for_them(compare):
    site = "name,code\nBA Latin (suspended),Q600\n"
    [ignored] = json.loads(compare("--json", site=site, catalogue="name\nBA Latin\n").out)["results"]
    catalogue = "name,code,availability\nBA Latin,,open\n"
    [tracked] = json.loads(compare("--json", site=site, catalogue=catalogue).out)["results"]
    assert (ignored["outcome"], list(tracked["changes"])) == ("matched", ["code", "availability"])


def write_sheets(folder, site, catalogue, padding=0):
    """A column that is not read can make the files large enough for workers."""
    for name, columns in (("site", site), ("catalogue", catalogue)):
        write_csv(columns | {"remarks": ["x" * padding] * len(columns["id"])}, folder / f"{name}.csv")
    return "compare", "site.csv", "catalogue.csv"


def estate():
    """Some thirty sources, with rows in no order. One is only on the site, and one only in the catalogue."""
    site, catalogue = listings(1500, per_source=50)
    site["source"][7], catalogue["source"][7] = "only-site", "only-catalogue"
    return site, catalogue


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--json"], []])
def test_workers_print_what_one_process_does(terminal, tmp_path, options):
    alone = terminal.intake(*write_sheets(tmp_path, *estate()), *options)
    with limit("rows in a batch of compare", 300):
        assert terminal.intake(*write_sheets(tmp_path, *estate(), padding=1400), *options) == alone


def test_identical_pairs_are_printed_as_any_others_are(compare):
    site = "id,name,intake,campus\ns1,BA Law,Sep 2031; Jan 2032,City\ns2,BA Art,,\n"
    catalogue = "id,name,intake,campus,aliases\nc1,Art BA,,City,{}\nc2,BA Law,Jan 2032; 09/2031,City,{}\n"
    on_columns, as_objects = (
        compare("--json", site=site, catalogue=catalogue.format(*aliases)).out for aliases in (("", ""), ("X", "Y"))
    )
    assert on_columns == as_objects
    assert json.loads(on_columns)["counts"]["matched"] == 3


@pytest.mark.slow
def test_results_are_in_order_and_each_card_points_at_its_own(terminal, tmp_path):
    with limit("rows in a batch of compare", 1000):
        report = terminal.json(*write_sheets(tmp_path, *estate()))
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


@pytest.mark.slow
def test_ctrl_c_ends_a_comparison_and_its_workers(terminal, tmp_path):
    with terminal.start(*write_sheets(tmp_path, *strangers(5_000), padding=400)) as command:
        assert "Read 5,000 rows" in command.stderr.readline()
        workers = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=30) == 130

    assert workers
    assert all(has_ended(worker.pid) for worker in workers)
