import os

import pytest

from benchmarks.soak import soak


@pytest.mark.database
def test_every_promise_holds_through_a_short_soak(tmp_path):
    report = soak(faults=10, seed=1, folder=tmp_path, mongod=os.environ.get("TEST_MONGOD"), minutes=8, gap=2)

    assert {promise: breaches for promise, breaches in report.breaches.items() if breaches} == {}
    assert len(report.struck) == 10
    assert report.figures["decisions"] > 0
