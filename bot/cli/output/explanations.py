"""Printing what `why` found: as lines for people, or as JSON."""

from zoneinfo import ZoneInfo

from bot.cli.terminal import show
from bot.workflow.reports.why import Explanation, Why, change_in_words
from matching.fields.registry import Fields

CHANGES_SHOWN = 20


def show_explanation(explanation: Explanation, fields: Fields, timezone: ZoneInfo) -> None:
    result, lines, observed, check = explanation
    listing = result.listing
    show("\n  ".join([" · ".join(filter(None, (listing.name, listing.source, listing.intake, listing.link))), *lines]))
    if check:
        show(f"  On {check.seen_at.astimezone(timezone):%Y-%m-%d} its page {check.sighting.answer}.")
    if observed:
        show("  Changes on the site:")
    for each in observed[:CHANGES_SHOWN]:
        since = f" (the run before was on {each.since.astimezone(timezone):%Y-%m-%d})" if each.since else ""
        show(f"    {each.at.astimezone(timezone):%Y-%m-%d}  {change_in_words(each, fields)}{since}")
        if each.words:
            show(f"      The page said: “{each.words}”")
    if len(observed) > CHANGES_SHOWN:
        show(f"    And {len(observed) - CHANGES_SHOWN:,} earlier: --json gives them all.")


def why_as_json(why: Why) -> dict[str, object]:
    decisions = [
        {"at": each.at.isoformat(), "by": each.by, "action": each.action, "summary": each.summary}
        for each in why.decisions
    ]
    return {"listings": [_record(each) for each in why.explanations], "more": why.more, "decisions": decisions}


def _record(explanation: Explanation) -> dict[str, object]:
    result, lines, observed, check = explanation
    listing = result.listing
    return {
        "source": listing.source,
        "name": listing.name,
        "intake": listing.intake,
        "link": listing.link or None,
        "outcome": result.outcome,
        "explanation": lines,
        "page": check
        and {"is_up": check.sighting.is_up, "answer": check.sighting.answer, "at": check.seen_at.isoformat()},
        "observed": [
            {
                "at": each.at.isoformat(),
                "since": each.since and each.since.isoformat(),
                "field": each.field,
                "before": each.before,
                "after": each.after,
                "words": each.words or None,
            }
            for each in observed
        ],
    }
