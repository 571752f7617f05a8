"""A source's lookups: which row is a course's, which cell is its value, and what a failing table does."""

import io
import re

import pytest
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

from tests.support.fee_tables import Look, Part, csv_of, html_of, pdf_of, random_schedule
from tests.support.scraping import Pages, new_scraper, no_workers, sources_in
from tests.support.site import Reply

YEARLY = "fee: {audience: international, period: year}\n"
FACTS = ("code", "study_mode", "campus", "duration", "fee", "band")


def source_for(site, courses, lookups="[{url: URL/fees, fields: [fee]}]", declared=YEARLY, settings=""):
    """A course is a name, or a dict of its name and other facts."""
    courses = [{"name": each} if isinstance(each, str) else each for each in courses]
    site["/courses"] = {"courses": courses}
    fields = ", ".join(f"{key}: {key}" for key in ("name", *FACTS) if any(key in each for each in courses))
    text = f"name: northfield\nurl: URL/courses\nkind: json\ndelay: 0\nitem: courses\nfields: {{{fields}}}\n"
    return sources_in(f"{text}lookups: {lookups}\n{settings}".replace("URL", site.url("")), declared)[0]


def amounts(result, field="fee"):
    assert result.failures == []
    figures = (re.findall(r"\d{1,3},\d{3}|\b\d{5}\b", listing.value(field)) for listing in result.listings)
    return [int("".join(each).replace(",", "")) if each else None for each in figures]


def fees(site, table, courses, **options):
    site["/fees"] = table
    return amounts(new_scraper().scrape(source_for(site, courses, **options)))


def priced(*rows, header=("Course", "International fee")):
    return html_of(Part([list(header)], [list(row) for row in rows]))


def drawn(*lines, pages=1, **options):
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for _ in range(pages):
        canvas.rect(20, 20, 100, 100, fill=1)
        for x, y, text in lines:
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in (*range(10, 30), 84))]
)
def test_any_layout_gives_each_course_its_own_fee_or_none(site, seed):
    table, about, expected = random_schedule(seed)
    courses = [{"name": name, "study_mode": "Full-time"} for name in expected]

    assert fees(site, table, courses) == list(expected.values()), about


@pytest.mark.parametrize(
    ("row", "course", "joins"),
    [
        ("Finance (MSc)*", "MSc Finance", True),
        ("BU52 MASTER OF BUSINESS – 96 credit points", "Master of Business", True),
        ("Bachelor of Arts Majors: History, Music", "Bachelor of Arts", True),
        ("MSc Finance / PGDip Finance", "PGDip Finance", True),
        ("MSc/PGDip/PGCert Finance", "MSc Finance", True),
        ("Finance (MSc, PGDip)", "MSc Finance", True),
        ("MSc Finance (full-time)", "MSc Finance", True),
        ("Bachelor of Agricultural Science (BAgSc)", "Bachelor of Agricultural Science", True),
        ("Bachelor of Commerce", "Bachelor of Commerce (BCom)", True),
        ("Bachelor of Commerce (N/340/6/0012)", "Bachelor of Commerce", True),
        ("Bachelor of Commerce (2019/20)", "Bachelor of Commerce", False),
        ("Bachelor of Commerce (Banking)", "Bachelor of Commerce", False),
        ("Bachelor of Engineering (BioMed)", "Bachelor of Engineering", False),
        ("Master of Science in Accounting (MA)", "Master of Science in Accounting", False),
        ("Finance", "MSc Finance", False),
        ("MA Finance", "MSc Finance", False),
        ("MSc Finance (with placement)", "MSc Finance", False),
        ("MSc Finance (Research)", "MSc Finance", False),
        ("MSc Finance (online)", "MSc Finance", False),
        ("MSc Finance and Law", "MSc Finance", False),
        ("Bachelor of Arts / Bachelor of Laws", "Bachelor of Arts", False),
        ("BA/LLB Law", "LLB Law", False),
        ("MBA/MSc Finance", "MSc Finance", False),
    ],
)
def test_only_the_same_name_joins(site, row, course, joins):
    assert fees(site, priced((row, "£20,000"), ("MA Zoology", "£1,000")), [course]) == [20_000 if joins else None]


def test_a_row_with_no_award_is_the_one_usual_degree_of_its_sections_level(site):
    header = [["Programme", "International fee"]]
    table = html_of(
        Part(header, [["Optics", "£11,000"], ["Music", "£12,000"]], "Bachelor's programmes"),
        Part(header, [["Optics", "£21,000"], ["Music", "£22,000"], ["Law", "£23,000"]], "Master's programmes"),
    )
    courses = ["BSc Optics", "MSc Optics", "MRes Optics", "BA Music", "MA Music", "MSc Music", "BA Law"]

    assert fees(site, table, courses) == [11_000, 21_000, None, 12_000, None, None, None]


