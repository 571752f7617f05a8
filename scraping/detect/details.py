"""Finds the facts on a sample of the courses' own pages."""

from collections.abc import Collection, Sequence

from scraping.config.schema import Detail, FieldLocators, Locator
from scraping.detect.draft import SourceDraft
from scraping.detect.lists.evidence import sample
from scraping.detect.sample import SiteSample
from scraping.errors import ScrapeError
from scraping.extract.facts.course_page import CoursePage
from scraping.extract.facts.labels import label_key, without_year
from scraping.extract.headings import check_page
from scraping.extract.values import FACTS
from scraping.extract.vocabulary import share
from scraping.page.schema_org import course_facts
from scraping.web.addresses import host_of
from scraping.web.page import Page

SAMPLED = 4
MOST_FAILURES = 2


def sample_pages(draft: SourceDraft, links: Sequence[str], site: SiteSample) -> list[Page]:
    """Gives up early on a site whose pages fail."""
    on_site = [link for link in dict.fromkeys(links) if site.is_on_site(link)]
    if links and not on_site:
        draft.warnings.append(
            f"the courses' pages are on another site, {host_of(links[0])}, and were not read. "
            "To read facts there, add it to `hosts` and add `detail`."
        )
    pages: list[Page] = []
    failures: list[ScrapeError] = []
    for link in sample(on_site, SAMPLED):
        try:
            check_page(page := site.get(link))
            pages.append(page)
        except ScrapeError as failure:
            failures.append(failure)
        if len(failures) == MOST_FAILURES:
            break
    if failures and not pages:
        draft.warnings.append(f"no course's page could be read for its facts: {failures[0]}.")
    return pages


def add_details(draft: SourceDraft, pages: Sequence[Page], known: Collection[str], name: Locator | None = None) -> None:
    """Only for facts that the list lacks, since detail pages make a run many times longer."""
    courses = [CoursePage(page.html) for page in pages]
    stated = [next(iter(course_facts(page.html)), {}) for page in pages]
    fields = {"name": name} if name else {}
    from_schema = []
    for field in FACTS:
        if field in known:
            continue
        is_in_schema = share(bool, [field in course for course in stated]) >= 0.5
        # A schema.org price is usually one audience's, and does not say whose.
        found = [] if is_in_schema and field != "fee" else [course.find(field) for course in courses]
        if any(found):
            fields[field] = _plainest_locator(field, courses, found)
            draft.examples[field] = next(filter(None, found))
        elif is_in_schema:
            from_schema.append(field)
    if fields or from_schema:
        comment = f"Read from each course's own page, as on the {len(pages)} that were tried."
        if any(locator.find for locator in fields.values()):
            comment += " `find` reads a fact wherever the page states it."
        if from_schema:
            comment += f" Its schema.org data gives {', '.join(from_schema)}."
        draft.set("detail", Detail(fields=FieldLocators(**fields)), comment)


def _plainest_locator(field: str, courses: Sequence[CoursePage], found: Sequence[str]) -> Locator:
    """The site's own labels, if they read just what was found. Never for fees: another page may add an audience."""
    fitting = (label for course in courses for label, value in course.labelled_as(field) if value in found)
    labels = tuple({label_key(label): without_year(label) for label in fitting}.values())
    if field != "fee" and labels and [course.labelled(labels) for course in courses] == found:
        return Locator(label=labels)
    return Locator.model_validate({"find": field})
