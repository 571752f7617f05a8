"""Every check of the set-up. One fault never hides the checks that do not depend on it."""

from collections.abc import Iterator, Set

from bot.settings import Settings, load_settings
from bot.slack.checks import check_slack
from bot.slack.client import web_client
from bot.wiring import open_context
from bot.workflow.catalogue.checks import Check, check_catalogue, check_sources
from matching.errors import BadInput, IntakeError


def examine() -> Iterator[Check]:
    settings = load_settings()
    channels = {settings.channel}
    yield from _check_settings(settings)
    try:
        with open_context(settings) as context:
            if settings.uri:
                yield Check("ok", "Database", f"MongoDB {context.store.server_version()} answers.")
            else:
                text = (
                    f"The embedded one, in {settings.data_dir}. It is for a trial: move on with “intake copy-to URI”."
                )
                yield Check("warning", "Database", text)
            yield from check_catalogue(context)
            yield from check_sources(context)
            channels.update(state.channel for state in context.store.sources.all())
    except IntakeError as fault:
        yield Check("fault", "Database", str(fault))
    yield from _check_slack(settings, channels - {""})


def _check_settings(settings: Settings) -> Iterator[Check]:
    if not settings.reviewers:
        yield Check("warning", "Reviewers", "Nobody can decide. Set INTAKE_REVIEWERS to user or user-group ids.")
    if not settings.channel:
        yield Check("warning", "Channel", "Scheduled runs and the digest have nowhere to post. Set INTAKE_CHANNEL.")
    try:
        settings.digest_schedule()
    except BadInput as fault:
        yield Check("fault", "Digest", str(fault))


def _check_slack(settings: Settings, channels: Set[str]) -> Iterator[Check]:
    try:
        bot_token, app_token = settings.slack_tokens()
        yield from check_slack(
            web_client(bot_token, settings.slack_api_url), app_token, sorted(channels), settings.reviewers
        )
    except BadInput as fault:
        yield Check("fault", "Slack", str(fault))
