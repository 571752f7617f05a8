"""Which column and row is read as what, and what is said when that is in doubt."""

import pytest

from tests.support.faults import refused
from tests.support.matching import column_of, make_listing, read_sheet


def read(text, **options):
    return read_sheet(text, **options)


def values(field, text, **options):
    return column_of(read(text, **options).listings, field)


def refusal(text, **options):
    with refused() as error:
        read(text, **options)
    return str(error.value)


def test_usual_header_names_are_read_and_the_output_says_how():
    sheet = read("COURSE  TITLE,StartDate,Tuition (GBP),Application fee,Mode of Study:\nLLM,May,9000,50,Online\n")
    assert list(sheet.listings) == [make_listing(id="2", name="LLM", intake="May", fee="9000 GBP", study_mode="Online")]
    assert not sheet.has_ids
    assert sheet.describe() == [
        'Read 1 row: "COURSE TITLE" as name, "StartDate" as intake, "Tuition (GBP)" as fee, '
        '"Mode of Study:" as study_mode.',
        'Ignored "Application fee".',
    ]


def test_two_fee_columns_are_a_question_that_an_option_settles():
    text = "name,Fee,International fee\nLLM,9000,21000\n"
    assert '--column "fee=Fee" or --column "fee=International fee"' in refusal(text)
    assert values("fee", text, columns={"fee": "international FEE"}) == ["International: 21000"]
    assert values("fee", text, columns={"fee": ""}) == [""]


def test_empty_and_identical_columns_are_no_rivals():
    assert values("fee", "name,Fee,Tuition,Cost\nLLM,,9000,9000\n") == ["9000"]


def test_repeated_headers_are_told_apart_by_letter():
    text = "name,Location,Location\nLLM,City,Harbour\n"
    assert '--column "campus=B" or --column "campus=C"' in refusal(text)
    assert "Columns B and C" in refusal(text, columns={"campus": "Location"})
    assert values("campus", text, columns={"campus": "C"}) == ["Harbour"]


def test_unknown_headers_are_listed_and_can_be_named():
    text = "Our offer\ncard-body;card-area;card-duration\nLLM;Law;1 year\nMBA;Business;2 years\n"
    assert "(row 2) are: card-body, card-area, card-duration" in refusal(text)
    assert values("duration", text, columns={"name": "card-body"}) == ["1 year", "2 years"]
    assert 'no column "card"' in refusal(text, columns={"name": "card"})
    assert '"price" is not a field' in refusal(text, columns={"price": "card-area"})


def test_the_header_row_can_be_given():
    assert values("name", "Course,Campus\nname,x\nLLM,1\n", header_row=2) == ["LLM"]


@pytest.mark.parametrize(
    ("headers", "cells", "intake"),
    [
        ("intake_month,intake_year", "9,2027", "September 2027"),
        ("intake_month,intake_year", "9.0,2027.0", "September 2027"),
        ("intake_month,intake_year", "Sept,", "Sept"),
        ("intake_month,intake_year", ",2027", "2027"),
        ("Intake,Year", "Jan / May,2028", "Jan / May 2028"),
        ("Intake,Year", "May 2027,2027 or 2028", "May 2027"),
        ("Intake,Year", "May,2", "May"),
        ("intake", "15/09/27", "2027-09-15"),
        ("intake", "9/15/2027", "2027-09-15"),
        ("intake", "03.04.2027", "2027-04-03"),
        ("intake", "04/04/2027", "2027-04-04"),
        ("intake", "46631", "2027-09-01"),
        ("intake", "202709", "2027-09"),
    ],
)
def test_intakes_become_text_that_reads_one_way(headers, cells, intake):
    assert values("intake", f"name,{headers}\nLLM,{cells}\n") == [intake]


def test_day_and_month_are_settled_by_the_column_or_an_option_and_never_guessed():
    text = "name,intake\nMBA,May\nLLM,03/04/2027\n"
    assert refusal(text).startswith("Row 3: 03/04/2027 could be in April or in March")
    assert values("intake", text, day_first=False)[1] == "2027-03-04"
    assert values("intake", text + "MA,15/09/2027\n")[1] == "2027-04-03"
    assert "--day-first" in refusal(text + "MA,15/09/2027\nMSc,09/15/2027\n")
    assert "Row 4: 15/09/2027 is not a date" in refusal(text + "MA,15/09/2027\n", day_first=False)


def test_an_impossible_month_or_flag_names_its_row():
    assert refusal("name,intake_month\nLLM,13\n").startswith("Row 2: the intake 13")
    assert refusal("name,active\nLLM,yes\nMBA,maybe\n").startswith('Row 3: "maybe"')


def test_values_split_over_columns_are_put_together():
    [listing] = read(
        "Course,Duration,Duration_Unit,Fee,Currency,Full_Time,Online\nLLM,2,Years,900,AUD,Yes,No\n"
    ).listings
    assert (listing.value("duration"), listing.value("fee"), listing.value("study_mode")) == (
        "2 Years",
        "900 AUD",
        "Full time",
    )
    assert values("duration", "name,Duration (months)\nLLM,18\nMBA,1 year\n") == ["18 months", "1 year"]


