"""A standing approval covers only a verified value that has moved, and only while its reviewer is one."""

import re
from random import Random

import pytest

from tests.support.catalogues import run_with
from tests.support.faults import refusal_of
from tests.support.site import Reply, course_list
from tests.support.team import FIRST, SECOND, SEPTEMBER, SOURCE, course_names

pytestmark = pytest.mark.slow

NAMES = course_names(8)
FEES = [18_000, 21_300, 19_450, 24_100, 20_650, 23_200, 22_750, 18_900]
LAW = NAMES[0]


def priced(first=None, factor=1):
    wordings = [f"£{round(fee * factor):,}" for fee in FEES]
    return [{"name": name, "fee": fee} for name, fee in zip(NAMES, [first or wordings[0], *wordings[1:]], strict=True)]


def show(team, courses, others=()):
    """Each entry has a second amount, which is not its fee."""
    page = course_list({"intake": SEPTEMBER} | each for each in courses)
    amounts = iter(others)
    team.university[f"/{SOURCE}/"] = re.sub("</li>", lambda _: f'<p class="visa">{next(amounts, "")}</p></li>', page)


def read_fee_from(team, selector, **settings):
    team.add_source(fields={"name": "h3", "intake": ".start", "fee": selector}, **settings)


def fees(team):
    return [team.stored(name).get("fee") for name in NAMES]


def objection(team, name=LAW):
    [words] = team.card_for(team.finding(name)).objections
    return words


@pytest.fixture
def approved(team):
    """Fee rises of up to 10% are approved for every source."""
    team.catalogue_holds({"name": "MA Latin", "fee": "£10,000"}, source="southgate")
    team.site_lists({"name": "MA Latin", "fee": "£10,100"}, source="southgate")
    team.run("southgate")
    team.approve_fee_rises(team.finding("MA Latin"), 10, everywhere=True)
    return team


@pytest.fixture
def verified(approved):
    approved.catalogue_holds(*priced())
    run_with(approved, *priced())
    return approved


def test_an_ordinary_rise_is_written_with_no_click_even_after_a_handover(verified):
    verified.add_source(owner=SECOND, every="daily")

    assert run_with(verified, *priced(factor=1.04)).approved == 8
    assert fees(verified) == [each["fee"] for each in priced(factor=1.04)]


def test_a_first_run_has_verified_nothing(approved):
    approved.catalogue_holds(*priced())

    assert (run_with(approved, *priced(factor=1.04)).approved, approved.run().approved) == (0, 0)
    assert "does not cover this: no earlier run had checked it" in str(approved.card_blocks())


def test_a_selector_that_reads_another_amount_writes_nothing_then_or_later(verified):
    read_fee_from(verified, ".visa")
    for factor, words in ((1.03, "in another way"), (1.05, "did not find the catalogue's value")):
        show(verified, priced(), [each["fee"] for each in priced(factor=factor)])
        assert verified.run().approved == 0
        assert words in objection(verified)


def test_a_repair_verifies_nothing_until_it_has_agreed_with_the_catalogue(verified):
    def redesigned(courses):
        page = course_list({"intake": SEPTEMBER} | each for each in courses)
        verified.university[f"/{SOURCE}/"] = page.replace('class="fee"', 'class="price"')

    redesigned(priced())
    verified.save_source(verified.intake("source", "repair", SOURCE).out)
    redesigned(priced("£18,500"))
    assert verified.run().approved == 0

    redesigned(priced(factor=1.04))
    assert verified.run().approved == 7 and verified.asked() == [("modified", LAW)]


