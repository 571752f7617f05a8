"""What `intake doctor` finds in Slack."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.client import identify, socket_address
from bot.slack.errors import ADVICE, NO_ANSWER, code_of, unreachable
from bot.workflow.catalogue.checks import Check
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


def check_slack(
    client: WebClient, app_token: str, channels: Iterable[str], reviewers: Sequence[str]
) -> Iterator[Check]:
    team, scopes = identify(client)
    yield Check("ok", "Slack", f"The bot token works, in workspace {team}.")
    groups = [reviewer for reviewer in reviewers if reviewer.startswith("S")]
    if missing := [scope for scope in SCOPES if scope not in scopes and (groups or scope != "usergroups:read")]:
        yield Check(
            "fault", "Slack", f"The app lacks {', '.join(missing)}. Update it from manifest.yml and reinstall it."
        )
    try:
        socket_address(client, app_token)
        yield Check("ok", "Slack", "The app token works.")
    except BadInput as fault:
        yield Check("fault", "Slack", str(fault))
    for channel in channels:
        if code := _error_of(client.conversations_history, channel=channel, limit=1):
            hint = " Give its id, such as C0123ABCD, not its name." if code == "channel_not_found" else ""
            yield Check("fault", "Channel", f"{channel}: {code}. {ADVICE.get(code, '')}{hint}")
        else:
            yield Check("ok", "Channel", f"The bot is in {channel}.")
    for group in groups:
        if code := _error_of(client.usergroups_users_list, usergroup=group):
            yield Check(
                "fault", "Reviewers", f"Group {group}: {code}. Check its id, or list user ids in INTAKE_REVIEWERS."
            )


def _error_of(call: Callable[..., object], **arguments: object) -> str:
    try:
        call(**arguments)
    except SlackApiError as error:
        return code_of(error)
    except NO_ANSWER as error:
        raise unreachable(error) from None
    return ""
