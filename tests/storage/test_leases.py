import time
from contextlib import ExitStack

import pytest
from pymongo import MongoClient

from storage.records.leases import Leases, LeaseUnavailable


@pytest.fixture
def database(uri):
    with MongoClient(uri) as client:
        yield client.get_default_database()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_every_held_lease_is_renewed_and_one_that_was_taken_over_is_left_alone(database):
    leases = Leases(database)
    leases.seconds = 0.5
    with leases.hold("earlier"):
        pass

    with ExitStack() as stack:
        lost, *_ = [stack.enter_context(leases.hold(f"run:{number}")) for number in range(60)]
        database.leases.update_one({"_id": lost.name}, {"$set": {"holder": "another", "until": 1}})
        would_have_ended = time.time() + leases.seconds

        wait_until(lambda: database.leases.count_documents({"until": {"$gt": would_have_ended}}) == 59)

        with pytest.raises(LeaseUnavailable):
            lost.renew()
    assert list(database.leases.find()) == [{"_id": "run:0", "holder": "another", "until": 1}]
