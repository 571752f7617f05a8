"""Block Kit pieces that keep within Slack's limits whatever they are given."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from bot.slack.ids import FIELD, Click, Form, MenuItem
from bot.slack.views.text import and_more, clip, cut, marked_up
from bot.workflow.reports.text import Chart, Section, Tone

Block = dict[str, Any]
DIVIDER: Block = {"type": "divider"}
# Slack documents no limit for a whole message, but refuses some from about 11,000 characters.
MESSAGE_BUDGET = 10_000
MOST_BLOCKS = 50
TONE_ICONS = {Tone.PLAIN: "", Tone.GOOD: "✅ ", Tone.WARNING: "⚠️ ", Tone.ALARM: "🚨 "}
LARGEST_FILE_MB = 10
"""All that Slack's file input takes."""


class Post(NamedTuple):
    text: str
    """For notifications and screen readers. It is markup, like the blocks."""
    blocks: Sequence[Block]


def markup(text: str, limit: int = 3000) -> Block:
    # Without `verbatim`, a bare @here or address goes live even after escaping.
    return {"type": "mrkdwn", "text": cut(text, limit) or " ", "verbatim": True}


def plain(text: str, limit: int) -> Block:
    return {"type": "plain_text", "text": clip(text, limit) or "(blank)", "emoji": False}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def section(text: str, accessory: Block | None = None) -> Block:
    return {"type": "section", "text": markup(text), **({"accessory": accessory} if accessory else {})}


def sections(lines: Sequence[str]) -> list[Block]:
    """The lines in as few sections as hold them uncut."""
    texts: list[str] = []
    for line in lines:
        if texts and len(texts[-1]) + len(line) < 3000:
            texts[-1] += f"\n{line}"
        else:
            texts.append(line)
    return [section(text) for text in texts]


def columns(*texts: str) -> Block:
    return {"type": "section", "fields": [markup(text, 2000) for text in texts]}


def small(text: str) -> Block:
    return {"type": "context", "elements": [markup(text)]}


def button(label: str, click: Click, *value: object, style: str = "") -> Block:
    element = {"type": "button", "text": plain(label, 75), "action_id": click.value, "value": _packed(value)}
    return element | ({"style": style} if style else {})


def asking_first(element: Block, question: str, text: str) -> Block:
    """The button does nothing until a dialog has been answered."""
    dialog = {"title": plain(question, 100), "text": plain(text, 300), "confirm": plain("Confirm", 30)}
    return element | {"confirm": dialog | {"deny": plain("Cancel", 30)}}


def menu(items: Mapping[MenuItem, str], *value: object) -> Block:
    """Slack allows five items, each with a value of 150 characters."""
    options = [option(label, _packed([item, *value])) for item, label in items.items()]
    return {"type": "overflow", "action_id": Click.MENU.value, "options": options}


def actions(*elements: Block) -> Block:
    """Ids must be unique within a block, so each gets its place as a suffix."""
    numbered = [element | {"action_id": f"{element['action_id']}:{n}"} for n, element in enumerate(elements)]
    return {"type": "actions", "elements": numbered}


def option(label: str, value: str, description: str = "") -> Block:
    return {"text": plain(label, 75), "value": value} | ({"description": plain(description, 75)} if description else {})


def field(
    label: str, element: Block, block_id: str = FIELD, optional: bool = False, on_enter: Click | None = None
) -> Block:
    block = {
        "type": "input",
        "block_id": block_id,
        "label": plain(label, 2000),
        "element": element | {"action_id": on_enter.value if on_enter else FIELD},
        "optional": optional,
    }
    return block | ({"dispatch_action": True} if on_enter else {})


def modal(
    title: str, blocks: Sequence[Block], form: Form | None = None, submit: str = "", state: object = None
) -> Block:
    view = {"type": "modal", "title": plain(title, 24), "blocks": list(blocks)}
    if not form:
        return view | {"close": plain("Close", 24)}
    return view | {
        "callback_id": form.value,
        "submit": plain(submit, 24),
        "close": plain("Cancel", 24),
        "private_metadata": _packed(state),
    }


def working(title: str, text: str) -> Block:
    return modal(title, [section(f"⏳ {text}")])


def laid_out(parts: Iterable[Section | Chart]) -> list[Block]:
    """Narrow sections that follow each other stand two abreast."""
    blocks: list[Block] = []
    for part in parts:
        if isinstance(part, Chart):
            blocks.append(_chart(part))
        elif not part.is_narrow:
            blocks.append(section(section_markup(part)))
        elif blocks and len(blocks[-1].get("fields", ())) == 1:
            blocks[-1]["fields"] += columns(section_markup(part))["fields"]
        else:
            blocks.append(columns(section_markup(part)))
    return blocks


def section_markup(part: Section) -> str:
    lines = [f"{TONE_ICONS[part.tone]}{marked_up(part.heading)}", *map(marked_up, part.lines)]
    if part.items:
        bullet = "" if part.is_narrow else "• "
        lines.append(and_more([bullet + marked_up(item) for item in part.items], part.brief, unlisted=part.unlisted))
    return "\n".join(lines)


def notice(text: str) -> Post:
    return Post(text, [section(text)])


def fitted(post: Post, budget: int = MESSAGE_BUDGET) -> Post:
    """Shorten the longest lines until the message fits. Buttons are never touched."""
    blocks = list(post.blocks[:MOST_BLOCKS])
    for width in (400, 200, 120, 80, 50, 30, 15):
        if len(_packed(blocks)) <= budget:
            break
        blocks = _narrowed(blocks, width)
    return Post(cut(post.text, 1000), blocks)


def simplified(post: Post) -> Post:
    """For when Slack has refused the blocks: no chart, and half the size."""
    blocks = [block for block in post.blocks if block["type"] != "data_visualization"]
    return fitted(Post(post.text, blocks), MESSAGE_BUDGET // 2 if len(blocks) == len(post.blocks) else MESSAGE_BUDGET)


def _chart(chart: Chart) -> Block:
    series = [
        {"name": name, "data": [{"label": x, "value": y} for x, y in zip(chart.labels, values, strict=True)]}
        for name, values in chart.series.items()
    ]
    bars = {"type": "bar", "series": series, "axis_config": {"categories": list(chart.labels)}}
    return {"type": "data_visualization", "title": chart.title, "chart": bars}


def _narrowed(part: Any, width: int) -> Any:
    if isinstance(part, list):
        return [_narrowed(item, width) for item in part]
    if not isinstance(part, dict):
        return part
    if part.get("type") == "mrkdwn":
        return markup("\n".join(cut(line, width) for line in part["text"].split("\n")))
    return {key: _narrowed(item, width) for key, item in part.items()}


def _packed(value: object) -> str:
    """Compact JSON that holds nothing Slack could take for markup."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
