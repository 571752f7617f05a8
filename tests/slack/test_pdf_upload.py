"""A PDF as the sheet of `/intake upload`."""

import pytest

from tests.scraping.sheets.test_wrapped_names import HEADER, unruled
from tests.scraping.test_lookups import drawn
from tests.support.fee_tables import Look, Part, pdf_of
from tests.support.team import SEPTEMBER

LONG = "MSc Environmental Engineering Science and Sustainable Infrastructure Management"


def upload(bot, data):
    bot.first.command("/intake upload northfield")
    bot.first.wait_for_modal("PDF")
    bot.first.attach("list.pdf", data)
    bot.first.submit()


@pytest.mark.slow
def test_a_pdf_is_taken_as_a_sources_latest_list(bot, team):
    team.add_source()
    team.catalogue_holds(LONG, "MSc Law")
    rows = [[name, SEPTEMBER] for name in (LONG, "MSc Law", "MA Art")]

    upload(bot, pdf_of(Part([["Course", "Start date"]], rows, "Our courses"), look=Look("none", "BOTTOM", padding=0)))

    bot.slack.wait_for_message("1 finding to review: 1 new. 2 listings matched")
    assert team.university.requests == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (drawn(), "The PDF has no text"),
        (b"%PDF-1.7\n\x00\x01", "The PDF is damaged"),
        (unruled([HEADER, ("Nursing", "£9,000"), ("International",), ("Business", "£9,500")]), "name is uncertain"),
    ],
    ids=["scan", "damaged", "uncertain name"],
)
def test_a_pdf_that_cannot_be_read_is_explained_and_runs_nothing(bot, team, data, cause):
    team.add_source()

    upload(bot, data)

    bot.first.wait_for_modal(cause)
    assert team.database.runs.count_documents({}) == 0
