"""What a sheet says of a value outside its cell, and the columns of codes and declared fields."""

import io
import json
import subprocess
import sys
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import MAC_EPOCH

from bot.settings import read_declarations
from scraping.config.source import parse_sources
from scraping.crawl.scraper import Scraper
from scraping.sheets.options import SheetOptions
from scraping.sheets.reader import read_listings
from tests.support.scraping import LOOPBACK, SIMPLE, names, scrape
from tests.support.site import Reply, course_list

DECLARED = """
home_fee: {kind: money, audience: home}
closes: {kind: date, label: Application deadline}
ielts: {kind: number}
placement: {kind: duration}
"""
FIELDS = read_declarations(DECLARED, "fields.yml")


def values(headers, cells):
    text = f"Course;{headers}\nMSc Law;{cells}\n"
    [listing] = read_listings(text.encode(), SheetOptions(fields=FIELDS)).listings
    return listing.values


@pytest.mark.parametrize(
    ("headers", "cells", "fee"),
    [
        ("International Fee (GBP);Fee Term;Fee Year", "17200;Year;2028", "International 2028: 17200 GBP per year"),
        ("Fee basis;Annual fee;Fee status", "per annum;$33,500;Overseas", "Overseas: $33,500 per annum"),
        ("Tuition;Tuition type;Currency", "52000;Full course;AUD", "52000 AUD Full course"),
        ("Price;Per;Student type", "925;20 credits;Home", "Home: 925 per 20 credits"),
        ("Fee per semester 2027/28", "€4,000", "2027/28: €4,000 per semester"),
        ("fee_per_year", "9000", "9000 per year"),
        ("Fee Year", "17200", "17200"),
        ("Fee (£000s)", "19.5", "19.5 thousand £"),
        ("Fees (in lakhs)", "4.5", "4.5 lakh"),
        ("Fee", "<p><del>£8,000</del> £9,000</p>", "£9,000"),
        ("Annual fee", "£500 per month", "£500 per month"),
        ("Fee;Fee Term;Fee Year", "TBC;Year;2028", "TBC"),
        ("Fee;Application fee currency;Fee type", "9000;USD;Fixed", "9000"),
    ],
)
def test_a_fee_is_worded_with_what_its_header_and_neighbours_say(headers, cells, fee):
    assert values(headers, cells) == {"fee": fee}
    assert fee == "TBC" or FIELDS["fee"].is_change("1", fee)


def test_a_name_loses_its_tags_and_entities():
    sheet = read_listings(b"Course,Fee\n<b>MA</b> Maps &amp; Charts,9000\nBSc Ages <5 & R&D,9000\n")
    assert [listing.name for listing in sheet.listings] == ["MA Maps & Charts", "BSc Ages <5 & R&D"]


@pytest.mark.parametrize(
    ("headers", "cells", "duration"),
    [
        ("Duration;Duration Term", "2;Trimesters", "2 Trimesters"),
        ("Length;Unit", "18;Months", "18 Months"),
        ("Course length;Course length period", "3;Jahre", "3 Jahre"),
        ("Duration (years);Duration Type", "2;Full-time", "2 years"),
        ("Duration;Units", "2 years;180", "2 years"),
    ],
)
def test_a_length_takes_its_unit_only_from_a_column_of_units(headers, cells, duration):
    assert values(headers, cells) == {"duration": duration}


def test_declared_fields_go_by_name_or_label_and_have_their_own_descriptors():
    headers = "Course code;Fee;Home fee;Home fee basis;Application deadline (UK);IELTS score;Placement;Placement unit"
    assert values(headers, "007;20000;9535;Year;30/06/2028;6.5;6;months") == {
        "code": "007",
        "fee": "20000",
        "home_fee": "9535 per year",
        "closes": "2028-06-30",
        "ielts": "6.5",
        "placement": "6 months",
    }


