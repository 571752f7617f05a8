"""What a card promises is what its click writes."""

import re
from random import Random

import pytest

from tests.support.catalogues import FIELDS, SEP, course, documents, reasons, run_with, use_courses
from tests.support.team import NEXT_YEAR, SEPTEMBER, SUBJECTS

STORED_FEES = [18000, 18000.0, "£18,000 per year", None]
SITE_FEES = ["£18,000", "£18,500", "£20,000 to £24,000", "", "See website"]
STORED_INTAKES = [SEP, [SEP], [SEP, f"Jan {NEXT_YEAR + 1}"]]
SITE_INTAKES = [
    SEPTEMBER,
    SEPTEMBER,
    f"September {NEXT_YEAR + 1}",
    f"May {NEXT_YEAR + 1}",
    f"{SEPTEMBER}, May {NEXT_YEAR}",
]
SITE_NAMES = ["{}", "{}", "{}s", "{} (Taught)", "{} | Northfield", "{} (applications closed)"]
NOUNS = {"courseTitle": "name", "intake": "intake", "fees.intl": "fee", "status": "availability"}
ALIASES = ("altName1", "altName2")


def drifted_apart(team, random):
    names, pick = [f"MSc {subject} Studies" for subject in random.sample(SUBJECTS, 9)], random.choice
    stored = [
        course(name, intake=pick(STORED_INTAKES), fees={"intl": pick(STORED_FEES)}, isActive=random.random() < 0.85)
        | pick([{}, {}, {"altName1": f"Old {name}"}, {"altName1": f"Old {name}", "altName2": f"Older {name}"}])
        for name in names[:-1]
    ]
    use_courses(team, *stored, fields=FIELDS | {"availability": "status"})
    team.add_source(strip=[r"\| Northfield"])
    site = [
        {"name": pick(SITE_NAMES).format(name), "intake": pick(SITE_INTAKES), "fee": pick(SITE_FEES)} for name in names
    ]
    run_with(team, *site[1:])


def at(document, path):
    for part in path.split("."):
        document = (document or {}).get(part)
    return document


def as_shown(document, path):
    value = at(document, path)
    if path == "intake":
        text = ", ".join(value) if isinstance(value, list) else value
        return re.sub(r"\bJan\b", "January", re.sub(r"\bSep\b", "September", text))
    return str(value).removesuffix(".0")


def what_was_written(before, after):
    """The changes to the collection, read from the collection alone, in the words that a card would use."""
    earlier, words = {document["_id"]: document for document in before}, set()
    for document in after:
        old = earlier.get(document["_id"])
        if old is None and "blurb" not in document:
            stated = (path for path in NOUNS if at(document, path) is not None)
            words |= {"adds a listing", *(f"{NOUNS[path]} “{as_shown(document, path)}”" for path in stated)}
            continue
        if old is None:
            old = next(each for each in before if each.get("blurb") == document["blurb"])
            words.add("adds a copy")
        elif old["isActive"] != document["isActive"]:
            words.add("reactivates" if document["isActive"] else "retires")
        if any(at(old, path) != at(document, path) for path in ALIASES):
            words.add("stores the site's name")
        for path in (path for path in NOUNS if at(old, path) != at(document, path)):
            is_cleared = at(document, path) is None
            words.add(f"no {NOUNS[path]}" if is_cleared else f"{NOUNS[path]} to “{as_shown(document, path)}”")
    return words


def what_was_promised(promise):
    nouns = "|".join(NOUNS.values())
    cleared = {f"no {noun}" for noun in re.findall(rf"clears (?:the copy's )?({nouns})", promise)}
    acts = "adds a (?:copy|listing)|stores the site's name|reactivates|retires"
    return cleared | set(re.findall(rf"{acts}|(?:{nouns}) (?:to )?“[^”]*”", promise))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_card_promises_exactly_what_its_click_writes(team, seed):
    random, refused, clicks = Random(seed), set(), 0
    drifted_apart(team, random)

    while findings := [each for each in team.findings() if each.id not in refused and not each.result.tie]:
        finding = random.choice(sorted(findings, key=lambda each: each.result.listing.content()))
        card, before = team.card_for(finding), documents(team)
        receipt = team.decide(finding, "confirm")
        clicks += 1

        if "would be refused" in card.promise:
            assert receipt.skipped[0].reason in card.promise and documents(team) == before
            refused.add(finding.id)
        else:
            assert receipt.decided, reasons(receipt)
            assert what_was_written(before, documents(team)) == what_was_promised(card.promise), card.promise
    assert clicks >= 5


def test_a_rollover_under_a_strip_rule_promises_no_alias_and_stores_none(team):
    team.catalogue_holds("MSc Law")
    team.add_source(strip=[r"\| Northfield"])
    run_with(team, {"name": "MSc Law | Northfield", "intake": f"September {NEXT_YEAR + 1}"})
    [card] = team.cards()

    team.decide(card.finding, "confirm")

    assert "adds a copy" in card.promise and "alias" not in card.promise
    assert [document["aliases"] for document in documents(team)] == [[], []]


def test_a_click_whose_plan_is_no_longer_the_one_promised_writes_nothing(team):
    use_courses(team, "MSc Cyber Resiliance")
    run_with(team, "MSc Cyber Resilience")
    [card] = team.cards()
    team.collection.update_one({}, {"$set": {"altName1": "Cyber", "altName2": "Security"}})

    assert "has changed since this was shown" in reasons(team.decide(card.finding, "confirm"))
    assert "stores the site's name" in card.promise and "remembers the site's name" in team.cards()[0].promise
    assert team.decide(card.finding, "confirm").decided == 1
