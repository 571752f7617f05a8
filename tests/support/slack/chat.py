"""The chat.* and conversations.* methods, and response URLs."""

import json
import math
import re
from dataclasses import asdict, dataclass
from decimal import Decimal

from tests.support.slack.records import Refused


def post_message(workspace, arguments):
    channel = _writable_channel(workspace, arguments.get("channel"))
    text, blocks = workspace.content(arguments)
    _pace(workspace, channel.id)
    metadata = _metadata(workspace, arguments)
    message = workspace.post(channel.id, text, blocks, thread_ts=arguments.get("thread_ts"), metadata=metadata)
    return {"channel": channel.id, "ts": message.ts, "message": message.as_json()}


def post_ephemeral(workspace, arguments):
    channel = _writable_channel(workspace, arguments.get("channel"))
    user = arguments.get("user")
    if user not in workspace.users:
        raise Refused("user_not_in_channel", str(user))
    message = workspace.post(
        channel.id, *workspace.content(arguments), thread_ts=arguments.get("thread_ts"), only_for=user
    )
    return {"message_ts": message.ts}


def update(workspace, arguments):
    """Text without blocks removes the blocks; metadata stays unless new metadata is given."""
    message = _existing(workspace, arguments.get("channel"), arguments.get("ts"))
    text, blocks = workspace.content(arguments)
    if len(text) > 4000:
        raise Refused("msg_too_long", f"{len(text)} characters")
    message.metadata = _metadata(workspace, arguments) or message.metadata
    workspace.edit(message, text, blocks)
    return {"channel": message.channel, "ts": message.ts, "text": text, "message": message.as_json()}


def delete(workspace, arguments):
    message = _existing(workspace, arguments.get("channel"), arguments.get("ts"))
    del workspace.messages[message.ts]
    return {"channel": message.channel, "ts": message.ts}


def get_permalink(workspace, arguments):
    message = _existing(workspace, arguments.get("channel"), arguments.get("message_ts"))
    link = f"{workspace.url}/archives/{message.channel}/p{message.ts.replace('.', '')}"
    return {"channel": message.channel, "permalink": link}


def history(workspace, arguments):
    channel = _readable_channel(workspace, arguments)
    newest_first = reversed(workspace.messages.values())
    return _page([each for each in newest_first if each.channel == channel.id and not each.thread_ts], arguments)


def replies(workspace, arguments):
    channel = _readable_channel(workspace, arguments)
    parent = workspace.posted(channel.id, arguments.get("ts"))
    if not parent:
        raise Refused("thread_not_found", str(arguments.get("ts")))
    return _page([each for each in workspace.messages.values() if parent.ts in (each.ts, each.thread_ts)], arguments)


def info(workspace, arguments):
    channel = workspace.channel(arguments.get("channel"))
    workspace.need_scope(f"{_scope_family(channel)}:read")
    return {"channel": asdict(channel)}


def open_direct(workspace, arguments):
    return {"channel": {"id": workspace.direct_channel(arguments.get("users")).id}}


@dataclass
class ResponseUrl:
    user: str
    channel: str
    clicked_ts: str | None  # None after a slash command
    issued: float
    uses: int = 0


def respond(workspace, key, body):
    """A post to a response URL. After a click it replaces the clicked message unless told not to."""
    url = workspace.response_urls.get(key)
    if url is None or workspace.now() - url.issued > 30 * 60:
        raise Refused("expired_url")
    if url.uses == 5:
        raise Refused("used_url")
    url.uses += 1
    clicked = workspace.messages.get(url.clicked_ts)
    if clicked and body.get("delete_original"):
        del workspace.messages[clicked.ts]
    elif clicked and body.get("replace_original", True):
        workspace.edit(clicked, *workspace.content(body))
    else:
        reply(workspace, url.user, url.channel, body)


def reply(workspace, user, channel_id, body):
    """Answer a person where they acted, which needs no membership."""
    only_for = None if body.get("response_type") == "in_channel" else user
    workspace.post(channel_id, *workspace.content(body), thread_ts=body.get("thread_ts"), only_for=only_for)


def _writable_channel(workspace, target):
    if target in workspace.users:
        return workspace.direct_channel(target)
    by_name = {f"#{channel.name}": channel.id for channel in workspace.channels.values()}
    target = by_name.get(target) or by_name.get(f"#{target}") or target  # Only a post takes a name.
    anywhere = "chat:write.public" in workspace.rules.scopes
    channel = workspace.channel(target) if anywhere else workspace.joined_channel(target)
    if channel.is_archived:
        raise Refused("is_archived", channel.id)
    return channel


def _readable_channel(workspace, arguments):
    channel = workspace.joined_channel(arguments.get("channel"))
    workspace.need_scope(f"{_scope_family(channel)}:history")
    return channel


def _scope_family(channel):
    return "im" if channel.is_im else "groups" if channel.is_private else "channels"


def _existing(workspace, channel_id, ts):
    message = workspace.posted(workspace.channel(channel_id).id, ts)
    if not message:
        raise Refused("message_not_found", str(ts))
    return message


def _pace(workspace, channel_id):
    interval, now = workspace.rules.seconds_between_posts, workspace.now()
    busy_until = max(workspace.busy_until.get(channel_id, now), now)
    wait = busy_until - now - interval * (workspace.rules.burst - 1)
    if wait > 0:
        raise Refused("ratelimited", channel_id, retry_after=math.ceil(wait))
    workspace.busy_until[channel_id] = busy_until + interval


def _metadata(workspace, arguments):
    """Slack posts the message without metadata that it dislikes."""
    metadata = arguments.get("metadata")
    if not metadata:
        return None
    if len(json.dumps(metadata)) > 4000:  # Slack does not say where its limit is
        raise Refused("metadata_too_large")
    if re.fullmatch(r"[A-Za-z0-9_-]+", metadata.get("event_type", "")) and isinstance(
        metadata.get("event_payload"), dict
    ):
        return metadata
    workspace.note_refusal("metadata", Refused("invalid_metadata_format", str(metadata)))
    return None


def _page(messages, arguments):
    oldest, latest = Decimal(arguments.get("oldest") or 0), Decimal(arguments.get("latest") or "Infinity")
    edges = (oldest, latest) if _is_on(arguments, "inclusive") else ()
    messages = [
        each
        for each in messages
        if not each.only_for and (oldest < Decimal(each.ts) < latest or Decimal(each.ts) in edges)
    ]
    stamps = [each.ts for each in messages]
    cursor = arguments.get("cursor")
    if cursor and cursor not in stamps:
        raise Refused("invalid_cursor", cursor)
    start = stamps.index(cursor) if cursor else 0
    end = start + min(int(arguments.get("limit") or 100), 999)
    page = [each.as_json() for each in messages[start:end]]
    for message in page:
        if "metadata" in message and not _is_on(arguments, "include_all_metadata"):
            message["metadata"] = {"event_type": message["metadata"]["event_type"]}
    next_cursor = stamps[end] if end < len(stamps) else ""
    return {"messages": page, "has_more": bool(next_cursor), "response_metadata": {"next_cursor": next_cursor}}


def _is_on(arguments, name):
    return arguments.get(name) in (True, "1", "true")
