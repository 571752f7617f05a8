"""The database that release 0.1.0 made. tests/migrations/make_format_1.py tells the story that it holds."""

from pathlib import Path

from bson import json_util

from tests.support.site import course_list

TEXT = (Path(__file__).parents[1] / "migrations" / "format_1.json").read_text("utf-8")
MADE = json_util.loads(TEXT, json_options=json_util.JSONOptions(tz_aware=True))
ASKED = sorted(map(tuple, MADE["asked"]))


def restore(team):
    """The data and the university's site as they were left, but for the site's address."""
    for name in {*MADE["collections"], "leases", "write_log"}:
        team.database[name].delete_many({})
    for name, stored in MADE["collections"].items():
        if stored:
            team.database[name].insert_many(stored)
    for source in MADE["collections"]["sources"]:
        text = source["text"].replace(MADE["address"], team.university.url(""))
        team.database.sources.update_one({"_id": source["_id"]}, {"$set": {"text": text}})
    for name, listed in MADE["site"].items():
        team.university[f"/{name}/"] = course_list(listed)


def asked(team):
    """A notice is no longer part of a name."""
    return sorted((kind, name.replace("Zoology", "Zoology (applications closed)")) for kind, name in team.asked())
