from datetime import date

import pytest

from tests.support.matching import SUPERSEDED, cards_for, compare, course, having, pairs, source_rules, suggested

SUBJECTS = ("Marine Biology", "Urban Planning", "Applied Linguistics", "Film Production")


def new(site, catalogue, **options):
    return having("new", compare(site, catalogue, **options))


def labels(results):
    return [result.group and result.group.label for result in results]


@pytest.mark.parametrize(
    ("site", "catalogue", "reason"),
    [
        ("BSc (Hons) Biology", "BSc Biology", "the site adds 'Hons'"),
        ("BA Archeology", "BA Archaeology", "one letter differs"),
        ("Marine Biology", "Master of Science in Marine Biology", "the catalogue adds 'Master of Science'"),
        ("BSc Bio Chemistry", "BSc Biochemistry", "only the spaces differ"),
    ],
)
def test_a_near_name_is_a_plausible_suggestion_with_its_reason(site, catalogue, reason):
    [result] = new([site], ["BA Music", catalogue, "MSc Optics", "BSc Geology"])
    assert (result.plausible, suggested(result)[0], result.suggestions[0].reason) == (True, "c2", reason)
    assert len(result.suggestions) == 3


@pytest.mark.parametrize("site", ["MA Ancient Greek History", "BA Music"])
def test_another_award_or_subject_is_suggested_but_not_plausible(site):
    [result] = new([site], ["MSc Ancient Greek History"])
    assert (suggested(result), result.plausible) == (["c1"], False)


def test_words_that_tell_two_courses_apart_are_evidence_against():
    site, stored = "BSc Applied Marine Biology Online", "BSc Applied Marine Biology"
    both = ["BA Music", "BA Music Online"]
    assert new([site], [stored])[0].plausible
    assert not new([site, *both], [stored, *both])[0].plausible


def test_the_same_link_outranks_a_nearer_name_unless_many_courses_share_it():
    site = [course("MSc Data Sciences", url="a.example/7")]
    catalogue = [course(), course("MSc Analytics", url="a.example/7")]
    [result] = new(site, catalogue)
    assert (suggested(result), result.suggestions[0].reason.split(";")[0]) == (["c2", "c1"], "same link")
    assert suggested(new(site, [*catalogue, course("BA Art", url="a.example/7")])[0])[0] == "c1"


def test_a_catalogue_listing_is_the_plausible_suggestion_of_only_one():
    results = new(["BSc Applied Biology Hons Online", "BSc Applied Biology Hons"], ["BSc Applied Biology"])
    assert [result.plausible for result in results] == [False, True]


@pytest.mark.parametrize(
    ("spell", "label"),
    [
        (lambda name, at: f"{name} (Hons)", "the site adds 'Hons'"),
        (lambda name, at: f"{name} | Université de Nordchamp", "the site adds 'Université de Nordchamp'"),
        (lambda name, at: f"{name} (XQ{at}07.{at})", "the site adds a code"),
        (lambda name, at: f"{('BA', 'MSc')[at % 2]} {name}", "the site adds an award"),
        (lambda name, at: f"{name} - {('Oslo', 'Bergen', 'Bodø', 'Alta')[at]}", "the site adds an ending after '-'"),
    ],
)
def test_a_difference_that_names_share_makes_a_group(spell, label):
    results = new([*(spell(name, at) for at, name in enumerate(SUBJECTS)), "Dentistry"], SUBJECTS)
    assert labels(results) == [label] * 4 + [None]
    assert [(suggested(result)[0], result.plausible) for result in results[:4]] == [
        (f"c{n}", True) for n in (1, 2, 3, 4)
    ]


def test_a_long_site_title_does_not_hide_short_names():
    names, title = ["Law", "Art", "Music"], "Undergraduate Study at Northfield Metropolitan University London"
    assert set(labels(new([f"{name} | {title}" for name in names], names))) == {f"the site adds '{title}'"}


def test_names_cut_short_make_a_group():
    names = [f"{name} with Professional Practice and a Language" for name in SUBJECTS]
    assert set(labels(new([name[:40].strip() for name in names], names))) == {"the site cuts names at 40 characters"}


def test_a_group_is_found_in_a_script_without_spaces():
    names = ["计算机科学与技术", "汉语言文学", "机械设计制造"]
    assert set(labels(new([f"{name}专业" for name in names], names))) == {"the site adds '专业'"}


