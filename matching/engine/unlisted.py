"""Catalogue listings that the site does not list, but does not rule out either: a page failed, or gave no date."""

from collections.abc import Hashable, Iterable
from datetime import date
from typing import NamedTuple

from matching.engine.conflicts import passed_long_ago
from matching.engine.pairing import Pairing
from matching.engine.rows import Row, Rows
from matching.fields.reading.intakes import NO_INTAKE, without_year
from matching.model.listing import Note


class Undated(NamedTuple):
    stood_for: dict[Row, Row]
    """Left-over catalogue rows that count as matched, each with the site row that stands for it."""
    excused: set[Row]
    """Catalogue rows of which the site says too little to call them deleted."""


def rows_of_failed_pages(rows: Rows) -> set[Row]:
    """The site's rows whose detail page failed, and the catalogue's rows of their courses."""
    failed = [row for row in rows.site if row.listing.note == Note.UNKNOWN]
    if not failed:
        return set()
    link_of = {row: rows.rules.fields["url"].key(row.listing.url) for row in (*failed, *rows.catalogue, *rows.retired)}
    failed_links = {link_of[row] for row in failed if not row.partner} - {""}
    stored_links = {link_of[row] for row in (*rows.catalogue, *rows.retired)}
    # A page with no name, and a link that the catalogue lacks, may be any listing that has no link and no match.
    is_any_anonymous = any(not row.course and link_of[row] not in stored_links for row in failed)
    by_link = [
        row
        for row in (*rows.catalogue, *rows.retired)
        if link_of[row] in failed_links or (is_any_anonymous and not link_of[row] and not row.partner)
    ]
    courses = _courses(failed) | _courses(by_link)
    return {*failed, *by_link, *(row for row in rows.catalogue if row.course in courses)}


def undated(rows: Rows, pairing: Pairing, today: date | None) -> Undated:
    """A site listing with no intake stands for all of its course's, and a month with no year for all of its years.

    A month that has its year from its fee does not rule out later years, whose fees may not be published yet.
    """
    yearless = [row for row in rows.site if row.course and (row.has_year_of_fee or not row.intake.year)]
    left = [row for row in rows.catalogue if not row.partner and row.intake != NO_INTAKE] if yearless else []
    if not left:
        return Undated({}, set())
    blank = [row for row in yearless if row.intake == NO_INTAKE]
    in_any_intake = _courses(blank)
    in_any_year = {course_month(row.partner) for row in yearless if row.partner and not row.has_year_of_fee}
    priced = {course_month(row): row.intake for row in yearless if row.has_year_of_fee}
    # A listing whose intake the site does show, at another campus say, has really gone.
    shown = {(row.course, row.intake) for row in rows.catalogue if row.partner}
    excused = {
        row
        for row in left
        if (row.course in in_any_intake or (row.intake.year and course_month(row) in in_any_year))
        and (row.course, row.intake) not in shown
    }
    excused |= {row for row in left if row.intake.years_after(priced.get(course_month(row), NO_INTAKE))}
    current = [row for row in left if not passed_long_ago(row.intake, today)]
    return Undated(_stood_for(blank, current, pairing), excused)


def course_month(row: Row) -> Hashable:
    """Equal for a course's rows in the same month or term, whatever the year."""
    return row.course, without_year(row.intake)


def _stood_for(blank: list[Row], left: list[Row], pairing: Pairing) -> dict[Row, Row]:
    """Each left-over row that is another intake of what one of the site's undated rows matched."""
    in_order = sorted(blank, key=lambda row: (row.listing.id, row.listing.content()))
    standing = {_campus_and_mode(row.partner): (row, row.partner) for row in in_order if row.partner}
    found = {}
    for row in left:
        if row.is_open and (pair := standing.get(_campus_and_mode(row))):
            site, matched = pair
            if row.intake != matched.intake and site.code_allows(row) and not pairing.is_rejected(site, row):
                found[row] = site
    return found


def _campus_and_mode(row: Row) -> Hashable:
    campus, study_mode, _duration = row.variant
    return row.course, campus, study_mode


def _courses(rows: Iterable[Row]) -> set[str]:
    """The rows' courses, under their own names and under their partners'."""
    return {each.course for row in rows if row.course for each in (row, row.partner) if each}
