"""What `intake doctor` checks in Slack: the tokens, scopes, socket, channels and reviewer groups.

With `--post`, samples and a file go to a channel, someone clicks, and it is all deleted again.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.app import build_doctors_app
from bot.slack.client import download, identify
from bot.slack.connection import Socket
from bot.slack.errors import ADVICE, NO_ANSWER, SLOW_DOWN, TOO_RICH, code_of, reason_of, retry_after, unreachable
from bot.slack.ids import Click
from bot.slack.listeners.samples import FAILED, WORKED
from bot.slack.outbox.pacing import SECONDS_BETWEEN_POSTS
from bot.slack.outbox.posting import post_message
from bot.slack.user_groups import members_by_group
from bot.slack.views.blocks import Post, button, fitted, section, simplified
from bot.workflow.catalogue.checks import Check
from bot.workflow.words import counted
from matching.errors import BadInput, IntakeError

SCOPES = (
    "commands",
    "chat:write",
    "files:write",
    "files:read",
    "channels:history",
    "groups:history",
    "usergroups:read",
)
POLL_SECONDS = 1.5  # Slack allows about 50 reads of a thread a minute.
TRIES_WHEN_SLOWED = 3
CALL_FAILED = (SlackApiError, *NO_ANSWER)
LABEL = "Test a click"
OPENING = (
    "🩺 `intake doctor` is trying out this channel with samples about a made-up university, in this thread. "
    "None of their buttons decides anything. They are deleted after the first click."
)


class Samples(NamedTuple):
    posts: Sequence[tuple[str, Post]]
    """Each with the name of its kind."""
    filename: str
    file: bytes


class PostTest(NamedTuple):
    """What `--post` asks for."""

    channel: str
    samples: Samples
    wait: float
    say: Callable[[str], None]


def check_slack(
    client: WebClient, app_token: str, channels: Iterable[str], people: Sequence[str], post_test: PostTest | None
) -> Iterator[Check]:
    """`people` are the ids of the reviewers and of the sources' owners."""
    team, scopes = identify(client)
    yield Check("ok", "Slack", f"The bot token works, in workspace {team}.")
    groups = [each for each in people if each.startswith("S")]
    if missing := [scope for scope in SCOPES if scope not in scopes and (groups or scope != "usergroups:read")]:
        yield Check(
            "fault", "Slack", f"The app lacks {', '.join(missing)}. Update it from manifest.yml and reinstall it."
        )
    try:
        socket = Socket(build_doctors_app(client, team), app_token)
    except BadInput as fault:
        yield Check("fault", "Slack", str(fault))
        yield from _check_channels_and_groups(client, channels, groups)
        if post_test:
            yield Check("warning", "Messages", "No samples were posted, since no click could arrive.")
        return
    with closing(socket):
        # Slack shares clicks among an app's connections. A running bot must not lose any to this one.
        is_shared = socket.connections > 1
        if is_shared or not post_test:
            socket.close()
        others = f" The app has {counted(socket.connections - 1, 'other connection')}." if is_shared else ""
        yield Check("ok", "Slack", f"The app token works, and the socket opens.{others}")
        yield from _check_channels_and_groups(client, channels, groups)
        if post_test:
            channel, samples, wait, say = post_test
            yield from _RoundTrip(client, channel, say).run(samples, wait, is_shared)