@pytest.mark.parametrize(
    ("stored", "before", "now"),
    [
        ("£18,000", "£18,000", "£18,500 per credit"),
        ("£18,000", "£18,000", "2019/20: £18,500"),
        ("£18,000", "£18,000", "£18,500 (if paid early)"),
        ("£18,000", "£18,000", "£18,500 including accommodation"),
        ("£18,000", "£18,000 plus a £900 bench fee", "£18,500"),
        ("£18,000", "International: £18,000", "£18,500"),
        ("Home: £9,000; International: £24,000", "Home: £9,000; International: £24,000", "Home: £9,300"),
        ("Home: £9,000; International: £24,000", "Home: £9,000", "Home: £9,300"),
        ("£24,000", "Home: £9,000; International: £24,000", "Home: £12,000; International: £24,500"),
        ("£18,000", "See website", "£18,500"),
        (None, "See website", "£50"),
        (None, "See website", "¥16,200"),
    ],
)
def test_more_than_a_verified_number_is_never_written(approved, stored, before, now):
    approved.catalogue_holds({"name": LAW, "fee": stored}, *priced()[1:])
    run_with(approved, *priced(before))

    assert run_with(approved, *priced(now)).approved == 0
    assert fees(approved)[0] == stored


def test_a_bare_number_in_the_catalogue_follows_the_sites_wording(approved):
    approved.catalogue_holds({"name": LAW, "fee": "18000"}, *priced()[1:])
    run_with(approved, *priced("£18,000 per year"))

    assert run_with(approved, *priced("£18,500 per year")).approved == 1


def test_a_fee_in_parts_inside_an_array_is_covered_like_any_other(team):
    def document(name, amount):
        fee = {"amount": amount, "currency": "GBP"}
        return {"uni": SOURCE, "title": name, "intakes": [{"start": SEPTEMBER, "open": True, "fee": fee}]}

    parts = {"amount": "intakes.fee.amount", "currency": "intakes.fee.currency"}
    fields = {"source": "uni", "name": "title", "intake": "intakes.start", "active": "intakes.open", "fee": parts}
    team.use_collection(list(map(document, NAMES, FEES)), each="intakes", fields=fields, allow_writes=True)
    run_with(team, *priced("£18,100"))
    assert team.card_for(team.finding(LAW)).promise.startswith("Confirm sets fee to")
    team.approve_fee_rises(team.finding(LAW), 5)

    assert run_with(team, *priced(factor=1.04)).approved == 8
    assert team.collection.find_one({"title": LAW})["intakes"][0]["fee"] == {"amount": 18_720, "currency": "GBP"}


def test_a_rise_for_another_intake_is_not_the_same_value(approved):
    approved.catalogue_holds(*(each | {"intake_year": None} for each in priced()))
    run_with(approved, *priced())
    later = f"September {int(SEPTEMBER[-4:]) + 1}"

    assert run_with(approved, *(each | {"intake": later} for each in priced("£18,500"))).approved == 0


def test_fees_that_slipped_by_a_row_are_held_and_wait_even_once_accepted(verified):
    slipped = [f"£{fee:,}" for fee in (*FEES[1:], 19_000)]
    verified.site_lists(*({"name": name, "fee": fee} for name, fee in zip(NAMES, slipped, strict=True)))
    held = verified.run()

    assert "became another course's" in held.reasons[0]
    assert (verified.accept(held).approved, verified.run().approved) == (0, 0)
    assert objection(verified, NAMES[-1]) == "a held run saw this change"


def test_what_a_held_run_saw_waits_when_the_hold_clears_by_itself(verified):
    verified.site_lists(*priced("£18,500")[:2])
    assert verified.run().status == "held"

    assert run_with(verified, *priced("£18,500", factor=1.04)).approved == 7
    assert objection(verified) == "a held run saw this change"


def test_a_colleagues_edit_is_not_overwritten(verified):
    verified.collection.update_one({"name": LAW}, {"$set": {"fee": "£17,500"}})

    assert (verified.run().approved, run_with(verified, *priced("£18,200")).approved) == (0, 0)
    assert fees(verified)[0] == "£17,500"


def test_a_rejected_value_does_not_come_back_a_little_changed(verified):
    run_with(verified, *priced("£21,000"))
    verified.decide(LAW, "reject")

    assert run_with(verified, *priced("£19,000")).approved == 0


