"""The `intake` command, in this process where that will do, and otherwise in one of its own."""

import io
import json
import logging
import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from bot.cli.main import main
from bot.settings import Settings


class Printed(NamedTuple):
    out: str
    err: str


def setting_names():
    """Every environment variable that the product reads a setting from."""
    return [field.validation_alias or f"INTAKE_{name.upper()}" for name, field in Settings.model_fields.items()]


class Terminal:
    """A folder and its settings. A keyword is a further setting for one command, and None unsets it."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {"INTAKE_ALLOW_HOSTS": "127.0.0.1", "INTAKE_DATA_DIR": str(folder / "data")}
        self._errors = io.BytesIO()

    def intake(self, *words, status=0, **env):
        """Runs the command here, which spares it the imports, and checks its exit status unless that is None."""
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        self._errors = err.buffer
        with self._as_a_new_process(words, env), redirect_stdout(out), redirect_stderr(err):
            try:
                main()
                ended_with = 0
            except SystemExit as ending:
                ended_with = ending.code or 0
        printed = Printed(out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
        assert status in (None, ended_with), f"Exit status {ended_with}:\n{printed.out}{printed.err}"
        assert "Traceback" not in printed.err, printed.err
        return printed

    def json(self, *words, status=0, **env):
        return json.loads(self.intake(*words, "--json", status=status, **env).out)

    def refusal(self, *words, **env):
        """What the command says of bad input."""
        return self.intake(*words, status=2, **env).err

    def health(self):
        return self.intake("health", status=None).out.strip()

    def has_said(self, words):
        """For another thread, while a command runs here."""
        return words.encode() in self._errors.getvalue()

    def start(self, *words, **env):
        """A process of its own, for signals, pipes and whatever must run beside the test."""
        return subprocess.Popen(
            [sys.executable, "-m", "bot.cli", *map(str, words)],
            env={name: value for name, value in (os.environ | self.env | env).items() if value is not None},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def write(self, name, content):
        """Puts text or bytes in a file of the folder."""
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @contextmanager
    def _as_a_new_process(self, words, env):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            patch.setattr(sys, "argv", ["intake", *map(str, words)])
            patch.setattr(sys, "stdin", io.StringIO())
            patch.setattr(logging.root, "handlers", [])
            for name, value in (self.env | env).items():
                if value is None:
                    patch.delenv(name, raising=False)
                else:
                    patch.setenv(name, value)
            yield
