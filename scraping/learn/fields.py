"""Learns a source's fields, on its list and on a sample of its courses' pages."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matching.fields.field import Field
from matching.model.learning import FieldReport, SampledCourse
from scraping.config.schema import Detail, FieldLocators, Locator
from scraping.config.source import SCHEMA_ORG, Source
from scraping.errors import ScrapeError
from scraping.extract.agreement import Agreement, Fit, compare
from scraping.extract.choices import Choice, Ranking, Sample, rank
from scraping.extract.locators import Row, read_options
from scraping.learn.known import KnownCourses
from scraping.learn.sampling import CoursePlace, ListSample

LIST_IS_ENOUGH = 0.9
WHOLE_PAGE = "html"
"""As `detail.item` it reads each page whole, and schema.org data adds nothing."""
COURSES_SHOWN = 3


class LearntFields(NamedTuple):
    source: Source
    reports: list[FieldReport]
    doubts: list[str]
    courses: list[SampledCourse]
    on_list: dict[str, Ranking]
    """The fields that are best read from the list's items, with their choices."""
    on_pages: dict[str, Ranking]


def learn_fields(
    source: Source, listed: ListSample, known: KnownCourses, get_pages: Callable[[], list[CoursePlace]]
) -> LearntFields:
    """The source's own ways of reading are kept where they agree, and where nothing is known to compare."""
    detail = source.detail or Detail()
    on_list, on_pages = source.fields.given(), detail.fields.given()
    wanted = [field for field in known.fields if not _is_constant(on_pages.get(field.name) or on_list.get(field.name))]
    from_list = {field.name: _on_list(field, source, listed, known, on_list.pop(field.name, None)) for field in wanted}
    lacking = [field for field in wanted if _share(from_list[field.name]) < LIST_IS_ENOUGH]
    pages = get_pages() if lacking or source.names_on_detail_pages else []
    # The source's own rows of options are kept while the pages still have them.
    options = [place._replace(scope=item) for place in pages for item in _own_items(place, detail)]
    detail = detail if options else detail.model_copy(update={"item": None if pages else detail.item})

    from_pages = {}
    for field in wanted:
        present = on_pages.pop(field.name, None)
        if field in lacking and pages:
            ranking = rank(field, _samples(field, options or pages, known), present)
            if _is_better(ranking, from_list[field.name]):
                from_pages[field.name] = ranking
                del from_list[field.name]
    for rankings, section in ((from_list, on_list), (from_pages, on_pages)):
        section |= {name: each.best.locator for name, each in rankings.items() if each.best and each.best.locator}

    if not options and on_pages and _would_be_filled_in(pages, wanted):
        detail = detail.model_copy(update={"item": WHOLE_PAGE})
    if not options and _keeps_options_together(pages, on_pages, known):
        on_pages = {
            name: way.model_copy(update={"join": "; "}) if way.is_plain_fact else way for name, way in on_pages.items()
        }
    is_needed = bool(on_pages or source.names_on_detail_pages)
    changes: dict[str, Any] = {
        "fields": FieldLocators(**on_list),
        "detail": detail.model_copy(update={"fields": FieldLocators(**on_pages)}) if is_needed else None,
    }
    source = source.model_copy(update=changes)
    rankings = from_list | from_pages
    doubts = [f"{field.noun}: {each.doubt}." for field in wanted if (each := rankings[field.name]).best and each.doubt]
    reports = [_report(field, rankings[field.name]) for field in wanted]
    return LearntFields(source, reports, doubts, _sampled(source, listed, pages, known), from_list, from_pages)


def _samples(field: Field, places: Sequence[CoursePlace], known: KnownCourses) -> list[Sample]:
    return [
        Sample(known.name_of(each.course), each.scope, known.values(each.course, field))
        for each in places
        if each.course
    ]


def _is_constant(locator: Locator | None) -> bool:
    """Someone wrote it into the source, since the site does not state it."""
    return locator is not None and all(leaf.value for leaf in locator.leaves())


def _own_items(page: CoursePlace, detail: Detail) -> list[Any]:
    try:
        return page.scope.items(detail.item) if detail.item and detail.item != WHOLE_PAGE else []
    except ScrapeError:
        return []


