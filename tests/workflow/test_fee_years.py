"""What is written when a site gives a month alone, and its fees name their years."""

import io
from datetime import date

from openpyxl import load_workbook

from tests.support.team import NEXT_YEAR, SOURCE

THIS_ENTRY, NEXT_ENTRY = (f"{year}/{(year + 1) % 100}" for year in (NEXT_YEAR, NEXT_YEAR + 1))


def fees_by_year(team):
    return {document["intake_year"]: document.get("fee") for document in team.active()}


def confirm_all(team):
    team.run()
    for finding in team.findings():
        team.decide(finding, "confirm")
    team.run()
    assert team.asked() == []


def test_next_years_fee_goes_on_a_copy(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£18,000"})
    team.site_lists({"name": "MSc Law", "intake": "September", "fee": f"£18,900 ({NEXT_ENTRY} entry)"})
    confirm_all(team)
    assert fees_by_year(team) == {NEXT_YEAR: "£18,000", NEXT_YEAR + 1: "£18,900"}


def test_two_years_fees_each_go_to_their_own_intake(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£18,000"})
    team.site_lists({"name": "MSc Law", "intake": "September", "fee": f"{THIS_ENTRY}: £18,200; {NEXT_ENTRY}: £18,900"})
    confirm_all(team)
    assert fees_by_year(team) == {NEXT_YEAR: "£18,200", NEXT_YEAR + 1: "£18,900"}


def test_a_site_with_no_intakes_changes_only_the_year_that_its_fee_names(team):
    team.catalogue_holds(*({"name": "MSc Law", "fee": "£18,000", "intake_year": NEXT_YEAR + n} for n in (0, 1)))
    team.site_lists({"name": "MSc Law", "intake": "", "fee": f"£18,900 ({NEXT_ENTRY})"})
    confirm_all(team)
    assert fees_by_year(team) == {NEXT_YEAR: "£18,000", NEXT_YEAR + 1: "£18,900"}


def test_a_catalogue_of_months_alone_takes_the_fee_and_new_courses(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£18,000", "intake_year": None})
    team.site_lists(
        *({"name": name, "intake": "September", "fee": f"£18,900 ({THIS_ENTRY})"} for name in ("MSc Law", "BA Art"))
    )
    confirm_all(team)
    assert (len(team.active()), fees_by_year(team).keys()) == (2, {None})
    assert team.stored("MSc Law")["fee"] == "£18,900"


def test_a_missing_year_can_be_typed_into_the_workbook(team):
    team.catalogue_holds("MSc Law")
    team.site_lists("MSc Law", {"name": "BA Welsh", "intake": "May"})
    team.intake("run", SOURCE, "--xlsx", "run.xlsx")
    book = load_workbook(io.BytesIO((team.folder / "run.xlsx").read_bytes()))
    cells = {header.value: cell for header, cell in zip(book["New"][1], book["New"][2], strict=True)}
    cells["Decision"].value, cells["Intake"].value = "confirm", date(NEXT_YEAR, 5, 1)
    book.save(team.folder / "run.xlsx")

    team.intake("apply", "run.xlsx", "--yes")

    assert team.stored("BA Welsh")["intake_year"] == NEXT_YEAR
