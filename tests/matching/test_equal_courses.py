"""Settling equal courses on columns must give what the levels give."""

import random
from datetime import date

import pytest

from tests.support.matching import PAGE_FAILED, compare, course, having, pairs, remembering, source_rules, table

TODAY = date(2027, 3, 1)
NAMES = (
    *("BA Law", "Law BA", "BA Law Hons", "BA Art Hons", "BA Art", "BA Art (suspended)", "Art Law", "Law Art", ""),
    *("MSc Online Learning", "MSc Learning (Online)", "Learning MSc (Online)", "Hàn", "Hán", "MA Film", "MA Film Hons"),
    *(f"BSc {subject}" for subject in ("Physics", "Geology", "Botany", "Zoology", "Nursing", "Chemistry", "Ecology")),
)
WORDINGS = {
    "name": NAMES,
    "intake": (
        *("", "Sep", "2027", "Winter", "Sep 2026", "Sep 2028", "09/2027", "Sep 2027", "Sep 2027, Jan 2028"),
        *("Jan 2028, Sep 2027", "Sep 2027 - cancelled", "Sep 2027 (applications closed)"),
    ),
    "campus": ("", "Leeds", "York", "LEEDS"),
    "study_mode": ("", "Full-time", "FT", "Part-time"),
    "duration": ("", "1 year", "12 months", "2 years"),
    "fee": ("", "100", "£100", "110", "120", "130", "200"),
    "url": ("", "a.example/1", "a.example/2", "a.example/3"),
    "code": ("", "", "", *(f"A{number}" for number in range(12))),
    "availability": ("", "", "", "", "open", "closed"),
}


def drifted_sides(rng):
    """A catalogue, and a site that is much like it."""
    fields = ["name", *rng.sample(list(WORDINGS)[1:], rng.randint(1, 8))]
    stored = [{field: rng.choice(WORDINGS[field]) for field in fields} for _ in range(rng.randint(1, 12))]
    stored += [row | {"fee": rng.choice(WORDINGS["fee"])} for row in stored if rng.random() < 0.15]
    unread, drift = rng.choice([*WORDINGS][1:]), rng.choice((0.02, 0.1))

    def drifted(field, wording):
        if rng.random() < (0.6 if field == "fee" else drift):
            return rng.choice(WORDINGS[field])
        return "" if field == unread else wording

    site = [
        course(
            **{field: drifted(field, wording) for field, wording in row.items()},
            note=PAGE_FAILED if rng.random() < 0.01 else "",
        )
        for row in rng.sample(stored, len(stored))
        if rng.random() > drift
    ]
    catalogue = [
        course(**row, aliases=(rng.choice(NAMES),) if rng.random() < 0.05 else (), active=rng.random() > 0.05)
        for row in stored
    ]
    return table(site, "s"), table(catalogue, "c")


def with_needless_aliases(catalogue):
    """An alias that repeats the name says nothing, but a course that has one is left to the levels."""
    return [each._replace(aliases=(each.name, *each.aliases)) for each in catalogue]


def outline(result):
    def without_aliases(listing):
        return listing and listing._replace(aliases=())

    return result._replace(
        catalogue=without_aliases(result.catalogue),
        sibling=without_aliases(result.sibling),
        suggestions=[each._replace(listing=without_aliases(each.listing)) for each in result.suggestions],
    )


@pytest.mark.parametrize("seed", range(4))
def test_columns_and_levels_give_the_same_results(seed):
    rng = random.Random(seed)
    for _ in range(40):
        site, catalogue = drifted_sides(rng)
        decided = [(one, rng.choice(catalogue).id) for one in site if "cancelled" not in one.intake]
        options = {
            "today": TODAY,
            "rules": source_rules(kept=('["words", ["hons"], []]',)),
            "memory": remembering(links=decided[: rng.randint(0, 1)], apart=decided[1 : rng.randint(1, 2)]),
        }
        on_columns = compare(site, catalogue, **options)
        by_levels = compare(site, with_needless_aliases(catalogue), **options)
        assert list(map(outline, on_columns)) == list(map(outline, by_levels))


@pytest.mark.parametrize(("campus", "is_tie"), [("Leeds", True), ("", False)])
def test_the_fees_of_equal_courses_count_once_their_level_has_been_tried(campus, is_tie):
    def side(fee, *twins):
        others = [course(f"BSc {subject}", campus=campus, fee=fee) for subject in ("Physics", "Botany")]
        return [*others, *(course("BA Law", campus="York", fee=each) for each in twins)]

    results = compare(side("110", "200", "300"), side("100", "200", "250"))
    assert any(result.tie for result in having("new", results)) == is_tie


def test_names_that_differ_only_after_a_nul_are_two_courses():
    assert pairs(compare(["BA\0 Law", "BA\0 Art"], ["BA\0 Art", "BA\0 Film"])) == {("s2", "c1")}
