"""A database of an earlier release has honest coverage before its first new run."""

import pytest

from tests.migrations.earlier_release import EarlierRelease


@pytest.mark.parametrize("made", ["format_1_several_fields.json", "format_2.json"])
def test_each_open_difference_is_counted_and_asking_changes_no_finding(team, made):
    EarlierRelease(made).restore(team)
    team.restart()
    findings = list(team.database.findings.find())
    about_fees = [each for each in team.findings() if each.source == "eastfield" and "fee" in each.result.changes]

    [fee] = [row for row in team.json("coverage") if (row["source"], row["field"]) == ("eastfield", "fee")]

    assert fee["differs"] >= len(about_fees) > 0
    assert fee["checked_at"] == f"{team.source('eastfield').last_good_at:%Y-%m-%dT%H:%M:%SZ}"
    assert "Changes for eastfield" in team.intake("report", "eastfield", "2020-01-01").out
    assert list(team.database.findings.find()) == findings
