"""A team's own collection, and shorthand for deciding groups."""

from bson import ObjectId

from bot.wiring import read_mapping
from matching.fields.registry import BUILT_IN
from storage.catalogue.mapping import CatalogueMapping, FieldPaths
from tests.support.team import NEXT_YEAR, SOURCE

UNIVERSITY = ObjectId("64b7f0c2a1d3e4f5a6b7c8d9")
SEP = f"Sep {NEXT_YEAR}"
FIELDS = {
    "source": "uni.id",
    "name": "courseTitle",
    "intake": "intake",
    "fee": "fees.intl",
    "aliases": ["altName1", "altName2"],
    "active": "isActive",
}


def course(title, **fields):
    basics = {"uni": {"id": UNIVERSITY}, "courseTitle": title, "intake": SEP, "fees": {"intl": 18000, "home": 9000}}
    return basics | {"isActive": True, "blurb": f"All about {title}"} | fields


def use_courses(team, *documents, **mapping):
    basics = {"fields": FIELDS, "sources": {SOURCE: str(UNIVERSITY)}, "allow_writes": True}
    team.use_collection([course(one) if isinstance(one, str) else one for one in documents], **basics | mapping)


def mapping_in(content):
    """What a mapping file's text or bytes are taken to say, as plain data."""
    return read_mapping(content, "catalogue.yml").model_dump(mode="json")


def mapping_keys():
    return [*CatalogueMapping.model_fields, *FieldPaths.model_fields, *BUILT_IN.names]


def titled(team, title, **query):
    [document] = team.collection.find({"courseTitle": title, **query})
    return document


def documents(team):
    return sorted(team.collection.find(), key=lambda document: str(document["_id"]))


def run_with(team, *courses):
    """Run on this list, however unlike the last it is."""
    team.site_lists(*courses)
    run = team.run()
    if run.status == "held":
        run = team.accept(run)
    assert run.status == "ok", run.reasons
    return run


def only_group(team):
    [card] = team.groups()
    return card


def decide_group(team, card=None, action="confirm", unticked=()):
    return team.decide_group(card or only_group(team), action, unticked)


def reasons(receipt):
    return " | ".join(f"{skip.name}: {skip.reason}" for skip in receipt.skipped)


def site_offers(team, *listings):
    """Run on a list that may also give each listing's campus and duration."""
    fields = ("name", "intake", "campus", "duration", "fee")
    items = ("".join(f'<p class="{field}">{each.get(field, "")}</p>' for field in fields) for each in listings)
    team.university[f"/{SOURCE}/"] = "<html><body><ul>" + "".join(f'<li class="course">{item}</li>' for item in items)
    if not team.source():
        team.add_source(fields={field: f".{field}" for field in fields})
    run = team.run()
    if run.status == "held":
        run = team.accept(run)
    assert run.status == "ok", run.reasons


def confirm_all(team):
    """In one batch."""
    receipt = team.decide_together(team.findings(), "confirm")
    assert not receipt.skipped, reasons(receipt)
    return receipt


def promise_of(team, name):
    return team.card_for(team.finding(name)).promise
