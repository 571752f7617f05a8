"""When a schedule falls due, without waiting for a scheduler to get there."""

from bot.workflow.sources.schedule import read_schedule
from matching.errors import BadInput


def next_turn(words, after, zone, first_set=None):
    return read_schedule(words).next_after(after, first_set or after, zone)


def longest_gap(words):
    """None if the words are refused."""
    try:
        return read_schedule(words).interval
    except BadInput:
        return None
