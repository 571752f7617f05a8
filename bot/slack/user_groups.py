"""Who is in which user group. Slack allows about 20 such calls a minute, so one call lists them all."""

import logging
import time
from typing import NamedTuple

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.errors import NO_ANSWER, reason_of, retry_after

log = logging.getLogger(__name__)

FRESH_SECONDS = 60
LONGEST_FALLBACK_SECONDS = 900


class _Answer(NamedTuple):
    at: float
    members: dict[str, frozenset[str]]


class UserGroups:
    def __init__(self, client: WebClient) -> None:
        self._client = client
        self._last: _Answer | None = None
        self._not_before = 0.0

    def current(self, user: str) -> set[str] | None:
        """The ids of their groups. None if Slack will not say."""
        return self._groups_of(user, FRESH_SECONDS)

    def last_known(self, user: str) -> set[str] | None:
        """For someone who is waiting, an answer of some minutes ago is better than a refusal."""
        return self._groups_of(user, LONGEST_FALLBACK_SECONDS)

    def _groups_of(self, user: str, oldest: float) -> set[str] | None:
        now = time.monotonic()
        if (not self._last or now - self._last.at > FRESH_SECONDS) and now >= self._not_before:
            self._ask()
        if not (answer := self._last) or now - answer.at > oldest:
            return None
        return {group for group, members in answer.members.items() if user in members}

    def _ask(self) -> None:
        try:
            members = members_by_group(self._client)
        except (SlackApiError, *NO_ANSWER) as error:
            log.warning("Could not list the user groups: %s", reason_of(error))
            self._not_before = time.monotonic() + (retry_after(error) if isinstance(error, SlackApiError) else 0)
        else:
            self._last = _Answer(time.monotonic(), members)


def members_by_group(client: WebClient) -> dict[str, frozenset[str]]:
    """A group that has been disabled is left out."""
    groups = client.usergroups_list(include_users=True)["usergroups"]
    return {group["id"]: frozenset(group.get("users", ())) for group in groups}
