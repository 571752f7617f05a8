"""Timestamps, slugs and resets that a mapping asks for, and the unique indexes that they satisfy."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.catalogues import FIELDS, course, decide_group, reasons, run_with, titled, use_courses
from tests.support.team import NEXT_YEAR
from tests.support.traffic import before_first_write

LATER = NEXT_YEAR + 1
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
COMPUTED = {"updatedAt": "updated", "createdAt": "created", "slug": "slug"}
NAMES = ("MSc Law", "MSc Film", "MSc Dance")
DEARER = {"name": "MSc Law", "fee": "£19,000"}


def published(title, **fields):
    return course(title, **{"slug": title, "views": 70, "updatedAt": LONG_AGO, "createdAt": LONG_AGO} | fields)


def is_recent(moment):
    return abs(datetime.now(UTC) - moment) < timedelta(minutes=5)


def roll_over(team):
    run_with(team, *({"name": name, "intake": f"September {LATER}"} for name in NAMES))


def index_warnings(team):
    return [line for line in team.doctors_report().splitlines() if "unique index" in line]


def test_a_copy_gets_a_free_slug_its_own_times_and_fresh_values(team):
    taken = published("Other", uni={"id": "elsewhere"}, slug=f"msc-law-september-{LATER}")
    use_courses(team, *map(published, NAMES), taken, computed=COMPUTED, reset_on_copy={"views": 0})
    team.collection.create_index("slug", unique=True)
    roll_over(team)
    promise = team.card_for(team.finding("MSc Law")).promise

    assert decide_group(team).decided == 3

    copy, original = titled(team, "MSc Law", views=0), titled(team, "MSc Law", views=70)
    assert (copy["slug"], copy["blurb"]) == (f"msc-law-september-{LATER}-2", "All about MSc Law")
    assert is_recent(copy["createdAt"]) and is_recent(copy["updatedAt"])
    assert (original["slug"], original["updatedAt"]) == ("MSc Law", LONG_AGO)
    assert not any(path in promise for path in ("views", "createdAt", "slug", "updatedAt"))


def test_a_new_document_gets_a_slug_from_the_fields_named(team):
    use_courses(team, published("MSc Law"), computed=COMPUTED, slug_from=["name"])
    run_with(team, "MSc Law", "BA Children’s Café Culture (C++)")

    receipt = team.decide("BA Children’s Café Culture (C++)", "confirm")

    assert team.collection.distinct("slug") == ["MSc Law", "ba-childrens-cafe-culture-c"]
    assert team.undo(receipt).decided == 1


def test_a_timestamp_changes_no_card_and_blocks_no_undo(team):
    use_courses(team, published("MSc Law"), computed=COMPUTED)
    run_with(team, DEARER)
    shown = team.finding("MSc Law")
    team.clock.advance(days=2)
    team.collection.update_one({}, {"$set": {"updatedAt": LONG_AGO + timedelta(days=1)}})
    run_with(team, DEARER)
    assert (team.finding("MSc Law").fingerprint, team.finding("MSc Law").promises) == (
        shown.fingerprint,
        shown.promises,
    )

    receipt = team.decide(shown, "confirm")
    assert is_recent(titled(team, "MSc Law", createdAt=LONG_AGO, slug="MSc Law")["updatedAt"])
    team.collection.update_one({}, {"$set": {"updatedAt": LONG_AGO}})

    assert team.undo(receipt).decided == 1
    assert is_recent(titled(team, "MSc Law", **{"fees.intl": 18000})["updatedAt"])


def test_a_timestamp_may_lie_in_a_sub_document_that_the_write_creates(team):
    bare = {name: value for name, value in course("MSc Law").items() if name != "fees"}
    use_courses(team, bare, "MSc Film", computed={"fees.at": "updated"})
    run_with(team, DEARER, "MSc Film")

    receipt = team.decide("MSc Law", "confirm")

    assert is_recent(titled(team, "MSc Law", **{"fees.intl": 19000})["fees"]["at"])
    assert team.undo(receipt).decided == 1
    assert "fees" not in titled(team, "MSc Law")


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        ("2020-01-01T00:00:00.000Z", datetime.fromisoformat),
        (1_577_836_800, lambda seconds: datetime.fromtimestamp(seconds, UTC)),
        (1_577_836_800_000, lambda milliseconds: datetime.fromtimestamp(milliseconds / 1000, UTC)),
    ],
)
def test_a_timestamp_keeps_the_type_of_its_field(team, stored, read):
    use_courses(team, published("MSc Law", updatedAt=stored), computed=COMPUTED)
    run_with(team, DEARER)

    team.decide("MSc Law", "confirm")

    assert is_recent(read(titled(team, "MSc Law")["updatedAt"]))


def test_a_batch_is_finished_after_a_crash_though_its_slug_has_been_taken(team):
    use_courses(team, *map(published, NAMES), computed=COMPUTED)
    team.collection.create_index("slug", unique=True)
    roll_over(team)
    team.dies_writing("courses", lambda: decide_group(team), documents=1)
    slugs = {f"msc-{subject}-september-{LATER}" for subject in ("law", "film", "dance")}
    team.collection.insert_many({"slug": slug} for slug in slugs - set(team.collection.distinct("slug")))
    team.recover()

    assert (team.collection.count_documents({"intake": f"Sep {LATER}"}), team.asked()) == (3, [])


def test_a_slug_that_is_taken_at_the_same_moment_is_chosen_again(team):
    use_courses(team, published("MSc Law"), computed=COMPUTED, slug_from=["name"])
    team.collection.create_index("slug", unique=True)
    run_with(team, "MSc Law", "BA Welsh")

    with before_first_write("courses", lambda: team.collection.insert_one({"slug": "ba-welsh"})):
        team.decide("BA Welsh", "confirm")

    assert titled(team, "BA Welsh")["slug"] == "ba-welsh-2"


def test_the_doctor_and_a_refusal_give_advice_that_works(team):
    use_courses(team, *map(published, NAMES), never_copy=["slug"])
    team.collection.create_index("slug", unique=True)
    roll_over(team)

    assert "computed: {slug: slug}" in team.doctors_report()
    refused = reasons(decide_group(team))
    assert "computed: {slug: slug}" in refused and "never_copy" not in refused

    use_courses(team, never_copy=["slug"], computed={"slug": "slug"})
    roll_over(team)
    for finding in team.findings():
        team.decide(finding, "confirm")
    assert (team.collection.count_documents({}), index_warnings(team)) == (6, [])


@pytest.mark.parametrize(
    ("keys", "options", "mapping", "advice"),
    [
        (["slug"], {"sparse": True}, {}, "never_copy: [slug]"),
        (["slug"], {"sparse": True}, {"never_copy": ["slug"]}, None),
        (["slug"], {"partialFilterExpression": {"slug": {"$exists": True}}}, {"never_copy": ["slug"]}, None),
        (["uni.id", "slug"], {"sparse": True}, {"never_copy": ["slug"]}, "computed"),
        (["slug", "intake"], {}, {}, "computed"),
        (["uni.id", "courseTitle"], {}, {}, "add intake to the index"),
        (["uni.id", "courseTitle", "intake"], {}, {}, None),
    ],
)
def test_the_doctor_warns_only_of_an_index_that_would_refuse(team, keys, options, mapping, advice):
    use_courses(team, published("MSc Law"), **mapping)
    team.collection.create_index(keys, unique=True, **options)

    assert [advice in text for text in index_warnings(team)] == ([True] if advice else [])


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("computed: {title: slug}", "title cannot be computed"),
        ("computed: {_id: slug}", "_id cannot be computed"),
        ("computed: {at: today}", "computed.at: .*'updated', 'created', 'slug' or 'version'"),
        ("computed: {meta.at: updated}\nreset_on_copy: {meta: {}}", "meta.at cannot be computed"),
        ("slug_from: [name, campus]", "“campus” is none"),
        ("reset_on_copy: {seen: 2027-09-01}", "a date needs a time"),
    ],
)
def test_a_mapping_that_cannot_work_is_refused(terminal, lines, fault):
    terminal.write("catalogue.yml", f"collection: courses\nfields: {{source: uni, name: title}}\n{lines}")

    assert re.search(fault, terminal.refusal("history", INTAKE_CATALOGUE="catalogue.yml"))


def test_a_slug_reads_a_local_midnight_as_the_rest_of_its_source_does(team):
    sydney = [datetime(NEXT_YEAR, month, 30, 14, tzinfo=UTC) for month in (6, 9)]
    team.declare_fields("ends: {kind: intake}")
    mapping = {"fields": FIELDS | {"ends": "ends"}, "defaults": {"ends": sydney[1]}, "slug_from": ["name", "ends"]}
    use_courses(team, *(published(str(start), intake=start) for start in sydney), computed=COMPUTED, **mapping)
    run_with(team, "MSc Law")

    team.decide("MSc Law", "confirm")

    assert titled(team, "MSc Law")["slug"] == f"msc-law-october-{NEXT_YEAR}"
