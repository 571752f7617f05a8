"""Seeded months in a team's life: the site changes, runs happen, reviewers decide and undo.

TEST_SEEDS=500 tries more of them.
"""

import os
from random import Random

import pytest

from tests.support.catalogues import course, decide_group, documents, reasons, run_with, use_courses
from tests.support.team import NEXT_YEAR, SUBJECTS

STEPS = 30
SEEDS = (30, 45, 52)
"""Each of these once found a fault."""
MONTHS = ("September", "December")
FEES = (18000, 19000, 20000)


def overtakes(later, earlier):
    """An undo, or a later write to the same document, is a change of the team's own making."""
    if earlier.kind == "modified" and not earlier.writes and later.writes:
        return earlier.name == later.name  # Another intake of its document made the write for both.
    touched = {write.id for write in later.writes}
    return later.choice.target == earlier.id or any(write.id in touched for write in earlier.writes)


class Life:
    def __init__(self, team, collection, seed):
        self.team, self.random = team, Random(seed)
        self.site = [self._listing(subject) for subject in SUBJECTS[:5]]
        self.site += [self.site[0] | {"month": "December"}, self.site[1] | {"month": "December"}]
        self.gone, self.log = [], []
        self.flag = "active" if collection == "default" else "isActive"
        stored = [*self.site, self.site[2]]  # The duplicate makes a tie.
        if collection == "default":
            team.catalogue_holds(
                *(
                    {"name": one["name"], "intake_month": 9 + 3 * MONTHS.index(one["month"]), "fee": "£18,000"}
                    for one in stored
                )
            )
        else:
            both = [f"{month[:3]} {NEXT_YEAR}" for month in MONTHS]
            single = [course(one["name"]) for one in stored[2:] if one["month"] == "September"]
            use_courses(
                team,
                course(stored[0]["name"], intake=both),
                course(stored[1]["name"], intake=", ".join(both), altName1="Life", altName2="Cells"),
                *single,
            )
        self.answered = {}
        """Each standing decision's questions, until the site or a later decision gives cause to ask them again."""
        self.run()

    def active(self):
        return [document for document in documents(self.team) if document[self.flag]]

    def run(self):
        shown = (
            {"name": one["name"], "intake": f"{one['month']} {one['year']}", "fee": f"£{one['fee']:,}"}
            for one in self.site
        )
        self.log.append([" ".join(map(str, one.values())) for one in self.site])
        run_with(self.team, *shown)

    def change_site(self):
        pick, site = self.random.choice, self.site
        one = pick(site)
        match pick(["add", "drop", "return", "fee", "fees", "rename", "misspell", "suffix", "intake", "move", "roll"]):
            case "add":
                site.append(self._listing(pick(SUBJECTS)))
            case "drop" if len(site) > 2:
                site.remove(one)
                self.gone.append(one)
            case "return" if self.gone:
                site.append(self.gone.pop())
            case "fee":
                one["fee"] = pick(FEES)
            case "fees":
                fee = pick(FEES)
                self._all(fee=lambda _: fee)
            case "rename":
                one["name"] = f"MA {pick(SUBJECTS)} Studies"
            case "misspell":
                one["name"] += "s"
            case "suffix":
                self._all(name=lambda name: name.removesuffix(" (Taught)") + " (Taught)")
            case "intake":
                site.append(one | {"month": pick(MONTHS)})
            case "move":
                one["month"] = pick(MONTHS)
            case "roll":
                self._all(year=lambda year: year + 1)
        # A listing that was found again under another name may now have gone after all.
        self.answered = {key: one for key, one in self.answered.items() if len(one.settles) < 2}
        self.run()

    def decide(self):
        pick, team = self.random.choice, self.team
        if not (findings := team.findings()):
            return self.change_site()
        finding = pick(sorted(findings, key=lambda one: one.result.listing.content()))
        action, target = pick(["confirm", "confirm", "confirm", "reject", "alias"]), ""
        if action == "alias":
            target = pick(team.alias_targets(finding) or ["nothing"])
        elif action == "confirm" and finding.result.tie:
            target = pick(finding.result.candidates).listing.id
        return self._note(team.decide(finding, action, target))

    def decide_group(self):
        groups = self.team.groups()
        if not groups:
            return self.decide()
        card, action = self.random.choice(groups), self.random.choice(["confirm", "confirm", "reject"])
        self._note(decide_group(self.team, card, action, unticked=[0] * (self.random.random() < 0.2)))
        if card.roster.rule and action == "confirm":
            self._note(self.team.keep_as_rule(card))
        return None

    def undo(self):
        if standing := self.standing():
            self._note(self.team.undo(self.random.choice(standing[-3:])))

    def undo_everything(self):
        """Latest first. One that was refused for a later edit may go through once that edit is undone."""
        while standing := self.standing():
            receipts = [self.team.undo(one) for one in reversed(standing)]
            if not any(receipt.decided for receipt in receipts):
                return

    def standing(self):
        return [one for one in self.team.decisions() if one.state == "standing" and one.choice.action != "undo"]

    def check(self):
        asked = {(finding.id, finding.fingerprint): finding for finding in self.team.findings()}
        for decision in self.answered.values():
            assert asked.keys().isdisjoint(decision.settles), f"{decision.choice.action} {decision.name}: {self.log}"

        for result in self.team.matches():
            assert result.site.intake == result.catalogue.intake, self.log

    def _note(self, receipt):
        assert not any("unexpected" in skip.reason for skip in receipt.skipped)
        decisions = self.team.decisions(receipt)
        self.log.append(
            [f"{one.choice.action} {one.kind} {one.name}: {one.summary}" for one in decisions] or reasons(receipt)
        )
        for decision in decisions:
            self.answered = {key: one for key, one in self.answered.items() if not overtakes(decision, one)}
        self.answered |= {one.id: one for one in decisions if one.choice.action != "undo"}

    def _all(self, **changes):
        for one in self.site:
            one.update({field: change(one[field]) for field, change in changes.items()})

    @staticmethod
    def _listing(subject):
        return {"name": f"MSc {subject}", "month": "September", "year": NEXT_YEAR, "fee": FEES[0]}


@pytest.mark.slow
@pytest.mark.parametrize("collection", ["default", "mapped"])
@pytest.mark.parametrize("seed", range(int(os.environ["TEST_SEEDS"])) if "TEST_SEEDS" in os.environ else SEEDS)
def test_no_answered_question_comes_back_and_undoing_everything_restores_the_catalogue(team, collection, seed):
    life = Life(team, collection, seed)
    at_first = life.active()

    for step in life.random.choices(
        [life.change_site, life.decide, life.decide_group, life.undo], [3, 4, 2, 1], k=STEPS
    ):
        step()
        life.check()
    assert life.standing()
    life.undo_everything()

    assert life.active() == at_first
