"""What a site hides is neither verified nor proposed, and deletes nothing."""

from tests.support.site import course_list
from tests.support.team import SEPTEMBER, SOURCE, course_names

NAMES = course_names(10)


def test_a_hidden_fee_or_intake_is_unread_and_asks_nothing(team):
    courses = [{"name": name, "fee": "£9,000", "intake": SEPTEMBER} for name in NAMES]
    team.catalogue_holds(*courses)
    team.site_lists(*courses)
    team.run()

    page = course_list([courses[0] | {"fee": "£8,000"}, *courses[1:]])
    team.university[f"/{SOURCE}/"] = page.replace('class="fee"', 'class="fee" hidden', 2).replace(
        'class="start"', 'class="start" hidden', 1
    )

    assert team.run().status == "ok"
    assert team.asked() == []
    coverage = {row["field"]: (row["agrees"], row["unread"]) for row in team.json("coverage")}
    assert coverage == {"fee": (8, 2), "intake": (9, 1)}
