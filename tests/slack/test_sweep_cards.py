"""Which cards follow `/intake run all` when its sources have more findings than a thread holds."""

from contextlib import nullcontext

import pytest
from pymongo import MongoClient, monitoring

from bot.wiring import open_context
from bot.workflow.outbox.messages import Asker
from bot.workflow.runs.requests import request_sweep
from bot.workflow.runs.scheduler import Scheduler
from tests.support.operations import CHANNEL
from tests.support.team import FIRST, course_names


@pytest.fixture
def three_busy_sources(team):
    """Each has eight new courses, and the last also has a fee that fell to nothing."""
    for name, fee in (("a", "£9,000"), ("b", "£9,000"), ("c", "£0")):
        team.catalogue_holds({"name": "BA Welsh", "fee": "£9,000"}, source=name)
        team.site_lists({"name": "BA Welsh", "fee": fee}, *course_names(8), source=name)


def test_the_last_sources_caution_comes_first_and_the_rest_are_counted(three_busy_sources, bot):
    summary = bot.run("all")

    first, *_, last = bot.slack.thread(summary)
    assert first.visible.index("BA Welsh") < first.visible.index("MSc")
    assert "And 7 more findings" in last


class FindingReads(monitoring.CommandListener):
    def __init__(self):
        self.queries = []

    def started(self, event):
        if event.command.get("find") == "findings":
            self.queries.append(event.command["filter"])
        elif event.command.get("aggregate") == "findings":
            self.queries.append(event.command["pipeline"][0]["$match"])

    def succeeded(self, event):
        pass

    failed = succeeded


def test_no_query_reads_the_findings_of_every_source(three_busy_sources, team):
    """With thousands of sources its reply could come too late each time, and the sweep would never end."""
    reads = FindingReads()
    with (
        MongoClient(team.env["MONGODB_URI"], tz_aware=True, event_listeners=[reads]) as client,
        open_context(team.settings(), nullcontext(client.get_default_database())) as context,
    ):
        request_sweep(context, Asker(FIRST, CHANNEL))
        scheduler = Scheduler(context, parallel=8)
        scheduler.tick()
        assert scheduler.wait(120)

    assert team.database.outbox.count_documents({"topic": "cards"}) == 6
    assert reads.queries and [query for query in reads.queries if not {"source", "_id"} & set(query)] == []
