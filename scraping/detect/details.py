"""Finds the facts on a sample of the courses' own pages."""

from collections.abc import Collection, Sequence

from matching.text import fold, says_nothing
from scraping.config.schema import FieldLocators, Locator
from scraping.config.sections import Detail
from scraping.detect.draft import SourceDraft
from scraping.detect.lists.evidence import sample
from scraping.detect.lists.html_columns import is_label
from scraping.detect.sample import SiteSample
from scraping.errors import ScrapeError
from scraping.extract import vocabulary as words
from scraping.extract.facts import label_key, labelled_fact, labelled_facts
from scraping.extract.headings import check_page
from scraping.extract.schema_org import course_facts
from scraping.extract.values import FACTS, could_be
from scraping.extract.vocabulary import has_word, plain, share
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
    missing = [field for field in FACTS if field not in known]
    stated = [next(iter(course_facts(page.html)), {}) for page in pages]
    from_schema = [field for field in missing if share(lambda course: field in course, stated) >= 0.5]  # noqa: B023
    fields = {"name": name} if name else {}
    for field in missing:
        if field not in from_schema and (value := _labelled(field, pages, draft)):
            fields[field] = value
    if fields or from_schema:
        comment = f"Read from each course's own page, as on the {len(pages)} that were tried."
        if from_schema:
            comment += f" Its schema.org data gives {', '.join(from_schema)}."
        draft.set("detail", Detail(fields=FieldLocators(**fields)), comment)


def labels_of(field: str, page: Page) -> list[str]:
    """The page's labels for a field that have a fitting value under them."""
    found = labelled_facts(page.html, lambda key: _is_label_of(field, key))
    return [label for label, value in found if could_be(field, value)]


def _is_label_of(field: str, key: str) -> bool:
    return key.count(" ") < 5 and has_word(words.FIELD_WORDS[field], key) and is_label(key)


def _labelled(field: str, pages: Sequence[Page], draft: SourceDraft) -> Locator | None:
    """A label that misreads on any page is dropped."""
    spellings = {label_key(label): _without_year(label) for page in pages for label in labels_of(field, page)}
    readings = {label: [labelled_fact(page.html, [label]) for page in pages] for label in spellings.values()}
    sound = [
        label
        for label, values in readings.items()
        if all(could_be(field, value) for value in values if not says_nothing(fold(value)))
    ]
    values = [next(filter(None, (readings[label][at] for label in sound)), "") for at in range(len(pages))]
    if share(bool, values) < 0.5:
        return None
    draft.examples[field] = next(filter(None, values))
    by_audience = [label for label in sound if field == "fee" and has_word(words.AUDIENCE, label)]
    if by_audience:
        parts = tuple(Locator(label=(label,), template=f"{label}: {{}}") for label in by_audience)
        draft.examples[field] = "; ".join(f"{label}: {next(filter(None, readings[label]))}" for label in by_audience)
        return Locator(parts=parts, join="; ") if len(parts) > 1 else parts[0]
    return Locator(label=tuple(sound))


def _without_year(label: str) -> str:
    """Labels match whatever their year, and the file should not look as if it will expire."""
    kept = " ".join(word for word in label.split() if label_key(word))
    return kept if label_key(kept) == label_key(label) and plain(kept) else label