@pytest.mark.parametrize(("note", "fee"), [("RM", "RM 31,000"), ("Rs", "Rs 31,000"), ("FT", "31,000")])
def test_a_heading_may_give_the_currency_in_two_letters(site, note, fee):
    site["/fees"] = priced(("MA Art", "31,000"), ("MA Film", "32,000"), header=("Course", f"Overseas fee ({note})"))

    [listing] = new_scraper().scrape(source_for(site, ["MA Art"])).listings

    assert listing.value("fee").endswith(f": {fee}")


@pytest.mark.parametrize("gap", [7, 13, 16])
def test_a_heading_centred_between_the_lines_of_a_header_does_not_part_them(site, gap):
    table = drawn(
        *((x, 700 + gap, text) for x, text in ((250, "Home"), (400, "Overseas"))),
        (60, 700, "Programme"),
        *((x, 700 - gap, "Annual fee") for x in (250, 400)),
        *((x, 660, text) for x, text in ((60, "MA Art"), (250, "£9,000"), (400, "£21,000"))),
        *((x, 640, text) for x, text in ((60, "MA Film"), (250, "£9,500"), (400, "£22,000"))),
    )

    assert fees(site, table, ["MA Art", "MA Film"]) == [21_000, 22_000]


def test_the_fee_is_that_of_new_students(site):
    header = ("Course", "Overseas fee (continuing)", "Overseas fee (new entrants)")
    table = priced(("MA Art", "£19,000", "£21,000"), ("MA Film", "£20,000", "N/A"), header=header)

    assert fees(site, table, ["MA Art", "MA Film"]) == [21_000, None]


def test_a_code_comes_before_a_name_unless_courses_share_it(site):
    table = priced(
        ("F1", "MSc Fin. Markets", "£21,000"),
        ("X9", "MA Music", "£22,000"),
        ("V4", "MA Roman Archaeology", "£23,000"),
        ("V4", "MA Greek Archaeology", "£24,000"),
        ("L1", "PGDip Law", "£25,000"),
        header=("Code", "Course", "International fee"),
    )
    listed = {
        "MSc Financial Markets": ("F1", 21_000),
        "MA Music": ("M1", None),
        "MA Greek Archaeology": ("V4", 24_000),
        "MA Norse Archaeology": ("V4", None),
        "LLM Law": ("L1", None),
    }

    found = fees(site, table, [{"name": name, "code": code} for name, (code, _) in listed.items()])

    assert found == [fee for _, fee in listed.values()]


def test_mode_campus_and_duration_choose_among_a_courses_rows(site):
    table = priced(
        ("MA Art", "Leeds", "Full-time", "£20,000"),
        ("", "Leeds", "Part-time", "£10,000"),
        ("MA Art", "London", "Full-time", "£25,000"),
        ("MA Law (1 year)", "Leeds", "Full-time", "£17,000"),
        ("MA Law (2 years)", "Leeds", "Full-time", "£16,000"),
        header=("Course", "Campus", "Mode", "International fee"),
    )
    courses = [
        {"name": "MA Art", "campus": "Leeds", "study_mode": "Part-time"},
        {"name": "MA Art", "campus": "London", "study_mode": "Full-time"},
        {"name": "MA Art", "campus": "London", "study_mode": "Part-time"},
        {"name": "MA Art", "campus": "Hull", "study_mode": "Full-time"},
        {"name": "MA Art", "study_mode": "Full-time"},
        {"name": "MA Law", "duration": "24 months"},
        {"name": "MA Law"},
    ]

    assert fees(site, table, courses) == [10_000, 25_000, None, None, None, 16_000, None]


def test_a_yearly_fee_with_no_mode_is_not_the_part_time_one(site):
    courses = [{"name": "MA Art", "study_mode": mode} for mode in ("Full-time", "Part-time")]

    assert fees(site, priced(("MA Art", "£20,000")), courses) == [20_000, None]


@pytest.mark.parametrize("variant", ["MA Art (online)", "MA Art (2 years)", "MA Art (part-time)"])
def test_a_plain_row_is_not_for_a_variant_that_the_site_lists_beside_it(site, variant):
    assert fees(site, priced(("MA Art", "£20,000")), ["MA Art", variant]) == [20_000, None]


