from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.matching import (
    PAGE_FAILED,
    compare,
    every_field,
    explained,
    identity_of,
    intakes_in,
    key_of,
    make_listing,
    stored_like,
    table,
)

TODAY = date(2027, 3, 1)
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def one_of(*values):
    return st.sampled_from(values)


def phrases(pieces, longest):
    return st.lists(st.sampled_from(pieces.split("|")), max_size=longest).map(" ".join)


NAMES = one_of(
    "BA Law", "Law BA", "BA Law Hons", "BA Art Hons", "BA Art", "Art and Law", "Law & Art", "Art Law", "Law Art", ""
)
LISTINGS = st.lists(
    st.builds(
        make_listing,
        code=one_of("", "", "", "A1", "B2", "C3"),
        id=st.just(""),
        source=one_of("north", "north", "south"),
        name=NAMES,
        url=one_of("", "a.example/1", "a.example/2"),
        intake=one_of("", "Sep", "Sep 2026", "Sep 2027", "09/2027", "Sep 2027, Jan 2028", "2027", "Winter"),
        campus=one_of("", "Leeds", "York"),
        study_mode=one_of("", "Full-time"),
        duration=one_of("", "1 year", "12 months", "2 years"),
        fee=one_of("", "100", "£100", "200"),
        aliases=st.lists(NAMES, max_size=2).map(tuple),
        active=one_of(True, True, True, False),
        note=one_of("", "", "", "", PAGE_FAILED),
    ),
    max_size=14,
)


def split(rows):
    return Counter((row.id, str(intake)) for row in rows if row.active for intake in intakes_in(row.intake) or [""])


@pytest.mark.slow
@seeded
@given(LISTINGS, LISTINGS)
def test_every_listing_gets_exactly_one_outcome(site, catalogue):
    site, catalogue = table(site, "s"), table(catalogue, "c")
    results = compare(site, catalogue, today=TODAY)
    assert Counter((each.catalogue.id, each.catalogue.intake) for each in results if each.catalogue) == split(catalogue)
    outcomes = Counter((each.site.id, each.site.intake) for each in results if each.site)
    # A listing with no intake is repeated beside each further intake that it stands for.
    assert {listing: count if listing[1] else 1 for listing, count in outcomes.items()} == split(site)
    offered = Counter(each.suggestions[0].listing.place for each in results if each.plausible and not each.tie)
    assert set(offered.values()) <= {1}


@pytest.mark.slow
@seeded
@given(LISTINGS, LISTINGS, st.randoms(use_true_random=False))
def test_shuffling_rows_changes_nothing(site, catalogue, random):
    sides = list(table(site, "s")), list(table(catalogue, "c"))
    shuffled = (random.sample(side, len(side)) for side in sides)
    assert sorted(map(repr, compare(*shuffled, today=TODAY))) == sorted(map(repr, compare(*sides, today=TODAY)))


@seeded
@given(LISTINGS)
def test_a_catalogue_agrees_with_itself_but_for_duplicates_and_nameless_rows(rows):
    rows = [row._replace(id=str(at), note="") for at, row in enumerate(rows)]
    copies = Counter((row.source, row.content()) for row in rows if row.active)
    for result in compare(rows, rows, today=TODAY):
        row = rows[int(result.listing.id)]
        assert result.outcome != "modified"
        assert result.outcome == "matched" or not row.name or copies[row.source, row.content()] > 1


@seeded
@given(LISTINGS)
def test_only_exact_duplicates_share_a_site_key(rows):
    rows_by_key = {}
    for result in compare(rows, []):
        content = result.site.content()
        assert rows_by_key.setdefault((result.site.source, identity_of(result)), content) == content


@seeded
@given(LISTINGS, LISTINGS)
def test_listings_with_different_codes_never_match(site, catalogue):
    """Each course has its own codes, because one that several share counts for nothing."""
    site, catalogue = (
        [
            row.with_values({"code": row.value("code") and f"{row.value('code')} {row.name.encode().hex()}"})
            for row in side
        ]
        for side in (site, catalogue)
    )
    for result in compare(site, catalogue, today=TODAY):
        if result.site and result.catalogue:
            assert len({result.site.value("code"), result.catalogue.value("code")} - {""}) < 2


@seeded
@given(LISTINGS, LISTINGS)
def test_an_explanation_never_denies_a_key_that_the_other_side_has(site, catalogue):
    results = compare(site, catalogue, today=TODAY)
    for result in results:
        if any(line.startswith(("New: no ", "Deleted: no ")) for line in explained(result, results)) and result.key:
            others = [row for row in (catalogue if result.site else site) if row.active]
            assert result.key not in {key_of(row.name) for row in others if row.source == result.listing.source}


TEXTS = st.text() | phrases(
    "Sep|may|2027|2027/28|31/31/31|0|1|½|٣|1e999|99999999999999999999|,|-|to|£|k|EUR|UK|years|month|part-time|semester|winter",
    9,
)


@pytest.mark.slow
@settings(seeded, max_examples=300)
@given(TEXTS, TEXTS)
def test_the_value_readers_never_raise(text, other):
    for field in every_field(fee_audience="home"):
        assert isinstance(field.key(text), str) and isinstance(field.describe_change(other, text), str)
        assert not field.is_change(text, "")
        assert field.is_change(text, other) in (True, False)
        for example in (None, other, [other], Decimal(1), True, datetime(2027, 6, 30, tzinfo=UTC)):
            written = field.write(text, stored_like(example))
            assert written is None or isinstance(written, str if example is None else type(example))
    assert all(intakes_in(str(intake)) == (intake,) for intake in intakes_in(text))