def test_aliases_come_from_numbered_columns_and_from_lists():
    text = 'name,alias_1,Alias 2,aliases\nLLM,Law; Taught,,"Laws, Master of | LL.M."\n'
    assert values("aliases", text) == [("Law; Taught", "Laws, Master of", "LL.M.")]


def test_the_given_source_fills_gaps_and_never_merges_universities_unasked():
    assert values("source", "name\nLLM\n") == [""]
    assert values("source", "name,source\nLLM,\nMBA,south\n", source="north") == ["north", "south"]
    assert values("source", "name,University\nLLM,Northfield University\n", source="north") == ["north"]
    two = "name,University\nLLM,North\nMBA,South\n"
    assert values("source", two, source="North") == ["North", "South"]
    assert '--column "source="' in refusal(two, source="west")


def test_a_source_spelt_in_two_ways_is_pointed_out():
    [warning] = read("name,source\nLLM,north\nMBA,North.\nMA,south\n").warnings
    assert warning.startswith('"North." and "north" are read as two sources')


def test_an_unquoted_comma_is_refused_until_its_column_is_named():
    text = "name,fee,campus\nMBA,900,City\nLLM,25,500,\n"
    assert refusal(text).startswith("Row 3: 4 cells under 3 headers. If a value, such as 25,500,")
    assert list(read(text, extra_cells="fee").listings)[1] == make_listing(id="3", name="LLM", fee="25,500")
    assert values("name", "name\nArt, Design\n", extra_cells="name") == ["Art, Design"]
    assert values("name", "name\nLLM,checked\n", extra_cells="ignore") == ["LLM"]


def test_an_unquoted_comma_is_noticed_far_down_a_file():
    assert refusal("name,fee\n" + "MBA,900\n" * 500 + "LLM,25,500\n").startswith("Row 502: 3 cells")


def test_a_separator_that_ends_every_row_is_harmless():
    assert values("fee", "name,fee\nMBA,900,\nLLM,800,\n") == ["900", "800"]


def test_a_quote_left_open_cannot_swallow_rows():
    assert refusal('name,fee\nMBA,1\n"LLM,2\nMA,3\n"MSc",4\n').startswith("Row 3 opens a quote")
    assert refusal('name,fee\nMBA,1\n"LLM,2').startswith("Row 3 opens a quote")


def test_a_nameless_listing_is_refused_and_a_stray_note_is_reported():
    text = "name,campus,fee,notes\nLLM,City,1,\n,,,ask Sam\n,City,2,\n"
    assert refusal(text).startswith('Row 4: "name" is empty')
    sheet = read(text, skip_nameless=True)
    assert (len(sheet.listings), sheet.warnings) == (1, ["Skipped for having no course name: row 3; row 4."])


def test_a_course_with_only_a_name_is_not_taken_for_a_footnote():
    assert values("name", "name,fee\nLLM,1\n\nFinance M.Sc.\n\n* Subject to approval\n") == ["LLM", "Finance M.Sc."]


def test_error_cells_are_blank_and_reported():
    sheet = read("name,fee\nLLM,#REF!\nMBA,none\n")
    assert column_of(sheet.listings, "fee") == ["", "none"]
    assert "row 2" in sheet.warnings[0]


def test_only_the_intakes_of_one_course_may_share_an_id():
    assert values("id", "id,name,intake\n7,LLM,May\n7,LLM,June\n") == ["7", "7"]
    for second_row in ("7,MBA,June", "7,LLM,May"):
        assert refusal(f"id,name,intake\n7,LLM,May\n{second_row}\n").startswith('Row 3: the id "7" is also in row 2')


def test_a_code_that_repeats_is_no_id():
    sheet = read("code,name\nPG,LLM\nPG,MBA\n")
    assert (sheet.has_ids, sheet.ignored, column_of(sheet.listings, "id")) == (False, [], ["2", "3"])


def test_a_row_number_never_takes_another_rows_id():
    sheet = read("id,name\n3,LLM\n,MBA\n,MA\n")
    assert column_of(sheet.listings, "id") == ["3", "row 3", "4"]
    assert sheet.numbered == {"row 3", "4"}


def test_an_award_column_that_tells_courses_apart_is_pointed_out_and_can_join_the_name():
    text = "Award,Course title\nMSc,Law\nMA,Law\nM.A.,Art (MA)\n"
    assert '--column "award=Award"' in read(text).describe()[-1]
    assert values("name", text, columns={"award": "Award"}) == ["MSc Law", "MA Law", "Art (MA)"]


def test_an_intake_column_that_cannot_be_read_is_reported():
    assert 'such as "Syksyllä"' in read("name,start\nLaw,Syksyllä\n").describe()[-1]
    assert read("name,start\nLaw,Any time\nArt,May\n").warnings == []


def test_a_json_list_is_found_under_several_keys_but_not_in_one_courses_own_facts():
    assert values("name", '{"data": {"courses": [{"name": "Law"}, {"name": "Art"}]}}') == ["Law", "Art"]
    assert values("name", '{"name": "Law", "intakes": [{"title": "May"}]}') == ["Law"]
