"""Proves a draft by running it: a scrape of its sampled pages is reconciled with the known listings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from matching.fields.field import Field
from matching.model.finding import Finding, FindingKind
from matching.model.learning import WELL, FieldReport, Learnt, SampledCourse, Trial
from matching.model.listing import Listing
from matching.model.memory import NO_MEMORY
from matching.questions.asking import Questions
from matching.questions.changes import Relation, relation
from matching.reconcile import reconcile_source
from scraping.config.source import Source
from scraping.crawl.outcome import Scrape
from scraping.draft.known import KnownCourses
from scraping.extract.agreement import LARGEST_FALL, LARGEST_RISE, Agreement, Fit, ValueRead, compare
from scraping.health import judge

COURSES_SHOWN = 3
NEW, DELETED, ROLLOVER = "new listing{s}", "listing{s} deleted", "rollover{s}"
SUGGESTED, FILLED_IN = "suggested match{es}", "blank value{s} filled in"


def with_trial(learnt: Learnt, source: Source, scrape: Scrape, known: KnownCourses) -> Learnt:
    """With what reviewers would be asked, how well each field agrees, and a few courses to compare."""
    known = known.for_source(source)
    courses = _reconciled(scrape.listings, known)
    reports = [_report(each, courses) for each in known.fields]
    read = [each for each, report in zip(known.fields, reports, strict=True) if not report.left_out]
    labels = {course: [*course.asked, *_unread(course, read)] for course in courses}
    counts = Counter(label for own in labels.values() for label in own)
    findings = [_counted(label, count) for label, count in counts.most_common()]
    if (unknown := learnt.listed - learnt.found) > 0:
        findings.append(_counted("new course{s} on the list", unknown))
    elif not counts[NEW]:
        findings.append("nothing new")
    agreeing = sum(set(own) <= {FILLED_IN} for own in labels.values())
    verdict = judge(scrape, source, [], [])
    failures = [f"a run would fail. {reason}" for reason in verdict.reasons if verdict.status == "failed"]
    trial = Trial(len(courses), agreeing, tuple(findings), tuple(failures or _faults(courses, reports)))
    shown = sorted((course.as_shown(known.fields) for course in courses), key=lambda each: -len(each.differing))
    return replace(learnt, trial=trial, fields=tuple(reports), courses=tuple(shown[:COURSES_SHOWN]))


@dataclass(eq=False)
class _Course:
    """One known course in the trial."""

    known: Sequence[Listing]
    scraped: Sequence[Listing]
    findings: list[Finding] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    """What each finding is, in words that can be counted."""

    def reading(self, field: Field) -> ValueRead:
        """What its findings say about the field."""
        text = _wordings(self.scraped, field)
        if not field.read(text):
            return ValueRead(text, Fit.BLANK)
        if field.name == "intake":
            has_moved = not {NEW, DELETED, SUGGESTED}.isdisjoint(self.asked)
            return ValueRead(text, Fit.OTHER if has_moved else Fit.LATER if ROLLOVER in self.asked else Fit.SAME)
        for finding in self.findings:
            old, new = finding.result.differences.get(field.name, ("", ""))
            if finding.working and old and -LARGEST_FALL <= (finding.share or 1) <= LARGEST_RISE:
                return ValueRead(text, Fit.LATER, finding.share or 0)
            if old:
                change = compare(field, [old], new)
                return change if change.fit is Fit.LATER else ValueRead(text, Fit.OTHER)
        is_paired = self.asked.count(DELETED) < len(self.known)
        return ValueRead(text, Fit.SAME if is_paired else Fit.OTHER)

    def as_shown(self, fields: Sequence[Field]) -> SampledCourse:
        before = {each.name: _wordings(self.known, each)[:200] for each in fields}
        after = {each.name: _wordings(self.scraped, each)[:200] for each in fields}
        differing = tuple(each.name for each in fields if before[each.name] and self.reading(each).fit is not Fit.SAME)
        return SampledCourse(self.scraped[0].name, self.scraped[0].link, before, after, differing)


def _reconciled(scraped: Sequence[Listing], known: KnownCourses) -> list[_Course]:
    by_course: dict[str, list[Listing]] = defaultdict(list)
    for listing in scraped:
        if course := known.identify(listing.name, listing.link):
            by_course[course].append(listing)
    # Nothing is asked about a course whose page failed.
    courses = [
        _Course(known.listings_of(course), listings)
        for course, listings in by_course.items()
        if not any(listing.note for listing in listings)
    ]
    site = [listing for course in courses for listing in course.scraped]
    catalogue = [listing for course in courses for listing in course.known]
    by_site_id = {listing.id: course for course in courses for listing in course.scraped}
    by_known_id = {listing.id: course for course in courses for listing in course.known}
    rules = known.rules.for_listings(site, catalogue)
    results = reconcile_source(site, catalogue, rules, NO_MEMORY, known.today)
    questions = Questions(results, rules, known.today)
    for result in results:
        about = (by_site_id if result.site else by_known_id)[result.listing.id]
        for finding in questions.about(result):
            about.findings.append(finding)
            about.asked.append(_label(finding, known))
    return courses


def _label(finding: Finding, known: KnownCourses) -> str:
    result = finding.result
    if finding.kind is FindingKind.DELETED:
        return DELETED
    if finding.kind is FindingKind.MODIFIED:
        [(name, (old, _))] = result.changes.items()
        verb = "changed" if not finding.share else "rose" if finding.share > 0 else "fell"
        return f"{known.rules.fields.noun(name)}{{s}} {verb}" if old else FILLED_IN
    earlier = result.suggestions[0].listing if result.plausible else result.sibling
    if earlier and relation(result.listing, earlier, known.today) is Relation.ROLLOVER:
        return ROLLOVER
    return SUGGESTED if result.plausible and not result.tie else NEW


def _unread(course: _Course, fields: Sequence[Field]) -> Iterator[str]:
    """A value that was not read has not been checked, so its course does not count as agreeing."""
    for each in fields:
        if _wordings(course.known, each) and course.reading(each).fit is Fit.BLANK:
            yield f"{each.noun}{{s}} unread"


def _report(field: Field, courses: Sequence[_Course]) -> FieldReport:
    if not any(_wordings(course.scraped, field) for course in courses):
        return FieldReport(field.name, field.noun, left_out="it was not read for any course")
    agreement = Agreement.of([course.reading(field) for course in courses if _wordings(course.known, field)])
    counts = len(agreement.readings), agreement.count(Fit.SAME), agreement.count(Fit.LATER)
    return FieldReport(field.name, field.noun, *counts, agreement.example[:80])


def _faults(courses: Sequence[_Course], reports: Sequence[FieldReport]) -> Iterator[str]:
    """A few courses may really have gained or lost a listing. When many have, the pages are being misread."""
    for label, effect in ((NEW, "bring listings that may not exist"), (DELETED, "make listings look deleted")):
        affected = [course for course in courses if label in course.asked]
        if len(courses) - len(affected) < WELL * len(courses):
            listing = affected[0].findings[affected[0].asked.index(label)].result.listing
            example = ", ".join(filter(None, (listing.name, listing.intake, listing.value("campus"))))
            yield f"a run would {effect} for {len(affected)} of {len(courses)} courses, such as “{example[:150]}”."
    if not courses or (reports and not any(report.same for report in reports)):
        yield "it agrees with none of the known values, so nothing shows that it reads the right ones."


def _wordings(listings: Sequence[Listing], field: Field) -> str:
    return "; ".join(filter(None, dict.fromkeys(listing.wordings().get(field.name) for listing in listings)))


def _counted(label: str, count: int) -> str:
    for ending in ("s", "es"):
        label = label.replace(f"{{{ending}}}", "" if count == 1 else ending)
    return f"{count:,} {label}"
