"""Every check of the set-up. One fault never hides the checks that do not depend on it."""

from collections.abc import Callable, Iterator, Set

from bot.demo.samples import make_samples
from bot.settings import Settings, load_settings
from bot.slack.client import web_client
from bot.slack.doctor import PostTest, Samples, check_slack
from bot.wiring import open_context
from bot.workflow.catalogue.checks import Check, check_catalogue, check_sources
from bot.workflow.context import Context
from bot.workflow.sources.owners import is_slack_id
from matching.errors import BadInput, IntakeError
from storage.connection import DatabaseFault


def examine(wait_for_click: float | None = None, say: Callable[[str], None] = print) -> Iterator[Check]:
    """With `wait_for_click`, it also posts samples, and waits that many seconds for a click on one."""
    settings = load_settings()
    if wait_for_click is not None and not settings.channel:
        raise BadInput("--post needs a channel to post in. Set INTAKE_CHANNEL.")
    channels, people = {settings.channel}, set(settings.reviewers)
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
            yield from _check_rights(context)
            yield from check_catalogue(context)
            yield from check_sources(context)
            sources = context.store.sources.all()
            channels.update(state.channel for state in sources)
            people.update(state.owner for state in sources if is_slack_id(state.owner))
    except IntakeError as fault:
        yield Check("fault", "Database", str(fault))
    post_test = None
    if wait_for_click is not None:
        try:
            samples = make_samples(settings)
        except (IntakeError, DatabaseFault):
            text = (
                "They need a throwaway database, and none could be made, so only a plain message and file are tried. "
                "To try them all, run this where the embedded database is installed, with the same Slack settings."
            )
            yield Check("warning", "Samples", text)
            samples = Samples([], "sample.csv", b"name\nMSc Finance\n")
        post_test = PostTest(settings.channel, samples, wait_for_click, say)
    yield from _check_slack(settings, channels - {""}, people, post_test)


def _check_settings(settings: Settings) -> Iterator[Check]:
    if not settings.reviewers:
        yield Check("warning", "Reviewers", "Nobody can decide. Set INTAKE_REVIEWERS to user or user-group ids.")
    if not settings.channel:
        yield Check("warning", "Channel", "Scheduled runs and the digest have nowhere to post. Set INTAKE_CHANNEL.")
    try:
        settings.digest_schedule()
    except BadInput as fault:
        yield Check("fault", "Digest", str(fault))


def _check_rights(context: Context) -> Iterator[Check]:
    """Nothing else here writes, so a user who may only read would pass every other check."""
    if lacking := context.store.rights_lacking_to_write():
        text = f"The user may not {' or '.join(lacking)} the bot's records. Give it readWrite on the bot's database."
        yield Check("fault", "Database", text)
    elif context.catalogue.mapping.allow_writes and (lacking := context.catalogue.rights_lacking_to_write()):
        text = (
            f"The mapping allows writes, but the user may not {' or '.join(lacking)} documents in "
            f"{context.catalogue.full_name}. Give it readWrite on that database, or set allow_writes: false."
        )
        yield Check("fault", "Catalogue", text)


def _check_slack(
    settings: Settings, channels: Set[str], people: Set[str], post_test: PostTest | None
) -> Iterator[Check]:
    try:
        bot_token, app_token = settings.slack_tokens()
        client = web_client(bot_token, settings.slack_api_url)
        yield from check_slack(client, app_token, sorted(channels), sorted(people), post_test)
    except BadInput as fault:
        yield Check("fault", "Slack", str(fault))
