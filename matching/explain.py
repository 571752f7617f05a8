"""Why a listing got its outcome, in plain lines."""

from collections.abc import Iterable

from matching.model.listing import Listing
from matching.model.result import Outcome, Result, Via
from matching.names.key import name_key, name_words
from matching.rules import DEFAULT_RULES, Rules

_VIA = {
    Via.DECISION: "Linked by a reviewer's decision, which is tried before any key.",
    Via.RULE: "The names differ in a way that a reviewer kept as a rule.",
    Via.WORDING: "Several listings had this key, and only this one is worded exactly alike.",
}


def explain(result: Result, results: Iterable[Result], rules: Rules = DEFAULT_RULES) -> list[str]:
    """`results` are all of its source's, among which the listings with the same key are looked for."""
    lines = []
    for side, listing in (("Site", result.site), ("Catalogue", result.catalogue)):
        if listing:
            words = ", ".join(name_words(listing.name, rules)) or "none"
            code = f", code {listing.value('code')}" if listing.value("code") else ""
            lines.append(f"{side}: {listing.name} ({listing.intake or 'no intake'}{code}). Words: {words}")
    lines.append(f"Key: {result.key}" if result.key else "The name has no words, and an empty key matches nothing.")
    if result.outcome is Outcome.NEW:
        lines += _why_new(result, _namesake(result, results, rules), rules)
    elif result.outcome is Outcome.DELETED:
        lines.append(_why_deleted(result, _namesake(result, results, rules)))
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


def _namesake(result: Result, results: Iterable[Result], rules: Rules) -> Result | None:
    """A result whose listing on the other side has this one's key. The same intake and no partner come first."""

    def keys(listing: Listing | None) -> set[str]:
        return {name_key(name, rules) for name in (listing.name, *listing.aliases)} - {""} if listing else set()

    own = keys(result.listing)
    found = [
        other
        for other in results
        if other.listing.source == result.listing.source and own & keys(other.catalogue if result.site else other.site)
    ]
    return min(
        found,
        key=lambda other: (other.listing.intake != result.listing.intake, bool(other.site and other.catalogue)),
        default=None,
    )


def _why_deleted(result: Result, namesake: Result | None) -> str:
    if not (namesake and namesake.site):
        return "Deleted: no site listing has the key of this name or of an alias of it."
    return f"Deleted: the site's {_named(namesake.site)} has this key, but {_obstacle(result, namesake)}."


def _obstacle(result: Result, namesake: Result) -> str:
    if namesake.site and namesake.catalogue:
        return f"is matched with {_named(namesake.site if result.site else namesake.catalogue)}"
    new, deleted = (result, namesake) if result.site else (namesake, result)
    for each in new.suggestions:
        if each.listing.place == deleted.listing.place:
            return f"is no exact match ({each.reason})"
    if new.listing.intake != deleted.listing.intake:
        return "in another intake"
    return "a reviewer has kept the two apart, or their codes or values differ"


def _named(listing: Listing) -> str:
    return f"{listing.name} ({listing.intake or 'no intake'})"


def _why_new(result: Result, namesake: Result | None, rules: Rules) -> list[str]:
    retired = [each.listing for each in result.suggestions if not each.listing.active]
    if result.tie:
        why = "A tie: several listings share this key, and neither link nor fee singles out a pair."
    elif result.sibling and not (namesake and namesake.listing.intake == result.listing.intake):
        why = f"New: the catalogue has this course ({result.sibling.intake or 'no intake'}), but not in this intake."
    elif namesake and namesake.catalogue:
        why = f"New: the catalogue's {_named(namesake.catalogue)} has this key, but {_obstacle(result, namesake)}."
    elif any(name_key(listing.name, rules) == result.key for listing in retired):
        why = "New: only a retired listing has this key, and a retired listing never matches."
    else:
        why = "New: no active catalogue listing has this key, as its name or as an alias."
    return [why] + [
        f"Candidate: {_named(each.listing)}, score {each.score}: {each.reason}" for each in result.suggestions
    ]
