"""A draft is run before it is called ready, and what it is unsure of is asked."""

import json
from dataclasses import replace

import pytest

from tests.support.courses import detect, drafter, fill, learn, make_courses, read_with, repair, show, typed
from tests.support.faults import refused

COURSES = make_courses()
FACTS = "<dl><dt>Tuition fee<dd>£{fee}<dt>Starts<dd>{month} 2031</dl>"
TWO_FEES = "<h2>Hull</h2><p>Fee: £{fee}</p><h2>York</h2><p>Fee: £{home}</p>"
STORED = "name: northfield\nurl: {url}\ndelay: 0\nitem: li\nfields: {{name: a, url: a}}\n"


def catalogue(*fields, courses=COURSES):
    return [course.listing(fields) for course in courses]


def fees(text):
    return [row.get("fee") for row in read_with(text)]


def question_about(field, learnt):
    return next((question for question in learnt.questions if question.field == field), None)


def test_a_trial_says_what_reviewers_would_be_asked_and_fetches_nothing_again(site):
    show(site, COURSES, FACTS)
    known = [course.last_year() for course in COURSES[:3]] + COURSES[3:]
    listings = [
        listing.with_values({"url": site.url(f"/study/{number}")})
        for number, listing in enumerate(catalogue("fee", "intake", courses=known))
    ]

    learnt = learn(site, listings)

    assert "# Trial: 16 courses: 13 agree, 3 fees rose, nothing new.\n" in learnt.text
    assert learnt.is_ready
    assert len(site.paths) == len(set(site.paths))


def test_a_value_that_was_not_read_does_not_agree(site):
    show(site, COURSES, lambda course: f"<p>Tuition fee: £{course.fee:,}</p>" if course.number else "")

    trial = learn(site, catalogue("fee", courses=COURSES[:-2])).trial

    assert (trial.courses, trial.agreeing) == (14, 13)
    assert {"1 fee unread", "2 new courses on the list"} <= set(trial.findings)


def test_a_course_with_two_pages_is_tried_with_both(site):
    ways = [replace(one, campus=campus) for one in COURSES for campus in ("Hull", "York")]
    ways = [replace(way, number=number) for number, way in enumerate(ways)]
    show(site, ways, "<p>Campus: {campus}</p>")

    learnt = learn(site, catalogue("campus", courses=ways))

    assert (learnt.trial.courses, learnt.trial.agreeing) == (10, 10)


def test_a_file_whose_pages_all_fail_is_not_ready_and_only_a_few_are_asked_for(site):
    show(site, COURSES, item='<li><a href="/gone/{number}">{name}</a></li>')
    text = STORED.format(url=site.url("/courses/")) + "detail: {fields: {fee: .fee}}\n"

    assert drafter(catalogue("fee")).examine(text).objections[0].startswith("A run would fail.")
    assert len(site.paths) <= 6


def test_next_years_intake_is_a_rollover_and_no_phantom(site):
    show(site, COURSES, FACTS)
    rows = [{"name": one.name, "fee": str(one.fee), "intake": f"{one.month} 2030"} for one in COURSES]

    learnt = learn(site, rows)

    assert "16 rollovers" in learnt.trial.findings
    assert learnt.is_ready


def test_a_file_that_reads_across_the_rows_of_a_table_is_never_ready(site):
    ways = (("Sydney", "July 2031"), ("Rockhampton", "July 2031"), ("Sydney", "November 2031"))
    rows = "".join(f"<tr><td class=c>{campus}<td class=i>{intake}" for campus, intake in ways)
    show(site, COURSES, f"<table><tr><th>Campus<th>Starts{rows}</table>")
    known = [{"name": one.name, "campus": campus, "intake": intake} for one in COURSES for campus, intake in ways]
    every_intake = """{campus: .c, intake: "//td[@class='i']"}"""
    text = STORED.format(url=site.url("/courses/")) + f"detail: {{item: 'tr:has(td)', fields: {every_intake}}}"

    learnt = drafter(known).prove(drafter(known).examine(text))

    assert not learnt.is_ready
    assert "# Check: a run would bring listings that may not exist for 16 of 16 courses" in learnt.text


