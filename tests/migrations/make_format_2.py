"""Makes two files, each a team's database and Slack messages as an earlier release leaves them.

Copy this file and earlier_release.py into tests/migrations/ of a checkout of each release, and there run:

    pytest tests/migrations/make_format_2.py -k several_fields      # in 9d1608f
    pytest tests/migrations/make_format_2.py -k upgraded            # in b9706d4, with the first file beside it

The second goes on from the first, so it also holds the cards that format 1 posted about several fields at once.
"""

from contextlib import contextmanager

from tests.migrations.earlier_release import EarlierRelease, save
from tests.support.team import SEPTEMBER, SOURCE

EAST = "eastfield"
FIELDS = {"name": "h3", "intake": ".start", "fee": ".fee", "duration": ".length"}
ALONE = {"MSc Law": "£18,100", "MSc Film": "£18,200", "MSc Music": "£18,300", "MSc Nursing": "£18,400"}
ALIKE = dict.fromkeys(["MSc Italian", "MSc Journalism"], "£18,900")
DEARER = ["BA Accounting", "BA Biology", "BA Chemistry"]


def page(fees, duration=""):
    item = '<li class="course"><h3>{}</h3><p class="start">{}</p><p class="fee">{}</p><p class="length">{}</p></li>'
    return f"<html><body><ul>{''.join(item.format(name, SEPTEMBER, fees[name], duration) for name in fees)}</ul>"


@contextmanager
def read_only(team):
    paths = ("source", "name", "intake_month", "intake_year", "fee", "duration", "aliases", "active")
    team.use_collection(collection="listings", fields={path: path for path in paths})
    yield
    del team.env["INTAKE_CATALOGUE"]
    team.collection, team.context = team.database.listings, team.new_context()


def imported(team, name, *rows):
    (team.folder / name).write_text("\n".join(["source,name,intake,fee", *rows]).replace("SEP", SEPTEMBER))
    return team.intake("import", name, "--update").err.split()[-1]


def test_cards_about_several_fields(team, local_slack):
    pages = {f"/{EAST}/": page(ALONE | ALIKE, "18 months")}
    team.university[f"/{EAST}/"] = pages[f"/{EAST}/"]
    team.catalogue_holds(
        *({"name": name, "fee": "£18,000", "duration": "1 year"} for name in ALONE | ALIKE), source=EAST
    )
    team.add_source(EAST, fields=FIELDS)
    with team.serving(local_slack) as bot:
        bot.run(EAST)
        bot.click("Confirm", "MSc Music")
        bot.click("Reject", "MSc Nursing")
    with read_only(team), team.serving(local_slack) as bot:
        bot.click("Confirm", "MSc Film")
    save("format_1_several_fields.json", team, local_slack, pages)


def test_upgraded_and_used(team, local_slack):
    earlier = EarlierRelease("format_1_several_fields.json")
    earlier.restore(team)
    earlier.post_messages(team, local_slack)
    team.context = team.new_context()
    names = [*DEARER, "BA Dance", "BA Geology", "BA Latin"]
    first = imported(team, "all.csv", *(f"{SOURCE},{name},SEP,£9000" for name in names), "westfield,MA Art,SEP,£5000")
    wrong = imported(team, "wrong.csv", f"{SOURCE},BA Dance,SEP,£1", f"{SOURCE},BA Wrong,SEP,£2")
    team.intake("undo", wrong)
    partly = imported(team, "more.csv", "westfield,MA Edited,SEP,£1", "westfield,MA Untouched,SEP,£2")
    team.collection.update_one({"name": "MA Edited"}, {"$set": {"fee": "£3"}})
    team.intake("undo", partly)
    fees = dict.fromkeys(DEARER, "£11,000") | {"BA Dance": "£9,200", "BA Geology": "£9000", "BEng Robotics": "£9000"}
    pages = earlier.pages | {f"/{SOURCE}/": page(fees | {"BSc Zoology": "£9000"})}
    team.university[f"/{SOURCE}/"] = pages[f"/{SOURCE}/"]
    team.add_source(fields=FIELDS)
    with team.serving(local_slack) as bot:
        bot.run()
        bot.click("Reject", "BEng Robotics")
        bot.first.select("Approve such changes in advance", bot.card("BA Dance"), near="BA Dance")
        bot.first.wait_for_modal("fee rises of up to")
        bot.first.submit()
        local_slack.wait_for(lambda: team.stored("BA Dance")["fee"] != "£9000", "the approved fee")
        bot.settle()
        bot.run(EAST)
    with read_only(team):
        team.run()
        assert team.decide("BA Latin", "confirm").pending
    with team.serving(local_slack) as bot:
        local_slack.wait_for(lambda: team.database.outbox.count_documents({"topic": "pending"}) == 2, "the offer")
        bot.settle()
    printed = {"history": team.json("history"), "changes": team.intake("changes").out}
    save("format_2.json", team, local_slack, pages, imports={"all": first, "wrong": wrong, "more": partly}, **printed)
