"""Made-up fee tables in the layouts that universities use, as PDF, HTML, CSV or Excel."""

import csv
import io
import random
from html import escape
from typing import NamedTuple

from openpyxl import Workbook
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

SUBJECTS = [
    "Finance", "Finance and Investment", "Marine Biology", "Nursing", "International Business", "Insurance",
    "Advanced Computer Science", "Advanced Computer Science with Artificial Intelligence and Robotics",
    "Public Health", "Public Health (Global Health Policy and Humanitarian Practice)", "Housing Studies",
    "Music", "Creative Writing", "Teaching English to Speakers of Other Languages", "Event Management",
    "Environmental Engineering", "Environmental Engineering Science and Sustainable Infrastructure Management",
]  # fmt: skip


class Part(NamedTuple):
    """One table. A row of one cell is a section's title."""

    header: list
    rows: list
    title: str = ""


class Look(NamedTuple):
    rules: str = "grid"
    """Or "rows", "zebra" or "none"."""
    valign: str = "TOP"
    figures: int = 2
    """0 for the left, 1 for the centre, 2 for the right."""
    headings: int = 0
    padding: int = 3
    repeats_header: bool = True
    name_width: int = 190


def pdf_of(*parts, look=Look(), **options):  # noqa: B008
    def paragraph(text, font="Helvetica", size=9, alignment=0):
        style = ParagraphStyle("", fontName=font, fontSize=size, leading=size * 1.2, alignment=alignment)
        return Paragraph(escape(text), style)

    story = []
    for header, rows, title in parts:
        width = len((header or rows)[0])
        widest = max(range(width), key=lambda at: sum(len(row[at]) for row in rows if len(row) > 1))
        cells = [
            [paragraph(text, "Helvetica-Bold", alignment=look.headings * (at > widest)) for at, text in enumerate(row)]
            for row in header
        ] + [
            [paragraph(row[0], "Helvetica-Bold"), *[""] * (width - 1)]
            if len(row) == 1
            else [paragraph(text, alignment=look.figures * (at > widest)) for at, text in enumerate(row)]
            for row in rows
        ]
        style = [("VALIGN", (0, 0), (-1, -1), look.valign)]
        style += [(side, (0, 0), (-1, -1), look.padding) for side in ("TOPPADDING", "BOTTOMPADDING")]
        style += [("SPAN", (0, at), (-1, at)) for at, row in enumerate(rows, len(header)) if len(row) == 1]
        style += [("SPAN", (start, 0), (end, 0)) for start, end in _spans(header)]
        style += {
            "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
            "rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "grey")],
            "zebra": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["#dde4ee", None])],
            "none": [],
        }[look.rules]
        widths = [look.name_width if at == widest else min(90, 520 / (width - 1)) for at in range(width)]
        story += [paragraph(title, "Helvetica-Bold", 13), Spacer(1, 8)] if title else []
        story += [Table(cells, widths, style=style, repeatRows=len(header) * look.repeats_header), Spacer(1, 18)]

    def footer(canvas, document):
        canvas.setFont("Helvetica", 7)
        canvas.drawString(40, 20, "Northfield University, provider 00123K")
        canvas.drawRightString(800, 20, f"Page {document.page}")

    file = io.BytesIO()
    SimpleDocTemplate(file, pagesize=landscape(A4), invariant=True, **options).build(story, footer, footer)
    return file.getvalue()


def html_of(*parts, heading="th"):
    def header_row(row, spans):
        starts = {start: end - start + 1 for start, end in spans}
        covered = {at for start, end in spans for at in range(start + 1, end + 1)}
        cells = (
            f'<{heading} colspan="{starts.get(at, 1)}">{escape(text)}</{heading}>'
            for at, text in enumerate(row)
            if at not in covered
        )
        return f"<tr>{''.join(cells)}</tr>"

    html = "<title>Fees</title><h1>Tuition fees</h1>"
    for header, rows, title in parts:
        html += f"<h2>{escape(title)}</h2><table>" if title else "<table>"
        html += "".join(header_row(row, () if at else _spans(header)) for at, row in enumerate(header))
        for row in rows:
            span = f' colspan="{len(header[0])}"' if len(row) == 1 else ""
            html += f"<tr>{''.join(f'<td{span}>{escape(text)}</td>' for text in row)}</tr>"
        html += "</table>"
    return html


def csv_of(*parts):
    file = io.StringIO()
    for header, rows, title in parts:
        csv.writer(file).writerows([*([[title]] if title else []), *header, *rows, []])
    return file.getvalue().encode()


def workbook_of(*parts):
    """A sheet for each part, named by its title. Amounts are numbers in a currency's format."""
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for header, rows, title in parts:
        sheet = book.create_sheet(title[:31] or None)
        for row in (*header, *rows):
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if str(cell.value).startswith("£")):
            cell.value, cell.number_format = int(cell.value.strip("£*").replace(",", "")), '"£"#,##0'
    book.save(file)
    return file.getvalue()