def _on_list(field: Field, source: Source, listed: ListSample, known: KnownCourses, present: Locator | None) -> Ranking:
    if source.kind in ("html", "json") and source.item != SCHEMA_ORG:
        samples = _samples(field, listed.items, known)
        is_comparable = any(sample.known for sample in samples)
        return rank(field, samples, present) if is_comparable else Ranking(doubt="the list does not give it")
    # A sheet's columns and schema.org data are read without locators, so they can only be compared.
    rows = [(known.values(course, field), row) for course, row in listed.rows.items()]
    agreement = Agreement.of([compare(field, values, row.get(field.name, "")) for values, row in rows if values])
    if agreement.count(Fit.BLANK) == len(agreement.readings):
        return Ranking(doubt="the list does not give it")
    doubt = f"the list's own data gives it, but agrees with only {agreement.fitting} of {len(agreement.readings)}"
    return Ranking((Choice(None, (), agreement),), True, "" if agreement.is_supported else doubt)


def _share(ranking: Ranking) -> float:
    """Of the courses that its best choice fits."""
    agreement = ranking.best.agreement if ranking.best else None
    return agreement.fitting / len(agreement.readings) if agreement and agreement.readings else 0


def _is_better(on_page: Ranking, on_list: Ranking) -> bool:
    """The courses' pages make a run many times longer, so they must do clearly better than the list."""
    if on_list.best:
        return _share(on_page) > _share(on_list) + 0.1
    fitting = [sum(choice.agreement.fitting for choice in each.choices[:1]) for each in (on_page, on_list)]
    return on_page.is_sure or fitting[0] >= fitting[1]


def _would_be_filled_in(pages: Sequence[CoursePlace], wanted: Sequence[Field]) -> bool:
    """Where a field is blank or left out, schema.org data would fill it in, perhaps with another audience's fee."""
    names = {field.name for field in wanted}
    stated = (row for page in pages if not page.scope.is_json for row in page.scope.stated_courses(every_one=False))
    return any(not names.isdisjoint(row) for row in stated)


def _keeps_options_together(pages: Sequence[CoursePlace], locators: dict[str, Locator], known: KnownCourses) -> bool:
    """Whether the team has one listing for a course that its page offers in several ways."""
    parted = [page for page in pages if page.course and len(_rows_on(page, None, locators)) > 1]
    return 2 * sum(known.count_listings(page.course) == 1 for page in parted) > len(parted)


def _rows_on(page: CoursePlace, item: str | None, locators: dict[str, Locator]) -> list[Row]:
    try:
        return read_options(page.scope.items(item) if item else [page.scope], locators)
    except ScrapeError:
        return []


def _report(field: Field, ranking: Ranking) -> FieldReport:
    if not ranking.best:
        return FieldReport(field.name, field.noun, left_out=ranking.doubt)
    agreement = ranking.best.agreement
    counts = len(agreement.readings), agreement.count(Fit.SAME), agreement.count(Fit.LATER)
    return FieldReport(field.name, field.noun, *counts, agreement.example[:80])


def _sampled(
    source: Source, listed: ListSample, pages: Sequence[CoursePlace], known: KnownCourses
) -> list[SampledCourse]:
    """A few courses for a person to compare, those that differ first."""
    courses = []
    for place in (each for each in pages or listed.items if each.course):
        rows: list[Row] = [listed.read(place.course, source)]
        if pages and source.detail:
            rows = [rows[0] | row for row in _rows_on(place, source.detail.item, source.detail.fields.given())] or rows
        values = {field.name: known.values(place.course, field) for field in known.fields}
        before = {name: "; ".join(wordings)[:200] for name, wordings in values.items()}
        after = {name: "; ".join(dict.fromkeys(row.get(name, "") for row in rows))[:200] for name in before}
        differing = tuple(
            field.name
            for field in known.fields
            if before[field.name] and compare(field, values[field.name], after[field.name]).fit is not Fit.SAME
        )
        courses.append(SampledCourse(rows[0].get("name", ""), rows[0].get("url", ""), before, after, differing))
    return sorted(courses, key=lambda course: -len(course.differing))[:COURSES_SHOWN]
