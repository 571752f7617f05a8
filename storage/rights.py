"""What the bot's MongoDB user may do, as the server reports it."""

from pymongo.collection import Collection

from storage.catalogue.mapping import CatalogueMapping
from storage.connection import UNAUTHORIZED, DatabaseRefusal, Document

WRITING = ("insert", "update", "remove")


def rights_lacking_to_write(collection: Collection[Document]) -> list[str]:
    """In MongoDB's own words. Without a login there are no roles, and nothing is lacking."""
    login = collection.database.command("connectionStatus", showPrivileges=True)["authInfo"]
    if not login["authenticatedUsers"]:
        return []
    allowed = {
        action
        for privilege in login.get("authenticatedUserPrivileges", ())
        if _covers(privilege["resource"], collection.database.name, collection.name)
        for action in privilege["actions"]
    }
    return [] if "anyAction" in allowed else [action for action in WRITING if action not in allowed]


def why_refused(error: DatabaseRefusal, database: str, mapping: CatalogueMapping) -> str:
    """`database` is the bot's own."""
    if error.code != UNAUTHORIZED:
        return f"MongoDB refused a request: {(error.details or {}).get('errmsg', error.code)!s:.200}"
    needs = f"the readWrite role on {database!r}"
    if mapping.database and mapping.database != database:
        needs += f", and {'readWrite' if mapping.allow_writes else 'read'} on {mapping.database!r}"
    return f"MongoDB refused a request. The user in MONGODB_URI needs {needs}."


def _covers(resource: Document, database: str, collection: str) -> bool:
    """A blank name stands for every database, or every collection."""
    is_named = resource.get("db") in ("", database) and resource.get("collection") in ("", collection)
    return is_named or bool(resource.get("anyResource"))
