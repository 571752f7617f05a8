"""Format 2 keeps a listing's values by field, and remembers what was seen where format 1 kept keys and hashes.

Each document is changed by one update, and only while it is in the old shape. Decisions go first, because the old
findings say what their keys stood for. Ids and fingerprints stay as they are, so buttons in Slack keep working.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from hashlib import blake2b

from pymongo import UpdateOne

from matching.engine.rows import Row, Rows
from matching.engine.site_keys import SiteIndex
from matching.fields.reading.intakes import read_intakes
from matching.model.listing import Listing
from matching.model.memory import IgnoredListing, IgnoredValue, Link, Pair, Remembered, SeenListing, SpareAlias
from matching.names.key import name_key
from matching.names.shape import is_same_name
from matching.names.wordlists import WordRole, role_of
from matching.names.words import lexicon
from matching.questions.asking import ROUTINE
from matching.rules import DEFAULT_RULES, Rules
from storage.catalogue.collection import Catalogue
from storage.connection import Document, Handle
from storage.records.files import Files
from storage.records.findings import Findings
from storage.records.table import chunks, plain

_OLD_DECISION = {"lesson": {"$exists": True}}
_OLD_FINDING = {"result.site_key": {"$exists": True}}
_FIELDS = ("url", "campus", "study_mode", "duration", "fee")
_KEY_FIELDS = ("campus", "study_mode", "duration")
_KEY_PARTS = 5
"""A site key was the name key, the intake and the key fields, and then a mark for each thing that told twins apart."""


def to_format_2(database: Handle, catalogue: Catalogue, rules_in: Callable[[str], Rules]) -> None:
    # A source that has been removed still has its decisions.
    for name in sorted({*database.decisions.distinct("source"), *database.findings.distinct("source")}):
        source = _Format1Source(database, catalogue, rules_in, name)
        decisions = list(database.decisions.find({"source": name, **_OLD_DECISION}))
        for chunk in chunks(_moved_decision(decision, source) for decision in decisions):
            database.decisions.bulk_write(chunk)
        for chunk in chunks(_moved_finding(finding, source) for finding in source.findings):
            database.findings.bulk_write(chunk)
        database.sources.update_one({"_id": name}, {"$set": {"backlog": plain(Findings(database).backlog(name))}})
    _begin_write_log(database)
    _remove_old_snapshots(database)


def _begin_write_log(database: Handle) -> None:
    """Log the batches from before there was a log, oldest first, each at a time of its own."""
    finished = database.batches.find({"state": "done", "decided": {"$gt": 0}}, {"at": 1})
    entries: list[Document] = []
    for number, (at, batch) in enumerate(sorted((batch["at"], batch["_id"]) for batch in finished), 1):
        earliest = entries[-1]["at"] + timedelta(milliseconds=1) if entries else at
        entries.append({"_id": number, "batch": batch, "at": max(at, earliest)})
    logged = {entry["_id"] for entry in database.write_log.find({}, {"_id": 1})}
    for chunk in chunks(entry for entry in entries if entry["_id"] not in logged):
        database.write_log.insert_many(chunk)


def _remove_old_snapshots(database: Handle) -> None:
    """Format 1 kept the scrape of every run, though only each source's last is ever read."""
    stored = {str(file["_id"]) for file in database.files.files.find({"filename": "snapshot.json"}, {"_id": 1})}
    for file_id in stored - set(database.sources.distinct("snapshot")):
        Files(database).remove(file_id)


def _moved_decision(decision: Document, source: "_Format1Source") -> UpdateOne:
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


def _moved_finding(finding: Document, source: "_Format1Source") -> UpdateOne:
    result = {name: value for name, value in finding["result"].items() if name != "site_key"}
    if result["site"]:
        result["site"], result["told_apart_by"] = plain(list(source.seen_in(finding)))
    for side in ("catalogue", "sibling"):
        result[side] = result[side] and plain(_listing_from(result[side]))
    if result["group"] and result["group"]["kind"] == "value":
        result["group"] = None  # Changed values now have their group on the finding alone.
    result["suggestions"] = [
        each | {"listing": plain(_listing_from(each["listing"]))} for each in result["suggestions"]
    ]
    # Format 1 had no cautions, so its findings take their place behind them.
    change = {"$set": {"result": result}, "$inc": {"due": ROUTINE}}
    return UpdateOne({"_id": finding["_id"], **_OLD_FINDING}, change)


def _listing_from(stored: Document) -> Listing:
    others = {name: stored[name] for name in ("id", "source", "active", "note")}
    wordings = {name: stored[name] for name in ("name", "intake", *_FIELDS)}
    return Listing.of(wordings, aliases=tuple(stored["aliases"]), **others)


