"""Northfield, a made-up university: its website on loopback, and a catalogue that has fallen behind it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.settings import Settings
from bot.wiring import open_context
from bot.workflow.catalogue.importing import import_sheet
from bot.workflow.context import Context
from bot.workflow.decisions.batches import Reviewer
from bot.workflow.sources.stored import read_one_source, save_source
from scraping.sheets.options import SheetOptions
from scraping.sheets.reader import read_listings
from storage.connection import throwaway_database

NAME = "northfield"
PAGE_SIZE = 8
FIELDS = "deadline: {kind: date, label: Application deadline}\n"
SOURCE = """\
name: northfield
url: {url}/postgraduate/1
delay: 0
item: li.course
fields:
  name: h3
  intake: .start
  fee: .fee
  deadline: .deadline
next: a.next::attr(href)
lookups:
  - url: {url}/fees
    fields: [fee]
"""
# (the site's name, the catalogue's name, the site's fee, the catalogue's fee)
COURSES = (
    ("MSc Data Science (Full Time)", "Data Science MSc - Full Time", "£18,500", "£18,000"),
    ("MSc Marine Robotics", "", "£21,000", ""),
    ("", "MA Medieval Studies", "", "£15,500"),
    ("MSc Cyber Security and Resilience", "MSc Cyber Security & Resiliance", "£19,250", "£19,250"),
    ("MSc Finance", "Finance MSc", "£22,000", "22000"),
    ("Master of Science in Economics", "M.Sc. Economics", "£19,000", "£19,000"),
    ("MA Film & Television", "Film and Television MA", "See website", "£16,000"),
    ("LLM International Law", "International Law (LLM)", "£17,950", "£17,500"),
    ("MBA", "MBA", "£0", "£29,000"),
    ("MSc Public Health", "MSc Public Health", "£18,000", "£18,000"),
    ("MA Creative Writing", "MA Creative Writing", "£16,250", "£15,500"),
    ("MSc Renewable Energy", "MSc Renewable Energy", "£21,700", "£20,500"),
    *(
        (f"{name} | Northfield Online", name, "£9,800", "£9,800")
        for name in ("MA Education", "MSc Psychology", "MSc Logistics", "MA Translation", "MSc Nutrition", "MA History")
    ),
)
TABLED = {"LLM International Law": "International Law (LLM)*", "MSc Finance": "Finance (MSc)"}
"""These courses' fees are not on the list, but in a table of their own, under these names."""
USUAL_DEADLINE = "30 June"
MOVED_DEADLINES = {"MSc Public Health": "31 July"}
VISITOR = Reviewer("demo")


@contextmanager
def open_demo(settings: Settings) -> Iterator[tuple[Settings, Context, str]]:
    """The university's source and catalogue in a throwaway database, and the address of its site."""
    year = datetime.now(UTC).year + 1
    with TemporaryDirectory(prefix="intake-demo-") as folder, website(year) as address:
        # Whatever the settings say, the demo never touches a real catalogue.
        own = {"data_dir": Path(folder), "fields": Path(folder, "fields.yml"), "allow_hosts": ("127.0.0.1",)}
        settings = settings.model_copy(update=own | {"catalogue": None, "catalogue_uri": None, "proxy": None})
        Path(folder, "fields.yml").write_text(FIELDS)
        with open_context(settings, throwaway_database(settings.uri, Path(folder))) as context:
            save_source(context, read_one_source(SOURCE.format(url=address), context.fields), VISITOR.id)
            sheet = read_listings(catalogue_sheet(year), SheetOptions(fields=context.fields))
            import_sheet(context, sheet, NAME, VISITOR)
            yield settings, context, address


def catalogue_sheet(year: int) -> bytes:
    rows = (f'"{name}",September {year},"{fee}",{USUAL_DEADLINE} {year}' for _, name, _, fee in COURSES if name)
    return "\n".join(["name,intake,fee,deadline", *rows]).encode()


@contextmanager
def website(year: int) -> Iterator[str]:
    """Serves the site, and yields its address."""
    items = [
        f'<li class="course"><h3>{escape(name)}</h3><p class="start">Sept {year}</p>'
        f'<p class="fee">{"See our fees table" if name in TABLED else fee}</p>'
        f'<p class="deadline">Apply by {MOVED_DEADLINES.get(name, USUAL_DEADLINE)} {year}</p></li>'
        for name, _, fee, _ in COURSES
        if name
    ]
    rows = (f"<tr><td>{TABLED[name]}<td>{fee}" for name, _, fee, _ in COURSES if name in TABLED)
    pages = {"/fees": f"<title>Fees</title><table><tr><th>Course<th>Tuition fee{''.join(rows)}</table>"}
    for number, start in enumerate(range(0, len(items), PAGE_SIZE), 1):
        onward = f'<a class="next" href="{number + 1}">Next</a>' if start + PAGE_SIZE < len(items) else ""
        pages[f"/postgraduate/{number}"] = (
            f"<title>Northfield</title><ul>{''.join(items[start : start + PAGE_SIZE])}</ul>{onward}"
        )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
