"""Which cards follow `/intake run all` when its sources have more findings than a thread holds."""

import pytest

from tests.support.operations import Process
from tests.support.team import course_names
from tests.support.traffic import queries_on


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


def test_no_query_reads_the_findings_of_every_source(three_busy_sources, team):
    """With thousands of sources its reply could come too late each time, and the sweep would never end."""
    process = Process(team)
    with queries_on("findings") as queries:
        team.ask_to_run_all()
        process.work()

    assert team.database.outbox.count_documents({"topic": "cards"}) == 6
    assert queries and [query for query in queries if not {"source", "_id"} & set(query)] == []
