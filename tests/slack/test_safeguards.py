"""Safeguards whose cases cannot be made on loopback, or are too many to send through the socket."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.slack.client import is_slack
from bot.slack.errors import one_line
from bot.slack.views.text import cut, link, safe


@settings(derandomize=True, max_examples=300)
@given(st.text(alphabet=st.characters() | st.sampled_from("<>|&;*_ !@")), st.integers(2, 60))
def test_no_text_or_cut_leaves_markup_open(text, limit):
    markup = cut(link(f"https://a.example/{text}", safe(text)), limit)
    outside = re.sub(r"<https://a\.example/[^<>| ]*\|[^<>]*>", "", markup)
    assert len(markup) <= limit
    assert not re.search(r"[<>*]|&(?!amp;|lt;|gt;)", outside)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.csv", True),
        ("https://files-origin.slack.com/a.csv", True),
        ("http://files.slack.com/a.csv", False),
        ("https://notslack.com/a.csv", False),
        ("https://files.slack.com.example/a.csv", False),
        ("https://files.slack.com@other.example/a.csv", False),
        ("file:///a.csv", False),
    ],
)
def test_only_https_hosts_under_slack_com_count_as_slack(url, expected):
    assert is_slack(url, "https://slack.com/api/") is expected


def test_a_proxys_password_is_left_out_of_a_cause():
    assert one_line("Failed (proxy: http://me:p@ss@proxy.example:80,\n 407)") == (
        "Failed (proxy: http://proxy.example:80, 407)"
    )
