"""One catalogue, held flat and held in arrays, gets the same findings and ends with the same listings."""

import random
from functools import partial
from types import SimpleNamespace

import pytest
from bson import ObjectId

from tests.support.catalogues import documents, site_offers
from tests.support.team import NEXT_YEAR, SOURCE, course_names
from tests.support.traffic import before_each_command, written_to

pytestmark = pytest.mark.real_mongodb

STARTS = [f"Sep {NEXT_YEAR}", f"Jan {NEXT_YEAR + 1}", f"May {NEXT_YEAR + 1}", f"Sep {NEXT_YEAR + 1}"]
CAMPUSES = ["Leeds", "York"]
FEE = {"amount": "fee.amount", "currency": "fee.currency"}
SHAPES = {
    "flat": [],
    "one level": ["intakes"],
    "one level with ids": ["intakes"],
    "two levels": ["campuses", "intakes"],
}
# What the second writer adds is retired and long past, so nothing is asked about it.
THEIRS = {"fee": {"amount": 1, "currency": "GBP"}, "open": False}


def a_year_of_changes(seed):
    chance = random.Random(seed)
    stored, site = [], []
    for name in course_names(5):
        is_known = not stored or chance.random() < 0.8
        for campus in chance.sample(CAMPUSES, chance.randint(1, 2)):
            for start in STARTS:
                listing = {"name": name, "campus": campus, "intake": start, "fee": chance.randrange(9000, 9900, 100)}
                if is_known and chance.random() < 0.45:
                    stored.append(listing)
                if chance.random() < 0.5:
                    site.append(listing | {"fee": f"£{listing['fee'] + chance.choice([0, 0, 300]):,}"})
    return stored, site


def use_shape(team, shape, listings):
    for name in team.database.list_collection_names():
        if name != "meta":
            team.database[name].delete_many({})
    arrays, courses = SHAPES[shape], {}
    for number, each in enumerate(listings):
        element = {"start": each["intake"], "fee": {"amount": each["fee"], "currency": "GBP"}, "open": True}
        course = courses.setdefault(
            each["name"] if arrays else number, {"uni": SOURCE, "title": each["name"], "aka": []}
        )
        if not arrays:
            course |= element | {"campus": each["campus"]}
        elif len(arrays) == 1:
            own_id = {"_id": ObjectId()} if "ids" in shape else {}
            course.setdefault("intakes", []).append(own_id | element | {"campus": each["campus"]})
        else:
            campuses = course.setdefault("campuses", [])
            if each["campus"] not in [one["campus"] for one in campuses]:
                campuses.append({"campus": each["campus"], "intakes": []})
            campuses[-1]["intakes"].append(element)
    inner, outer = ("".join(f"{array}." for array in part) for part in (arrays, arrays[:1]))
    fields = {"source": "uni", "name": "title", "aliases": "aka", "campus": f"{outer}campus", "intake": f"{inner}start"}
    fields |= {"fee": {part: inner + path for part, path in FEE.items()}, "active": f"{inner}open"}
    team.use_collection(list(courses.values()), each=".".join(arrays) or None, fields=fields, allow_writes=True)


def rows_in(container):
    for array in ("campuses", "intakes"):
        if array in container:
            outside = {name: value for name, value in container.items() if name != array}
            return [row for element in container[array] for row in rows_in(outside | element)]
    return [container]


def listings_of(team):
    rows = (row for document in documents(team) for row in rows_in(document))
    return sorted(
        (row["title"], row["campus"], row["start"], str(row.get("fee")), row["open"]) for row in rows if row["open"]
    )


def question(finding):
    listing = finding.result.listing
    return finding.kind.value, listing.name, listing.value("campus"), listing.intake, sorted(finding.result.changes)


def second_writer(team, shape, chance):
    """Before some of the bot's writes, it puts an element at the front of each array, and shuffles the rest."""
    is_writing = False

    def meddle(container):
        for array in ("campuses", "intakes"):
            for element in container.get(array, ()):
                meddle(element)
            chance.shuffle(container.get(array, []))
        if "intakes" in container:
            campus = {"campus": "Leeds"} if len(SHAPES[shape]) == 1 else {}
            container["intakes"].insert(0, THEIRS | campus | {"start": f"Mar {1990 + len(container['intakes'])}"})

    def write(command):
        nonlocal is_writing
        if written_to(command) == "courses" and SHAPES[shape] and not is_writing and chance.random() < 0.5:
            is_writing = True
            for document in documents(team):
                meddle(document)
                team.collection.replace_one({"_id": document["_id"]}, document)
            is_writing = False

    return before_each_command(write)


def review(team, shape, seed):
    """The questions and listings after each round of answers, and then the listings after undoing them all."""
    stored, site = a_year_of_changes(seed)
    use_shape(team, shape, stored)
    history, answers, mishaps = [listings_of(team)], random.Random(seed), random.Random(f"{seed} {shape}")
    site_offers(team, *site)
    while findings := sorted(team.findings(), key=question):
        history.append([*map(question, findings)])
        chosen = answers.sample(findings, (len(findings) + 1) // 2 if len(findings) > 6 else len(findings))
        decide = partial(team.decide_together, chosen, "confirm")
        if mishaps.random() < 0.5:
            team.dies_after(mishaps.randint(4, 9), decide)
        else:
            with second_writer(team, shape, mishaps):
                team.dies_after(mishaps.randint(4, 14), decide)
        with second_writer(team, shape, mishaps):
            team.recover()
        history.append(listings_of(team))
        assert [skip for batch in team.database.batches.find() for skip in batch["skipped"]] == []
        assert len(history) < 14
    if SHAPES[shape]:
        assert len(documents(team)) == len({listing[0] for listing in history[0] + history[-1]})
    for batch in dict.fromkeys(each.batch for each in reversed(team.decisions())):
        with second_writer(team, shape, mishaps):
            assert not team.undo(SimpleNamespace(id=batch)).skipped
    return [*history, listings_of(team)]


@pytest.mark.parametrize(("seed", "shape"), [*enumerate(list(SHAPES)[1:])])
def test_nested_and_flat_forms_agree_under_kills_and_a_second_writer(team, seed, shape):
    flat, nested = review(team, "flat", seed), review(team, shape, seed)

    assert nested == flat
    assert nested[-1] == nested[0] != nested[-2]