def test_an_uploaded_sheet_neither_moves_a_value_nor_verifies_it(verified):
    rows = (f'{each["name"]},{SEPTEMBER},"{each["fee"]}"' for each in priced("£18,500"))
    verified.write("list.csv", "\n".join(["name,intake,fee", *rows]))
    verified.intake("run", SOURCE, "--sheet", "list.csv")

    assert run_with(verified, *priced(factor=1.04)).approved == 0
    assert fees(verified) == [each["fee"] for each in priced()]


def test_a_table_at_a_new_address_verifies_afresh(approved):
    def publish(address, courses):
        rows = "".join(f"<tr><td>{each['name']}</td><td>{each['fee']}</td></tr>" for each in courses)
        approved.university[address] = f"<html><table><tr><th>Course</th><th>Tuition fee</th></tr>{rows}</table></html>"
        approved.university["/fees"] = Reply(status=302, headers={"Location": address})
        return run_with(approved, *NAMES).approved

    lookup = {"url": approved.university.url("/fees"), "fields": ["fee"]}
    approved.add_source(fields={"name": "h3", "intake": ".start"}, lookups=[lookup])
    approved.catalogue_holds(*priced())
    publish("/fees-a", priced())

    assert publish("/fees-a", priced("£18,500")) == 1
    assert publish("/fees-b", priced("£18,500", factor=1.04)) == 0
    assert "in another way" in objection(approved, NAMES[1])


def test_other_declarations_or_a_run_that_left_no_proof_verify_nothing(verified):
    verified.declare_fields("deadline: {kind: date}")
    assert run_with(verified, *priced("£18,500")).approved == 0

    unproved = [run | {"reading": ""} for run in verified.source().good_runs]
    verified.database.sources.update_one({"_id": SOURCE}, {"$set": {"good_runs": unproved}})
    assert run_with(verified, *priced(factor=1.04)).approved == 0


@pytest.mark.parametrize("collection", ["findings", "batches", "listings", "write_log"])
def test_a_run_that_is_cut_short_still_writes_each_rise_once(verified, collection):
    verified.site_lists(*priced(factor=1.04))
    verified.dies_writing(collection, verified.run)
    verified.recover()
    verified.run()

    assert fees(verified) == [each["fee"] for each in priced(factor=1.04)]
    assert len([each for each in verified.decisions() if each.choice.approval]) == 8


def test_a_closure_cannot_be_approved_in_advance(verified):
    run_with(verified, {"name": f"{LAW} (applications closed)", "fee": "£18,000"}, *priced()[1:])

    assert "Only a rise of up to 10%" in refusal_of(lambda: verified.approve_fee_rises(verified.finding(LAW), 5))


def test_an_approval_ends_with_its_reviewer_who_is_told_once(verified, local_slack):
    verified.restart(INTAKE_REVIEWERS=SECOND)
    assert run_with(verified, *priced("£18,500")).approved == 0

    for _ in range(2):
        with verified.serving(local_slack) as bot:
            told = local_slack.wait_for_message("1 standing approval has ended")
            bot.settle()
    assert f"@{FIRST}" in told and "no longer a reviewer" in told and len(local_slack.messages()) == 1
    assert "There are no standing approvals" in verified.intake("approvals").err


def test_a_groups_approval_rests_while_slack_will_not_say_and_ends_when_its_reviewer_leaves(verified, local_slack):
    def run_raising(count):
        verified.restart(INTAKE_REVIEWERS="S0TEAM", **local_slack.env)
        approved = run_with(verified, *priced(factor=1.04)[:count], *priced()[count:]).approved
        return approved, "fee rises" in verified.intake("approvals").out

    local_slack.add_group("S0TEAM", [FIRST])
    assert run_raising(1) == (1, True)

    local_slack.fail("usergroups.list", status=429, retry_after=60)
    assert run_raising(2) == (0, True)
    assert "could not check" in objection(verified, NAMES[1])

    local_slack.add_group("S0TEAM", [SECOND])
    assert run_raising(3) == (0, False)


def test_a_terminal_that_knows_no_reviewers_neither_uses_an_approval_nor_ends_it(verified):
    verified.restart(INTAKE_REVIEWERS=None)

    assert run_with(verified, *priced("£18,500")).approved == 0
    assert "fee rises" in verified.intake("approvals").out