def test_a_draft_that_would_lose_listings_is_never_ready(site):
    show(site, COURSES, "<p>Tuition fee: £{fee}</p>")
    known = [
        {"name": one.name, "fee": str(one.fee), "campus": campus} for one in COURSES for campus in ("Hull", "York")
    ]

    learnt = learn(site, known)

    assert learnt.trial.faults
    assert not learnt.is_ready


def test_a_draft_or_a_repair_that_agrees_with_nothing_is_never_ready(site):
    show(site, COURSES, "<p>Tuition fee: £{fee}</p>")
    known = catalogue("fee", courses=[course.last_year() for course in COURSES])

    for learnt in (learn(site, known), repair(STORED.format(url=site.url("/courses/")), known)):
        assert not learnt.is_ready
        assert "# Check: it agrees with none of the known values" in learnt.text


def test_a_draft_with_nothing_to_compare_has_no_trial_and_is_not_ready(site):
    show(site, COURSES, FACTS)

    for learnt in (detect(site).learnt, learn(site, [{"name": "BA Unheard Of"}, {"name": "BA Unlisted"}])):
        assert (learnt.trial, learnt.is_ready) == (None, False)
        assert fees(learnt.text)[0] == f"£{COURSES[0].fee:,}"


@pytest.mark.slow
def test_the_command_lists_numbered_choices_and_takes_one(site, terminal):
    show(site, COURSES[:8], TWO_FEES)

    def drafted(*choices):
        options = [word for choice in choices for word in ("--choose", choice)]
        return terminal.intake("source", "detect", site.url("/courses/"), *options).out

    plain, chosen = drafted("fee=9", "campus=3"), drafted("fee=2")

    assert "# Choices for fee, to take one with --choose fee=N.\n#   1. “£" in plain
    assert fees(f"{plain}\ndelay: 0") == [None] * 8
    assert f"#   2. “{fees(chosen + 'delay: 0')[0]}” for {COURSES[0].name}" in plain
    assert "Check: fee" not in chosen


def test_a_sure_field_has_no_choices_listed_until_a_person_chooses_for_it(site):
    show(site, COURSES[:8], "<p>Duration: 1 year</p><h2>Extended route</h2><p>This course lasts 20 months.</p>")

    plain, listed, chosen = (detect(site, **choice) for choice in ({}, {"duration": 1}, {"duration": 2, "fee": 2}))

    assert "Choices for" not in plain.text
    assert "#   2. “20 months”" in listed.text
    assert [read_with(each.text)[0]["duration"] for each in (plain, listed, chosen)] == [
        "1 year",
        "1 year",
        "20 months",
    ]


@pytest.mark.parametrize(
    ("choice", "reason"), [("fee", "such as fee=2"), ("fee=-1", "such as"), ("cost=1", "no field")]
)
def test_a_choice_that_makes_no_sense_is_refused_before_the_site_is_asked(site, terminal, choice, reason):
    assert reason in terminal.refusal("source", "detect", site.url("/courses/"), "--choose", choice)
    assert not site.requests


def test_a_field_that_the_draft_is_sure_of_has_no_choices(site):
    show(site, COURSES, f"{FACTS}<p>Deposit: £{{home}}</p>")

    assert detect(site, fee=2).text == detect(site).text


def test_what_nothing_calls_a_campus_or_a_score_is_not_offered_as_one(site):
    show(site, COURSES, "<p class=tag>Follow us</p><p>{years}</p><p>{day} June 2031</p>")

    learnt = detect(site).learnt

    assert [question_about(field, learnt).options for field in ("campus", "ielts", "deadline")] == [(), (), ()]


def test_a_field_that_is_unread_on_some_pages_can_be_given_a_second_way(site):
    show(site, COURSES, lambda course: fill(TWO_FEES if course.number % 8 else "<p>Tuition fee: £{fee}</p>", course))

    assert fees(detect(site).text)[:2] == [f"£{COURSES[0].fee:,}", None]
    assert all(fees(detect(site, fee=2).text))


