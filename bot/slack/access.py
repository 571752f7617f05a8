"""Who may look, and who may decide. Everyone sees the buttons, so every click is checked."""

from collections.abc import Callable, Sequence

from bot.slack.interaction import Interaction
from bot.slack.user_groups import UserGroups
from bot.slack.views.text import mention
from bot.workflow.context import Reviewers


class NotAReviewer(Exception):
    """Its text is markup, and names those who are."""


class Outsider(Exception):
    """Someone of another organisation, in a shared channel."""


class Access:
    def __init__(self, groups: UserGroups, reviewers: Sequence[str], team: str) -> None:
        self._reviewers = Reviewers(reviewers, groups.last_known)
        self.groups, self.team = groups, team

    def check(self, interaction: Interaction, reviewers_only: bool) -> None:
        """On Enterprise Grid, a click names any one of the person's workspaces, so that alone makes no outsider.

        A listed reviewer is never one. Nor is someone using a private reply, a modal or the App Home, since they
        were checked before it was shown to them.
        """
        is_colleague = interaction.team == self.team or interaction.is_private
        if is_colleague and not reviewers_only:
            return
        if is_reviewer := self._reviewers.includes(interaction.user):
            return
        listed, unchecked = self._reviewers.listed, ""
        if listed and is_reviewer is None:
            unchecked = " Slack would not list a group's members just now, so try again if you are one."
        if not is_colleague:
            raise Outsider(
                "Intake Watcher answers only to its reviewers, and to people of the workspace that it is installed in."
                f" If that includes you, use `/intake queue` there.{unchecked}"
            )
        if not listed:
            raise NotAReviewer("Nobody can decide or change sources until reviewers are listed in `INTAKE_REVIEWERS`.")
        raise NotAReviewer(f"Only reviewers can do that: {', '.join(map(mention, listed))}.{unchecked}")


def for_anyone(handle: Callable[..., None]) -> Callable[..., None]:
    """A Bolt listener that anyone in the workspace may use."""
    return _listener(handle, reviewers_only=False)


def for_reviewers(handle: Callable[..., None]) -> Callable[..., None]:
    return _listener(handle, reviewers_only=True)


def _listener(handle: Callable[..., None], reviewers_only: bool) -> Callable[..., None]:
    # The check is not middleware, because it may ask Slack for a group's members, and that would delay the answer.
    def listener(interaction: Interaction, access: Access) -> None:
        access.check(interaction, reviewers_only)
        handle(interaction, *interaction.arguments)
        interaction.ack()  # If nothing has yet, as when a click found nothing left to record.

    return listener
