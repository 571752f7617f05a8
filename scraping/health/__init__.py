"""Judges whether a scrape can be believed. Most broken scrapes look just like a changed catalogue."""

from scraping.health.measures import Measure, measure, remember
from scraping.health.plausibility import may_have_slipped
from scraping.health.verdict import Acceptance, Verdict, judge

__all__ = ["Acceptance", "Measure", "Verdict", "judge", "may_have_slipped", "measure", "remember"]
