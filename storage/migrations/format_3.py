"""Format 3. Each step works on the stored documents themselves, and is safe to run again after stopping anywhere."""

from storage.connection import Handle


def to_format_3(database: Handle) -> None:
    # The next run or click works out each source's findings again, and keeps the ids that their cards carry.
    database.sources.update_many({}, {"$set": {"stamp": ""}})
