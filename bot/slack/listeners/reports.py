"""The commands that report on the catalogue: its coverage, and one source's changes."""

from bot.slack.interaction import Interaction
from bot.slack.views.reports import coverage_post, source_coverage_post
from bot.workflow.outbox.digests import owe_report
from bot.workflow.reports.coverage import catalogue_sections, source_sections
from bot.workflow.reports.coverage_figures import catalogue_coverage, source_coverage
from bot.workflow.reports.source_changes import read_period
from bot.workflow.sources.stored import split_source


def coverage(interaction: Interaction, name: str) -> None:
    context = interaction.context
    if not name:
        sections = catalogue_sections(catalogue_coverage(context), context.fields, context.now())
        return interaction.tell(coverage_post(sections))
    rows = source_coverage(context, name)
    with_unread = next((row.source for row in rows if row.counts.missed), "")
    return interaction.tell(
        source_coverage_post(source_sections(name, rows, context.fields, context.now()), with_unread)
    )


def report(interaction: Interaction, text: str) -> None:
    context = interaction.context
    state, since = split_source(context, text)
    owe_report(context, interaction.asker, state, read_period(context, since))