def test_a_repair_takes_a_choice_too(site):
    show(site, COURSES, TWO_FEES)
    known = [{"name": course.name, "fee": str(40_000 + course.number)} for course in COURSES]
    text = STORED.format(url=site.url("/courses/"))

    second = question_about("fee", repair(text, known)).options[1]

    assert fees(repair(text, known, fee=2).text)[0] == second.examples[0].value


def test_an_answer_settles_the_field_and_the_draft_is_tried_again(site):
    show(site, COURSES, "<p>Starts: {month} 2031</p><p>{years} years</p>" + TWO_FEES)
    known = catalogue("intake")
    learnt = learn(site, known)
    assert not learnt.is_ready

    option = question_about("fee", learnt).options[0]
    answered, declined = (drafter(known).answer(learnt, "fee", given) for given in (option, None))

    assert fees(answered.text)[0] == option.examples[0].value
    assert fees(declined.text)[0] is None
    assert "# Left out: fee, because a person chose not to read it." in declined.text
    for each in (answered, declined):
        assert each.is_ready, each.objections
        assert question_about("fee", each) is None
        assert question_about("fee", drafter(known).examine(each.text)) is None
        assert "Choices for fee" not in each.text


def test_a_field_is_learnt_from_one_typed_value(site):
    show(site, COURSES, "<p>Ár: <b class=x>£{home}</b></p><p>Külföldieknek: <b class=y>£{fee}</b></p>")
    learnt = detect(site).learnt
    question = question_about("fee", learnt)
    course = next(each for each in COURSES if each.name == question.course.name)

    answered = drafter().answer(learnt, "fee", typed(question, str(course.fee)))

    assert all(f"£{one.fee:,}" in fee for one, fee in zip(COURSES, fees(answered.text), strict=True))
    with refused("was not seen to give “123”"):
        drafter().answer(learnt, "fee", typed(question, "123"))


def test_a_stored_source_is_asked_about_what_it_does_not_read_or_reads_badly(site):
    show(site, COURSES, f"{FACTS}<p class=old>Deposit: £{{home}}</p><p class=length>{{years}} years</p>")
    text = STORED.format(url=site.url("/courses/")) + "detail: {fields: {fee: .old, duration: .length}}\n"

    learnt = drafter(catalogue("fee", "duration")).examine(text)

    assert learnt.text == text
    assert question_about("duration", learnt) is None
    assert question_about("fee", learnt).options[0].examples[0].value == f"£{COURSES[0].fee:,}"
    assert question_about("intake", learnt).options[0].examples[0].value == f"{COURSES[0].month} 2031"


def show_by_script(site, request):
    """The page makes each link from the course's number."""
    show(site, COURSES, FACTS)
    site["/api/list"] = {"hits": [{"title": course.name, "id": course.number + 100} for course in COURSES]}
    for course in COURSES:
        site[f"/study/{course.number + 100}"] = site.pages[f"/study/{course.number}"]
    item = "`<li><a href='/study/${one.id}'>${one.title}</a></li>`"
    site["/courses/"] = (
        f"<main><h1>Courses</h1><ul id=app></ul></main><script>fetch('/api/list', {json.dumps(request)})"
        f".then(reply => reply.json()).then(list => app.innerHTML = list.hits.map(one => {item}).join(''))</script>"
    )


@pytest.mark.slow
@pytest.mark.parametrize(("request_options", "key"), [({}, "kind: json"), ({"method": "POST"}, "browser: true")])
def test_a_list_that_a_script_fills_is_read_from_its_json_or_else_in_the_browser(site, chromium, request_options, key):
    show_by_script(site, request_options)

    learnt = learn(site, catalogue("fee"))

    assert key in learnt.text
    assert ("browser" in learnt.text) == (key == "browser: true")
    assert learnt.is_ready, learnt.text
    assert fees(learnt.text) == [f"£{course.fee:,}" for course in COURSES]
