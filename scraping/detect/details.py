"""Finds the facts on a sample of the courses' own pages."""

from collections.abc import Collection, Sequence

from scraping.config.schema import Detail, FieldLocators, Locator
from scraping.detect.draft import SourceDraft
from scraping.detect.lists.evidence import sample
from scraping.detect.sample import SiteSample
from scraping.errors import ScrapeError
from scraping.extract.choices import Sample, rank
from scraping.extract.headings import check_page
from scraping.extract.locators import Scope
from scraping.extract.topics import sought_fields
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
    scopes = [Scope(page.html, False, page.base_url, fields=draft.fields) for page in pages]
    samples = [Sample(scope.facts.title or scope.base_url, scope) for scope in scopes]
    stated = [next(iter(course_facts(page.html)), {}) for page in pages]
    fields = {"name": name} if name else {}
    from_schema = []
    for field in sought_fields(draft.fields):
        if field.name in known:
            continue
        is_in_schema = share(bool, [field.name in course for course in stated]) >= 0.5
        # A schema.org price is usually one audience's, and does not say whose.
        if is_in_schema and field.name != "fee":
            from_schema.append(field.name)
            continue
        ranking = draft.rankings[field.name] = rank(field, samples)
        if ranking.best and ranking.best.locator:
            fields[field.name] = ranking.best.locator
            draft.examples[field.name] = ranking.best.examples[0].value
        elif is_in_schema:
            from_schema.append(field.name)
        elif ranking.doubt:
            draft.warnings.append(f"{field.noun} is left out, because {ranking.doubt}.")
    if fields or from_schema:
        comment = f"Read from each course's own page, as on the {len(pages)} that were tried."
        if any(locator.find for locator in fields.values()):
            comment += " `find` reads a fact wherever the page states it."
        if from_schema:
            comment += f" Its schema.org data gives {', '.join(from_schema)}."
        draft.set("detail", Detail(fields=FieldLocators(**fields)), comment)
