"""Holds what the soak left in the database and in Slack against what the sites and the reviewers really did."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from benchmarks.soaking.sites import SOURCES
from benchmarks.soaking.world import APPROVER, UNIVERSITIES, World
from matching.questions.routine import Objection
from scraping.workers import WorkerDied
from tests.support.format_1 import MADE

# What a reviewer is told when their click may not have been recorded.
WARNINGS = ("database cannot be reached", "not recorded yet", "failed unexpectedly", str(WorkerDied()))
# These leave out what the database held before the upgrade.
OWN = {"source": {"$in": SOURCES}}
OWN_COURSES = {"uni.id": {"$in": list(UNIVERSITIES.values())}}
EXCUSES = {Objection.HELD.value, Objection.READ_OTHERWISE.value, Objection.SLIPPED.value}
BY_APPROVAL = {"choice.approval": {"$gt": ""}}


def audit(world: World) -> dict[str, list[str]]:
    checks = {
        "acknowledged decisions lost": _lost,
        "decisions applied twice": _applied_twice,
        "listings that differ from what was decided": _wrong_listings,
        "false deletions": _false_deletions,
        "records lost or changed by the upgrade": _spoilt_by_upgrade,
        "approvals used past their bound, or not used within it": _wrong_approvals,
        "sources changed without a reviewer's acceptance": _changed_unasked,
        "runs that crashed": _crashed,
        "processes left behind": lambda world: (f"process {orphan.pid}" for orphan in world.bot.orphans()),
        "runs, decisions or messages stuck": _stuck,
        "messages posted twice": _posted_twice,
        "messages never posted": _never_posted,
    }
    return {promise: list(check(world)) for promise, check in checks.items()}


def figures(world: World) -> dict[str, int]:
    statuses = Counter(run["status"] for run in world.database.runs.find(OWN))
    return {
        **{f"runs {status}": count for status, count in sorted(statuses.items())},
        "runs revived": world.database.runs.count_documents({"deaths": {"$gt": 0}}),
        "clicks": len(world.clicks),
        "clicks acknowledged": sum(click.acknowledged for click in world.clicks),
        "clicks acknowledged, then warned of": sum(c.acknowledged and _was_warned(world, c.user) for c in world.clicks),
        "decisions": world.database.decisions.count_documents(OWN),
        "decisions by standing approval": world.database.decisions.count_documents(BY_APPROVAL),
        "messages": len(world.slack.messages()),
    }


def _was_warned(world: World, user: str) -> bool:
    return any(warning in message for message in world.slack.ephemerals(user) for warning in WARNINGS)


def _lost(world: World) -> Iterator[str]:
    """Where two people clicked the same card, either's decision will do."""
    decided = set(world.database.decisions.distinct("choice.finding", {"state": "standing"}))
    groups = {roster["_id"]: [member for member, _ in roster["members"]] for roster in world.database.rosters.find()}
    for user, subject, acknowledged in world.clicks:
        if acknowledged and not decided.issuperset(groups.get(subject, [subject])) and not _was_warned(world, user):
            yield f"{user} on {subject}, who was told {world.slack.ephemerals(user)}"


def _applied_twice(world: World) -> Iterator[str]:
    decided = Counter(decision["name"] for decision in world.database.decisions.find(OWN))
    stored = Counter(document["courseTitle"] for document in world.database.courses.find(OWN_COURSES))
    for what, names in (("decisions", decided), ("documents", stored)):
        yield from (f"{count} {what} of {name}" for name, count in names.items() if count > 1)


def _wrong_listings(world: World) -> Iterator[str]:
    confirmed = set(world.database.decisions.distinct("name", {"state": "standing", "choice.action": "confirm"}))
    stored = {
        document["courseTitle"]: (document.get("fees", {}).get("intl"), document["isActive"])
        for document in world.database.courses.find(OWN_COURSES)
    }
    for course in world.sites.courses:
        before = None if course.change == "new" else (course.fee, True)
        after = (course.new_fee or course.fee, course.change != "deleted")
        if stored.get(course.name) != (right := after if course.name in confirmed else before):
            yield f"{course.name} is {stored.get(course.name)}, not {right}"


