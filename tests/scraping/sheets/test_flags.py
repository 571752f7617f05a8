"""The reader's options, as typed in the terminal."""

import shlex
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from bot.cli.sheet_options import SheetFlags, with_sheet_flags
from matching.errors import BadInput
from matching.fields.registry import BUILT_IN

app = typer.Typer()


@app.command()
@with_sheet_flags
def fees(site: Path, catalogue: Path, *, flags: SheetFlags):
    for role, path in (("site", site), ("catalogue", catalogue)):
        print(*(listing.value("fee") for listing in flags.read(path, BUILT_IN, role=role).listings))


@pytest.fixture
def run(tmp_path):
    (tmp_path / "site.csv").write_text("name,Home fee,Overseas fee\nLLM,1,2\n")
    (tmp_path / "catalogue.csv").write_text("name,fee\nLLM,3\n")
    files = [str(tmp_path / "site.csv"), str(tmp_path / "catalogue.csv")]
    return lambda options="": CliRunner().invoke(app, [*files, *shlex.split(options)], catch_exceptions=False)


def test_the_option_that_a_message_offers_settles_that_file_alone(run):
    with pytest.raises(BadInput, match=r"site\.csv: 2 columns") as error:
        run()
    result = run(str(error.value).rpartition(" or ")[2].rstrip("."))
    assert result.stdout == "Overseas: 2\n3\n"
    assert '"Overseas fee" as fee' in result.stderr


@pytest.mark.parametrize(("options", "cause"), [("--column fee", "FIELD=HEADER"), ("--header-row top", "row number")])
def test_a_mistyped_option_shows_its_form(run, options, cause):
    with pytest.raises(BadInput, match=cause):
        run(options)
