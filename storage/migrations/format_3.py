"""Format 3 records an import as batches, and has no finding about several fields.

Each step works on the stored documents themselves, and takes the old shape away last. So it is safe to run again
after stopping anywhere.
"""

import zlib
from collections.abc import Mapping
from hashlib import blake2b

import bson
from pymongo import UpdateOne

from storage.catalogue.collection import Catalogue
from storage.connection import Document, Handle
from storage.records.approvals import THE_BOT
from storage.records.batches import WriteLog
from storage.records.findings import Findings
from storage.records.table import chunks, plain

# Slack allows a message 50 blocks.
_MOST_CARDS = 6

_Shown = tuple[str, str]
"""A finding's id and fingerprint."""
_Split = Mapping[_Shown, list[_Shown]]


def to_format_3(database: Handle, catalogue: Catalogue) -> None:
    # The next run or click works out each source's findings again, and keeps the ids that their cards carry.
    database.sources.update_many({}, {"$set": {"stamp": ""}, "$unset": {"since_refresh": ""}})
    _name_the_holds_of_format_1(database)
    _drop_replaced_indexes(database, catalogue)
    _turn_imports_into_batches(database)
    _keep_only_approvals_of_rises(database)
    for source in sorted(database.findings.distinct("source")):
        _split_findings_by_field(database, source)
    _have_promises_worded_again(database)


def _name_the_holds_of_format_1(database: Handle) -> None:
    """Such a run did not record why it was held, so accepting it covers every sign that there was then."""
    fields = ("url", "intake", "campus", "study_mode", "duration", "fee")
    signs = [("drop", ""), ("same links", "url"), *(("blank", field) for field in fields)]
    holds = [{"sign": sign, "reason": "", "field": field} for sign, field in signs]
    database.runs.update_many({"status": "held", "holds.0": {"$exists": False}}, {"$set": {"holds": holds}})
    accepting = {"accepts": {"$ne": None}, "accepted_holds.0": {"$exists": False}}
    database.runs.update_many(accepting, {"$set": {"accepted_holds": holds}})


def _have_promises_worded_again(database: Handle) -> None:
    """They named the collection's paths. A click must not take the new wording for a change in what it would write."""
    database.findings.update_many({"state": {"$in": ["open", "pending"]}}, {"$set": {"promised": "", "wording": ""}})
    database.sources.update_many({}, {"$set": {"promised_with": ""}})


def _drop_replaced_indexes(database: Handle, catalogue: Catalogue) -> None:
    """Under a mapping, a collection called listings may be the team's own, and then so are its indexes."""
    replaced = {"findings": "state_1_group_1_due_1__id_1"} | ({"listings": "source_1"} if catalogue.is_default else {})
    for collection, index in replaced.items():
        if index in database[collection].index_information():
            database[collection].drop_index(index)


def _turn_imports_into_batches(database: Handle) -> None:
    """Each part becomes a batch with the same id, so the write log keeps its entries and they keep their cursors."""
    log = WriteLog(database)
    # Format 1 did not claim these collections' names, so the team may have documents of its own in them.
    ours = {name: {"$exists": True} for name in ("is_finished", "undoes", "sources", "written")}
    for made in list(database.imports.find(ours, sort=[("at", 1)])):
        for part_id in sorted(part["_id"] for part in database.import_parts.find({"reference": made["_id"]}, ["_id"])):
            [part] = database.import_parts.find({"_id": part_id})
            failed = [] if log.holds(part_id) else _not_written(database, part)
            batch = {
                **{name: made[name] for name in ("by", "at", "label", "undoes")},
                **{name: part[name] for name in ("source", "writes")},
                "choices": [],
                "state": "done",
                "decided": part["size"] - len(failed),
                "failed": failed,
            }
            if batch["decided"]:
                database.batches.update_one({"_id": part_id}, {"$setOnInsert": batch}, upsert=True)
                log.append(part_id, made["at"])
        database.import_parts.delete_many({"reference": made["_id"]})
        database.imports.delete_one({"_id": made["_id"]})
    for collection, own_index in ((database.imports, "is_finished_1"), (database.import_parts, "reference_1")):
        if own_index in collection.index_information() and not collection.find_one():
            collection.drop()


def _not_written(database: Handle, part: Document) -> list[str]:
    """Format 2 never went on with an import that had died, so its last part stands only as far as it got."""
    failed = []
    for record, before, after, inserts in bson.decode(zlib.decompress(part["writes"]), database.codec_options)[
        "writes"
    ]:
        stored = database.listings.find_one({"_id": record})
        if stored is None or not (inserts or all(stored.get(path) == after.get(path) for path in before | after)):
            failed.append(str(record))
    return failed


def _keep_only_approvals_of_rises(database: Handle) -> None:
    """Format 2 could approve any change by its description. No run can verify such a change."""
    for approval in list(database.standing_approvals.find({"covers.description": {"$exists": True}})):
        update: Document = {"$unset": {"covers.description": ""}}
        if (description := approval["covers"]["description"]) and not approval["withdrawn_by"]:
            notice = f"{description}. Only a small rise in an amount can be approved in advance"
            update["$set"] = {"withdrawn_by": THE_BOT, "notice": notice, "is_notice_owed": True}
        database.standing_approvals.update_one({"_id": approval["_id"]}, update)


