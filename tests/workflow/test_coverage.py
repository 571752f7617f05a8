"""Each value of the catalogue agrees with the site, differs, or is unread, and has a time of its last verification."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from openpyxl import load_workbook

from tests.support.faults import calls_of
from tests.support.site import Reply
from tests.support.team import NEXT_YEAR, SOURCE, course_names
from tests.support.traffic import before_each_command, written_to

NAMES = course_names(10)
MONDAY = datetime(NEXT_YEAR - 1, 3, 2, 9, 30, 12, tzinfo=UTC)


def priced(names, fee="£9,000"):
    return [{"name": name, "fee": fee} for name in names]


def counts(team, *source, field="fee"):
    [row] = [row for row in team.json("coverage", *source) if row["field"] == field]
    return row["agrees"], row["differs"], row["unread"]


def fee_of(team, name):
    """Its state, and how many days after the first run it was last verified."""
    [fee] = [value for value in team.json("why", name)["listings"][0]["values"] if value["field"] == "fee"]
    return fee["state"], fee["verified_at"] and (datetime.fromisoformat(fee["verified_at"]) - MONDAY).days


def run_after(team, days):
    team.clock.advance(days=days)
    return team.run()


@pytest.fixture
def verified(team):
    team.clock.stop_at(MONDAY)
    team.catalogue_holds(*priced(NAMES))
    team.site_lists(*priced(NAMES))
    team.run()


def test_a_fee_that_leaves_the_site_is_unread_and_nothing_calls_the_source_healthy(team, verified):
    team.site_lists(*NAMES[:3], *priced(NAMES[3:9]), *priced(NAMES[9:], "£9,400"))

    assert "Could not read the fee of 3 listings." in team.intake("run", SOURCE).out

    checked = {"source": SOURCE, "checked_at": f"{NEXT_YEAR - 1}-03-02T09:30:12Z"}
    assert team.json("coverage") == [
        checked | {"field": "fee", "agrees": 6, "differs": 1, "unread": 3},
        checked | {"field": "intake", "agrees": 10, "differs": 0, "unread": 0},
    ]
    assert team.asked() == [("modified", NAMES[9])]
    digest = team.intake("digest").out
    assert "northfield: the fee of 3 listings" in digest and "Every source" not in digest
    assert team.json("source", "list")[0]["unread"] == "the fee of 3 listings"


def test_a_confirmed_difference_agrees_and_a_rejected_one_still_differs(team, verified):
    team.site_lists(*priced(NAMES[:2], "£9,400"), *priced(NAMES[2:]))
    run_after(team, 1)

    receipt = team.decide(NAMES[0], "confirm")
    team.decide(NAMES[1], "reject")

    assert (counts(team), fee_of(team, NAMES[0]), fee_of(team, NAMES[1])) == ((9, 1, 0), ("agrees", 1), ("differs", 0))
    team.undo(receipt)
    assert (counts(team), fee_of(team, NAMES[0])) == ((8, 2, 0), ("differs", 0))


def test_an_unread_value_keeps_the_time_of_the_last_run_that_verified_it(team, verified):
    run_after(team, 2)
    team.site_lists(NAMES[0], *priced(NAMES[1:]))
    run_after(team, 2)
    team.site_lists(*NAMES[:2], *priced(NAMES[2:]))
    team.clock.advance(days=2)

    team.intake("run", SOURCE, "--xlsx", "run.xlsx")

    assert [fee_of(team, name) for name in NAMES[:3]] == [("unread", 2), ("unread", 4), ("agrees", 6)]
    assert "Fee: unread, because it was not found on the site. Last verified on" in team.intake("why", NAMES[0]).out
    headers, *rows = load_workbook(team.folder / "run.xlsx")["Unverified"].values
    listed = [dict(zip(headers, row, strict=True)) for row in rows]
    assert [(row["Name"], row["Field"], row["Last verified"].day) for row in listed] == [
        (NAMES[0], "Fee", 4),
        (NAMES[1], "Fee", 6),
    ]


def test_a_run_that_fails_verifies_nothing_and_the_values_age(team, verified):
    team.university[f"/{SOURCE}/"] = Reply(status=404)

    assert run_after(team, 29).status == "failed"
    assert "100% of the catalogue was verified" in team.intake("coverage").out
    assert run_after(team, 2).status == "failed"

    told = team.intake("coverage").out
    assert "0% of the catalogue was verified" in told and "20 over 30 days old" in told
    assert fee_of(team, NAMES[0]) == ("agrees", 0)


def test_a_value_that_was_edited_by_hand_is_not_verified(team, verified):
    team.collection.update_one({"name": NAMES[0]}, {"$set": {"fee": "£1,000"}})

    assert (counts(team, SOURCE), fee_of(team, NAMES[0])) == ((9, 1, 0), ("differs", None))
    assert counts(team) == (9, 1, 0)


def test_doctor_names_a_source_with_unread_values(team, verified):
    assert "unread" not in team.doctors_report()
    team.site_lists(*NAMES[:3], *priced(NAMES[3:]))
    team.run()

    assert f"{SOURCE}: the fee of 3 listings" in team.doctors_report()


def test_a_large_catalogue_that_has_hardly_grown_is_counted_again_only_for_a_source_that_is_named(team):
    team.catalogue_holds(*priced(course_names(200)), source="southgate")
    for number in range(21):
        team.add_source(f"college {number}")
    assert counts(team) == (0, 0, 200)
    team.catalogue_holds(*priced(["MA Latin"]), source="southgate")

    assert (counts(team), counts(team, "southgate")) == ((0, 0, 200), (0, 0, 201))


def test_the_catalogue_is_not_passed_over_again_until_it_gains_or_loses_a_document(team, verified):
    team.catalogue_holds(*priced(NAMES[:3]), source="southgate")
    team.catalogue_holds(*priced(NAMES[:2]), source="eastleigh")
    team.json("coverage")
    team.site_lists(*priced(NAMES[:2]), source="eastleigh")
    team.run("eastleigh")
    passes = []

    with before_each_command(lambda command: passes.append(command.get("aggregate") == "listings")):
        unread = {row["source"]: row["unread"] for row in team.json("coverage") if row["field"] == "fee"}

    assert unread == {"southgate": 3, "eastleigh": 0, SOURCE: 0} and not any(passes)
    team.intake("source", "remove", "eastleigh")
    assert counts(team, "eastleigh") == (0, 0, 2)


def test_a_listing_that_the_site_has_dropped_is_unread_but_is_no_fault_of_the_source(team, verified):
    team.site_lists(*priced(NAMES[1:]))

    assert (team.run().unread, counts(team)) == ("", (9, 0, 1))
    team.decide(NAMES[0], "confirm")
    assert counts(team) == (9, 0, 0)


def test_a_listing_whose_page_failed_is_unread(team):
    team.catalogue_holds(*priced(NAMES))
    team.site_lists(*({"name": name, "url": f"/page/{n}"} for n, name in enumerate(NAMES)))
    for n, name in enumerate(NAMES[1:], 1):
        team.university[f"/page/{n}"] = f"<h1>{name}</h1><p class=fee>£9,000</p>"
    team.university["/page/0"] = Reply(status=403)
    team.add_source(fields={"name": "h3", "intake": ".start", "url": "a"}, detail={"fields": {"fee": ".fee"}})

    assert "the fee of 1" in team.run().unread
    assert counts(team)[::2] == (9, 1)


def test_only_values_that_someone_states_and_tracks_are_counted(team):
    team.catalogue_holds(
        {"name": "MA Art", "campus": "Leeds", "fee": "TBC", "availability": "open"},
        {"name": "MA Logic", "fee": "£9,000"},
        {"name": "MA Bygones", "fee": "£9,000", "intake_year": 2001},
        {"name": "MA Retired", "fee": "£9,000", "active": False},
    )
    team.site_lists("MA Art", {"name": "MA Logic", "fee": "£9,400"})

    assert team.run().unread == "the campus of 1 listing"
    assert [row["field"] for row in team.json("coverage")] == ["campus", "fee", "intake"]
    assert (counts(team), counts(team, field="campus")) == ((0, 1, 0), (0, 0, 1))
    team.decide("MA Logic", "stop_tracking", "fee")
    assert [row["field"] for row in team.json("coverage")] == ["campus", "intake"]


def test_sources_that_nobody_has_run_or_set_up_are_unread_and_come_first(team, verified):
    team.catalogue_holds(*priced(NAMES[:3]), source="southgate")
    team.catalogue_holds(*priced(NAMES[:2]), source="eastleigh")
    team.add_source("eastleigh")

    fees = [(row["source"], row["unread"], row["checked_at"]) for row in team.json("coverage") if row["field"] == "fee"]

    assert fees[:2] == [("southgate", 3, None), ("eastleigh", 2, None)]
    assert "Nobody checks 1 source" in team.intake("digest").out
    team.catalogue_holds(*priced(NAMES[3:4]), source="southgate")
    assert counts(team, "Southgate") == (0, 0, 4)
    assert "no source called" in team.intake("coverage", "nowhere", status=2).err


def test_a_source_that_an_earlier_release_ran_is_counted_from_its_last_scrape(team, verified):
    team.site_lists(*NAMES[:3], *priced(NAMES[3:]))
    team.run()
    team.database.sources.update_many({}, {"$unset": {"tally.coverage": "", "tally.losses": ""}})
    team.database.value_ledgers.drop()

    assert (counts(team), fee_of(team, NAMES[0])) == ((7, 0, 3), ("unread", None))
    assert "Every source" not in team.intake("digest").out


def test_the_digest_leads_with_the_verified_share_and_its_trend(team, verified):
    team.intake("digest")
    team.site_lists(*NAMES[:3], *priced(NAMES[3:]))
    run_after(team, 7)

    lead = team.intake("digest").out.splitlines()[1]

    assert lead == "85% of the catalogue was verified in the last 30 days (down 15 points)"
    assert [week["verified"] for week in team.json("digest")["weeks"][-3:]] == [None, 1, 0.85]


def test_an_unchanged_run_writes_nothing_about_values_and_no_answer_needs_reconciling(team, verified):
    team.site_lists(*NAMES[:3], *priced(NAMES[3:]))
    team.run()
    team.clock.advance(days=1)
    writes = Counter()

    with calls_of("reconciling") as reconciling:
        with before_each_command(lambda command: writes.update(filter(None, [written_to(command)]))):
            team.run()
        team.intake("digest")
        checked = {row["checked_at"] for row in team.json("coverage") + team.json("coverage", SOURCE)}

    assert set(writes) <= {"runs", "leases", "sources", "outbox", "pages"} and writes["sources"] == 2
    assert (reconciling.call_count, checked) == (0, {f"{MONDAY + timedelta(days=1):%Y-%m-%dT%H:%M:%SZ}"})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_each_fee_has_the_state_and_time_that_its_history_gives(team, verified, seed):
    chance, watched = random.Random(seed), NAMES[:3]
    site, stored = dict.fromkeys(NAMES, "£9,000"), dict.fromkeys(watched, "£9,000")
    last_verified = dict.fromkeys(watched, 0)
    for day in range(1, 11):
        name, fee = chance.choice(watched), f"£9,{day:03}"
        match chance.choice(["blank", "restore", "rise", "edit", "nothing"]):
            case "blank":
                site[name] = ""
            case "restore":
                site[name] = stored[name]
            case "rise":
                site[name] = fee
            case "edit":
                team.collection.update_one({"name": name}, {"$set": {"fee": fee}})
                stored[name], last_verified[name] = fee, None
        team.site_lists(*({"name": name, "fee": fee} for name, fee in site.items()))
        assert run_after(team, 1).status == "ok"
        last_verified |= {name: day for name in watched if site[name] == stored[name]}
        states = ["agrees" if site[name] == stored[name] else "differs" if site[name] else "unread" for name in watched]

        assert counts(team) == (7 + states.count("agrees"), states.count("differs"), states.count("unread"))
        assert [fee_of(team, name) for name in watched] == list(zip(states, last_verified.values(), strict=True))


def test_each_element_of_a_nested_document_has_values_and_times_of_its_own(team):
    def course(university):
        starts = (f"January {NEXT_YEAR}", f"September {NEXT_YEAR}")
        intakes = [{"start": start, "fee": "£9,000", "open": True} for start in starts]
        return {"university": university, "title": "MA Art", "intakes": intakes}

    def site_asks(january, september):
        team.site_lists(
            {"name": "MA Art", "intake": f"January {NEXT_YEAR}", "fee": january}, {"name": "MA Art", "fee": september}
        )

    paths = {"intake": "intakes.start", "fee": "intakes.fee", "active": "intakes.open"}
    team.use_collection(
        [course(7), course(8)],
        each="intakes",
        fields={"source": "university", "name": "title", **paths},
        sources={SOURCE: "7"},
        allow_writes=True,
    )
    team.clock.stop_at(MONDAY)
    site_asks("£9,000", "£9,000")
    team.run()
    site_asks("", "£9,400")
    run_after(team, 1)

    team.decide("MA Art", "confirm")

    fees = [(row["source"], row["agrees"], row["unread"]) for row in team.json("coverage") if row["field"] == "fee"]
    assert fees == [("8", 0, 2), (SOURCE, 1, 1)]
    assert fee_of(team, "MA Art") == ("unread", 0)
    assert f"MA Art, September {NEXT_YEAR} · Fee changed: £9,000 → £9,400" in team.intake("report", SOURCE).out
