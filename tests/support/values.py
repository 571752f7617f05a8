"""Comparing two small sheets with the `intake` command, to see what reviewers would be asked."""

import csv
import io
import json
from typing import NamedTuple

SUBJECTS = ("Optics", "Botany", "Logic", "Ethics", "Acoustics", "Zoology")


class Asked(NamedTuple):
    """One card, with the names of its courses."""

    title: str
    caution: str
    names: list


def sheet(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def steady(**values):
    """Courses that set what is usual for the source."""
    return [{"name": f"MSc {subject}", **values} for subject in SUBJECTS]


def cards_for(terminal, site, catalogue, declared=""):
    terminal.write("site.csv", sheet(site))
    terminal.write("catalogue.csv", sheet(catalogue))
    env = {"INTAKE_FIELDS": str(terminal.write("fields.yml", declared))} if declared else {}
    report = json.loads(terminal.intake("compare", "site.csv", "catalogue.csv", "--json", **env).out)
    return [
        Asked(card["title"], card["caution"] or "", [report["results"][at]["name"] for at in card["results"]])
        for card in report["cards"]
    ]
