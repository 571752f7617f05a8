"""What Confirm writes into a team's own collection is what the site said."""

from datetime import UTC, datetime

import pytest

from tests.support.catalogues import FIELDS, course, run_with, titled, use_courses
from tests.support.team import NEXT_YEAR

TABLE = [
    ("£18,000 per year", "£19,500", "£19,500 per year"),
    ("£18,000 per year", "£55,500 for 3 years", "£18,500 per year"),
    ("£18,000 per year", "£925 per 20 credits", "£925 per 20 credits"),
    ("£18,000", "SAR 90,000", "SAR 90,000"),
    ("£18,000", "₪90,000", "₪90,000"),
    ("£9,535 (Home)", "International: £25,000", "International: £25,000"),
    ("£9,535 (Home)", "UK £9,790; Overseas £25,000", "£9,790 (Home)"),
    (18000, "£19,500 per year. £50 application fee", 19500),
    (18000, "Fees to be confirmed. £2,000 deposit required", 18000),
    (18000, "£50 application fee", 18000),
    (18000, "Home: £9,535 International: TBC", 18000),
    (18000, "₹19,50,000", 18000),
    (18000, "£750 per month", 18000),
    (18000, "US$1.2m", 18000),
]
STEADY = [f"MSc {subject}" for subject in ("Optics", "Botany", "Logic", "Ethics", "Acoustics", "Zoology")]


def confirm_all(team):
    for finding in team.findings():
        assert not team.decide(finding, "confirm").skipped


@pytest.mark.slow
@pytest.mark.parametrize(("stored", "site", "written"), TABLE)
def test_a_fee_is_written_in_the_stored_form_only_if_it_is_in_the_stored_units(team, stored, site, written):
    use_courses(team, *STEADY, course("MA Law", fees={"intl": stored}))
    listed = [*({"name": name, "fee": "£18,000"} for name in STEADY), {"name": "MA Law", "fee": site}]
    run_with(team, *listed)
    confirm_all(team)
    assert titled(team, "MA Law")["fees"]["intl"] == written
    run_with(team, *listed)
    assert team.asked() == []


@pytest.mark.parametrize(("usual", "written"), [("per month", 750), ("per year", 700)])
def test_a_stored_number_is_in_the_units_of_most_of_the_sources_fees(team, usual, written):
    use_courses(team, *STEADY, course("MA Law", fees={"intl": 700}))
    others = ({"name": name, "fee": f"£18,000 {usual}"} for name in STEADY)
    run_with(team, *others, {"name": "MA Law", "fee": "£750 per month"})
    confirm_all(team)
    assert titled(team, "MA Law")["fees"]["intl"] == written


@pytest.mark.parametrize(("site", "written"), [("twenty-one months", 21), ("1 day a week", 12), ("up to 2 years", 12)])
def test_a_number_of_months_is_the_sites_length(team, site, written):
    use_courses(team, course("MA Law", months=12), fields=FIELDS | {"duration": "months"}, duration_unit="months")
    team.add_source(fields={"name": "h3", "intake": ".start", "duration": ".fee"})
    run_with(team, {"name": "MA Law", "fee": site})
    confirm_all(team)
    assert titled(team, "MA Law")["months"] == written


@pytest.mark.parametrize(("month", "day", "hour"), [(9, 30, 10), (8, 31, 14), (8, 31, 22)])
def test_a_stored_moment_is_read_in_the_month_that_the_team_meant(team, month, day, hour):
    use_courses(team, course("MA Law", intake=datetime(NEXT_YEAR, month, day, hour, tzinfo=UTC)))
    run_with(team, "MA Law")
    assert team.asked() == []


def test_the_default_collection_gets_the_value_and_not_the_sentence(team):
    team.declare_fields("deadline: {kind: date}")
    team.catalogue_holds({"name": "MA Law", "deadline": f"30 June {NEXT_YEAR}"})
    team.add_source(fields={"name": "h3", "intake": ".start", "deadline": ".fee"})
    run_with(team, {"name": "MA Law", "fee": f"Apply by Jul 31st, {NEXT_YEAR}"})
    confirm_all(team)
    assert team.stored("MA Law")["deadline"] == f"31 July {NEXT_YEAR}"
