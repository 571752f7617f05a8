"""Detecting, learning and mending, as work for `work_apart`. Only the process that does one imports its code."""

from collections.abc import Collection, Sequence
from typing import Any

from matching.model.learning import Learnt
from matching.model.listing import Listing
from matching.model.rules import Rules
from scraping.config.source import Source
from scraping.reading.apart import OnStep
from scraping.web.visit import Visitor


def detected_source(url: str, scraper: Visitor, on_step: OnStep) -> str:
    from scraping.detect.source import detect_source

    return detect_source(url, scraper).text


def learnt_source(
    known: Sequence[Listing],
    rules: Rules,
    url: str,
    settings: dict[str, Any],
    unwanted: Collection[str],
    scraper: Visitor,
    on_step: OnStep,
) -> Learnt:
    from scraping.learn.source import Learner

    return Learner(scraper, known, rules, on_step).learn(url, settings, unwanted)


def mended_source(
    known: Sequence[Listing], text: str, source: Source, url: str, scraper: Visitor, on_step: OnStep
) -> Learnt:
    from scraping.learn.source import Learner

    return Learner(scraper, known, source.rules(), on_step).repair(text, source, url)
