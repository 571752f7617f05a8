"""Which Web API methods exist, and the token and scope that each needs."""

from tests.support.slack import chat, files, views
from tests.support.slack.records import BOT, BOT_USER, TEAM, Refused


def _auth_test(workspace, _):
    team = {"url": f"{workspace.url}/", "team": "Local", "team_id": TEAM, "is_enterprise_install": False}
    return {**team, "user": "intake", "user_id": BOT_USER, "bot_id": BOT}


def _groups(workspace, arguments):
    if not workspace.rules.user_groups:
        raise Refused("plan_upgrade_required")
    with_users = str(arguments.get("include_users")).lower() in ("1", "true")
    groups = workspace.groups.items()
    return {"usergroups": [{"id": group} | ({"users": users} if with_users else {}) for group, users in groups]}


def _user_info(workspace, arguments):
    user = workspace.users.get(arguments.get("user"))
    if user is None:
        raise Refused("user_not_found", str(arguments.get("user")))
    profile = {"real_name": user["name"], "display_name": user["name"]}
    return {"user": {**user, "real_name": user["name"], "profile": profile, "deleted": False, "is_bot": False}}


METHODS = {
    "auth.test": (_auth_test, None),
    "apps.connections.open": (lambda workspace, _: {"url": workspace.new_socket_url()}, None),
    "chat.postMessage": (chat.post_message, "chat:write"),
    "chat.postEphemeral": (chat.post_ephemeral, "chat:write"),
    "chat.update": (chat.update, "chat:write"),
    "chat.delete": (chat.delete, "chat:write"),
    "chat.getPermalink": (chat.get_permalink, None),
    "conversations.history": (chat.history, None),  # for these three, the scope depends on the channel
    "conversations.replies": (chat.replies, None),
    "conversations.info": (chat.info, None),
    "conversations.open": (chat.open_direct, "im:write"),
    "views.open": (views.open_modal, None),
    "views.push": (views.push, None),
    "views.update": (views.update, None),
    "views.publish": (views.publish, None),
    "files.getUploadURLExternal": (files.get_upload_url, "files:write"),
    "files.completeUploadExternal": (files.complete_upload, "files:write"),
    "files.delete": (files.delete, "files:write"),
    "files.info": (files.info, "files:read"),
    "usergroups.list": (_groups, "usergroups:read"),
    "users.info": (_user_info, "users:read"),
}


def call(workspace, method, token, arguments):
    if method not in METHODS:
        raise Refused("unknown_method")
    authorise(workspace, token, "app" if method == "apps.connections.open" else "bot")
    handler, scope = METHODS[method]
    if scope:
        workspace.need_scope(scope)
    return {"ok": True, **handler(workspace, arguments)}


def authorise(workspace, token, needed_kind):
    kind = workspace.tokens.get(token) if token else "absent"
    if kind != needed_kind:
        errors = {None: "invalid_auth", "absent": "not_authed", "revoked": "token_revoked"}
        raise Refused(errors.get(kind, "not_allowed_token_type"))