class Story:
    """Random events, beside an oracle that works on plain numbers and knows nothing of the bot's records."""

    def __init__(self, team, random):
        self.team, self.random = team, random
        self.columns = {".fee": [(fee, "") for fee in FEES], ".visa": [(fee + 333, "") for fee in FEES]}
        self.selector, self.edits = ".fee", 0
        self.last_good = self.reading(), self.site()
        self.held, self.approved = set(), set()

    def reading(self):
        return self.selector, self.edits

    def site(self):
        return list(self.columns[self.selector])

    def catalogue(self):
        return [(int(re.sub(r"\D", "", fee)), fee.lstrip("£0123456789,")) for fee in fees(self.team)]

    def site_changes(self):
        for column in [*self.columns.values()] * 2:
            place = self.random.randrange(len(NAMES))
            amount, unit = column[place]
            factor = self.random.choice([1.01, 1.04, 1.09, 1.15, 0.97])
            column[place] = round(amount * factor), " per credit" if self.random.random() < 0.15 else unit

    def source_is_edited(self):
        self.selector = ".visa" if self.selector == ".fee" else ".fee"
        self.save()

    def source_is_repaired(self):
        self.edits += 1
        self.save()

    def save(self):
        read_fee_from(self.team, self.selector + ":not(.old)" * self.edits)

    def colleague_writes(self):
        place = self.random.randrange(len(NAMES))
        amount, unit = self.last_good[1][place]
        wording = f"£{amount - self.random.choice([0, 0, 250]):,}{unit}"
        self.team.collection.update_one({"name": NAMES[place]}, {"$set": {"fee": wording}})

    def reviewer_answers(self):
        findings = [each for each in self.team.findings() if each.kind == "modified"]
        for finding in self.random.sample(findings, min(len(findings), 3)):
            self.team.decide(finding, self.random.choice(["confirm", "confirm", "reject"]))

    def list_breaks(self):
        self.run(count=3)

    def hold_is_accepted(self):
        self.run(count=3, accept=True)

    def run(self, count=None, accept=False):
        fee, visa = ([f"£{amount:,}{unit}" for amount, unit in column] for column in self.columns.values())
        entries = [{"name": name, "fee": wording} for name, wording in zip(NAMES, fee, strict=True)]
        show(self.team, entries[:count], visa)
        before, site = self.catalogue(), self.site()
        run = self.team.run()
        if run.status == "held":
            self.held |= set(enumerate(site[:count]))
            if accept:
                show(self.team, entries, visa)
                run = self.team.accept(run)
        covered = set() if accept or run.status != "ok" else self.covered(before, site)
        after = self.catalogue()
        assert {place for place in range(len(NAMES)) if before[place] != after[place]} == covered
        assert all(after[place][0] == site[place][0] for place in covered)
        if run.status == "ok":
            self.last_good, self.held = (self.reading(), site), set()
            self.approved |= covered

    def covered(self, catalogue, site):
        reading, earlier = self.last_good
        return {
            place
            for place, (stored, was, now) in enumerate(zip(catalogue, earlier, site, strict=True))
            if reading == self.reading()
            and stored[0] == was[0]
            and was[1] == now[1]
            and was[0] < now[0] <= was[0] * 1.1
            and (place, now) not in self.held
            and place not in self.approved
        }


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_an_approval_writes_exactly_what_the_rule_allows(verified, seed):
    story = Story(verified, Random(seed))
    events = {
        story.site_changes: 9,
        story.run: 6,
        story.reviewer_answers: 2,
        story.colleague_writes: 2,
        story.list_breaks: 1,
        story.hold_is_accepted: 1,
        story.source_is_edited: 0.5,
        story.source_is_repaired: 1,
    }
    story.columns[".fee"][0] = 18_500, ""
    story.run()
    assert story.approved == {0}
    for event in story.random.choices(list(events), list(events.values()), k=36):
        event()
