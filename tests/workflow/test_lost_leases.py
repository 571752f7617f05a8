"""A run that loses its source's lease is taken up again."""

from tests.support.team import SOURCE, course_names
from tests.support.traffic import before_first_write

NAMES = course_names(8)


def site_raises(team, number):
    fees = ["£9,500", "£9,300"][:number] + ["£9,000"] * (len(NAMES) - number)
    team.site_lists(*({"name": name, "fee": fee} for name, fee in zip(NAMES, fees, strict=True)))


def test_a_run_whose_lease_goes_during_an_approvals_batch_ends_well_and_writes_once(team):
    team.catalogue_holds(*({"name": name, "fee": "£9,000"} for name in NAMES))
    for number in (0, 1):
        site_raises(team, number)
        team.run()
    team.approve_fee_rises(team.finding(NAMES[0]), 10)
    site_raises(team, 2)

    with before_first_write("decisions", lambda: team.database.leases.delete_one({"_id": f"source:{SOURCE}"})):
        run = team.run()

    assert (run.status, run.deaths, run.approved) == ("ok", 1, 1)
    assert (team.stored(NAMES[1])["fee"], len(team.decisions()), team.asked()) == ("£9,300", 2, [])
