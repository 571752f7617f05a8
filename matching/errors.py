"""The errors whose text is written for the person who will read it."""


class IntakeError(Exception):
    """Something a person can act on. Slack and the terminal show its text as it is, with no traceback."""


class BadInput(IntakeError):
    """A file, setting or command that cannot be used. The text names the cause and the fix."""