def _false_deletions(world: World) -> Iterator[str]:
    """Even asking is a breach."""
    withdrawn = {course.name for course in world.sites.courses if course.change == "deleted"}
    asked = world.database.findings.distinct("result.catalogue.name", OWN | {"kind": "deleted"})
    retired = world.database.courses.distinct("courseTitle", OWN_COURSES | {"isActive": False})
    yield from {*asked, *retired} - withdrawn


def _spoilt_by_upgrade(world: World) -> Iterator[str]:
    """Nobody decides anything about the earlier sources, so their decisions and documents must still be the same."""
    yield from world.upgrade.differences
    for collection in ("decisions", "courses", "write_log"):
        stored = {document["_id"]: document for document in world.database[collection].find()}
        expected = world.upgrade.expected[collection]
        yield from (f"{collection}: {each['_id']}" for each in expected if stored.get(each["_id"]) != each)


def _wrong_approvals(world: World) -> Iterator[str]:
    """A run that failed after it had found a rise leaves it to a person. So do a hold, a repair and a seeming slip."""
    covered = {course.name for course in world.sites.courses if course.is_approved_in_advance}
    for decision in world.database.decisions.find(BY_APPROVAL):
        if decision["name"] not in covered or decision["by"] != APPROVER:
            yield f"{decision['name']} was confirmed in the name of {decision['by']}"
    failed_runs = world.database.runs.distinct("_id", {"status": "failed"})
    excused = world.database.findings.distinct("result.site.name", {"counted_by": {"$in": failed_runs}})
    for finding in world.database.findings.find({"objections": {"$exists": True}}):
        if not EXCUSES.isdisjoint(finding["objections"].values()):
            excused.append(finding["result"]["site"]["name"])
    confirmed = world.database.decisions.distinct("name", {"by": APPROVER, "state": "standing"})
    yield from (f"{name} was left to a person" for name in covered.difference(confirmed, excused))


def _changed_unasked(world: World) -> Iterator[str]:
    yield from (source for source in SOURCES if world.stored_file(source) not in world.source_files[source])


def _crashed(world: World) -> Iterator[str]:
    for run in world.database.runs.find({"status": "failed"}):
        yield from (reason for reason in run["reasons"] if "The bot hit an unexpected" in reason)


def _stuck(world: World) -> Iterator[str]:
    for collection in ("runs", "batches", "outbox"):
        yield from (f"{collection}: {stuck}" for stuck in world.unfinished(collection))
    yield from (f"{source} has had no good run since" for source in set(SOURCES) - set(world.lately_scraped()))
    yield from (f"the bot exited by itself with {status}" for status in world.bot.unexpected_exits())
    yield from (f"Slack still shows {message}" for message in world.slack.parents() if "Cancel" in message.buttons)


def _posted_twice(world: World) -> Iterator[str]:
    yield from (f"{len(copies)} of {name}" for name, copies in _posted(world).items() if len(copies) > 1)


def _never_posted(world: World) -> Iterator[str]:
    posted = {*_posted(world), *(message["_id"] for message in MADE["collections"]["outbox"])}
    yield from (f"{owed['_id']} {owed['error']}" for owed in world.database.outbox.find() if owed["_id"] not in posted)


def _posted(world: World) -> dict[str, list[object]]:
    """By id. An upload carries none, and is the first reply of its thread."""
    messages, copies = world.slack.messages(), defaultdict(list)
    ids = {message.ts: message.metadata["event_payload"]["id"] for message in messages if message.metadata}
    for message in messages:
        copies[ids.get(message.ts) or f"{ids.get(message.thread_ts)}:1"].append(message)
    return copies
