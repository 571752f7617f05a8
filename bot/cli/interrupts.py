"""Ctrl-C in a command that changes the catalogue. It cancels for real, or says that it is too late."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from bot.cli.terminal import say

INTERRUPTED = 130
CANCELLED = "Cancelled. Nothing was changed."
FINISHING = "It is too late to cancel, so this will be finished.\n"
STILL_RECORDED = (
    "Stopped waiting, but not cancelled: the decisions are recorded, and “intake serve” or the source's next run "
    "will carry them out. “intake history” will then list them."
)


class Interrupts:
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
