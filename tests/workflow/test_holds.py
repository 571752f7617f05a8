"""Scrapes that cannot be true, served over HTTP and run against a real database."""

import pytest

from tests.support.catalogues import use_courses
from tests.support.site import Reply, course_list
from tests.support.team import NEXT_YEAR, SEPTEMBER, SOURCE, course_names

NAMES = course_names(18)
GERMAN = (
    "Rechnungswesen", "Biologie", "Chemie", "Tanz", "Wirtschaft", "Filmkunst", "Geologie", "Geschichte", "Italienisch",
    "Journalismus", "Bewegung", "Recht", "Musik", "Pflege", "Augenoptik", "Physik", "Robotik", "Statistik",
)  # fmt: skip


def fee(number):
    return 18_000 + 700 * (number % 7)


def listed(**changes):
    """Each change is a wording, or a function of the course's number."""
    return [
        {"name": name, "url": f"/course/{number}", "intake": SEPTEMBER, "fee": f"£{fee(number):,}"}
        | {field: change(number) if callable(change) else change for field, change in changes.items()}
        for number, name in enumerate(NAMES)
    ]


@pytest.fixture(params=["a later run", "a first run"])
def known(request, team):
    team.catalogue_holds(*({"name": one["name"], "fee": one["fee"]} for one in listed()))
    team.site_lists(*listed())
    if request.param == "a later run":
        assert team.run().status == "ok"
    return team


def accept(team):
    return team.json("run", SOURCE, "--accept-drop")["status"]


BROKEN = [
    ({"name": lambda n: f"Open day {n}"}, "another list"),
    ({"name": lambda n: f"MSc {GERMAN[n]}"}, "another language"),
    ({"name": lambda n: NAMES[n].replace("MSc", "BSc")}, "another list"),
    ({"fee": lambda n: f"€{fee(n):,}"}, "currency"),
    ({"fee": lambda n: "£0" if n > 3 else f"£{fee(n):,}"}, "“£0”"),
    ({"fee": "£9,535"}, "one and the same"),
    ({"fee": "£19,999"}, "one and the same"),
    ({"fee": lambda n: f"£{fee(n) * 100:,}"}, "over 30%"),
    ({"fee": lambda n: f"£{fee(n) // 2:,}"}, "over 30%"),
    ({"fee": lambda n: f"£{fee((n + 1) % 18):,}"}, "another course's"),
    ({"fee": "Request a brochure"}, "can no longer be read"),
    ({"intake": lambda n: "Apply now" if n > 3 else SEPTEMBER}, "can no longer be read"),
]


@pytest.mark.slow
def test_what_cannot_be_true_is_held(known):
    for changes, words in BROKEN:
        known.site_lists(*listed(**changes))
        run = known.run()
        assert (run.status, len(run.reasons)) == ("held", 1), (words, run.reasons)
        assert words in run.reasons[0]
    assert known.asked() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"intake": f"September {NEXT_YEAR + 1}", "fee": lambda n: f"£{round(fee(n) * 1.08):,}"},
        {"name": lambda n: f"{NAMES[n]} with Placement", "fee": lambda n: f"{fee(n)} GBP per year"},
        {"fee": "Tuition varies"},
    ],
)
def test_a_real_change_to_every_course_is_believed(known, changes):
    known.site_lists(*listed(**changes))
    run = known.run()
    assert run.status == "ok", run.reasons


def test_last_years_list_is_held(team):
    team.site_lists(*listed())
    team.run()
    team.site_lists(*listed(intake=f"September {NEXT_YEAR - 1}"))
    assert "went back a year" in team.run().reasons[0]


def test_a_catalogue_of_whole_course_fees_is_no_reason_to_doubt_yearly_ones(team):
    team.catalogue_holds(*({"name": one, "fee": str(fee(n) * 3), "duration": "3 years"} for n, one in enumerate(NAMES)))
    team.site_lists(*listed())
    assert team.run().status == "ok"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "usual", "broken"),
    [
        ("money", lambda n: f"£{fee(n)}", lambda n: f"US${fee(n)}"),
        ("number", lambda n: str(6 + n % 3 / 2), lambda n: str(80 + n)),
        ("duration", lambda n: f"{1 + n % 3} years", lambda n: f"{1 + n % 3} months"),
        ("date", lambda n: f"{1 + n} June {NEXT_YEAR}", "Apply now"),
        ("text", lambda n: ("AAA", "ABB", "BBC")[n % 3], "Read more"),
        ("flag", "Yes", ""),
    ],
)
def test_a_declared_field_is_judged_too(team, kind, usual, broken):
    team.declare_fields(f"own: {{kind: {kind}, label: Entry mark}}")
    team.add_source(fields={"name": "h3", "own": ".fee"})
    team.site_lists(*listed(fee=usual))
    assert team.run().status == "ok"
    team.site_lists(*listed(fee=broken))
    assert team.run().reasons[0].startswith("The entry mark")


@pytest.mark.slow
def test_a_list_cannot_shrink_slowly_but_an_accepted_drop_is_the_new_normal(team):
    statuses = []
    for count in (100, 97, 94, 91, 88, 85, 82, 79):
        team.site_lists(*course_names(count))
        statuses.append(team.run().status)
    assert statuses == ["ok"] * 7 + ["held"]
    assert accept(team) == "ok"
    team.site_lists(*course_names(76))
    assert team.run().status == "ok"


