"""What gets installed where."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
REQUIREMENTS = {each.name: each for each in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(
    ("system", "machine", "is_installed"),
    [
        ("linux", "x86_64", True),
        ("darwin", "arm64", True),
        ("darwin", "x86_64", False),
        ("win32", "AMD64", False),
        ("win32", "ARM64", False),
    ],
)
def test_the_embedded_database_is_installed_only_where_it_runs(system, machine, is_installed):
    where = {"sys_platform": system, "platform_machine": machine, "python_version": "3.12"}
    assert REQUIREMENTS["secantusdb"].marker.evaluate(where) == is_installed
