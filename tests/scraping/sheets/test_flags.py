"""The reader's options, as typed in the terminal."""

import shlex

import pytest


@pytest.fixture
def compare(terminal):
    terminal.write("site.csv", "name,Home fee,Overseas fee\nLLM,1000,2000\n")
    terminal.write("catalogue.csv", "name,fee\nLLM,3000\n")
    return "compare", "site.csv", "catalogue.csv"


def test_the_option_that_a_message_offers_settles_that_file_alone(terminal, compare):
    message = terminal.refusal(*compare).strip()
    assert message.startswith("site.csv: 2 columns")
    offered = shlex.split(message.rpartition(" or ")[2].rstrip("."))
    [result] = terminal.json(*compare, *offered)["results"]
    assert result["changes"] == {"fee": ["3000", "Overseas: 2000"]}
    assert '"Overseas fee" as fee' in terminal.intake(*compare, *offered).err


@pytest.mark.parametrize(("options", "cause"), [("--column fee", "FIELD=HEADER"), ("--header-row top", "row number")])
def test_a_mistyped_option_shows_its_form(terminal, compare, options, cause):
    assert cause in terminal.refusal(*compare, *options.split())
