"""The team's collection can be on a server of its own, which then gets none of the bot's records."""

import pytest
import yaml
from pymongo import MongoClient

from tests.support.catalogues import FIELDS, UNIVERSITY, course, titled
from tests.support.mongo import server_in
from tests.support.team import SOURCE

pytestmark = [pytest.mark.slow, pytest.mark.real_mongodb]


@pytest.fixture
def production(team, tmp_path):
    with server_in(tmp_path / "production") as server, MongoClient(server) as client:
        team.collection = client.platform.courses
        team.collection.insert_one(course("MSc Law"))
        mapping = {
            "collection": "courses",
            "fields": FIELDS,
            "sources": {SOURCE: str(UNIVERSITY)},
            "allow_writes": True,
        }
        path = team.write("catalogue.yml", yaml.safe_dump(mapping))
        team.restart(INTAKE_CATALOGUE=str(path), INTAKE_CATALOGUE_URI=f"{server}platform")
        yield client


def test_a_click_writes_there_and_nothing_else_does(team, production, local_slack):
    team.site_lists({"name": "MSc Law", "fee": "£18,500"})

    with team.serving(local_slack) as bot:
        bot.run()
        bot.click("Confirm", "MSc Law")
        assert titled(team, "MSc Law")["fees"]["intl"] == 18500
        bot.click("Undo", "MSc Law")

    assert titled(team, "MSc Law")["fees"]["intl"] == 18000
    assert set(production.list_database_names()) - {"admin", "config", "local"} == {"platform"}
    assert production.platform.list_collection_names() == ["courses"]
    assert "courses" not in team.database.list_collection_names()


def test_it_needs_a_mapping_and_its_password_is_never_shown(team):
    message = team.refusal("history", INTAKE_CATALOGUE_URI="mongodb://reader:hunter2@127.0.0.1:1/platform")
    assert "intake mapping detect" in message

    team.use_collection(fields=FIELDS)
    message = team.refusal("history", INTAKE_CATALOGUE_URI="mongodb://reader:hunter2@x@127.0.0.1/platform")
    assert "INTAKE_CATALOGUE_URI is not a usable" in message
    assert "hunter2" not in message