class _Format1Source:
    """Works out what a format 1 decision saw, from the records around it. Its hashes are never relied on.

    The best witness is the decision's own finding. Where that has expired or been asked anew, the last scrape stands
    in: whatever it shows of that course, and format 1 was not asking about, had been settled.
    """

    def __init__(self, database: Handle, catalogue: Catalogue, rules_in: Callable[[str], Rules], name: str) -> None:
        self._name, self._catalogue = name, catalogue
        state = database.sources.find_one({"_id": name}) or {}
        rules = rules_in(state["text"]) if state else DEFAULT_RULES
        self._rules = replace(rules, tracks_availability=catalogue.mapping.fields.holds("availability"))
        self.findings = list(database.findings.find({"source": name, "result.site_key": {"$exists": True}}))
        self._by_id = {finding["_id"]: finding for finding in self.findings}
        self._by_site_key = {each["result"]["site_key"]: each for each in self.findings if each["result"]["site"]}
        scrape = Files(database).get_snapshot(state["snapshot"]).listings(name) if state.get("snapshot") else []
        self._rows = Rows((catalogue.mapping.fields.narrow(listing) for listing in scrape), (), self._rules)
        self._index = SiteIndex(self._rows)
        self._site_fields = tuple(name for name in _FIELDS if any(row.listing.value(name) for row in self._rows.site))

    def names_in(self, decision: Document) -> list[str]:
        """The names as they were written. Format 1's name keys stay too, since a key reads as its own name."""
        results = [self._by_id[each]["result"] for each, _ in decision["settles"] if each in self._by_id]
        written = {result[side]["name"] for result in results for side in ("site", "catalogue") if result[side]}
        return sorted({*written, *decision["names"], decision["name"]}) if decision["names"] else []

    def seen_in(self, finding: Document) -> SeenListing:
        result = finding["result"]
        # Today a notice such as "(suspended)" is taken out of the name.
        row = next(self._rows.reader.rows(_listing_from(result["site"]), on_site=True))
        return self._as_seen(row.listing, result["site_key"])

    def seen(self, site_key: str, decision: Document) -> SeenListing:
        if finding := self._by_site_key.get(site_key):
            return self.seen_in(finding)
        key, intake, *rest = site_key.split("|")
        # The key is the listing's own words, so it can stand for them if nothing else does.
        words = self._bare_words(key)
        own = [decision["name"]] if self._bare_words(decision["name"]) == words else []
        names = [*own, *self._names_with.get(words, ())]
        name = max(names, key=lambda name: self._nearness(name, key), default=key)
        wordings = {"name": name, "intake": intake, **dict(zip(_KEY_FIELDS, rest, strict=False))}
        listing, marks = Listing.of(wordings, source=self._name), set(rest[len(_KEY_FIELDS) :])
        twins = (row.listing for row in self._by_name.get(name_key(name, self._rules), ()))
        fitting = [twin for twin in twins if twin.intake == intake and marks <= self._marks(twin)] if marks else []
        return self._as_seen(fitting[0] if fitting else listing, site_key)

    def ignored_listings(self, decision: Document) -> tuple[IgnoredListing, ...]:
        if not (
            decision["lesson"]["ignored"] and (decision["kind"], decision["choice"]["action"]) == ("new", "reject")
        ):
            return ()
        if finding := self._witness(decision):
            return (IgnoredListing(self.seen_in(finding).listing, self._site_fields),)
        rows = [row for row in self._rows_named(decision) if row.listing.content() not in self._still_asked]
        # The finding's id singles out one intake, unless today's keys differ from format 1's.
        own = [row for row in rows if self._new_finding_id(row) == decision["choice"]["finding"]]
        return tuple(IgnoredListing(row.listing, self._site_fields) for row in own or rows)

    def ignored_values(self, decision: Document) -> tuple[IgnoredValue, ...]:
        """Those that were rejected, and those that were confirmed but that the collection could not hold."""
        if not decision["lesson"]["ignored"] or (decision["kind"], decision["choice"]["action"]) == ("new", "reject"):
            return ()
        finding = self._witness(decision)
        if finding and decision["choice"]["action"] == "reject":
            stored = finding["result"]["catalogue"]
            changes = finding["result"]["changes"].items()
            return tuple(IgnoredValue(stored["id"], stored["intake"], field, *change) for field, change in changes)
        sites = [self.seen_in(finding).listing] if finding else [row.listing for row in self._rows_named(decision)]
        return tuple(
            ignored
            for stored in self._stored_listings(decision)
            for ignored in self._differences_not_asked(stored, sites)
        )

    def _differences_not_asked(self, stored: Listing, sites: list[Listing]) -> Iterator[IgnoredValue]:
        question = self._by_id.get(_digest(self._name, "modified", stored.id, stored.intake))
        asked = question["result"]["changes"] if question and question["state"] in ("open", "pending") else {}
        fitting = [site for site in sites if _intakes_fit(site, stored)]
        differences = min((self._rules.fields.changes(stored, site) for site in fitting), key=len, default={})
        for field, change in differences.items():
            if field in _FIELDS and field not in asked:
                yield IgnoredValue(stored.id, stored.intake, field, *change)

    def _stored_listings(self, decision: Document) -> list[Listing]:
        """The catalogue listings that the decision was about, or that it made."""
        if asked_about := self._stored_by_question.get(decision["choice"]["finding"]):
            return [asked_about]
        ids = {link["catalogue_id"] for link in decision["lesson"]["links"]}
        ids = ids or {str(write["id"]) for write in decision["writes"]}
        return [listing for record in sorted(ids) for listing in self._stored_by_id.get(record, ())]

    def _witness(self, decision: Document) -> Document | None:
        """The decision's finding, if it still shows what was answered."""
        finding = self._by_id.get(decision["choice"]["finding"])
        return finding if finding and finding["fingerprint"] == decision["choice"]["fingerprint"] else None

    def _as_seen(self, listing: Listing, site_key: str) -> SeenListing:
        if site_key.count("|") < _KEY_PARTS:
            return SeenListing(listing)
        # If its twins have left the site, nothing says what told it from them, so all of its wording must hold.
        found = self._index.find(SeenListing(listing))
        return SeenListing(listing, (self._index.told_apart_by(found[0]) if found else ()) or ("wording",))

    def _rows_named(self, decision: Document) -> list[Row]:
        return self._by_name.get(name_key(decision["name"], self._rules), [])

    def _nearness(self, name: str, key: str) -> tuple[bool, bool]:
        """Format 1 kept the order of words in a key only where it told courses apart."""
        return name_key(name, self._rules) == name_key(key, self._rules), is_same_name(name, key, self._rules)

    def _bare_words(self, name: str) -> tuple[str, ...]:
        """What a name has in common with its format 1 key, whatever either release made of its order and its award."""
        words = lexicon(self._rules)
        subject = words.abbreviated(words.words(name))
        return tuple(sorted(word for word in subject if role_of(word) not in (WordRole.CONJUNCTION, WordRole.RELATION)))

    @cached_property
    def _names_with(self) -> dict[tuple[str, ...], list[str]]:
        names = defaultdict(list)
        for name in sorted({row.listing.name for row in self._rows.site}):
            names[self._bare_words(name)].append(name)
        return dict(names)

    def _marks(self, listing: Listing) -> set[str]:
        """The marks that format 1 could have added to the listing's site key."""
        fields = self._rules.fields
        worded = [(listing.name,), (listing.url, *(listing.value(field) for field in _KEY_FIELDS))]
        digests = {blake2b(ascii(words).encode(), digest_size=8).hexdigest() for words in worded}
        fee = fields["fee"].as_cell(listing.value("fee"))
        return {fields["url"].key(listing.url), f"{fee:f}".removesuffix(".00") if fee is not None else "", *digests}

    def _new_finding_id(self, row: Row) -> str:
        return _digest(self._name, "new", "|".join((row.name.key, row.listing.intake, *row.variant)))

    @cached_property
    def _by_name(self) -> dict[str, list[Row]]:
        rows = defaultdict(list)
        for row in self._rows.site:
            rows[row.name.key].append(row)
        return dict(rows)

    @cached_property
    def _still_asked(self) -> set[object]:
        asked = (each for each in self.findings if each["state"] in ("open", "pending") and each["result"]["site"])
        return {self.seen_in(finding).listing.content() for finding in asked}

    @cached_property
    def _stored_by_id(self) -> dict[str, list[Listing]]:
        listings = defaultdict(list)
        for listing in self._catalogue.listings(self._catalogue.documents_of(self._name), self._name, self._rules):
            listings[listing.id].append(listing)
        return dict(listings)

    @cached_property
    def _stored_by_question(self) -> dict[str, Listing]:
        listings = (listing for document in self._stored_by_id.values() for listing in document)
        return {_digest(self._name, "modified", listing.id, listing.intake): listing for listing in listings}


def _intakes_fit(one: Listing, other: Listing) -> bool:
    ours, theirs = read_intakes(one.intake), read_intakes(other.intake)
    return not (ours and theirs) or ours[0].fits(theirs[0])


def _digest(*parts: str) -> str:
    """As format 1 made a finding's id."""
    return blake2b("\x1f".join(parts).encode(errors="replace"), digest_size=10).hexdigest()
