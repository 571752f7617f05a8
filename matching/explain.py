"""Why a listing got its outcome, in plain lines."""

from matching.model.result import Outcome, Result, Via
from matching.model.rules import DEFAULT_RULES, Rules
from matching.names.key import name_key, name_words

_VIA = {
    Via.DECISION: "Linked by a reviewer's decision, which is tried before any key.",
    Via.RULE: "The names differ in a way that a reviewer kept as a rule.",
    Via.WORDING: "Several listings had this key, and only this one is worded exactly alike.",
}


def explain(result: Result, rules: Rules = DEFAULT_RULES) -> list[str]:
    lines = []
    for side, listing in (("Site", result.site), ("Catalogue", result.catalogue)):
        if listing:
            words = ", ".join(name_words(listing.name, rules)) or "none"
            code = f", code {listing.value('code')}" if listing.value("code") else ""
            lines.append(f"{side}: {listing.name} ({listing.intake or 'no intake'}{code}). Words: {words}")
    lines.append(f"Key: {result.key}" if result.key else "The name has no words, and an empty key matches nothing.")
    if result.outcome is Outcome.NEW:
        lines += _why_new(result, rules)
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
    fields = [rules.fields.noun(field) for field in result.matched_on if field not in tuple(Via)]
    lines = [f"Matched on {', '.join(fields)}."] if fields else []
    lines += [line for via, line in _VIA.items() if via in result.matched_on]
    if Via.ALIAS in result.matched_on:
        key = name_key(result.site.name, rules)
        lines += [f"Alias used: {alias}" for alias in result.catalogue.aliases if name_key(alias, rules) == key]
    for field, (old, new) in result.changes.items():
        lines.append(f"Modified {rules.fields[field].noun}: {old or 'blank'} → {new}")
    return lines


def _why_new(result: Result, rules: Rules) -> list[str]:
    if result.tie:
        why = "A tie: several listings share this key, and neither link nor fee singles out a pair."
    elif result.sibling and result.sibling.intake != result.listing.intake:
        why = f"New: the catalogue has this course ({result.sibling.intake or 'no intake'}), but not in this intake."
    elif namesakes := [each for each in result.suggestions if name_key(each.listing.name, rules) == result.key]:
        why = f"New: a catalogue listing has this key, but is no exact match ({namesakes[0].reason})."
    else:
        why = "New: no unmatched catalogue listing has this key, as its name or as an alias."
    return [why] + [
        f"Candidate: {each.listing.name} ({each.listing.intake or 'no intake'}), score {each.score}: {each.reason}"
        for each in result.suggestions
    ]
