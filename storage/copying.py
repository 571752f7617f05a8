"""Moves a database, whole, to another server."""

from collections.abc import Callable
from itertools import islice

from pymongo import IndexModel
from pymongo.database import Database

from matching.errors import BadInput, IntakeError
from storage.connection import Document

BATCH = 100
INDEX_OPTIONS = ("name", "unique", "sparse", "partialFilterExpression")


def copy_database(
    origin: Database[Document], target: Database[Document], on_copied: Callable[[str], None]
) -> dict[str, int]:
    """Copy every collection with its indexes, and return how many documents each holds."""
    if not origin.meta.find_one({"_id": "format"}):
        raise BadInput("The embedded database is empty. Check that INTAKE_DATA_DIR is the trial's folder.")
    if used := [name for name in sorted(target.list_collection_names()) if target[name].find_one({}, {"_id": 1})]:
        raise BadInput(
            f"The database {target.name!r} already holds data ({', '.join(used)}). Name an empty one in the URI's path."
        )
    counts = {}
    for name in sorted(set(origin.list_collection_names()) - {"leases"}):
        documents = origin[name].find()
        while batch := list(islice(documents, BATCH)):
            target[name].insert_many(batch)
            on_copied(name)
        indexes = [
            IndexModel(list(index["key"].items()), **{key: index[key] for key in INDEX_OPTIONS if key in index})
            for index in origin[name].list_indexes()
            if index["name"] != "_id_"
        ]
        if indexes:
            target[name].create_indexes(indexes)
        counts[name] = target[name].count_documents({})
        if counts[name] != origin[name].count_documents({}):
            raise IntakeError(f"{name!r} changed during the copy. Empty the target and copy again.")
    return counts
