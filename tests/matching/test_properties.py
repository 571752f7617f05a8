from collections import Counter
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from matching.engine.courses import number_names
from matching.engine.numbering import number_many, objects
from matching.fields.kinds.intake import NO_INTAKE, read_intakes
from matching.fields.values import is_change, normalise
from matching.model.listing import DATA_POINTS, Listing, Note
from matching.model.rules import Rules
from matching.names.key import name_key
from matching.names.lexicon import lexicon
from matching.reconcile import reconcile
from tests.support.matching import compare, table

TODAY = date(2027, 3, 1)
seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def one_of(*values):
    return st.sampled_from(values)


def phrases(pieces, longest):
    return st.lists(st.sampled_from(pieces.split("|")), max_size=longest).map(" ".join)


NAMES = one_of("BA Law", "Law BA", "BA Law Hons", "BA Art Hons", "BA Art", "Art and Law", "Law & Art", "")
LISTINGS = st.lists(
    st.builds(
        Listing,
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
        note=one_of("", "", "", "", Note.UNKNOWN),
    ),
    max_size=14,
)


def split(rows):
    return Counter(
        (row.id, str(intake)) for row in rows if row.active for intake in read_intakes(row.intake) or [NO_INTAKE]
    )


@seeded
@given(LISTINGS, LISTINGS)
def test_every_listing_gets_exactly_one_outcome(site, catalogue):
    site, catalogue = table(site, "s"), table(catalogue, "c")
    reconciliation = reconcile(site, catalogue, today=TODAY)
    results = list(reconciliation)
    assert Counter(result.outcome for result in results) == Counter(reconciliation.counts)
    assert Counter((each.catalogue.id, each.catalogue.intake) for each in results if each.catalogue) == split(catalogue)
    outcomes = Counter((each.site.id, each.site.intake) for each in results if each.site)
    # A listing with no intake is repeated beside each further intake that it stands for.
    assert {listing: count if listing[1] else 1 for listing, count in outcomes.items()} == split(site)
    offered = Counter(each.suggestions[0].listing for each in results if each.plausible and not each.tie)
    assert set(offered.values()) <= {1}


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
    copies = Counter(row._replace(id="", aliases=()) for row in rows if row.active)
    for result in compare(rows, rows, today=TODAY):
        row = rows[int(result.listing.id)]
        assert result.outcome != "modified"
        assert result.outcome == "matched" or not row.name or copies[row._replace(id="", aliases=())] > 1


@seeded
@given(LISTINGS)
def test_only_exact_duplicates_share_a_site_key(rows):
    rows_by_key = {}
    for result in compare(rows, []):
        values = result.site._replace(id="", aliases=(), note="")
        assert rows_by_key.setdefault((values.source, result.site_key), values) == values


@seeded
@given(
    st.lists(
        phrases("master|of|science|MSc|BA|m|a|with|in|full|time|Law|art|&|1|2|ai|machine|learning|-|\0", 6), max_size=40
    )
)
def test_names_numbered_in_bulk_agree_with_their_keys(names):
    rules = Rules(synonyms=(("AI", "machine learning"), ("law art science", "art of")), stop_words=("time art",))
    names += [" ".join(name.split()[::step]) for name in names for step in (1, -1)]
    numbers = number_names(names, lexicon(rules)).course.tolist()
    keys = [name_key(name, rules) for name in names]
    assert len(set(zip(numbers, keys, strict=True))) == len(set(numbers)) == len(set(keys))
    assert [number < 0 for number in numbers] == [not key for key in keys]


def test_values_that_share_a_hash_get_different_numbers():
    assert hash(-1) == hash(-2)
    assert number_many(objects([-1, -2, -1]))[0].tolist() == [0, 1, 0]


TEXTS = st.text() | phrases(
    "Sep|may|2027|2027/28|31/31/31|0|1|½|٣|1e999|99999999999999999999|,|-|to|£|k|EUR|UK|years|month|part-time|semester|winter",
    9,
)


@settings(seeded, max_examples=300)
@given(TEXTS, TEXTS)
def test_the_value_readers_never_raise(text, other):
    rules = Rules(fee_audience="home")
    for field in ("name", "intake", *DATA_POINTS):
        assert isinstance(normalise(field, text, rules), str)
    for field in DATA_POINTS:
        assert not is_change(field, text, "", rules)
        assert is_change(field, text, other, rules) in (True, False)
    assert all(read_intakes(str(intake)) == (intake,) for intake in read_intakes(text))
