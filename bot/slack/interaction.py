"""One command, click or submission: who made it, where, and how to answer them."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, NamedTuple

from slack_bolt import Ack
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.client import send_to_url
from bot.slack.errors import NO_ANSWER, code_of, reason_of
from bot.slack.ids import FIELD
from bot.slack.views.blocks import Block, Post, fitted, modal, notice, working
from bot.workflow.context import Context
from bot.workflow.decisions.batches import Reviewer
from bot.workflow.outbox.messages import Asker
from bot.workflow.reports.queue import Viewer
from matching.errors import IntakeError

log = logging.getLogger(__name__)

# The pauses, in seconds, between looks for a view that was sent with an acknowledgement.
VIEW_ARRIVAL_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.5)


class Place(NamedTuple):
    """The surface that a button is on, with what is needed to draw it again. It travels in the block's id."""

    surface: Literal["thread", "queue", "home", "history", "notice"] = "thread"
    name: str = ""
    kind: str = ""
    field: str = ""
    caution: str = ""
    everything: bool = False

    def tag(self, blocks: Sequence[Block]) -> list[Block]:
        filters = ",".join((self.kind, self.field, self.caution, "all" if self.everything else ""))
        place = f"{self.surface}|{filters}|{self.name[:150]}"
        # Slack keeps a select's old choice for as long as its block keeps its id, so the filters are part of it.
        return [
            block | {"block_id": f"{number}|{place}"} if block["type"] == "actions" or "accessory" in block else block
            for number, block in enumerate(blocks)
        ]

    @classmethod
    def of(cls, block_id: str) -> "Place":
        match block_id.split("|", 3):
            case [_, "queue" | "home" | "history" | "notice" as surface, filters, name]:
                # The queues of earlier releases have only a kind.
                kind, field, caution, everything, *_ = f"{filters},,,".split(",")
                return cls(surface, name, kind, field, caution, bool(everything))
            case _:
                return cls()


class Origin(NamedTuple):
    """Where the person started. A modal carries it, since any process may get the submission."""

    channel: str = ""
    reply_url: str = ""
    place: Place = Place()
    thread: str = ""


