"""The words around a value."""

import random

import pytest

from tests.support.pages import quote_on

LONGEST_QUOTE = 300
PROSE = "<p>" + "lorem ipsum " * 30 + "</p>"


def quote(parts, field, wording):
    return quote_on(PROSE.join(parts), field, wording)


@pytest.mark.parametrize(
    ("parts", "field", "wording", "expected"),
    [
        (["Ranked 7 in the UK", "IELTS 7 overall"], "ielts", "7", "IELTS 7 overall"),
        (["Entry 2027/28", "Tuition <b>£950</b>"], "fee", "2027/28: £950", "Tuition £950"),
        (["In all 19,400", "Each year 9,400"], "fee", "9,400", "Each year 9,400"),
        (["<s>£9,400</s> was wrong", "Now £9,400"], "fee", "£9,400", "Now £9,400"),
    ],
)
def test_the_words_come_from_where_the_value_stands(parts, field, wording, expected):
    assert expected in quote(parts, field, wording)


def test_a_value_that_the_page_does_not_show_has_no_words():
    assert quote(["We have 2 campuses", "30 years of teaching"], "duration", "2 years") == ""


def test_words_are_bounded_and_printable_whatever_the_page():
    chance = random.Random(13)
    for _ in range(100):
        before, after = ("".join(chance.choices("ab 学\x1b\n", k=chance.randrange(600))) for _ in range(2))
        wording = "£9,400" + " a year" * chance.randrange(80)
        words = quote([f"{before} {wording} {after}"], "fee", wording)
        assert "£9,400" in words
        assert len(words) <= LONGEST_QUOTE
        assert words.isprintable()