def test_a_persons_link_outweighs_a_code(site):
    table = priced(("X9", "MA Art", "£20,000"), ("L1", "MA Law", "£21,000"), header=("Code", "Course", "Fee"))
    courses = [{"name": "MA Art", "code": "A1"}, {"name": "MA Law", "code": "L1"}]
    linked = "[{url: URL/fees, fields: [fee], aliases: {MA Art: MA Art}}]"

    assert fees(site, table, courses) == [None, 21_000]
    assert fees(site, table, courses, lookups=linked) == [20_000, 21_000]


def test_a_fee_in_a_cell_that_spans_rows_is_each_rows(site):
    rows = [
        ["Course", "Home", "Overseas"],
        ["MA Art", "£9,000", "£20,000"],
        ["MA Law", "£9,100", ""],
        ["MBA", "£9,200", ""],
    ]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("SPAN", (2, 1), (2, 2)), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    SimpleDocTemplate(file := io.BytesIO()).build([Table(rows, style=style)])

    assert fees(site, file.getvalue(), ["MA Art", "MA Law", "MBA"]) == [20_000, 20_000, None]


@pytest.mark.parametrize(("figures", "headings"), [(0, 2), (2, 0), (2, 1)])
def test_headings_that_stand_clear_of_their_figures_keep_their_columns(site, figures, headings):
    header = [["Course", "Award", "UK", "", "Overseas", ""], ["", "", *["FT", "PT"] * 2]]
    rows = [[name, "MA", "£9,000", "£4,500", "£20,000", "£10,000"] for name in ("Fine Art", "Commercial Law")]
    table = pdf_of(Part(header, rows), look=Look("none", figures=figures, headings=headings))

    assert fees(site, table, [{"name": "MA Fine Art", "study_mode": "Full-time"}]) == [20_000]


def test_a_name_may_say_whose_its_row_is(site):
    rows = [
        ("MA Art (home students)", "£9,000"),
        ("MA Art (overseas students)", "£20,000"),
        ("MA Law (UK only)", "£9,000"),
    ]

    assert fees(site, priced(*rows, header=("Course", "Fee")), ["MA Art", "MA Law"]) == [20_000, None]


def test_a_tabs_name_is_context_for_its_table(site):
    panels = "".join(
        f'<div id="{name}">{priced(("MA Art", fee), header=("Course", "Fee")).partition("</h1>")[2]}</div>'
        for name, fee in (("a", "£9,000"), ("b", "£20,000"))
    )
    tabs = '<ul class="tabs"><li><a href="#a">Home students</a></li><li><a href="#b">International</a></li></ul>'

    assert fees(site, f"<h1>Fees</h1>{tabs}{panels}", ["MA Art"]) == [20_000]


def test_a_column_for_each_award(site):
    table = priced(("Finance", "£24,000", "£16,000"), header=("Subject", "MSc fee", "PGDip fee"))

    assert fees(site, table, ["PGDip Finance", "MSc Finance", "PGCert Finance"]) == [16_000, 24_000, None]


def test_columns_that_nothing_tells_apart_give_nothing_until_one_is_named(site):
    table = priced(("MA Art", "£20,000", "£18,000"), header=("Course", "Onshore", "Offshore"))

    assert fees(site, table, ["MA Art"]) == [None]
    assert fees(site, table, ["MA Art"], lookups="[{url: URL/fees, fields: [fee], column: Offshore}]") == [18_000]


def test_with_nothing_declared_each_amount_keeps_its_audience_period_and_year(site):
    header = [["Course", "Home", "", "Overseas", ""], ["", "2027/28", "2028/29", "2027/28", "2028/29"]]
    site["/fees"] = csv_of(Part(header, [["MA Art", "9000", "9200", "20000", "21000"]], "Annual fees (£)"))

    [listing] = new_scraper().scrape(source_for(site, ["MA Art"], declared="")).listings

    assert listing.value("fee") == (
        "Home: £9000 per year (2027/28); Home: £9200 per year (2028/29); "
        "Overseas: £20000 per year (2027/28); Overseas: £21000 per year (2028/29)"
    )


def test_the_courses_own_value_wins_if_it_states_one(site):
    stated = ["£19,000", "See the fees table", "Home: £9,000", "Band 2"]
    courses = [{"name": f"MA Art {number}", "fee": fee} for number, fee in enumerate(stated)]
    table = priced(*((each["name"], "£20,000") for each in courses))

    assert fees(site, table, courses) == [19_000, 20_000, 20_000, 20_000]


