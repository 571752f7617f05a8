"""Who may decide. Everyone sees the buttons, so every click is checked."""

import logging
import time
from collections.abc import Sequence

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.views.text import mention

log = logging.getLogger(__name__)

CACHE_SECONDS = 60


class Access:
    def __init__(self, client: WebClient, reviewers: Sequence[str], team: str) -> None:
        self._client = client
        self._reviewers = reviewers
        self._members: dict[str, tuple[float, frozenset[str]]] = {}
        self.team = team

    def refusal(self, user: str) -> str:
        """What to tell the user if they may not decide, or else nothing."""
        if user in self._reviewers:
            return ""
        if not self._reviewers:
            return "Nobody can decide or change sources until reviewers are listed in `INTAKE_REVIEWERS`."
        groups = [self._members_of(group) for group in self._reviewers if group.startswith("S")]
        if any(user in members for members in groups if members):
            return ""
        unchecked = " Slack would not list a group's members just now, so try again if you are one." * (None in groups)
        return f"Only reviewers can do that: {', '.join(map(mention, self._reviewers))}.{unchecked}"

    def _members_of(self, group: str) -> frozenset[str] | None:
        until, members = self._members.get(group, (0, frozenset()))
        if until <= time.monotonic():
            try:
                members = frozenset(self._client.usergroups_users_list(usergroup=group)["users"])
            except (SlackApiError, OSError) as error:
                log.warning("Could not list the reviewers in %s: %s", group, type(error).__name__)
                return None
            self._members[group] = time.monotonic() + CACHE_SECONDS, members
        return members
