"""A database, a site and Slack messages, saved by an earlier release and put back for this one."""

from pathlib import Path

from bson import ObjectId, json_util

from tests.support.operations import CHANNEL

FOLDER = Path(__file__).parent


class EarlierRelease:
    def __init__(self, name):
        options = json_util.JSONOptions(tz_aware=True)
        self.made = json_util.loads((FOLDER / name).read_text("utf-8"), json_options=options)
        self.pages, self.collections = self.made["pages"], self.made["collections"]

    def restore(self, team):
        team.clock.set(self.made["at"])
        for name in {*self.collections, "leases", "write_log"}:
            team.database[name].delete_many({})
            if stored := self.collections.get(name):
                team.database[name].insert_many(stored)
        for source in self.collections["sources"]:
            text = source["text"].replace(self.made["address"], team.university.url(""))
            team.database.sources.update_one({"_id": source["_id"]}, {"$set": {"text": text}})
        for path, page in self.pages.items():
            team.university[path] = page

    def post_messages(self, team, slack):
        """Returns the messages as they were, with the buttons that they had."""
        for message in self.made["messages"]:
            posted = slack.client().chat_postMessage(channel=CHANNEL, text="Earlier", blocks=message["blocks"])
            team.database.outbox.update_one({"ts": message["ts"]}, {"$set": {"ts": posted["ts"]}})
        return [message.snapshot() for message in slack.messages()]


def save(name, team, slack, pages, **others):
    snapshots = [ObjectId(source["snapshot"]) for source in team.database.sources.find()]
    team.database.files.files.delete_many({"_id": {"$nin": snapshots}})
    team.database.files.chunks.delete_many({"files_id": {"$nin": snapshots}})
    names = sorted(set(team.database.list_collection_names()) - {"leases", "pages"})
    made = {
        "at": team.clock(),
        "address": team.university.url(""),
        "pages": pages,
        **others,
        "messages": [{"ts": each.ts, "blocks": each.blocks} for each in slack.messages() if each.blocks],
        "collections": {name: list(team.database[name].find()) for name in names},
    }
    text = json_util.dumps(made, ensure_ascii=False, separators=(",", ":"))
    (FOLDER / name).write_text(text.replace('{"_id"', '\n{"_id"').replace('{"ts"', '\n{"ts"') + "\n")
