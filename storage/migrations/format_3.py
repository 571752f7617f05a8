"""Format 3. Each step works on the stored documents themselves, and is safe to run again after stopping anywhere."""

from storage.connection import Handle


def to_format_3(database: Handle) -> None:
    # The next run or click works out each source's findings again, and keeps the ids that their cards carry.
    database.sources.update_many({}, {"$set": {"stamp": ""}, "$unset": {"since_refresh": ""}})
    _name_the_holds_of_format_1(database)


def _name_the_holds_of_format_1(database: Handle) -> None:
    """Such a run did not record why it was held, so accepting it covers every sign that there was then."""
    fields = ("url", "intake", "campus", "study_mode", "duration", "fee")
    signs = [("drop", ""), ("same links", "url"), *(("blank", field) for field in fields)]
    holds = [{"sign": sign, "reason": "", "field": field} for sign, field in signs]
    database.runs.update_many({"status": "held", "holds.0": {"$exists": False}}, {"$set": {"holds": holds}})
    accepting = {"accepts": {"$ne": None}, "accepted_holds.0": {"$exists": False}}
    database.runs.update_many(accepting, {"$set": {"accepted_holds": holds}})
