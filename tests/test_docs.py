"""A command or setting that the manual does not mention fails the build, and so does a dead link."""

import re
from pathlib import Path

import pytest

from bot.cli import main
from bot.cli.commands import sources
from bot.settings import Settings
from bot.slack.commands import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def test_every_command_and_setting_is_in_the_manual():
    names = [
        *(f"/intake {name}" for name in COMMANDS),
        *(f"`intake {name}" for name in main.COMMANDS),
        *(f"`intake source {one.name or one.callback.__name__}" for one in sources.app.registered_commands),
        *(field.validation_alias or f"INTAKE_{name.upper()}" for name, field in Settings.model_fields.items()),
    ]
    assert [name for name in names if name not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