def _split_findings_by_field(database: Handle, source: str) -> None:
    """Format 1 asked about all of a listing's changes on one card, and format 2 kept such cards whole.

    Each field gets a finding that counts as posted and, if the card was answered, as answered. The old finding is
    closed, and a roster under its id and fingerprint leads its buttons to the new ones.
    """
    modified = database.findings.find({"source": source, "kind": "modified"})
    several = [finding for finding in modified if len(finding["result"]["changes"]) > 1]
    whole = [finding for finding in several if finding["state"] != "closed"]
    if whole:
        parts = {
            _shown(finding): [_part(finding, field) for field in finding["result"]["changes"]] for finding in whole
        }
        split = {shown: [_shown(part) for part in own] for shown, own in parts.items()}
        _insert_missing(database, "findings", [part for own in parts.values() for part in own])
        _insert_missing(database, "rosters", [_roster(finding, split) for finding in whole])
        _point_records_at_the_parts(database, source, split)
        _point_messages_at_the_parts(database, split)
        for chunk in chunks(map(_closed, whole)):
            database.findings.bulk_write(chunk)
    if several:
        database.sources.update_one({"_id": source}, {"$set": {"backlog": plain(Findings(database).backlog(source))}})


def _shown(finding: Document) -> _Shown:
    return finding["_id"], finding["fingerprint"]


def _part(whole: Document, field: str) -> Document:
    """What follows from all of the fields is left out, to be worked out again. The fingerprint can stay."""
    derived = ("question", "version", "promises", "promised", "effects", "moves", "fee_change", "share")
    return {name: value for name, value in whole.items() if name not in derived} | {
        "_id": blake2b(f"{whole['_id']} {field}".encode(), digest_size=10).hexdigest(),
        "result": whole["result"] | {"changes": {field: whole["result"]["changes"][field]}},
        "changed": [field],
        "group": "",
    }


def _roster(whole: Document, split: _Split) -> Document:
    """It has no time at which it was shown, so it never expires."""
    result = whole["result"]
    return {
        "_id": "-".join(_shown(whole)),
        "source": whole["source"],
        "label": f"{' and '.join(result['changes'])} of {result['site']['name']}",
        "members": split[_shown(whole)],
        "caution": whole.get("caution", ""),
    }


def _closed(whole: Document) -> UpdateOne:
    """With no time at which it was settled it never expires, as its buttons may be needed for as long as its parts."""
    return UpdateOne({"_id": whole["_id"]}, {"$set": {"state": "closed", "answer": None}, "$unset": {"settled_at": ""}})


def _insert_missing(database: Handle, collection: str, documents: list[Document]) -> None:
    for chunk in chunks(documents):
        inserts = [UpdateOne({"_id": each["_id"]}, {"$setOnInsert": each}, upsert=True) for each in chunk]
        database[collection].bulk_write(inserts)


def _point_records_at_the_parts(database: Handle, source: str, split: _Split) -> None:
    """A group's members, what a decision settles, and the choices of a click that has yet to be planned."""
    for collection, field in ((database.rosters, "members"), (database.decisions, "settles")):
        updates = [
            UpdateOne(
                {"_id": stored["_id"]}, {"$set": {field: [new for old in shown for new in split.get(old, [old])]}}
            )
            for stored in collection.find({"source": source}, [field])
            if not split.keys().isdisjoint(shown := [tuple(pair) for pair in stored[field]])
        ]
        for chunk in chunks(updates):
            collection.bulk_write(chunk)
    for batch in list(database.batches.find({"state": "requested", "source": source})):
        choices = []
        for choice in batch["choices"]:
            answered = choice["finding"], choice["fingerprint"]
            choices += [choice | {"finding": finding} for finding, _ in split.get(answered, [answered])]
        database.batches.update_one({"_id": batch["_id"]}, {"$set": {"choices": choices}})


def _point_messages_at_the_parts(database: Handle, split: _Split) -> None:
    """When a message is next drawn it has a card for each field. If those would not fit, it has the roster's card."""
    parts = {old: [new for new, _ in own] for (old, _), own in split.items()}
    rosters = {old: f"{old}-{fingerprint}" for old, fingerprint in split}
    for message in list(database.outbox.find({"topic": "cards"}, ["about", "findings"])):
        if parts.keys().isdisjoint(message["findings"]):
            continue
        shown = message["about"]["cards"]
        cards = [[of, new] for of, old in shown for new in parts.get(old, [old])]
        if len(cards) > _MOST_CARDS:
            cards = [["group", rosters[old]] if old in rosters else [of, old] for of, old in shown]
        findings = [new for old in message["findings"] for new in parts.get(old, [old])]
        database.outbox.update_one({"_id": message["_id"]}, {"$set": {"about.cards": cards, "findings": findings}})
