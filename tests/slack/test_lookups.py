"""Fees from a table, as reviewers meet them: drafts, cards, near misses, a failing table and its repair."""

import pytest
import yaml

from tests.support.fee_tables import Part, html_of, pdf_of
from tests.support.site import Reply
from tests.support.team import SOURCE

pytestmark = pytest.mark.slow

NAMES = [f"MSc {subject}" for subject in ("Finance", "Marine Biology", "Nursing", "Physics", "Robotics", "Zoology")]
FEES = {name: 20_000 + 700 * number for number, name in enumerate(NAMES)}


def schedule(fees=FEES):
    rows = [[name, "£9,250", f"£{fee:,}", f"£{fee * 2:,}"] for name, fee in fees.items()]
    return pdf_of(Part([["Course", "Home annual fee", "Overseas annual fee", "Overseas total fee"]], rows))


def publish(team, words='<a href="/money">Fees and funding</a>', table="/files/fees-2028.pdf"):
    site = team.university
    items = "".join(f'<li class="course"><a href="/c/{at}">{name}</a></li>' for at, name in enumerate(NAMES))
    site["/courses/"] = f"<main><h1>Courses</h1><ul>{items}</ul></main>"
    for at, name in enumerate(NAMES):
        site[f"/c/{at}"] = f"<h1>{name}</h1>{words(at) if callable(words) else words}"
    site["/money"] = f'<h1>Money</h1><p>Awards of £2,000.</p><a href="{table}">Tuition fees (PDF)</a>'
    site[table] = schedule()


def with_lookup(team):
    publish(team)
    team.catalogue_holds(*({"name": name, "fee": f"£{fee:,}"} for name, fee in FEES.items()))
    lookups = [{"url": team.university.url("/files/fees-2028.pdf"), "fields": ["fee"], "column": "Overseas annual"}]
    team.add_source(url=team.university.url("/courses/"), fields={"name": "a", "url": "a"}, lookups=lookups)
    for at, name in enumerate(NAMES):
        team.collection.update_one({"name": name}, {"$set": {"url": team.university.url(f"/c/{at}")}})


def detect(team):
    return team.intake("source", "detect", team.university.url("/courses/"), "--name", SOURCE).out


def test_a_first_runs_card_links_to_the_table_and_quotes_the_row(bot, team):
    with_lookup(team)
    team.collection.update_one({"name": "MSc Nursing"}, {"$set": {"fee": "£20,900"}})

    bot.run()

    card = bot.card("MSc Nursing")
    assert f"<{team.university.url('/files/fees-2028.pdf#page=1')}|page 1 of the table>" in str(card.blocks)
    assert "MSc Nursing · Home annual fee: £9,250 · Overseas annual fee: £21,400" in card
    bot.click("Confirm", "MSc Nursing")
    assert team.stored("MSc Nursing")["fee"] == "£21,400"


def test_a_failing_table_holds_nothing_and_changes_nothing(team):
    with_lookup(team)
    assert team.run().status == "ok"
    before = team.active()
    team.university["/files/fees-2028.pdf"] = Reply(status=404)

    run = team.run()

    assert (run.status, team.asked(), team.active()) == ("ok", [], before)
    assert any("The fee went unread" in warning for warning in run.warnings)


def test_a_near_miss_is_linked_with_one_click_and_can_be_undone(bot, team):
    with_lookup(team)
    renamed = {name.replace("Marine Biology", "Marine Biol."): fee + 600 for name, fee in FEES.items()}
    team.university["/files/fees-2028.pdf"] = schedule(renamed)
    assert "1 did not join" in " ".join(team.run().warnings)
    unlinked = team.source().text

    bot.first.click("Check its fields…", bot.first.answer_to(f"/intake sources {SOURCE}"))
    assert "MSc Marine Biol. · " in bot.first.wait_for_modal("Which of these is the row for MSc Marine Biology?")
    bot.first.click("Use this")
    bot.first.wait_for_modal("is settled")

    assert team.run().warnings == ()
    bot.first.click("Undo")
    bot.first.wait_for_modal("Which of these is the row")
    assert team.source().text == unlinked


