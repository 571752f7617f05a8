"""A decision writes what its card showed, reaches no other listing, and hides no later change."""

from tests.support.catalogues import decide_group, only_group, run_with
from tests.support.team import NEXT_YEAR, SEPTEMBER, SOURCE, SUBJECTS, course_names

FOLLOWING = f"September {NEXT_YEAR + 1}"


def site_table(team, *rows):
    """A site with a column for each field that the rows give."""
    rows = [{"intake": SEPTEMBER} | row for row in rows]
    fields = list(dict.fromkeys(field for row in rows for field in row))
    cells = ("".join(f"<p class={field}>{text}</p>" for field, text in row.items()) for row in rows)
    team.university[f"/{SOURCE}/"] = f"<html><ul>{''.join(f'<li class=course>{each}' for each in cells)}</ul></html>"
    if not team.source():
        team.add_source(fields={field: f".{field}" for field in fields})
    run = team.run()
    assert (team.accept(run) if run.status == "held" else run).status == "ok"


def test_each_changed_field_is_asked_about_by_itself(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£18,000", "duration": "1 year"})
    site_table(team, {"name": "MSc Law", "fee": "£18,500", "duration": "2 years"})
    about = {next(iter(finding.result.changes)): finding for finding in team.findings()}

    team.decide(about["fee"], "confirm")
    team.decide(about["duration"], "reject")

    stored = team.stored("MSc Law")
    assert (stored["fee"], stored["duration"], team.asked()) == ("£18,500", "1 year", [])


def test_a_naming_group_links_names_and_its_other_differences_are_asked_about_next(team):
    held = {"campus": "London", "study_mode": "Full-time", "fee": "£18,000"}
    team.catalogue_holds(*({"name": f"BSc {subject}"} | held for subject in SUBJECTS[:7]))
    rows = [{"name": f"BSc {subject} Pathway"} | held for subject in SUBJECTS[:7]]
    rows[0] |= {"campus": "Dubai", "study_mode": "Part-time", "fee": "AED 90,000"}
    rows[1] |= {"fee": "£18,500"}
    site_table(team, *rows)

    assert decide_group(team).decided >= 6

    assert all(held.items() <= document.items() for document in team.active())
    assert ("modified", "BSc Biology Pathway") in team.asked()
    assert "BSc Accounting Pathway" in [name for _, name in team.asked()]


def test_a_rollover_shows_its_fees_as_a_range_and_leaves_out_a_doubtful_one(team):
    names = course_names(6)
    team.catalogue_holds(*({"name": name, "fee": "£20,000"} for name in names))
    fees = ("£20,400", "£20,600", "£20,800", "£21,200", "£2,100", "")
    run_with(team, *({"name": name, "intake": FOLLOWING, "fee": fee} for name, fee in zip(names, fees, strict=True)))
    card = only_group(team)
    assert (card.open, card.details) == (5, ["4 fees rose by 2% to 6%"])

    decide_group(team, card)

    copies = {one["name"]: one.get("fee") for one in team.active() if one["intake_year"] == NEXT_YEAR + 1}
    assert copies == {**dict(zip(names[:4], fees, strict=False)), names[5]: None}
    assert team.finding(names[4]).caution


def test_an_alias_confirmed_on_one_variant_is_not_stored_on_the_others(team):
    team.catalogue_holds(*({"name": "MSc Law", "study_mode": mode} for mode in ("Full-time", "Part-time")))
    part_time = team.collection.find_one({"study_mode": "Part-time"})["_id"]
    rows = [{"name": "MSc Law", "study_mode": "Full-time"}, {"name": "Legal Practice", "study_mode": "Part-time"}]
    site_table(team, *rows)

    assert team.decide("Legal Practice", "alias", str(part_time)).decided == 1
    assert {one["study_mode"]: one["aliases"] for one in team.active()} == {
        "Full-time": [],
        "Part-time": ["Legal Practice"],
    }

    site_table(team, rows[1], {"name": "Legal Practice", "study_mode": "Full-time"})
    assert "Legal Practice" in [name for _, name in team.asked()]


def test_a_rejected_fee_is_asked_about_again_once_another_has_been_confirmed(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£18,000"})
    for fee, answer in (("£19,000", "reject"), ("£20,000", "confirm")):
        run_with(team, {"name": "MSc Law", "fee": fee})
        team.decide("MSc Law", answer)

    run_with(team, {"name": "MSc Law", "fee": "£19,000"})

    assert team.finding("MSc Law").result.changes == {"fee": ("£20,000", "£19,000")}


def test_a_kept_listing_that_returns_and_goes_again_is_asked_about_again(team):
    names = course_names(8)
    team.catalogue_holds(*names)
    run_with(team, *names[1:])
    team.decide(names[0], "reject")
    run_with(team, *names[1:])
    assert team.asked() == []

    run_with(team, *names)
    run_with(team, *names[1:])

    assert team.asked() == [("deleted", names[0])]


def test_deletions_group_on_a_withdrawn_intake_or_campus_and_on_nothing_less(team):
    names = course_names(9)
    team.catalogue_holds(*({"name": name, "campus": "Leeds"} for name in names))
    team.catalogue_holds(*({"name": name, "campus": "Leeds", "intake_month": 1} for name in names[:3]))
    team.catalogue_holds(*({"name": name, "campus": "York"} for name in names[:2]))
    site_table(team, *({"name": name, "campus": "Leeds"} for name in names[:7]))

    assert sorted(card.title for card in team.cards()) == [
        "2 courses: no longer offered at York",
        f"3 courses: the January {NEXT_YEAR} intake is withdrawn",
        "Deleted: MSc History",
        "Deleted: MSc Italian",
    ]


def test_sets_group_by_what_was_removed_whatever_else_they_hold(team):
    others = ("Cairns", "Perth; Sydney", "Brisbane")
    team.catalogue_holds(*({"name": n, "campus": f"{c}; Townsville"} for n, c in zip(SUBJECTS, others, strict=False)))
    site_table(team, *({"name": name, "campus": campus} for name, campus in zip(SUBJECTS, others, strict=False)))

    assert only_group(team).title == "3 courses: campus 'Townsville' removed"
