"""A command or setting that the manual does not mention fails the build, and so does a dead link."""

import re
from pathlib import Path

import pytest

from tests.support.command import setting_names

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def test_every_command_is_in_the_manual(team, bot):
    def commands_of(*words):
        return re.findall(r"^  (\S+)", team.intake(*words, "--help").out.partition("Commands:")[2], re.MULTILINE)

    names = [
        *re.findall(r"/intake \w+", bot.first.answer_to("/intake help").visible),
        *(f"`intake {name}" for name in commands_of()),
        *(f"`intake {group} {name}" for group in ("source", "mapping") for name in commands_of(group)),
    ]
    assert {"/intake run", "`intake run", "`intake source add"} < set(names)
    assert [name for name in names if name not in MANUAL] == []


def test_every_setting_is_in_the_table_of_settings():
    table = (ROOT / "docs" / "operations.md").read_text()
    assert [name for name in setting_names() if f"`{name}`" not in table] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    def leads_somewhere(file, anchor):
        target = page.parent / file if file else page
        if not (target.exists() and anchor):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
        return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text())
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
