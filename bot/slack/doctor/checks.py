"""Checks the tokens, scopes, socket, channels and reviewer groups."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.app import build_doctors_app
from bot.slack.client import identify
from bot.slack.connection import Socket
from bot.slack.doctor.round_trip import RoundTrip, Samples
from bot.slack.errors import ADVICE, NO_ANSWER, code_of, reason_of, unreachable
from bot.workflow.catalogue.checks import Check
from bot.workflow.words import counted
from matching.errors import BadInput

SCOPES = (
    "commands",
    "chat:write",
    "files:write",
    "files:read",
    "channels:history",
    "groups:history",
    "usergroups:read",
)


class PostTest(NamedTuple):
    """What `--post` asks for."""

    channel: str
    samples: Samples
    wait: float
    say: Callable[[str], None]


def check_slack(
    client: WebClient, app_token: str, channels: Iterable[str], reviewers: Sequence[str], post_test: PostTest | None
) -> Iterator[Check]:
    team, scopes = identify(client)
    yield Check("ok", "Slack", f"The bot token works, in workspace {team}.")
    groups = [reviewer for reviewer in reviewers if reviewer.startswith("S")]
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
            yield from RoundTrip(client, channel, say).run(samples, wait, is_shared)


def _check_channels_and_groups(client: WebClient, channels: Iterable[str], groups: Sequence[str]) -> Iterator[Check]:
    for channel in channels:
        if error := _error_of(client.conversations_history, channel=channel, limit=1):
            advice = ADVICE.get(code_of(error), "")
            if code_of(error) == "channel_not_found":
                advice += " Give its id, such as C0123ABCD, not its name."
            yield Check("fault", "Channel", f"{channel}: {reason_of(error)}. {advice}")
        else:
            yield Check("ok", "Channel", f"The bot is in {channel}.")
    for group in groups:
        if error := _error_of(client.usergroups_users_list, usergroup=group):
            advice = "Check its id, or list user ids in INTAKE_REVIEWERS."
            yield Check("fault", "Reviewers", f"Group {group}: {reason_of(error)}. {advice}")


def _error_of(call: Callable[..., object], **arguments: object) -> SlackApiError | None:
    try:
        call(**arguments)
    except SlackApiError as error:
        return error
    except NO_ANSWER as error:
        raise unreachable(error) from None
    return None
