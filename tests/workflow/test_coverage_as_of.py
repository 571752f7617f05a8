"""A total that adds up each source's stored counts says how old they are."""

import pytest

pytestmark = pytest.mark.slow

AS_OF = "As of each source's last run (the oldest on "


def test_only_a_total_that_may_miss_an_edit_says_what_it_is_as_of(team):
    team.catalogue_holds("MSc Law")
    team.site_lists("MSc Law")
    team.run()
    assert all(AS_OF not in team.intake(report).out for report in ("coverage", "digest"))

    for number in range(20):
        team.add_source(f"college{number}")

    assert all(AS_OF in team.intake(report).out for report in ("coverage", "digest"))
    assert AS_OF not in team.intake("coverage", "northfield").out