def test_a_draft_finds_the_table_and_the_column_that_the_catalogue_keeps(team):
    publish(team)
    team.catalogue_holds(*({"name": name, "fee": round(fee / 1.04)} for name, fee in FEES.items()))

    draft = detect(team)

    [lookup] = yaml.safe_load(draft)["lookups"]
    assert (lookup["url"], lookup["column"]) == (team.university.url("/files/fees-2028.pdf"), "Overseas annual fee")
    assert lookup["linked_from"] == team.university.url("/money")
    assert "6 fees rose" in draft


def test_a_table_that_agrees_with_nothing_is_not_drafted(team):
    publish(team)
    team.catalogue_holds(*({"name": name, "fee": fee * 5} for name, fee in FEES.items()))

    assert "lookups" not in yaml.safe_load(detect(team))


def test_a_draft_finds_a_band(team):
    publish(team, lambda at: f'<dl><dt>Fee band</dt><dd>Band {at % 2 + 1}</dd></dl><a href="/bands">Fees</a>')
    team.university["/bands"] = html_of(Part([["Band", "Fee"]], [["Band 1", "£20,000"], ["Band 2", "£26,000"]]))
    team.catalogue_holds(*({"name": name, "fee": 20_000 + at % 2 * 6000} for at, name in enumerate(NAMES)))

    draft = detect(team)

    assert yaml.safe_load(draft)["lookups"][0]["by"] == "fee_band"
    assert "6 courses: 6 agree" in draft


def test_a_repair_finds_the_table_again(team):
    with_lookup(team)
    team.run()
    del team.university["/files/fees-2028.pdf"]
    publish(team, table="/media/7c1d")

    repaired = team.intake("source", "repair", SOURCE).out

    assert [each["url"] for each in yaml.safe_load(repaired)["lookups"]] == [team.university.url("/media/7c1d")]


def test_a_draft_learns_how_many_of_a_tables_semesters_make_a_year(team):
    publish(team)
    rows = [[name, f"£{fee // 2:,}"] for name, fee in FEES.items()]
    team.university["/files/fees-2028.pdf"] = pdf_of(Part([["Course", "Fee per semester"]], rows))
    team.catalogue_holds(*({"name": name, "fee": f"£{fee:,} per year"} for name, fee in FEES.items()))

    draft = detect(team)

    assert yaml.safe_load(draft)["per_year"] == {"semesters": 2}
    assert "6 courses: 6 agree" in draft


def test_a_draft_takes_the_international_one_of_two_tables(team):
    publish(team, '<a href="/domestic-fees">Fees</a> <a href="/overseas-fees">Fees</a>')
    for path, fee in (("/domestic-fees", "£9,000"), ("/overseas-fees", "£20,000")):
        team.university[path] = html_of(Part([["Course", "Fee"]], [[name, fee] for name in NAMES]))

    draft = detect(team)

    assert "/overseas-fees" in draft
    assert "/domestic-fees" not in draft


@pytest.mark.parametrize(
    ("key", "settings"), [("f3a9Kq71mZx04bTe", {}), ("tulips", {"headers": {"Cookie": "session_token=tulips"}})]
)
def test_a_table_with_a_key_in_its_address_is_quoted_without_a_link(bot, team, key, settings):
    publish(team)
    team.university[f"/{key}/fees.pdf"] = schedule({name.replace("Biology", "Biol."): FEES[name] for name in NAMES})
    team.catalogue_holds(
        *({"name": name, "fee": "£20,900" if "Nursing" in name else f"£{FEES[name]:,}"} for name in NAMES)
    )
    lookups = [{"url": team.university.url(f"/{key}/fees.pdf"), "fields": ["fee"], "column": "Overseas annual"}]
    team.add_source(url=team.university.url("/courses/"), fields={"name": "a"}, lookups=lookups, **settings)

    bot.run()
    bot.first.click("Check its fields…", bot.first.answer_to(f"/intake sources {SOURCE}"))
    bot.first.wait_for_modal("Which of these is the row for MSc Marine Biology?")

    card = bot.card("MSc Nursing")
    assert "From page 1 of the table: “MSc Nursing" in str(card.blocks)
    assert key not in str(card.blocks) + bot.slack.transcript() + str(bot.first.modal.as_json())
    bot.first.click("Use this")
    bot.first.wait_for_modal("is settled")
    assert team.run().warnings == ()
