"""What counts as an outage, and what a lease does about one. tests/replica_set has the real failovers."""

import time

import pytest
from pymongo import MongoClient, monitoring
from pymongo.errors import BulkWriteError, CursorNotFound, DuplicateKeyError, OperationFailure, WriteConcernError

from storage.connection import DatabaseDown, recognising_outages
from storage.records.leases import Lease


def bulk(write_errors=(), write_concern_errors=()):
    return BulkWriteError(
        {
            "writeErrors": [{"code": code} for code in write_errors],
            "writeConcernErrors": [{"code": code} for code in write_concern_errors],
        }
    )


@pytest.mark.parametrize(
    ("error", "raised"),
    [
        (WriteConcernError("operation was interrupted", 11602), DatabaseDown),
        (CursorNotFound("cursor id not found", 43), DatabaseDown),
        (bulk(write_errors=[11000], write_concern_errors=[189]), DatabaseDown),
        (bulk(write_errors=[10107]), DatabaseDown),
        (bulk(write_errors=[11000]), BulkWriteError),
        (DuplicateKeyError("duplicate key", 11000), DuplicateKeyError),
        (OperationFailure("not authorized", 13), OperationFailure),
    ],
)
def test_an_interruption_is_an_outage_and_a_refusal_is_not(error, raised):
    with pytest.raises(raised), recognising_outages():
        raise error


class Election(monitoring.CommandListener):
    """Holds up the next update."""

    seconds = 0

    def started(self, event):
        if event.command_name == "update":
            seconds, self.seconds = self.seconds, 0
            time.sleep(seconds)

    def succeeded(self, event):
        pass

    failed = succeeded


def test_a_renewal_that_waited_longer_than_the_lease_lasts_still_leaves_it_held(uri):
    election = Election()
    with MongoClient(uri, event_listeners=[election]) as client:
        database = client.get_default_database()
        lease = Lease(database, "work", seconds=0.3)
        assert lease.take()
        election.seconds = 0.5
        election_ends = time.time() + 0.5

        lease.renew()

        assert database.leases.find_one({"_id": "work"})["until"] > election_ends
