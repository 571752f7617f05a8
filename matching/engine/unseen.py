"""Catalogue listings that the site does not show, but does not rule out either."""

import numpy as np

from matching.engine.numbering import Flags, Ints, combine
from matching.engine.pairing import Pairing
from matching.engine.rows import Rows
from matching.fields.kinds.intake import without_anything, without_year
from matching.model.listing import Note


def behind_failed_pages(rows: Rows, pairing: Pairing) -> Flags:
    """The catalogue's listings of each course whose detail page failed, and the site's that failed."""
    failed = np.zeros(len(rows), bool)
    noted = np.flatnonzero(rows.filled("note") & rows.on_site)
    if len(noted):
        failed[noted] = rows.cells("note", noted) == Note.UNKNOWN.value
    if not failed.any():
        return failed
    link = rows.meanings("url")
    page = combine(rows.source, link)
    known_by_link = (link > 0) & np.isin(page, page[failed & (pairing.partner < 0)])
    # A page with no name, and a link that the catalogue lacks, may be any listing that has no link and no match.
    anonymous = failed & ~rows.named & ~np.isin(page, page[~rows.on_site])
    known_by_link |= (link == 0) & (pairing.partner < 0) & np.isin(rows.source, rows.source[anonymous])
    courses = _courses(rows, pairing, failed & rows.named)
    courses = np.concatenate([courses, rows.course[known_by_link & rows.named & ~rows.on_site]])
    return failed | (~rows.on_site & (known_by_link | np.isin(rows.course, courses)))


def undated(rows: Rows, pairing: Pairing) -> tuple[dict[int, int], Flags]:
    """A site listing with no intake stands for all of its course's, and a month with no year for all of its years.

    Returns the left-over catalogue rows that count as matched, each with the site row that stands for it, and flags
    for all that the site says too little to call deleted.
    """
    blank, yearless = (
        np.array([intake == form(intake) for intake in rows.intakes], bool)[rows.intake]
        for form in (without_anything, without_year)
    )
    vague = rows.on_site & rows.active & rows.named & yearless
    left = ~rows.on_site & rows.active & (pairing.partner < 0) & ~blank
    if not (vague.any() and left.any()):
        return {}, np.zeros(len(rows), bool)
    # A listing whose intake the site does show, at another campus say, has really gone.
    offering = combine(rows.course, rows.intake)
    shown = np.isin(offering, offering[~rows.on_site & (pairing.partner >= 0)])
    month = rows.course_months()
    in_a_later_year = ~yearless & np.isin(month, month[_partners(pairing, vague)])
    in_any_intake = np.isin(rows.course, _courses(rows, pairing, vague & blank))
    standing = np.flatnonzero(vague & blank & (pairing.partner >= 0))
    vouched = _vouched(rows, pairing, standing, np.flatnonzero(left & in_any_intake))
    return vouched, left & (in_any_intake | in_a_later_year) & ~shown


def _vouched(rows: Rows, pairing: Pairing, site: Ints, left: Ints) -> dict[int, int]:
    """Each left-over row that is another intake of what one of the site rows matched."""
    if not len(left):
        return {}
    site = np.array([row for _, row in sorted(zip(rows.listings(site), site.tolist(), strict=True))], np.int64)
    both = np.concatenate([pairing.partner[site], left])
    variant = combine(rows.course[both], rows.meanings("campus", both), rows.meanings("study_mode", both)).tolist()
    standing = dict(zip(variant, site.tolist(), strict=False))
    found = ((row, standing.get(kind)) for row, kind in zip(left.tolist(), variant[len(site) :], strict=True))
    return {
        row: by
        for row, by in found
        if by is not None
        and rows.intake[row] != rows.intake[pairing.partner[by]]
        and pairing.open[row]
        and row not in pairing.apart.get(by, ())
    }


def _partners(pairing: Pairing, site: Flags) -> Ints:
    return pairing.partner[site & (pairing.partner >= 0)]


def _courses(rows: Rows, pairing: Pairing, site: Flags) -> Ints:
    """The site rows' courses, under their own names and under the catalogue's."""
    return np.concatenate([rows.course[site], rows.course[_partners(pairing, site)]])
