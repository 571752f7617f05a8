"""Registers the commands, and turns an expected error into one message.

Each command imports what it needs when it is called, so that `intake --help` is instant.
"""

import sys
from collections.abc import Callable
from io import TextIOWrapper

import typer

from bot.cli.commands import catalogue, mapping, operations, reports, review, sources
from bot.cli.commands.compare import compare
from bot.cli.terminal import say
from matching.errors import IntakeError

app = typer.Typer(
    help="Keep a course catalogue in step with the universities' websites.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: dict[str, Callable[..., None]] = {
    "demo": operations.demo,
    "serve": operations.serve,
    "run": operations.run,
    "compare": compare,
    "import": catalogue.import_file,
    "export": catalogue.export,
    "changes": catalogue.changes,
    "queue": reports.queue,
    "apply": review.apply,
    "why": reports.why,
    "history": reports.history,
    "undo": review.undo,
    "pending": review.pending,
    "approvals": reports.approvals,
    "coverage": reports.coverage,
    "report": reports.report,
    "digest": reports.digest,
    "doctor": operations.doctor,
    "health": operations.health,
    "copy-to": operations.copy_to,
}
for name, command in COMMANDS.items():
    app.command(name)(command)
app.add_typer(sources.app, name="source")
app.add_typer(mapping.app, name="mapping")


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A console that is not UTF-8 still gets the rest.
    try:
        app()
    except IntakeError as error:
        from scraping.config.credentials import without_credentials

        say(without_credentials(str(error)))
        sys.exit(2)