def test_bands_give_any_field_and_are_not_tracked(site):
    site["/fees"] = html_of(
        Part([["Band", "International fee"]], [["Band 1", "£20,000"], ["Band 10", "£30,000"]]),
        Part([["Profile", "Overall", "Writing"]], [["Band 1", "6.5", "6.0"], ["Band 10", "7.5", "7.0"]], "IELTS"),
    )
    courses = [{"name": f"MA Art {band}", "band": band} for band in ("1", "Fee band 10", "Band 3")]
    lookups = "[{url: URL/fees, fields: [fee], by: band}, {url: URL/fees, fields: [ielts], by: band}]"

    result = new_scraper().scrape(source_for(site, courses, lookups, YEARLY + "ielts: {kind: number, label: IELTS}"))

    assert amounts(result) == [20_000, 30_000, None]
    assert [listing.value("ielts") for listing in result.listings] == ["6.5", "7.5", ""]
    assert not any(listing.value("band") for listing in result.listings)
    assert site.paths.count("/fees") == 1


def test_a_row_that_names_a_band_leads_to_its_price(site):
    table = pdf_of(
        Part([["Course", "Fee band"]], [["MA Art", "Band 1"], ["MSc Physics", "Band 2"], ["MBA", "Band 9"]]),
        Part([["Band", "International fee"]], [["Band 1", "£20,000"], ["Band 2", "£26,000"]], "Bands"),
    )

    assert fees(site, table, ["MA Art", "MSc Physics", "MBA"]) == [20_000, 26_000, None]


def test_aliases_and_the_sources_own_synonyms_join(site):
    site["/fees"] = priced(("MA Fine Art", "£20,000"), ("MSc Mgmt", "£21,000"), ("MA Old Name", "£22,000"))
    lookups = "[{url: URL/fees, fields: [fee], aliases: {MA Art: MA Fine Art}}]"
    source = source_for(site, ["MA Art", "MSc Management", "MA New"], lookups, settings="synonyms: {mgmt: management}")

    assert amounts(new_scraper().scrape(source, aliases={"MA New": ["MA Old Name"]})) == [20_000, 21_000, 22_000]


def test_the_run_says_how_many_did_not_join_and_why(site):
    site["/fees"] = priced(("MA Art", "£20,000"), ("MA Law", "N/A"), ("MBA", "£30,000"), ("MBA", "£31,000"))

    result = new_scraper().scrape(source_for(site, ["MA Art", "MA Law", "MBA", "MA Dance", "MA Film"]))

    assert result.warnings == [
        "The table gave no fee for 4 of 5 courses: 1 had none in their row, such as “MA Law”; "
        "1 had rows that disagree, such as “MBA”; 2 did not join, such as “MA Dance”."
    ]


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (Reply(status=404), "answered 404"),
        (Reply(status=403), "answered 403"),
        ("<h1>Fees</h1><p>Coming soon.</p>", "has no table with a column for the fee"),
        (b"%PDF-1.7\n\x00\x01", "damaged"),
        (lambda _: drawn(), "no text"),
        (lambda _: drawn((50, 700, "Fees"), encrypt="secret"), "password"),
        (lambda _: drawn((50, 700, "Fees"), pages=151), "over the limit of 150"),
        (lambda _: drawn((50, 700, "Fees will follow")), "no table"),
    ],
)
def test_a_failing_table_leaves_its_field_unread_with_a_warning(site, table, reason):
    site["/fees"], site["/others"] = table, priced(("MA Art", "£20,000"))
    lookups = "[{url: URL/fees, fields: [fee]}, {url: URL/others, fields: [fee]}]"

    result = new_scraper().scrape(source_for(site, ["MA Art"], lookups))

    assert amounts(result) == [None]
    [warning] = result.warnings
    assert "The fee went unread" in warning
    assert reason in warning


