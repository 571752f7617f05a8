"""What the commands share: messages, tables, progress, writing a file, and Ctrl-C."""

import getpass
import json
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from math import ceil
from pathlib import Path
from typing import Annotated

import typer

from bot.workflow.reports.text import Chart, Section, Text, Tone, as_plain
from matching.errors import BadInput
from matching.model.evidence import Step

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
WorkbookFile = Annotated[Path | None, typer.Option("--xlsx", metavar="FILE", help="Also write the workbook.")]

BARS = "▁▂▃▄▅▆▇█"
MARKS = {Tone.PLAIN: "", Tone.GOOD: "✓ ", Tone.WARNING: "! ", Tone.ALARM: "✗ "}
# A scraped name must not be able to move the cursor or retitle the terminal.
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {ord("\n")}, " ")
INTERRUPTED = 130
CANCELLED = "Cancelled. Nothing was changed."
FINISHING = "It is too late to cancel, so this will be finished.\n"
STILL_RECORDED = (
    "Stopped waiting, but not cancelled: the decisions are recorded, and “intake serve” or the source's next run "
    "will carry them out. “intake history” will then list them."
)


class Interrupts:
    """Ctrl-C in a command that changes the catalogue. It cancels for real, or says that it is too late."""

    def __init__(self) -> None:
        self._has_begun = self._may_stop = self._was_told = False
        self.if_stopped = CANCELLED

    def begin(self) -> None:
        """From now on the work is finished, whatever is pressed."""
        self._has_begun = True

    def allow_stop(self, message: str = STILL_RECORDED) -> None:
        """From now on a second Ctrl-C ends the command, and the message says what that leaves behind."""
        self._has_begun = self._may_stop = True
        self.if_stopped = message

    def on_signal(self, *_: object) -> None:
        if not self._has_begun or (self._was_told and self._may_stop):
            raise KeyboardInterrupt
        self._was_told = True
        # The signal may have come in the middle of a print, which cannot be entered twice.
        os.write(sys.stderr.fileno(), FINISHING.encode())


def say(message: str) -> None:
    print(message.translate(_CONTROLS), file=sys.stderr)


def show(text: str = "") -> None:
    print(text.translate(_CONTROLS), flush=True)


def show_json(data: object) -> None:
    print(json.dumps(data, default=str))


def show_parts(parts: Iterable[Section | Chart], zone: tzinfo, write: Callable[[str], None] = show) -> None:
    for part in parts:
        heading, *lines = _chart_lines(part) if isinstance(part, Chart) else _section_lines(part, zone)
        write("\n  ".join([heading, *(line.replace("\n", "\n    ") for line in lines)]))


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], title: str = "", caption: str = "") -> None:
    """Columns with nothing in them are left out, and so is a table with no rows."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    rows = list(rows)
    filled = [at for at in range(len(headings)) if any(row[at] for row in rows)]
    columns = (Column(headings[at], overflow="fold") for at in filled)
    table = Table(
        *columns, title=title, caption=caption, title_justify="left", caption_justify="left", box=box.SIMPLE_HEAD
    )
    for row in rows:
        table.add_row(*(Text(row[at].translate(_CONTROLS)) for at in filled))
    if rows:
        Console(width=None if sys.stdout.isatty() else 160).print(table)


@contextmanager
def progress() -> Iterator[Callable[[Step], None]]:
    """A bar for each step while it runs, and a line when it ends."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    label, detail = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[detail]}"))
    columns = (SpinnerColumn(), label, BarColumn(), detail, TimeElapsedColumn())
    tasks: dict[str, TaskID] = {}
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty(), redirect_stdout=False
    ) as bars:

        def on_step(step: Step) -> None:
            if step.name not in tasks:
                tasks[step.name] = bars.add_task(step.name, total=None, detail="")
            bars.update(
                tasks[step.name], completed=step.done or 0, total=step.total, detail=step.detail.translate(_CONTROLS)
            )
            if step.state != "running":
                bars.remove_task(tasks.pop(step.name))
                detail = f": {step.detail}" if step.detail and step.state == "passed" else ""
                say(f"{'✓' if step.state == 'passed' else '✗'} {step.name}{detail}")

        yield on_step


def check_workbook_path(xlsx: Path | None, *inputs: Path | None) -> None:
    """Before the work, rather than after it."""
    if xlsx and xlsx.resolve() in {path.resolve() for path in inputs if path}:
        raise BadInput(f"--xlsx would overwrite {xlsx}, which is being read. Choose another name.")
    if xlsx and not xlsx.parent.is_dir():
        raise BadInput(f"Cannot write {xlsx}: there is no such folder.")


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    say(f"Wrote {path}.")


def terminal_user() -> str:
    try:
        return f"terminal:{getpass.getuser()}"
    except (KeyError, OSError):  # A container's user often has no name.
        return f"terminal:{os.getuid()}"


def prepare_to_read_pages() -> None:
    """Called before a command's own slow imports, so that the workers' run beside them."""
    from scraping.workers import load_ahead

    load_ahead("bot.cli.main", "scraping.crawl.scraper")  # Each worker imports the program that started it.


@contextmanager
def honest_interrupts() -> Iterator[Interrupts]:
    interrupts = Interrupts()
    earlier = signal.signal(signal.SIGINT, interrupts.on_signal)
    try:
        yield interrupts
    except (KeyboardInterrupt, typer.Abort):
        say(interrupts.if_stopped)
        raise typer.Exit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGINT, earlier)


def _section_lines(section: Section, zone: tzinfo) -> list[str]:
    texts: list[Text] = [[MARKS[section.tone], section.heading], *section.lines, *section.items]
    if section.unlisted:
        texts.append(f"…and {section.unlisted:,} more")
    return [as_plain(text, zone) for text in texts]


def _chart_lines(chart: Chart) -> list[str]:
    highest = chart.top or max(max(values) for values in chart.series.values()) or 1
    lines = [f"{chart.title}, {' to '.join(dict.fromkeys([chart.labels[0], chart.labels[-1]]))}"]
    for name, values in chart.series.items():
        lines.append(f"{''.join(BARS[ceil(value * (len(BARS) - 1) / highest)] for value in values)}  {name}")
    return lines
