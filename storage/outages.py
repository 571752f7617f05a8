"""Tells a database that is away for a moment, as in a failover, from one that refuses a request.

After an outage, a write may or may not have been made. Nothing has failed: the work is done again.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from pymongo.errors import BulkWriteError, ConnectionFailure, OperationFailure, WriteConcernError

DatabaseDown = ConnectionFailure

_MEMBER_CHANGED_STATE = {91, 189, 10107, 11600, 11602, 13435, 13436}
_MEMBER_OUT_OF_REACH = {6, 7, 89, 133, 134, 262, 9001}
_CURSOR_OR_OPERATION_KILLED = {43, 175, 237, 11601}
_PASSING_CODES = _MEMBER_CHANGED_STATE | _MEMBER_OUT_OF_REACH | _CURSOR_OR_OPERATION_KILLED


def is_outage(error: BaseException) -> bool:
    """pymongo tries most commands twice, but not a cursor's next batch or a write to many documents."""
    match error:
        case ConnectionFailure() | WriteConcernError():
            return True
        case BulkWriteError():
            codes = {fault.get("code") for fault in error.details["writeErrors"]}
            return bool(error.details["writeConcernErrors"] or codes & _PASSING_CODES)
        case OperationFailure():
            return error.code in _PASSING_CODES
        case _:
            return False


@contextmanager
def recognising_outages() -> Iterator[None]:
    """Raises every outage as DatabaseDown. pymongo gives many of them the types that it gives refusals."""
    try:
        yield
    except OperationFailure as error:
        if is_outage(error):
            raise DatabaseDown(f"MongoDB was interrupted (code {error.code})") from error
        raise