def _spans(header):
    """In the upper of two rows of headings, one that is followed by a blank covers that column too."""
    upper = header[0] if len(header) > 1 else []
    return [(at, at + 1) for at in range(len(upper) - 1) if upper[at] and not upper[at + 1] and header[1][at + 1]]


def random_schedule(seed):
    """A file, a description of it, and the courses to look up, each with its international fee for a year or None."""
    chance = random.Random(seed)
    courses = [
        {"award": award, "subject": subject, "code": f"0{61000 + 37 * at}K", "fee": 15_000 + 110 * at}
        for at, (subject, award) in enumerate((one, other) for one in SUBJECTS for other in ("MSc", "PGDip"))
    ]
    for course in courses:
        course |= {"is_closed": chance.random() < 0.1, "mark": chance.choice(["", "", "", "*", " †"])}
    shown = [course for course in courses if chance.random() < 0.85]
    naming, pricing = chance.choice(list(_NAMINGS)), chance.choice(list(_PRICINGS))
    has_sections = chance.random() < 0.5
    parts = []
    for title, header, prices in _PRICINGS[pricing]:
        names, name_cells = _NAMINGS[naming]
        rows = []
        for at, course in enumerate(shown):
            rows += [[f"Faculty of {['Arts', 'Science', 'Law'][at // 12]}"]] * (has_sections and at % 12 == 0)
            abroad = "N/A" if course["is_closed"] else f"£{course['fee']:,}"
            rows += [[*name_cells(course), *cells] for cells in prices(course["fee"], abroad)]
        lead = [names] + [[""] * len(names)] * (len(header) - 1)
        parts.append(Part([[*left, *right] for left, right in zip(lead, header, strict=True)], rows, title))
    look = Look(
        chance.choice(["grid", "rows", "zebra", "none"]),
        chance.choice(["TOP", "MIDDLE", "BOTTOM"]),
        chance.randrange(3),
        chance.randrange(3),
        chance.choice([1, 3, 5]),
        chance.random() < 0.5,
        chance.choice([170, 220]),
    )
    formats = {
        "pdf": lambda: pdf_of(*parts, look=look),
        "html": lambda: html_of(*parts, heading=chance.choice(["th", "td"])),
        "csv": lambda: csv_of(*parts),
        "xlsx": lambda: workbook_of(*parts),
    }
    kind = chance.choice(["pdf"] * 5 + list(formats))
    fees = {
        f"{course['award']} {course['subject']}": course["fee"] if course in shown and not course["is_closed"] else None
        for course in courses
    }
    return formats[kind](), f"{kind}, {naming}, {pricing}, {look if kind == 'pdf' else ''}", fees


_NAMINGS = {
    "award first": (["Programme"], lambda each: [f"{each['award']} {each['subject']}{each['mark']}"]),
    "award last": (["Course title"], lambda each: [f"{each['subject']} ({each['award']}){each['mark']}"]),
    "award column": (["Subject", "Award"], lambda each: [each["subject"] + each["mark"], each["award"]]),
    "code column": (["CRICOS code", "Course"], lambda each: [each["code"], f"{each['award']} {each['subject']}"]),
    "code in name": (["Course"], lambda each: [f"{each['code']} {each['award']} {each['subject']}"]),
}
_PRICINGS = {
    "audiences": [("", [["Home", "Overseas"]], lambda fee, abroad: [["£9,250", abroad]])],
    "periods": [
        (
            "International fees",
            [["Credit points", "Fee per unit", "Indicative annual fee", "Total course fee", "Deposit"]],
            lambda fee, abroad: [["180", f"£{fee // 8:,}", abroad, f"£{fee * 2:,}", "£2,000"]],
        )
    ],
    "stacked modes": [
        (
            "",
            [["UK", "", "International", ""], ["Full-time", "Part-time"] * 2],
            lambda fee, abroad: [["£9,250", "£4,625", abroad, f"£{fee // 2:,}"]],
        )
    ],
    "stacked periods": [
        (
            "Tuition fees",
            [["Annual fee", "", "Total fee", ""], ["Domestic", "International"] * 2],
            lambda fee, abroad: [["£9,250", abroad, "£18,500", f"£{fee * 2:,}"]],
        )
    ],
    "mode rows": [
        (
            "",
            [["Mode", "UK fee", "International fee"]],
            lambda fee, abroad: [["FT", "£9,250", abroad], ["PT", "£4,625", f"£{fee // 2:,}"]],
        )
    ],
    "two tables": [
        ("Domestic students", [["Duration", "Annual fee"]], lambda fee, abroad: [["2 years", "£9,250"]]),
        ("International students", [["Duration", "Annual fee"]], lambda fee, abroad: [["2 years", abroad]]),
    ],
}