def test_a_listing_with_two_candidates_stays_out_of_the_group():
    catalogue = [*(f"BSc {name}" for name in SUBJECTS), f"MSc {SUBJECTS[0]}"]
    assert labels(new(SUBJECTS, catalogue)) == [None, *["the catalogue adds 'BSc'"] * 3]


def test_each_intake_and_campus_of_a_renamed_course_pairs_with_its_own():
    stored = [course("BSc Biology", intake, campus=campus) for intake in ("Jan", "Sep") for campus in ("Leeds", "York")]
    results = new([listing._replace(name="BSc Biology Hons") for listing in stored], stored)
    assert [suggested(result)[0] for result in results if result.group] == ["c1", "c2", "c3", "c4"]


def test_a_group_is_found_among_thousands_of_names_made_of_the_same_words():
    words = [f"{start}{end}" for start in ("geo", "bio", "neuro") for end in ("logy", "graphy", "metrics", "physics")]
    names = [f"{a} with {b} for {c}" for a in words for b in words for c in words if len({a, b, c}) == 3]
    results = new([f"{name} Hons" for name in names], names)
    assert [suggested(result)[0][1:] for result in results if result.group] == [
        result.site.id[1:] for result in results
    ]


def kept(spell):
    [group] = {result.group for result in new([spell(name, at) for at, name in enumerate(SUBJECTS)], SUBJECTS)}
    return source_rules(kept=(group.rule,))


def test_a_kept_rule_matches_next_months_courses():
    rules = kept(lambda name, at: f"{name} (AB{at}00)")
    [result] = compare(
        [course("Music (ZZ912)", "Sep 2027", fee="105")], [course("Music", "Sep 2027", fee="100")], rules=rules
    )
    assert (result.outcome, result.matched_on) == ("modified", ("name", "intake", "kept rule"))


@pytest.mark.parametrize(
    ("site", "catalogue"),
    [
        (["Music", "Music Hons"], [course("Music", "Sep 2027, Jan 2028")]),
        (["Music Hons", "Art", "Art Hons"], ["Music", "Art", "Art Hons"]),
        (["Law with Business Hons"], ["Business with Law"]),
        (["Music Hons Online"], ["Music"]),
    ],
)
def test_a_kept_rule_stands_back_where_it_could_be_wrong(site, catalogue):
    rules = kept(lambda name, at: f"{name} Hons")
    assert pairs(compare(site, catalogue, rules=rules)) == pairs(compare(site, catalogue))


@pytest.mark.parametrize(
    ("site", "stored"),
    [
        (course("Music Hons", url="a.example/1"), course("Music", url="a.example/2")),
        (course("Music Hons", fee="£6,000"), course("Music", fee="£18,000")),
        (course("Music Hons", fee="€18,000"), course("Music", fee="£18,000")),
        (course("Garden History Hons"), course("History Garden")),
        (course("Tiếng Hàn Hons"), course("Tiếng Hán")),
        (course("Online Learning Hons"), course("Learning (Online)")),
    ],
)
def test_a_kept_rule_does_not_join_courses_that_differ_in_more(site, stored):
    [result] = new([site], [stored], rules=kept(lambda name, at: f"{name} Hons"))
    assert suggested(result) == ["c1"]


def test_a_kept_rule_is_checked_against_every_course_of_the_catalogue():
    rules = kept(lambda name, at: f"{name} Hons")
    others = [f"Subject{at} Hons" for at in range(1500)]
    assert not new(["Music Hons", *others], ["Music", *others], rules=rules)
    others.append("Subject1499")
    assert len(new(["Music Hons", *others], ["Music", *others], rules=rules)) == 1


@pytest.mark.parametrize(
    ("on_site", "stored", "on_both_sides"),
    [
        ("(50 credits)", "(25 credits)", []),
        ("(Secondary)", "(Primary)", ["Teaching (Primary)", "Teaching (Secondary)"]),
        ("with French", "with Arabic", ["Law with French"]),
        ("with Placement", "", [f"{name} with Placement" for name in ("Law", "Art", "Music", "Dance")]),
    ],
)
def test_another_qualifier_is_no_naming_difference(on_site, stored, on_both_sides):
    site, catalogue = ([*(f"{name} {ending}" for name in SUBJECTS), *on_both_sides] for ending in (on_site, stored))
    assert labels(new(site, catalogue)) == [None] * 4


def test_a_word_that_only_one_side_uses_for_the_others_is_a_naming_difference():
    site, catalogue = ([f"{name} {ending}" for name in SUBJECTS] for ending in ("Sandwich", "Placement"))
    assert set(labels(new(site, catalogue))) == {"the site has 'Sandwich' where the catalogue has 'Placement'"}