def test_robots_txt_holds_for_a_table(site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /fees"

    assert fees(site, priced(("MA Art", "£20,000")), ["MA Art"]) == [None]
    assert "/fees" not in site.paths


def test_an_unchanged_table_is_not_read_again(site):
    site["/fees"] = pdf_of(Part([["Course", "International fee"]], [["MA Art", "£20,000"], ["MA Law", "£21,000"]]))
    pages = Pages()
    scraper, source = new_scraper(pages), source_for(site, ["MA Art"])
    scraper.scrape(source)

    with no_workers():
        result = scraper.scrape(source)

    assert amounts(result) == [20_000]
    assert result.cited_tables == {"1": {"fee": site.url("/fees#page=1")}}
    assert result.quotes["1"]["fee"] == "MA Art · International fee: £20,000"


@pytest.mark.parametrize(
    ("old", "links", "words", "fee"),
    [
        ("/2027/03/fees-2027-28.csv", ["/2028/01/fees-2028-29.csv"], "", 21_000),
        ("/fees-2027.csv", ["/fees-2027.csv", "/fees-2028.csv"], "", 20_000),
        ("/fees-2027.csv", ["/fees-2026.csv"], "", 20_000),
        ("/fees-2027.csv", ["/hall-fees-2028.csv"], "", 20_000),
        ("/media/a81f", ["/media/c93b"], "Tuition fees 2027", 21_000),
        ("/media/a81f", ["/media/c93b", "/media/d04e"], "Tuition fees 2027", 20_000),
    ],
)
def test_the_source_follows_the_link_to_next_years_file(site, old, links, words, fee):
    for path, amount in {**dict.fromkeys(links, "£21,000"), old: "£20,000"}.items():
        site[path] = csv_of(Part([["Course", "Fee"]], [["MA Art", amount]]))
    site["/money"] = "".join(f'<a href="{link}">Tuition fees 2028 (PDF, 90 KB)</a>' for link in links)
    lookups = f"[{{url: URL{old}, fields: [fee], linked_from: URL/money, link: '{words}'}}]"

    result = new_scraper().scrape(source_for(site, ["MA Art"], lookups))

    assert amounts(result) == [fee]
    assert any("no longer links" in each for each in result.warnings) == (fee == 21_000)


def test_last_years_file_does_not_come_back_when_the_link_goes(site):
    for year, amount in ((2027, "£20,000"), (2028, "£21,000")):
        site[f"/fees-{year}.csv"] = csv_of(Part([["Course", "Fee"]], [["MA Art", amount]]))
    site["/money"] = '<a href="/fees-2028.csv">Fees</a>'
    scraper = new_scraper(Pages())
    source = source_for(site, ["MA Art"], "[{url: URL/fees-2027.csv, fields: [fee], linked_from: URL/money}]")
    scraper.scrape(source)
    del site["/money"]

    assert amounts(scraper.scrape(source)) == [21_000]


@pytest.mark.parametrize("write", [html_of, pdf_of, csv_of])
def test_a_small_table_under_a_courses_heading_is_its_row(site, write):
    header = [["Item", "Domestic", "International"]]
    table = write(
        Part(header, [["Materials fee", "£300", "£300"], ["Tuition fee", "£9,000", "£20,000"]], "MA Fine Art"),
        Part(header, [["Full-time", "£9,000", "£22,000"], ["Part-time", "£4,500", "£11,000"]], "MA Music"),
        Part(header, [["Contract Law", "£900", "£2,000"], ["International Studies", "£900", "£2,100"]], "MA Law"),
    )
    courses = [{"name": name, "study_mode": "Full-time"} for name in ("MA Fine Art", "MA Music", "MA Law")]

    assert fees(site, table, courses) == [20_000, 22_000, None]


def test_a_row_of_blanks_and_plain_words_is_no_header(site):
    rows = [("Art", "MA", "£9,000", "£20,000"), ("Law", "MA", "N/A", "N/A"), ("Music", "MA", "£9,000", "£21,000")]

    assert fees(site, priced(*rows, header=("Course", "Award", "Home", "Overseas")), ["MA Music"]) == [21_000]


@pytest.mark.parametrize(
    ("lookups", "message"),
    [
        ("[{url: URL/fees, fields: [fees]}]", "Did you mean `fee`"),
        ("[{url: URL/fees}]", "lookups.fields: is missing"),
        ("[{url: fees.pdf, fields: [fee]}]", "not an address"),
        ("[{url: URL/fees, fields: [fee], by: band}]", "where `band` is"),
    ],
)
def test_a_mistake_in_a_lookup_is_named(site, lookups, message):
    with pytest.raises(Exception, match=message):
        source_for(site, ["MA Art"], lookups)


@pytest.mark.parametrize("rules", ["grid", "none"])
def test_a_pdf_can_be_a_sources_list(site, rules):
    names = [f"MSc Environmental Engineering and Sustainable Infrastructure {number}" for number in range(40)]
    rows = [[name, "September 2028", "Leeds"] for name in names]
    site["/list.pdf"] = pdf_of(
        Part([["Course", "Start date", "Campus"]], rows, "Our courses"), look=Look(rules, repeats_header=False)
    )
    [source] = sources_in(f"name: northfield\nurl: {site.url('/list.pdf')}\nkind: sheet\ndelay: 0")

    result = new_scraper().scrape(source)

    assert [(each.name, each.intake, each.value("campus")) for each in result.listings] == list(map(tuple, rows))
