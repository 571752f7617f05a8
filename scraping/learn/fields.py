"""Learns a source's fields, on its list and on a sample of its courses' pages."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matching.fields.field import Field
from matching.model.learning import FieldReport, SampledCourse
from scraping.config.schema import Detail, FieldLocators, Locator
from scraping.config.source import SCHEMA_ORG, Source
from scraping.extract.locators import Row
from scraping.learn.agreement import Agreement, Fit, compare
from scraping.learn.choice import ChosenLocator, NoChoice, choose
from scraping.learn.example import Example
from scraping.learn.known import KnownCourses
from scraping.learn.options import learn_options, rows_on
from scraping.learn.sampling import ListSample

LIST_IS_ENOUGH = 0.9
WHOLE_PAGE = "html"
"""As `detail.item` it makes each page one listing, to which schema.org data adds nothing."""
COURSES_SHOWN = 3


class LearntFields(NamedTuple):
    source: Source
    reports: list[FieldReport]
    doubts: list[str]
    courses: list[SampledCourse]


def learn_fields(
    source: Source, listed: ListSample, known: KnownCourses, get_pages: Callable[[], list[Example]]
) -> LearntFields:
    """The source's own ways of reading are kept where they agree, and where nothing is known to compare."""
    detail = source.detail or Detail()
    on_list, on_pages = source.fields.given(), detail.fields.given()
    wanted = [field for field in known.fields if not _is_constant(on_pages.get(field.name) or on_list.get(field.name))]
    from_list = {field.name: _on_list(field, source, listed, known, on_list.pop(field.name, None)) for field in wanted}
    lacking = [field for field in wanted if _share(from_list[field.name]) < LIST_IS_ENOUGH]
    pages = get_pages() if lacking or source.names_on_detail_pages else []
    options = learn_options(detail, lacking, pages)
    if options:
        detail, on_pages = options.detail, options.detail.fields.given()

    choices: dict[str, ChosenLocator | NoChoice] = {}
    for field in wanted:
        present = on_pages.pop(field.name, None)
        choice, section = from_list[field.name], on_list
        if options and field.name in options.choices:
            choice, section = options.choices[field.name], on_pages
        elif field in lacking and pages and not options:
            on_page = choose(field, pages, [present] if present else [])
            if _is_better(on_page, choice):
                choice, section = on_page, on_pages
        choices[field.name] = choice
        if isinstance(choice, ChosenLocator) and choice.locator:
            section[field.name] = choice.locator

    if not options:
        detail = _plain_detail(detail, on_pages, pages, wanted)
    is_needed = bool(on_pages or options or source.names_on_detail_pages)
    changes: dict[str, Any] = {
        "fields": FieldLocators(**on_list),
        "detail": detail.model_copy(update={"fields": FieldLocators(**on_pages)}) if is_needed else None,
    }
    source = source.model_copy(update=changes)
    doubts = [
        f"{field.noun}: {choice.doubt}."
        for field in wanted
        if isinstance(choice := choices[field.name], ChosenLocator) and choice.doubt
    ]
    reports = [_report(field, choices[field.name]) for field in wanted]
    return LearntFields(source, reports, doubts, _sampled(source, listed, pages, known))


def _is_constant(locator: Locator | None) -> bool:
    """Someone wrote it into the source, since the site does not state it."""
    return locator is not None and all(leaf.value for leaf in locator.leaves())


def _on_list(
    field: Field, source: Source, listed: ListSample, known: KnownCourses, present: Locator | None
) -> ChosenLocator | NoChoice:
    if source.kind in ("html", "json") and source.item != SCHEMA_ORG:
        return choose(field, listed.items, [present] if present else [])
    # A sheet's columns and schema.org data are read without selectors, so they can only be compared.
    rows = [(known.values(course, field), row) for course, row in listed.rows.items()]
    agreement = Agreement.of([compare(field, values, row.get(field.name, "")) for values, row in rows if values])
    if agreement.count(Fit.BLANK) == len(agreement.readings):
        return NoChoice("the list does not give it")
    doubt = f"the list's own data gives it, but agrees with only {agreement.fitting} of {len(agreement.readings)}"
    return ChosenLocator(None, agreement, "" if agreement.is_supported else doubt)


def _share(choice: ChosenLocator | NoChoice) -> float:
    return choice.agreement.fitting / len(choice.agreement.readings) if isinstance(choice, ChosenLocator) else 0


def _is_better(on_page: ChosenLocator | NoChoice, on_list: ChosenLocator | NoChoice) -> bool:
    """The courses' pages make a run many times longer, so they must do clearly better than the list."""
    if isinstance(on_list, NoChoice):
        return isinstance(on_page, ChosenLocator) or on_page.fitting >= on_list.fitting
    return _share(on_page) > _share(on_list) + 0.1


def _plain_detail(
    detail: Detail, on_pages: dict[str, Locator], pages: Sequence[Example], wanted: Sequence[Field]
) -> Detail:
    """Where a field is blank or left out, schema.org data would fill it in, perhaps with another audience's fee."""
    names = {field.name for field in wanted}
    stated = (row for page in pages if not page.scope.is_json for row in page.scope.stated_courses(every_one=False))
    if on_pages and any(not names.isdisjoint(row) for row in stated):
        return detail.model_copy(update={"item": WHOLE_PAGE})
    return detail.model_copy(update={"item": None}) if pages else detail


def _report(field: Field, choice: ChosenLocator | NoChoice) -> FieldReport:
    if isinstance(choice, NoChoice):
        return FieldReport(field.name, field.noun, left_out=choice.reason)
    agreement = choice.agreement
    counts = len(agreement.readings), agreement.count(Fit.SAME), agreement.count(Fit.LATER)
    return FieldReport(field.name, field.noun, *counts, agreement.example[:80])


def _sampled(source: Source, listed: ListSample, pages: Sequence[Example], known: KnownCourses) -> list[SampledCourse]:
    """A few courses for a person to compare, those that differ first."""
    courses = []
    for example in (each for each in pages or listed.items if each.course):
        rows: list[Row] = [listed.read(example.course, source)]
        if pages and source.detail:
            rows = [rows[0] | row for row in rows_on(example, source.detail)] or rows
        before = {field.name: "; ".join(example.wordings(field))[:200] for field in known.fields}
        after = {name: "; ".join(dict.fromkeys(row.get(name, "") for row in rows))[:200] for name in before}
        differing = tuple(
            field.name
            for field in known.fields
            if before[field.name] and example.compare(field, after[field.name]).fit is not Fit.SAME
        )
        courses.append(SampledCourse(rows[0].get("name", ""), rows[0].get("url", ""), before, after, differing))
    return sorted(courses, key=lambda course: -len(course.differing))[:COURSES_SHOWN]
