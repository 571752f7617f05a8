"""Slack's markup. Scraped and typed text is made safe for it here."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate
from urllib.parse import quote
from xml.sax.saxutils import escape

from bot.workflow.reports.text import Link, Person, Prose, Quote, Strong, Text, When
from bot.workflow.sources.owners import is_slack_id
from bot.workflow.sources.stored import shown as without_credentials

LONGEST_LINK = 500
LONGEST_PIECE = 400
# Slack has no escape for its style marks, so they are swapped for characters that only look like them.
_LOOKALIKES = str.maketrans("*~`", "∗∼ˋ")
_ITALIC_MARK = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIECE = re.compile(r"<[^<>]*>|&\w+;|.", re.DOTALL)
_LINK = re.compile(r"<https?:[^|>]*\|([^>]*)>")


def marked_up(text: Text) -> str:
    match text:
        case str():
            # `safe` trims, and the spaces at the ends are what part this piece from the next.
            before, after = (" " if end.isspace() else "" for end in (text[:1], text[-1:]))
            return f"{before}{safe(text, LONGEST_PIECE)}{after}" if text.strip() else before
        case Strong(inner):
            return f"*{marked_up(inner)}*"
        case Link(url, label):
            return link(url, safe(label))
        case Person(name):
            return mention(name)
        case When(at, with_time):
            return when(at, with_time)
        case Prose(words):
            return whole(words)
        case Quote(words):
            return f"\n>{safe(words, LONGEST_PIECE)}"
        case _:
            return "".join(map(marked_up, text))


def clip(text: str, limit: int) -> str:
    """One line of plain text. Its end is kept, because that is where course names tend to differ."""
    text = " ".join(_UNPRINTABLE.sub(" ", text).split())
    tail = limit // 3
    return text if len(text) <= limit else f"{text[: limit - tail - 1]}…{text[-tail:]}"


def safe(text: str, limit: int = 200) -> str:
    return _inert(clip(text, limit))


def prose(text: str, limit: int = 200) -> str:
    """One of the bot's own messages, where a `selector` must come through exactly and still be inert."""
    pieces = re.split(r"`([^`]+)`", clip(without_credentials(text), limit))
    return "".join(f"`{escape(piece)}`" if place % 2 else _inert(piece) for place, piece in enumerate(pieces))


def whole(reason: str) -> str:
    """A run's reason, which is of no use with its middle cut out. Only what no section could hold is shortened."""
    return prose(reason, 2500)


def cut(markup: str, limit: int) -> str:
    """Shorten markup without cutting through an entity, a mention or a link."""
    if len(markup) <= limit:
        return markup
    markup = _LINK.sub(r"\1", markup)
    if len(markup) <= limit:
        return markup
    ends = (piece.end() for piece in _PIECE.finditer(markup) if piece.end() < limit)
    return markup[: max(ends, default=0)] + "…"


def link(url: str, label: str) -> str:
    """`label` is markup. Anything but a web address leaves it as it is."""
    target = quote(url, safe="/:?#[]@!$&'()+,;=%", errors="replace").replace("&", "&amp;")
    return (
        f"<{target}|{label}>"
        if re.match(r"https?://", target, re.IGNORECASE) and len(target) <= LONGEST_LINK
        else label
    )


def is_linkable(url: str) -> bool:
    return bool(link(url, ""))


def mention(who: str) -> str:
    """A Slack user or group. Anyone else, such as the terminal's user, is named in plain words."""
    # Some older ids are nine letters with no digit.
    if is_slack_id(who) or re.fullmatch(r"[UWS][A-Z]{8}", who):
        return f"<!subteam^{who}>" if who.startswith("S") else f"<@{who}>"
    return safe(who, 60)


def when(moment: datetime, with_time: bool = True) -> str:
    """In each reader's own time zone."""
    form, fallback = ("{date_short} {time}", "%d %b %Y %H:%M UTC") if with_time else ("{date_short}", "%d %b %Y")
    return f"<!date^{int(moment.timestamp())}^{form}|{moment.astimezone(UTC):{fallback}}>"


def differences_in_bold(text: str, other: str) -> str:
    """The text, with the words that the other lacks in bold."""
    shared = set(re.findall(r"\w+", other.casefold()))
    words = [
        f"*{safe(word)}*" if not shared.issuperset(re.findall(r"\w+", word.casefold())) else safe(word)
        for word in clip(text, 200).split()
    ]
    return " ".join(words).replace("* *", " ")


def and_more(lines: Sequence[str], most: int, room: int = 2800, unlisted: int = 0) -> str:
    """Whole lines and a count of the rest, so that a long list loses lines and not their endings."""
    shown = lines[: max(sum(size <= room for size in accumulate(map(len, lines[:most]))), 1)]
    rest = len(lines) - len(shown) + unlisted
    return "\n".join([*shown, f"…and {rest:,} more"] if rest else shown)


def _inert(text: str) -> str:
    return _ITALIC_MARK.sub("ˍ", escape(text).translate(_LOOKALIKES))
