"""Moves a database, whole, to another server."""

from collections.abc import Callable
from itertools import islice

from pymongo import IndexModel
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import PyMongoError

from matching.errors import BadInput, IntakeError
from storage.connection import Document

INDEX_OPTIONS = ("name", "unique", "sparse", "partialFilterExpression")
# One of their documents can be megabytes.
BULKY = {"files.chunks", "pages"}
# All that `intake doctor`, or a bot with nothing to do, leaves in a database.
BOOKKEEPING = {"meta", "leases"}


def copy_database(
    origin: Database[Document], target: Database[Document], on_copied: Callable[[str], None]
) -> dict[str, int]:
    """Copy every collection with its indexes, and return how many documents each holds."""
    if not origin.meta.find_one({"_id": "format"}):
        raise BadInput("The embedded database is empty. Check that INTAKE_DATA_DIR is the trial's folder.")
    try:
        names = sorted(set(target.list_collection_names()) - BOOKKEEPING)
        used = [name for name in names if target[name].find_one({}, {"_id": 1})]
        if used or target.meta.find_one({"_id": {"$nin": ["format", "last_digest", "mapping"]}}):
            raise BadInput(
                f"The database {target.name!r} already holds data ({', '.join(used) or 'meta'}). "
                "Name an empty one in the URI's path, with ?authSource= naming the database that holds the user."
            )
        target.meta.delete_many({})
        names = sorted(set(origin.list_collection_names()) - {"leases"})
        return {name: _copy_collection(origin[name], target[name], on_copied) for name in names}
    except PyMongoError as error:
        raise IntakeError(
            f"The copy stopped ({type(error).__name__}). Check the server and the user's roles, empty the target, "
            "and copy again."
        ) from None


def _copy_collection(
    origin: Collection[Document], target: Collection[Document], on_copied: Callable[[str], None]
) -> int:
    size = 10 if origin.name in BULKY else 1000
    documents = origin.find(batch_size=size)
    while batch := list(islice(documents, size)):
        target.insert_many(batch)
        on_copied(origin.name)
    indexes = [
        IndexModel(list(index["key"].items()), **{key: index[key] for key in INDEX_OPTIONS if key in index})
        for index in origin.list_indexes()
        if index["name"] != "_id_"
    ]
    if indexes:
        target.create_indexes(indexes)
    if (count := target.count_documents({})) != origin.count_documents({}):
        raise IntakeError(f"{origin.name!r} changed during the copy. Empty the target and copy again.")
    return count
