"""What a person sees in Block Kit: its words, its controls and whom it pings."""

import re

from tests.support.slack.elements import CONTROLS, FIELDS

_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<(@\w+|!(?:here|channel|everyone|subteam\^\w+))(?:\|[^<>]*)?>")
_BARE_MENTION = re.compile(r"(?<!\w)@(here|channel|everyone)\b")
_SPAN_PREFIXES = {"user_id": "@", "usergroup_id": "!subteam^", "range": "!"}
_SHOWN_WHEN_OPENED = {"confirm", "initial_option", "initial_options"}


def nodes(value):
    """Every JSON object within `value`, in document order."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from nodes(each)


def controls(blocks):
    """(block, element) for everything that can be clicked, picked or filled in."""
    kinds = CONTROLS.keys() | FIELDS.keys()
    return [(block, node) for block in blocks for node in nodes(block) if node.get("type") in kinds]


def shown(mrkdwn):
    """Links become their labels and Slack's three entities their characters. Emphasis marks stay."""
    unlinked = _MARKUP.sub(lambda match: match[2] or match[1], mrkdwn)
    return unlinked.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def visible_text(value):
    """One line for each text or rich-text paragraph."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(visible_text, value)))
    if not isinstance(value, dict):
        return ""
    if value.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
        return "".join(map(_span_text, value["elements"]))
    if isinstance(value.get("text"), str):
        return shown(value["text"]) if value.get("type") == "mrkdwn" else value["text"]
    captions = [value[name] for name in ("title", "caption", "alt_text") if isinstance(value.get(name), str)]
    parts = [visible_text(part) for name, part in value.items() if name not in _SHOWN_WHEN_OPENED]
    return "\n".join(filter(None, captions + parts))


def pings(text, blocks):
    """Who would be notified, such as {"@U0ANA", "!channel"}."""
    found = set(_MENTION.findall(text))
    for node in nodes(blocks):
        if node.get("type") == "mrkdwn":
            found.update(_MENTION.findall(node["text"]))
            if not node.get("verbatim"):
                found.update(f"!{name}" for name in _BARE_MENTION.findall(node["text"]))
        elif mention := _span_mention(node):
            found.add(mention)
    return found


def _span_mention(span):
    return next((prefix + span[name] for name, prefix in _SPAN_PREFIXES.items() if name in span), "")


def _span_text(span):
    if span["type"] == "emoji":
        return f":{span['name']}:"
    if span["type"] == "channel":
        return f"#{span['channel_id']}"
    return span.get("text") or span.get("fallback") or span.get("url") or _span_mention(span)
