"""Format 2 keeps a listing's values by field, and remembers what was seen where format 1 kept keys and hashes.

Each document is changed by one update, and only while it is in the old shape. Decisions go first, because the old
findings say what their keys stood for. Ids and fingerprints stay as they are, so buttons in Slack keep working.
"""

from pymongo import UpdateOne

from matching.model.listing import Listing
from matching.model.memory import Link, Pair, Remembered, SpareAlias
from matching.questions.asking import ROUTINE
from storage.connection import Document
from storage.migrations.format_1 import Format1Source, listing_from
from storage.migrations.upgrade import Upgrade
from storage.records.decisions import Batches
from storage.records.files import Files
from storage.records.findings import Findings
from storage.records.table import chunks, plain
from storage.records.write_log import WriteLog

_OLD_DECISION = {"lesson": {"$exists": True}}
_OLD_FINDING = {"result.site_key": {"$exists": True}}


def to_format_2(upgrade: Upgrade) -> None:
    database = upgrade.database
    # A source that has been removed still has its decisions.
    for name in sorted({*database.decisions.distinct("source"), *database.findings.distinct("source")}):
        source = Format1Source(upgrade, name)
        decisions = list(database.decisions.find({"source": name, **_OLD_DECISION}))
        for chunk in chunks(_moved_decision(decision, source) for decision in decisions):
            database.decisions.bulk_write(chunk)
        for chunk in chunks(_moved_finding(finding, source) for finding in source.findings):
            database.findings.bulk_write(chunk)
        database.sources.update_one({"_id": name}, {"$set": {"backlog": plain(Findings(database).backlog(name))}})
    WriteLog(database).begin_with(Batches(database).finished())
    # Format 1 kept the scrape of every run, though only each source's last is ever read.
    Files(database).remove_snapshots(keep=set(database.sources.distinct("snapshot")))


def _moved_decision(decision: Document, source: Format1Source) -> UpdateOne:
    lesson = decision["lesson"]
    remembered = lesson and Remembered(
        links=tuple(
            Link(source.seen(link["site_key"], decision), link["catalogue_id"], link["intake"], link["lapses"])
            for link in lesson["links"]
        ),
        apart=tuple(Pair(source.seen(site_key, decision), record) for site_key, record in lesson["apart"]),
        aliases=tuple(SpareAlias(Listing(name=name), alias) for name, alias in lesson["aliases"]),
        ignored_listings=source.ignored_listings(decision),
        ignored_values=source.ignored_values(decision),
        **{name: lesson[name] for name in ("notes", "withdrawn", "restored", "rule")},
    )
    fields = {"remembered": plain(remembered), "names": source.names_in(decision)}
    return UpdateOne({"_id": decision["_id"], **_OLD_DECISION}, {"$set": fields, "$unset": {"lesson": ""}})


def _moved_finding(finding: Document, source: Format1Source) -> UpdateOne:
    result = {name: value for name, value in finding["result"].items() if name != "site_key"}
    if result["site"]:
        result["site"], result["told_apart_by"] = plain(list(source.seen_in(finding)))
    for side in ("catalogue", "sibling"):
        result[side] = result[side] and plain(listing_from(result[side]))
    if result["group"] and result["group"]["kind"] == "value":
        result["group"] = None  # Changed values now have their group on the finding alone.
    result["suggestions"] = [each | {"listing": plain(listing_from(each["listing"]))} for each in result["suggestions"]]
    # Format 1 had no cautions, so its findings take their place behind them.
    change = {"$set": {"result": result}, "$inc": {"due": ROUTINE}}
    return UpdateOne({"_id": finding["_id"], **_OLD_FINDING}, change)
