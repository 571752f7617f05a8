"""Makes format_1.json: a team's database and Slack messages, as release 0.1.0 leaves them.

It runs only against that release. Copy it into tests/ of a checkout of 9d1608f, and there run:

    pytest tests/make_format_1.py
"""

from pathlib import Path

from bson import json_util

from tests.support.catalogues import UNIVERSITY, course, use_courses
from tests.support.team import NEXT_YEAR, SEPTEMBER

SOUTH = "64b7f0c2a1d3e4f5a6b7c8da"
SOURCES = {"northfield": str(UNIVERSITY), "southfield": SOUTH}
TAUGHT = ["MSc Accounting", "MSc Biology", "MSc Chemistry"]
DEARER = ["MSc Italian", "MSc Journalism", "MSc Kinesiology"]
SITE = {
    "northfield": [
        {"name": "MSc Law", "fee": "£19,000"},
        {"name": "MSc Film", "fee": "£18,500"},
        {"name": "MSc Nursing", "fee": "£18,250"},
        {"name": "MSc Geology", "fee": "£20,000 to £24,000"},
        {"name": "MSc History", "intake": f"September {NEXT_YEAR + 1}"},
        {"name": "MSc Physics", "fee": "£5,000"},
        {"name": "MSc Physics", "fee": "£6,000"},
        {"name": "MSc Music"},
        {"name": "BEng Robotics", "fee": "£21,000"},
        {"name": "MSc Cyber Resilience"},
        {"name": "Revenue Studies"},
        {"name": "BA Welsh"},
        {"name": "BSc Zoology (applications closed)"},
        *({"name": name, "fee": "£18,900"} for name in DEARER),
    ],
    "southfield": [{"name": f"{name} (Taught)", "fee": "£18,000"} for name in (*TAUGHT, "MSc Optometry")],
}


def catalogue():
    plain = ["MSc Law", "MSc Film", "MSc Nursing", "MSc Geology", "MSc History", "MA Dance", "MA Latin", *DEARER]
    twins = [("MSc Physics", 7000), ("MSc Physics", 8000), ("MSc Music", 1000), ("MSc Music", 2000)]
    return [
        *plain,
        "MSc Cyber Resiliance",
        course("LLM Tax", altName1="Taxes", altName2="Taxation"),
        *(course(name, fees={"intl": fee}) for name, fee in twins),
        *(course(name, uni={"id": type(UNIVERSITY)(SOUTH)}) for name in (*TAUGHT, "MSc Optometry")),
    ]


def answer_some(team, bot):
    for name in ("MSc Law", "MA Dance", "BEng Robotics", "MSc Cyber Resilience"):
        bot.click("Reject", name)
    for name in ("MSc Film", "MSc Geology", "MSc History"):
        bot.click("Confirm", name)
    team.decide("Revenue Studies", "alias", "LLM Tax")
    team.undo(team.decide("BA Welsh", "confirm"))
    for name, stored_fee in (("MSc Music", 2000), ("MSc Physics", 7000)):
        tie = min((each for each in team.findings() if each.result.listing.name == name), key=lambda f: f.result.site)
        document = team.collection.find_one({"courseTitle": name, "fees.intl": stored_fee})
        assert team.decide(tie, "alias", str(document["_id"])).decided


def test_make_the_database(team, local_slack):
    use_courses(team, *catalogue(), sources=SOURCES)
    team.site_lists(*SITE["northfield"])
    team.site_lists(*SITE["southfield"][:3], "MSc Optometry", source="southfield")
    with team.serving(local_slack) as bot:
        bot.run()
        answer_some(team, bot)
        bot.run("southfield")
        bot.click("Confirm all 3", "Taught")
        bot.click("Keep as a rule", "Taught")
        team.site_lists(*SITE["southfield"], source="southfield")
        bot.run("southfield")
        bot.first.command("/intake schedule southfield Mondays 06:00")
        bot.first.wait_for_ephemeral("Mondays")
        bot.run()
    use_courses(team, sources=SOURCES, allow_writes=False)
    with team.serving(local_slack) as bot:
        bot.click("Confirm", "MA Latin")
    snapshots = [type(UNIVERSITY)(source["snapshot"]) for source in team.database.sources.find()]
    team.database.files.files.delete_many({"_id": {"$nin": snapshots}})
    team.database.files.chunks.delete_many({"files_id": {"$nin": snapshots}})
    names = sorted(set(team.database.list_collection_names()) - {"leases", "pages"})
    made = {
        "at": team.clock(),
        "address": team.university.url(""),
        "sources": SOURCES,
        "site": {name: [{"intake": SEPTEMBER} | each for each in listed] for name, listed in SITE.items()},
        "asked": team.asked(),
        "messages": [{"ts": each.ts, "blocks": each.blocks} for each in local_slack.messages() if each.blocks],
        "collections": {name: list(team.database[name].find()) for name in names},
    }
    text = json_util.dumps(made, ensure_ascii=False, separators=(",", ":"))
    Path("format_1.json").write_text(text.replace('{"_id"', '\n{"_id"').replace('{"ts"', '\n{"ts"') + "\n")
