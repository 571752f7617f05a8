"""Seeded listings for the benchmarks: a catalogue, and a site that has drifted from it."""

import csv
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

Columns = dict[str, list[str]]

FIELDS = ("id", "source", "name", "url", "intake", "campus", "study_mode", "duration", "fee")
LISTINGS_PER_SOURCE = 375
_AWARDS = ("BA", "BSc", "BEng", "MA", "MSc", "MRes", "LLM", "PGDip")
_ANGLES = """Advanced Applied Clinical Comparative Computational Contemporary Creative Digital Environmental European
    Experimental Financial Forensic Global Human Industrial International Marine Medical Molecular Public Rural Social
    Strategic Sustainable Theoretical Urban""".split()  # noqa: SIM905
_SUBJECTS = """Accounting Anthropology Archaeology Architecture Biology Business Chemistry Computing Criminology Design
    Drama Ecology Economics Education Engineering Finance Genetics Geography Geology Health History Journalism Law
    Linguistics Literature Logistics Management Marketing Mathematics Media Music Neuroscience Nursing Nutrition
    Pharmacology Philosophy Physics Planning Politics Psychology Robotics Sociology Statistics Tourism
    Translation""".split()  # noqa: SIM905
_ENDINGS = ("", "", "", "", " with Placement", " with a Year Abroad", " (Online)")
_INTAKES = ("September 2031", "January 2032", "May 2032")
_CAMPUSES = ("City", "Riverside", "North Park", "Harbour")


def listings(size: int, *, seed: int = 1, per_source: int = LISTINGS_PER_SOURCE) -> tuple[Columns, Columns]:
    """About `size` listings a side, site first, each side shuffled.

    The site moves the award to the end of half its names. Of its listings 2% are new, 1% add "(Hons)", 5% have
    another fee and 5% leave out the campus; 2% of the catalogue's have gone.
    """
    rng = random.Random(seed)
    site, catalogue = [], []
    for row in _rows(round(size * 1.02), per_source, rng):
        source, name, url, intake, campus, mode, duration, fee = row
        fate = rng.random()
        if not 0.02 <= fate < 0.04:
            catalogue.append(row)
        award, subject = name.split(" ", 1)
        name = f"{award} (Hons) {subject}" if fate > 0.99 else f"{subject} {award}" if len(name) % 2 else name
        fee = f"£{rng.randrange(90, 400) * 100:,}" if rng.random() < 0.05 else fee
        if fate >= 0.02:
            site.append((source, name, url, intake, "" if rng.random() < 0.05 else campus, mode, duration, fee))
    return _columns(site, "s", rng), _columns(catalogue, "c", rng)


def strangers(size: int, *, seed: int = 1) -> tuple[Columns, Columns]:
    """One source in which nothing matches: every name is distinct, and all are made of the same few words."""
    rng = random.Random(seed)
    rows = list({row[1]: row for row in _rows(6 * size, 6 * size, rng)}.values())
    site = [(source, f"{name} Studies", f"{url}-studies", *rest) for source, name, url, *rest in rows[size : 2 * size]]
    return _columns(site, "s", rng), _columns(rows[:size], "c", rng)


def with_single_findings(size: int, source: str) -> tuple[Columns, Columns]:
    """One source whose fee rises make one group, so that its thread has room for cards of one listing each."""
    rng = random.Random(3)
    rows = [(source, *row[1:]) for row in _rows(size, size, rng)]
    catalogue, site = list(rows), []
    for number, (*start, campus, mode, duration, fee) in enumerate(rows):
        risen = f"£{int(fee[1:].replace(',', '')) * 103 // 100:,}" if number % 10 == 0 else fee
        site.append((*start, campus, mode, duration, risen))
    for number, subject in enumerate(_SUBJECTS[:8]):
        details, link = rows[0][3:], f"https://www.{source}.example/{number}"
        site.append((source, f"PhD {subject}", f"{link}/new", *details))
        catalogue.append((source, f"HND {_ANGLES[number]} Welding", f"{link}/gone", *details))
    return _columns(site, "s", rng), _columns(catalogue, "c", rng)


def write_csv(columns: Mapping[str, Sequence[str]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def _rows(count: int, per_source: int, rng: random.Random) -> Iterator[tuple[str, ...]]:
    """Courses have one to three intakes, and a source has each course once."""
    made, seen = 0, set()
    while made < count:
        source = f"university-{made // per_source}"
        subject = " and ".join(sorted(rng.sample(_SUBJECTS, rng.choice((1, 2, 2)))))
        name = f"{rng.choice(_AWARDS)} {rng.choice(_ANGLES)} {subject}{rng.choice(_ENDINGS)}"
        if (source, name) in seen:
            continue
        seen.add((source, name))
        url = f"https://www.{source}.example/courses/{name.lower().replace(' ', '-')}"
        mode, years = rng.choice(("Full-time", "Part-time")), rng.randint(1, 4)
        details = (
            rng.choice(_CAMPUSES),
            mode,
            f"{years} year{'s' if years > 1 else ''}",
            f"£{rng.randrange(90, 400) * 100:,}",
        )
        for intake in rng.sample(_INTAKES, min(rng.choice((1, 1, 2, 3)), count - made)):
            made += 1
            yield source, name, url, intake, *details


def _columns(rows: list[tuple[str, ...]], prefix: str, rng: random.Random) -> Columns:
    """Every cell is its own string, as it is when read from a file or a database."""
    rng.shuffle(rows)
    cells = ("\n".join(column).split("\n") for column in zip(*rows, strict=True))
    return dict(zip(FIELDS, ([f"{prefix}{at}" for at in range(len(rows))], *cells), strict=True))
