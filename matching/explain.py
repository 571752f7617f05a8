"""Why a listing got its outcome, in plain lines."""

from matching.names import name_key, name_words
from matching.records import DEFAULT_RULES, Outcome, Result, Rules

REVIEWED = "a reviewer's decision"
"""In `matched_on`: the pair was linked by a person."""
ALIAS = "alias"
"""In `matched_on`, in place of "name"."""
RULE = "a kept rule"
"""In `matched_on`, in place of "name"."""


def explain(result: Result, rules: Rules = DEFAULT_RULES) -> list[str]:
    lines = []
    for side, listing in (("Site", result.site), ("Catalogue", result.catalogue)):
        if listing:
            words = ", ".join(name_words(listing.name, rules)) or "none"
            lines.append(f"{side}: {listing.name} ({listing.intake or 'no intake'}). Words: {words}")
    lines.append(f"Key: {result.key}" if result.key else "The name has no words, and an empty key matches nothing.")
    if result.outcome is Outcome.NEW:
        lines += _why_new(result)
    elif result.outcome is Outcome.DELETED:
        lines.append("Deleted: no site listing took this name or an alias of it in this intake.")
    else:
        lines += _why_matched(result, rules)
    if result.group:
        lines.append(f"In the group: {result.group.label}.")
    if result.note:
        lines.append(f"Not asked about: {result.note}.")
    return lines


def _why_matched(result: Result, rules: Rules) -> list[str]:
    assert result.site and result.catalogue
    lines = [f"Matched on {', '.join(result.matched_on).replace('_', ' ')}."]
    if ALIAS in result.matched_on:
        key = name_key(result.site.name, rules)
        lines += [f"Alias used: {alias}" for alias in result.catalogue.aliases if name_key(alias, rules) == key]
    for field, (old, new) in result.changes.items():
        lines.append(f"Modified {field.replace('_', ' ')}: {old or 'blank'} → {new}")
    return lines


def _why_new(result: Result) -> list[str]:
    if result.tie:
        why = "A tie: several listings share this key, and neither link nor fee singles out a pair."
    elif result.sibling and result.sibling.intake != result.listing.intake:
        why = f"New: the catalogue has this course for {result.sibling.intake or 'no intake'}, but none to match this intake."
    else:
        why = "New: no unmatched catalogue listing has this key, as its name or as an alias."
    return [why] + [
        f"Candidate: {each.listing.name} ({each.listing.intake or 'no intake'}), score {each.score}: {each.reason}"
        for each in result.suggestions
    ]