@pytest.mark.parametrize("closing", ["```", "-----,---"])
def test_a_closing_line_of_marks_is_no_course(closing):
    sheet = read_listings(f"name,fee\nMSc Law,9000\n{closing}\n".encode())
    assert [listing.name for listing in sheet.listings] == ["MSc Law"]


@pytest.mark.slow
def test_compare_sees_a_change_that_only_a_neighbouring_column_shows(tmp_path):
    site = "Course,Duration,Duration Term,Fee,Fee Term\nMA Art,2,Trimesters,9000,Year\nMA Law,2,Years,9000,Term\n"
    (tmp_path / "site.csv").write_text(site)
    (tmp_path / "old.csv").write_text("name,duration,fee\nMA Art,2 years,9000 a year\nMA Law,2 years,9000 a year\n")
    command = [sys.executable, "-m", "bot.cli", "compare", "site.csv", "old.csv", "--json"]
    results = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)["results"]
    assert {one["name"]: list(one["changes"]) for one in results} == {"MA Art": ["duration"], "MA Law": ["fee"]}


def test_a_workbook_that_counts_from_1904_is_read_as_it_shows(site):
    book, saved, excel = Workbook(), io.BytesIO(), io.BytesIO()
    book.epoch = MAC_EPOCH
    unformatted = (date(2028, 9, 1) - date(1904, 1, 1)).days
    for row in (["name", "intake"], ["MSc Law", date(2028, 9, 1)], ["MA Art", unformatted]):
        book.active.append(row)
    book.save(saved)
    extension = b'<extLst><ext uri="a" xmlns:x15="urn:b"><x15:workbookPr/></ext></extLst></workbook>'
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(excel, "w") as copy:
        for name in parts.namelist():
            copy.writestr(name, parts.read(name).replace(b"</workbook>", extension))
    site["/courses"] = excel.getvalue()
    assert [listing.intake for listing in scrape(site, "kind: sheet").listings] == ["2028-09-01"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "written_in", "served_as"),
    [
        ("Магистр права", "cp1251", "windows-1251"),
        ("法学修士", "cp932", "Shift_JIS"),
        ("Prawo i Łacina", "iso8859-2", "ISO-8859-2"),
        ("MA Études", "utf-8", "ISO-8859-1"),
        ("MA Études", "cp1252", "utf-8"),
        ("MA Études", "utf-16", "windows-1251"),
    ],
)
def test_a_served_file_is_read_in_the_encoding_named_unless_it_is_plainly_in_another(site, name, written_in, served_as):
    body = f"name,intake\n{name},May\n".encode(written_in)
    site["/courses"] = Reply(body, headers={"Content-Type": f"text/csv; charset={served_as}"})
    assert names(scrape(site, "kind: sheet")) == [name]


@pytest.mark.parametrize(
    ("other", "settings", "intake"),
    [
        ({"intake": "15/09/2028"}, "", "2028-04-03"),
        ({"intake": "09/15/2028"}, "", "2028-03-04"),
        ({"intake": "May 2028", "fee": "06/30/2028"}, "", "2028-03-04"),
        ({"intake": "15/09/2028", "fee": "06/30/2028"}, "", "2028-04-03"),
        ({"intake": "15/09/2028 or 09/15/2028"}, "", "03/04/2028"),
        ({"intake": "15.09.2028"}, "", "03/04/2028"),
        ({"intake": "09/15/2028"}, "day_first: true", "03/04/2028"),
    ],
)
def test_a_scraped_date_follows_the_order_that_the_rest_of_the_list_shows(site, other, settings, intake):
    site["/courses"] = course_list([{"name": "MSc Law", "intake": "03/04/2028"}, {"name": "MA Art", **other}])
    text = f"name: a\nurl: {site.url('/courses')}\ndelay: 0\n{SIMPLE.replace('fee: ', 'closes: ')}{settings}"
    assert Scraper(LOOPBACK).scrape(parse_sources(text, FIELDS)[0]).listings[0].intake == intake