@pytest.mark.slow
def test_an_acceptance_covers_what_was_shown_and_nothing_else(bot, team):
    team.site_lists(*listed())
    team.run()
    team.site_lists(*listed(fee=lambda n: f"€{fee(n):,}"))
    held = bot.run()
    assert "the currency is another one" in held

    for changes in ({"fee": lambda n: f"US${fee(n):,}"}, {"fee": lambda n: f"€{fee(n):,}", "intake": "Apply now"}):
        team.site_lists(*listed(**changes))
        before = len(bot.slack.parents())
        bot.first.click("Accept as real", held)
        again = bot.slack.wait_for(lambda before=before: bot.slack.parents()[before:], "a new run")[0]
        bot.settle()
        assert "held" in again

    assert "can no longer be read" in again and "the currency is another one" in again
    bot.first.click("Accept as real", again)
    bot.slack.wait_for_message("accepted as real")
    bot.settle()
    assert team.run().status == "ok"


@pytest.mark.slow
def test_a_reason_is_shown_whole_wherever_it_appears(bot, team):
    team.site_lists(*listed())
    team.run()
    team.site_lists(*listed(fee="£9,535", intake="Apply now"))
    bot.run()
    reasons = team.source().last_reason
    for command in ("status", f"sources {SOURCE}"):
        bot.first.command(f"/intake {command}")
    bot.slack.wait_for(lambda: len(bot.first.ephemerals) == 2, "both answers")
    assert all(reasons.replace("`", "") in answer.visible.replace("`", "") for answer in bot.first.ephemerals)


@pytest.mark.slow
def test_the_first_releases_measures_still_serve(team):
    team.site_lists(*listed())
    team.run()
    stored = {"count": 18, "filled": {"fee": 1.0}, "courses": 18, "unknown": 0, "links": 0}
    team.database.sources.update_many({}, {"$set": {"good_runs": [stored]}})
    team.site_lists(*listed()[:9])
    assert team.run().status == "held"
    assert accept(team) == "ok"


def serve_pages(team, names, changed=()):
    pages = {str(1 + at // 10): course_list(names[at : at + 10]) for at in range(0, len(names), 10)} | dict(changed)
    team.university[f"/{SOURCE}/"] = lambda request: pages.get(request.query.get("page", "1"), Reply("", 404))


@pytest.mark.slow
@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize(
    ("page", "becomes", "words"),
    [
        ("4", course_list(course_names(30)[20:]), "repeats an earlier page"),
        ("4", course_list(course_names(40)[30:])[:-200], "breaks off"),
        ("7", Reply("", 404), "last page may be missing"),
        ("7", course_list([]), "last page may be missing"),
        ("7", course_list(course_names(60)[50:]), "last page may be missing"),
    ],
    ids=["repeat", "cut off", "missing", "empty", "last repeats"],
)
def test_a_list_that_looks_incomplete_is_held_once(team, is_first, page, becomes, words):
    names = course_names(64)
    team.add_source(fields={"name": "h3"}, paging={"param": "page", "start": 1})
    serve_pages(team, names)
    if is_first:
        team.catalogue_holds(*names)
    else:
        team.run()
    serve_pages(team, names, {page: becomes})
    held = team.run()
    assert held.status == "held" and words in held.reasons[0]
    assert team.accept(held).status == "ok"
    assert team.run().status == "ok"


def test_a_list_that_really_loses_a_page_is_believed(team):
    team.add_source(paging={"param": "page", "start": 1})
    for names in (course_names(42), course_names(42)[2:]):
        serve_pages(team, names)
        assert team.run().status == "ok"


def test_a_site_that_counts_from_one_may_gain_a_second_page(team):
    team.add_source(paging={"param": "page"})
    for names in (course_names(10), course_names(14), course_names(25)):
        serve_pages(team, names)
        run = team.run()
        assert (run.status, run.scraped) == ("ok", len(names))


def test_a_page_may_leave_out_the_end_tags_that_html_does_not_need(team):
    team.add_source()
    team.university[f"/{SOURCE}/"] = course_list(NAMES).removesuffix("</body></html>").replace("</li>", "")
    assert team.run().status == "ok"


@pytest.mark.slow
def test_a_served_csv_that_breaks_off_is_held(team):
    text = f"name: {SOURCE}\nurl: {team.university.url(f'/{SOURCE}/')}\nkind: sheet\ndelay: 0"
    (team.folder / "source.yml").write_text(text)
    team.intake("source", "add", "source.yml")
    team.university[f"/{SOURCE}/"] = "name,intake,fee\n" + "".join(f"{name},May,9000\n" for name in NAMES) + "MSc Zoo"
    assert "breaks off" in team.run().reasons[0]


@pytest.mark.slow
@pytest.mark.parametrize("sources", [{"southgate": "7"}, {SOURCE: "a slip"}, {}])
def test_a_source_that_the_mapping_does_not_find_is_held_once(team, sources):
    use_courses(team, *NAMES, sources=sources)
    team.site_lists(*NAMES)
    held = team.run()
    assert "all 18 on the site would be new" in held.reasons[0] and "`sources`" in held.reasons[0]
    assert team.accept(held).status == "ok"
    assert team.run().status == "ok"


def test_a_catalogue_that_has_lost_the_source_holds_the_run(team):
    team.catalogue_holds(*NAMES)
    team.site_lists(*NAMES)
    team.run()
    team.collection.delete_many({})
    assert "had 18 listings of this source and now has none" in team.run().reasons[0]
