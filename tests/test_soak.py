import os

import pytest

from benchmarks.soak import soak
from benchmarks.soaking.audit import OWN, OWN_COURSES, audit
from benchmarks.soaking.world import World


def broken(breaches):
    return {promise: how for promise, how in breaches.items() if how}


def do_harm(world):
    database = world.database
    database.decisions.update_many(OWN, {"$set": {"state": "undone", "choice.approval": "unknown", "by": "U0NOBODY"}})
    database.decisions.delete_one({"source": "northfield"})
    database.courses.insert_one(database.courses.find_one(OWN_COURSES, {"_id": 0}) | {"isActive": False})
    database.sources.update_one({"_id": "north"}, {"$set": {"text": "name: north"}})
    database.runs.update_one(OWN, {"$set": {"status": "failed", "reasons": ["The bot hit an unexpected KeyError."]}})


@pytest.mark.soak
def test_every_promise_holds_through_a_short_soak_and_the_audit_sees_harm(tmp_path):
    with World(1, tmp_path, os.environ.get("TEST_MONGOD"), minutes=8) as world:
        report = soak(world, faults=10, gap=2)

        assert broken(report.breaches) == {}
        assert len(report.struck) == 10
        assert report.figures["decisions"] > 0

        do_harm(world)
        assert broken(audit(world)).keys() >= {
            "decisions applied twice",
            "listings that differ from what was decided",
            "false deletions",
            "records lost or changed by the upgrade",
            "approvals used past their bound, or not used within it",
            "sources changed without a reviewer's acceptance",
            "runs that crashed",
        }