class _RoundTrip:
    def __init__(self, client: WebClient, channel: str, say: Callable[[str], None]) -> None:
        self._client, self._channel, self._say = client, channel, say
        self._thread = self._file_id = ""
        self._posted: list[str] = []

    def run(self, samples: Samples, wait: float, is_shared: bool) -> Iterator[Check]:
        """`is_shared` says that another connection, not the doctor's, will get the click."""
        try:
            self._thread = self._post(Post(OPENING, [section(OPENING, button(LABEL, Click.SAMPLE, style="primary"))]))
        except CALL_FAILED as error:
            yield _fault("Messages", f"Could not post in {self._channel}", error)
            return
        try:
            self._say(f"Posting samples in {self._channel}…")
            yield from self._post_samples(samples.posts)
            yield from self._upload(samples)
            self._say(f"Click “{LABEL}” in {self._channel} within {wait:g} seconds.")
            yield self._wait_for_click(wait, is_shared)
            if self._file_id:  # By now Slack has had time to take the file in.
                yield self._download(samples.file)
        finally:  # Ctrl-C clears up too.
            cleared = self._clear_up()
        yield cleared

    def _post(self, post: Post) -> str:
        """Every button and menu is turned into the sample's, so that a running bot cannot act on one."""
        if self._thread:
            time.sleep(SECONDS_BETWEEN_POSTS)
        post = Post(post.text, _as_sample(list(post.blocks), count()))
        _, ts = _patiently(lambda: post_message(self._client, self._channel, self._thread or None, post, "sample"))
        self._posted.append(ts)
        return str(ts)

    def _post_samples(self, posts: Sequence[tuple[str, Post]]) -> Iterator[Check]:
        taken = 0
        for kind, post in posts:
            try:
                self._post(fitted(post))
                taken += 1
            except SlackApiError as error:
                if code_of(error) in TOO_RICH and self._takes(simplified(post)):
                    text = f"Slack refused the “{kind}” sample ({reason_of(error)}), but takes the bot's simpler one."
                    yield Check("warning", "Messages", text)
                else:
                    yield _fault("Messages", f"Slack refused the “{kind}” sample", error)
            except NO_ANSWER as error:
                yield _fault("Messages", f"The “{kind}” sample got no answer, so the rest were not tried", error)
                return
        if taken:
            yield Check("ok", "Messages", f"Slack took {taken} of {counted(len(posts), 'sample')}.")

    def _takes(self, post: Post) -> bool:
        try:
            self._post(post)
        except CALL_FAILED:
            return False
        return True

    def _upload(self, samples: Samples) -> Iterator[Check]:
        try:
            reply = _patiently(
                lambda: self._client.files_upload_v2(
                    channel=self._channel, thread_ts=self._thread, file=samples.file, filename=samples.filename
                )
            )
        except CALL_FAILED as error:
            yield _fault("Files", f"Could not upload {samples.filename}", error)
        else:
            self._file_id = reply["file"]["id"]
            yield Check("ok", "Files", f"Slack took {samples.filename}.")

    def _download(self, uploaded: bytes) -> Check:
        try:
            if _patiently(lambda: download(self._client, self._file_id)) != uploaded:
                return Check("fault", "Files", "The file came back changed. Check whether a proxy alters downloads.")
        except (IntakeError, *CALL_FAILED) as error:
            return _fault("Files", "Could not fetch the file back", error)
        return Check("ok", "Files", "The file came back whole.")

    def _wait_for_click(self, wait: float, is_shared: bool) -> Check:
        deadline = time.monotonic() + wait
        while True:
            try:
                replies = self._replies()
            except CALL_FAILED as error:
                return _fault("Click", "Could not read the thread to look for a click", error)
            for message in replies:
                marks = {block.get("block_id") for block in message.get("blocks", ())}
                if marks & {WORKED, FAILED}:
                    return Check("fault" if FAILED in marks else "ok", "Click", message["text"])
            if time.monotonic() >= deadline:
                break
            time.sleep(POLL_SECONDS)
        advice = "If someone did click, check that Interactivity and Socket Mode are on, as in manifest.yml."
        if is_shared:
            advice += (
                " The click was left to the app's other connection: see that bot's log, and check that it is of this"
                " release. If no bot is running, try again in a minute."
            )
        return Check("fault", "Click", f"None was answered in {wait:g} seconds. {advice}")

    def _replies(self) -> list[dict[str, Any]]:
        reply = _patiently(
            lambda: self._client.conversations_replies(channel=self._channel, ts=self._thread, limit=200)
        )
        return list(reply["messages"])

    def _clear_up(self) -> Check:
        """The thread's first message goes last. People's own replies are left alone."""
        messages, failures = set(self._posted), []
        # Only the thread shows the file's message, and a post whose reply was lost.
        with suppress(*CALL_FAILED):
            replies = self._replies()
            messages.update(reply["ts"] for reply in replies if reply.get("user") == replies[0]["user"])
        deletions = [partial(self._client.chat_delete, channel=self._channel, ts=ts) for ts in sorted(messages)]
        if self._file_id:
            deletions.append(partial(self._client.files_delete, file=self._file_id))
        for delete in reversed(deletions):
            try:
                _patiently(delete)
            except SlackApiError as error:
                if code_of(error) != "message_not_found":
                    failures.append(reason_of(error))
            except NO_ANSWER as error:
                failures.append(reason_of(error))
                break
        if failures:
            text = f"Some samples could not be deleted ({failures[0]}). Their buttons decide nothing."
            return Check("warning", "Clearing up", text)
        return Check("ok", "Clearing up", "The samples were deleted.")


def _check_channels_and_groups(client: WebClient, channels: Iterable[str], groups: Sequence[str]) -> Iterator[Check]:
    for channel in channels:
        if error := _error_of(client.conversations_history, channel=channel, limit=1):
            advice = ADVICE.get(code_of(error), "")
            if code_of(error) == "channel_not_found":
                advice += " Give its id, such as C0123ABCD, not its name."
            yield Check("fault", "Channel", f"{channel}: {reason_of(error)}. {advice}")
        else:
            yield Check("ok", "Channel", f"The bot is in {channel}.")
    if groups:
        yield from _check_groups(client, groups)


def _check_groups(client: WebClient, groups: Sequence[str]) -> Iterator[Check]:
    advice = "Check its id, or list user ids in its place."
    try:
        known = members_by_group(client)
        problems = {group: "the workspace has no such user group" for group in groups if group not in known}
    except SlackApiError as error:
        problems = dict.fromkeys(groups, reason_of(error))
    except NO_ANSWER as error:
        raise unreachable(error) from None
    for group, problem in problems.items():
        yield Check("fault", "User groups", f"Group {group}: {problem}. {advice}")


def _error_of(call: Callable[..., object], **arguments: object) -> SlackApiError | None:
    try:
        call(**arguments)
    except SlackApiError as error:
        return error
    except NO_ANSWER as error:
        raise unreachable(error) from None
    return None


def _as_sample(part: Any, numbers: Iterator[int]) -> Any:
    if isinstance(part, list):
        return [_as_sample(item, numbers) for item in part]
    if not isinstance(part, dict):
        return part
    if "action_id" in part:
        return part | {"action_id": f"{Click.SAMPLE}:{next(numbers)}"}
    return {key: _as_sample(item, numbers) for key, item in part.items()}


def _patiently(call: Callable[[], Any]) -> Any:
    """Being asked to slow down is no fault of the set-up."""
    for _ in range(TRIES_WHEN_SLOWED - 1):
        try:
            return call()
        except SlackApiError as error:
            if code_of(error) not in SLOW_DOWN:
                raise
            time.sleep(retry_after(error) or 1)
    return call()


def _fault(subject: str, what: str, error: Exception) -> Check:
    advice = ADVICE.get(code_of(error), "") if isinstance(error, SlackApiError) else ""
    return Check("fault", subject, f"{what} ({reason_of(error)}). {advice}".strip())
