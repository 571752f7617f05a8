"""`intake demo`, in the terminal and in Slack."""

import re
import signal

import pytest
from openpyxl import load_workbook

from tests.support.team import FIRST

pytestmark = pytest.mark.slow


def test_the_demo_shrinks_its_queue_leaves_a_workbook_and_touches_no_real_database(team):
    shown = team.intake("demo").out

    first, second = map(int, re.findall(r"The queue: (\d+) finding", shown))
    assert first > second > 0
    assert re.search(r"From the table at \S+/fees: International Law .* £17,950", shown)
    assert "Modified" in load_workbook(team.folder / "intake-demo.xlsx").sheetnames
    assert (team.active(), team.source_names()) == ([], [])


def test_with_tokens_the_demo_posts_to_slack_and_waits_for_clicks(team, local_slack):
    with team.start("demo", **local_slack.env) as demo:
        try:
            card = local_slack.wait_for(lambda: [m for m in local_slack.messages() if "Robotics" in m], timeout=90)[0]
            local_slack.user(FIRST).click("Confirm", card, near="Robotics")
            local_slack.wait_for(lambda: "Confirmed" in card)
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