@dataclass
class Interaction:
    context: Context
    client: WebClient
    body: dict[str, Any]
    ack: Ack
    user: str
    team: str
    origin: Origin
    state: Any = None
    """What the open modal was told to remember."""
    view_id: str = ""
    """The modal in which to answer."""
    awaited_view: str = ""
    """The external id of a view that was sent with the acknowledgement, and may not have reached Slack yet."""
    arguments: Sequence[object] = ()
    """What the listener is called with: a button's value, a menu's choice, or a submitted modal's state."""
    groups_of: Callable[[str], set[str] | None] = lambda user: None
    """The user groups that someone is in, if Slack will say."""

    @classmethod
    def of(cls, context: Context, client: WebClient, body: dict[str, Any], ack: Ack) -> "Interaction":
        if "command" in body:
            origin = Origin(body["channel_id"], body["response_url"])
            return cls(context, client, body, ack, body["user_id"], body["team_id"], origin)
        if "event" in body:
            return cls(context, client, body, ack, body["event"]["user"], body["team_id"], Origin())
        team = body["user"].get("team_id") or (body.get("team") or {}).get("id", "")
        view, state = body.get("view") or {}, None
        if view.get("private_metadata"):
            (channel, url, place, thread), state = json.loads(view["private_metadata"])
            origin = Origin(channel, url, Place(*place), thread)
        else:
            place = Place.of(body["actions"][0]["block_id"] if body.get("actions") else "")
            origin = Origin(
                (body.get("channel") or {}).get("id", ""), body.get("response_url", ""), place, _thread_of(body)
            )
        # A submitted modal closes, unless its acknowledgement keeps it open.
        view_id = view["id"] if view.get("type") == "modal" and body["type"] != "view_submission" else ""
        user, arguments = body["user"]["id"], _arguments_of(body, state)
        return cls(context, client, body, ack, user, team, origin, state, view_id, arguments=arguments)

    @property
    def is_private(self) -> bool:
        """Whether they are using something that was shown to them alone."""
        return bool(self.body.get("view") or self.body.get("container", {}).get("is_ephemeral"))

    @property
    def reviewer(self) -> Reviewer:
        def acknowledge() -> None:
            self.ack()

        return Reviewer(self.user, on_recorded=acknowledge)

    @property
    def viewer(self) -> Viewer:
        groups = cache(partial(self.groups_of, self.user))

        def is_member_of(owner: str) -> bool:
            if not owner.startswith("S"):
                return False
            # While Slack will not say, a group's sources are better in every queue than in none.
            return (known := groups()) is None or owner in known

        return Viewer(self.user, is_member_of)

    @property
    def asker(self) -> Asker:
        return Asker(self.user, self.origin.channel or self.context.channel, self.origin.reply_url)

    def remembering(self, *state: object) -> object:
        return [self.origin, state]

    def entered(self) -> dict[str, dict[str, Any]]:
        """The modal's inputs, by block."""
        values = self.body["view"]["state"]["values"]
        return {block: element for block, elements in values.items() for element in elements.values()}

    def ticked(self) -> set[str]:
        """The values of all that is ticked in the modal. Slack is not relied on to report a box that starts ticked."""
        return {box["value"] for entry in self.entered().values() for box in entry.get("selected_options") or ()}

    def attached(self) -> str:
        """The id of the file in the modal's only input."""
        return str(self.entered()[FIELD]["files"][0]["id"])

    def typed(self) -> str:
        """The text in the modal's editor, if it has one. If the person left it untouched, Slack may report nothing."""
        blocks = self.body.get("view", {}).get("blocks", ())
        if not (block := next((each for each in blocks if each.get("element", {}).get("multiline")), None)):
            return ""
        entered = self.entered().get(block["block_id"], {})
        return str(entered.get("value") or block["element"].get("initial_value", ""))

    def open(self, view: Block) -> None:
        """Slack allows three seconds for this, so it comes before any look at the database."""
        try:
            self.view_id = self.client.views_open(trigger_id=self.body["trigger_id"], view=view)["view"]["id"]
        except SlackApiError as error:
            raise IntakeError(f"Slack would not open the window ({reason_of(error)}). Please try again.") from None

    def show_working(self, title: str, text: str) -> None:
        """In the open modal, or else in a new one."""
        if self.view_id:
            self.show(working(title, text))
        else:
            self.open(working(title, text))

    def show(self, view: Block) -> bool:
        """False if they have closed the modal.

        An acknowledgement and an update reach Slack by different roads. If the update won, "Working…" would cover
        the outcome for good. So the first update names that view by its external id, which fails until it is there.
        """
        awaited, self.awaited_view = self.awaited_view, ""
        if awaited:
            for pause in VIEW_ARRIVAL_PAUSES:
                time.sleep(pause)
                if self._update(view, external_id=awaited):
                    return True
        return self._update(view, view_id=self.view_id)

    def _update(self, view: Block, view_id: str | None = None, external_id: str | None = None) -> bool:
        try:
            self.client.views_update(view=view, view_id=view_id, external_id=external_id)
        except SlackApiError as error:
            if code_of(error) != "not_found":
                raise
            return False
        return True

    def publish(self, blocks: Sequence[Block]) -> None:
        self.client.views_publish(user_id=self.user, view={"type": "home", "blocks": list(blocks)})

    def tell(self, post: Post | str, place: Place | None = None, replace: bool = False) -> None:
        """Privately, wherever they are looking."""
        post = notice(post) if isinstance(post, str) else post
        post = Post(post.text, (place or Place("notice")).tag(post.blocks))
        channel, url, _, thread = self.origin
        if self.view_id and self.show(modal("Intake Watcher", post.blocks)):
            return None
        if not channel:
            return self.publish(post.blocks)
        # A reply through the address lands in the channel, out of sight of someone who is reading a thread.
        ways = [partial(send_to_url, self.client, url, post, replace), partial(self._post_ephemeral, post)]
        if not any(send() for send in (reversed(ways) if thread and not replace else ways)):
            log.warning("%s could not be answered in %s", self.user, channel)
        return None

    def _post_ephemeral(self, post: Post) -> bool:
        text, blocks = fitted(post)
        channel, thread = self.origin.channel, self.origin.thread or None
        try:
            self.client.chat_postEphemeral(channel=channel, thread_ts=thread, user=self.user, text=text, blocks=blocks)
        except (SlackApiError, *NO_ANSWER) as error:
            log.warning("A private message to %s did not get through: %s", self.user, reason_of(error))
            return False
        return True


def _arguments_of(body: dict[str, Any], state: Any) -> Sequence[object]:
    if body["type"] == "view_submission":
        return list(state)
    if body["type"] != "block_actions":
        return []
    action = body["actions"][0]
    if "selected_option" in action:
        chosen = action["selected_option"]  # "Clear selection" sends none.
        return [chosen["value"] if chosen else ""]
    if action["type"] == "plain_text_input":
        return [action["block_id"], action["value"] or ""]
    return list(json.loads(action.get("value", "[]")))


def _thread_of(body: dict[str, Any]) -> str:
    """The thread that the clicked message is a reply in."""
    container = body.get("container") or {}
    thread = container.get("thread_ts") or (body.get("message") or {}).get("thread_ts", "")
    return "" if thread == container.get("message_ts") else str(thread)
