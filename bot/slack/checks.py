"""What `intake doctor` finds in Slack."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.connection import identify
from bot.slack.errors import ADVICE, code_of, token_refused
from bot.workflow.checks import Check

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
    if code := _error_of(client.apps_connections_open, app_token=app_token):
        yield Check("fault", "Slack", str(token_refused("SLACK_APP_TOKEN", code)))
    else:
        yield Check("ok", "Slack", "The app token works.")
    for channel in channels:
        if code := _error_of(client.conversations_history, channel=channel, limit=1):
            yield Check(
                "fault", "Channel", f"{channel}: {code}. {ADVICE.get(code, '')} It must be an id, such as C0123ABCD."
            )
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
    return ""
