"""Cards are drawn again when what they show changes, and the one that a reviewer has clicked comes first."""

import pytest

from tests.support.team import SEPTEMBER, course_names

pytestmark = pytest.mark.slow

FIELDS = {"name": "title", "source": "uni", "intake": "start", "active": "live"}


def test_a_clicked_card_is_redrawn_before_those_that_a_change_of_mapping_touched(team, local_slack):
    names = course_names(36)
    sources = {"northfield": names[:18], "southgate": names[18:]}
    documents = [{"title": "BA Welsh", "uni": source, "start": SEPTEMBER, "live": True} for source in sources]
    team.use_collection(documents, fields=FIELDS)
    with team.serving(local_slack) as bot:
        for source, new in sources.items():
            team.site_lists("BA Welsh", *new, source=source)
            bot.run(source)
    oldest = next(message for message in local_slack.messages() if "Confirm" in message.buttons)

    def owed():
        return team.database.outbox.count_documents({"topic": "cards", "owed": True})

    team.use_collection(fields=FIELDS, allow_writes=True)
    # At this pace the allowance for redraws, once spent, does not come back during the test.
    with team.serving(local_slack, pace=1000) as bot:
        local_slack.wait_for(lambda: 0 < owed() <= 5, "the first few cards to be redrawn")
        bot.first.click("Reject", oldest, nth=0)

        local_slack.wait_for(lambda: "Rejected" in oldest, "the clicked card")
        assert owed() >= 4
