import pytest

from tests.support.scraping import API, failure, names, new_scraper, results, source_at
from tests.support.site import Reply


def run_job(site, states, start=None, deadline=1):
    """The service goes through `states`, and stays in the last."""
    replies = [{"status": state} if isinstance(state, str) else state for state in states]
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    site["/jobs"] = start or {"job": "a/7"}
    site["/jobs/a%2F7"] = lambda request: replies.pop(0) if len(replies) > 1 else replies[0]
    site["/jobs/a%2F7/data"] = results(["BA Art"])
    job = f"""
        job:
          start: {site.url("/jobs")}
          body: {{spider: northfield}}
          id: job
          status: {site.url("/jobs/{id}")}
          poll_seconds: 0.01
          deadline_minutes: {deadline}
    """
    steps = []
    result = new_scraper().scrape(source_at(site.url("/jobs/{id}/data"), API, job), on_step=steps.append)
    return result, [(step.name, step.state) for step in steps if step.state != "running"]


def test_a_job_is_started_polled_and_read_with_each_step_reported(site):
    result, steps = run_job(site, ["queued", Reply("", 503), "running", "FINISHED"])
    assert names(result) == ["BA Art"]
    assert steps == [("Start the scraper job", "passed"), ("Wait for the job", "passed"), ("Read the list", "passed")]
    assert (site.requests[0].method, site.requests[0].json) == ("POST", {"spider": "northfield"})


@pytest.mark.parametrize(
    ("state", "deadline", "message"),
    [
        ("error", 1, "ended as “error”"),
        ("running", 0.002, "still “running” after"),
        (Reply("", 503), 1, "answered 503"),
        ({"phase": "done"}, 1, "no job state at `status`"),
    ],
)
def test_the_data_of_an_unfinished_job_is_never_read(site, state, deadline, message):
    result, steps = run_job(site, ["running", state], deadline=deadline)
    assert message in failure(result)
    assert steps[-1] == ("Wait for the job", "failed")
    assert result.listings == []


def test_a_job_is_never_started_twice(site):
    _, steps = run_job(site, ["done"], start=Reply("", 502))
    assert steps == [("Start the scraper job", "failed")]
    assert site.paths == ["/jobs"]