def test_specialisations_in_brackets_are_no_naming_difference():
    endings = ("Oslo", "Bergen", "Bodø", "Alta")
    others = [f"{name} (Research)" for name in SUBJECTS]
    site = [f"{name} ({ending})" for name, ending in zip(SUBJECTS, endings, strict=True)]
    assert labels(new([*site, *others], [*SUBJECTS, *others])) == [None] * 4


def test_a_site_that_runs_its_awards_into_the_subject_is_asked_about_once():
    site, catalogue = ([f"{award} {name}" for name in SUBJECTS] for award in ("Master of Science", "MSc"))
    [group] = {result.group for result in new(site, catalogue)}
    assert group.label == "the site has 'Master of Science' where the catalogue has 'MSc'"
    assert not new(["Master of Science Optics"], ["MSc Optics"], rules=source_rules(kept=(group.rule,)))


def test_a_kept_rule_does_not_choose_between_two_awards():
    rules = kept(lambda name, at: f"BSc {name}")
    assert pairs(compare(["BSc Music"], ["Music"], rules=rules)) == {("s1", "c1")}
    assert pairs(compare(["BSc Music", "MSc Music"], ["Music"], rules=rules)) == set()
    assert pairs(compare(["BSc MBBS Medicine"], ["MBBS Medicine"], rules=rules)) == set()


def test_next_years_intakes_are_one_group_drawn_from_the_latest_year():
    site = [course(name, "Sep 2028", fee="100") for name in SUBJECTS]
    catalogue = [
        course(name, f"Sep {year}", fee=fee) for name in SUBJECTS for year, fee in ((2026, "100"), (2027, "90"))
    ]
    results = new(site, catalogue, today=date(2027, 11, 1))
    assert {result.group[:2] for result in results} == {("rollover", "moved from September 2027 to September 2028")}
    assert [suggested(result)[0] for result in results] == ["c2", "c4", "c6", "c8"]
    assert results[0].suggestions[0].changes == {"fee": ("90", "100")}


def test_a_few_rollovers_in_each_of_several_months_share_a_group():
    site, catalogue = ([course("Summer School", f"June, July, August {year}")] for year in (2028, 2027))
    assert labels(new(site, catalogue)) == ["moved to the same month a year later"] * 3


def test_a_course_known_by_an_alias_rolls_over_too():
    [result] = new([course("Big Data", "Sep 2028")], [course(intake="Sep 2027", aliases=("Big Data",))])
    assert (result.group, result.plausible, result.sibling.id) == (None, True, "c1")


def test_nothing_rolls_over_from_a_year_that_a_matched_one_follows():
    catalogue = [course(intake="Sep 2027", note=SUPERSEDED), course(intake="Sep 2028")]
    [result] = new([course(intake="Sep 2028, Sep 2029")], catalogue)
    assert (result.plausible, result.sibling.id) == (False, "c2")


@pytest.mark.parametrize(
    ("field", "old", "now", "label"),
    [
        ("campus", "Docks", "Harbour", "campus changed from 'Docks' to 'Harbour'"),
        ("fee", "", "£{}00", "fee filled in for the first time"),
        (
            "url",
            "https://a.example/pg/{}",
            "https://b.example/{}/",
            "links moved from https://a.example/pg/ to https://b.example/",
        ),
    ],
)
def test_one_change_to_many_listings_makes_a_group(field, old, now, label):
    site, catalogue = (
        [course(name, **{field: value.format(at)}) for at, name in enumerate(SUBJECTS, 1)] for value in (now, old)
    )
    site[0] = site[0].with_values({"duration": "2 years"})
    today = date(2027, 1, 1)
    cards = cards_for(site, catalogue, today)
    assert [card.title for card in cards if card.fields == [field]] == [f"4 courses: {label}"]
    assert len(cards) == 2


@pytest.mark.parametrize(
    ("site", "catalogue", "label"),
    [
        (["01.03.01 Математика", "38.03.02 Экономика"], ["Математика", "Экономика"], "the site adds a code"),
        (
            ["文学部哲学科", "工学部建築学科", "理学部化学科"],
            ["文学部 哲学科", "工学部 建築学科", "理学部 化学科"],
            "only the spaces differ",
        ),
    ],
)
def test_groups_form_however_a_language_joins_its_words(site, catalogue, label):
    assert {result.group and result.group.label for result in having("new", compare(site, catalogue))} == {label}
