"""What a reviewer reads has labels in place of the collection's paths, and nothing about values that stay."""

from io import BytesIO

import pytest
from openpyxl import load_workbook

from tests.support.catalogues import FIELDS, course, reasons, run_with, use_courses
from tests.support.team import NEXT_YEAR, course_names

pytestmark = pytest.mark.slow

PATHS = ("courseTitle", "fees.intl", "altName", "isActive", "where.town", "entry.", "meta.", "stats.")
NAMES = course_names(6)


@pytest.fixture
def mapped(team):
    team.declare_fields("ielts: {kind: number, label: IELTS}")
    names = (*NAMES, "MSc Cyber Resiliance", "MA Old Norse")
    use_courses(
        team,
        *(course(name, where={"town": "Leeds"}, entry={"english": 6.5}) for name in names),
        fields=FIELDS | {"campus": "where.town", "ielts": "entry.english"},
        computed={"meta.updatedAt": "updated", "meta.slug": "slug"},
        reset_on_copy={"stats.views": 0},
        defaults={"meta.status": "draft", "blurb": "", "fees.home": 9000},
    )
    team.site_lists(
        {"name": NAMES[0], "fee": "£21,000"},
        {"name": NAMES[1], "fee": "£18,900", "intake": f"September {NEXT_YEAR + 1}"},
        *({"name": name, "fee": "£18,000"} for name in (*NAMES[2:], "MSc Cyber Resilience", "BA Welsh")),
    )
    return team


def test_no_card_modal_or_workbook_names_a_path(mapped, local_slack):
    with mapped.serving(local_slack) as bot:
        thread = local_slack.thread(bot.run())
        bot.first.click("Decide several", bot.first.answer_to("/intake queue"))
        modal = bot.first.wait_for_modal("Confirm")
    workbook = load_workbook(BytesIO(local_slack.files()[0].data))
    cells = [cell for sheet in workbook for row in sheet.values for cell in row]

    shown = " ".join([*(each.visible for each in (*thread, modal)), *map(str, cells)])
    assert "sets fee to “21000”" in shown
    assert [path for path in PATHS if path in shown] == []


def test_a_card_says_which_listing_it_is_about_and_then_only_what_changes(mapped):
    run_with(mapped, {"name": NAMES[0], "fee": "£21,000"}, {"name": "MSc Cyber Resilience", "fee": "£18,000"})
    cards = str(mapped.card_blocks()).split("'divider'")
    [modified], [suggested] = ([card for card in cards if words in card] for words in ("Modified", "Suggested"))

    assert f"September {NEXT_YEAR} · Leeds" in modified and "Fee: *£21,000*" in modified
    assert not any(words in card for card in (modified, suggested) for words in ("IELTS", "Campus", "blank"))
    assert "Fee" not in suggested


def test_an_undo_that_is_refused_names_the_field_by_its_label(mapped):
    mapped.run()
    receipt = mapped.decide(NAMES[0], "confirm")
    mapped.collection.update_one({"courseTitle": NAMES[0]}, {"$set": {"fees.intl": 20_500}})

    told = reasons(mapped.undo(receipt))
    assert "fee has been edited since" in told and "fees.intl" not in told
