"""Chooses how a draft reads each field, on the list or on the courses' pages, and what to ask about the rest."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from matching.fields.field import Field
from matching.fields.kinds.money import Money
from matching.fields.kinds.money_periods import parts_in_a_year
from matching.model.learning import WELL, CourseLink, Option, Question
from scraping.config.keyed_links import KeyedLinks
from scraping.config.schema import Detail, FieldLocators, Locator
from scraping.config.source import SCHEMA_ORG, Source
from scraping.draft.known import KnownCourses
from scraping.draft.sampling import FEW_PAGES, PAGES, CoursePlace, SiteSample
from scraping.draft.source_file import WHOLE_PAGE
from scraping.errors import ScrapeError
from scraping.extract.agreement import Agreement, Fit, compare
from scraping.extract.choices import MOST_CHOICES, Choice, Ranking, Sample, alternatives, rank, rank_by_example
from scraping.extract.locators import read_options
from scraping.extract.topics import FACTS
from scraping.extract.vocabulary import share

LIST_IS_ENOUGH = 0.9
"""If the list gives this share of a field's known values, the courses' pages are not tried."""
CORRECTING = "{}: if it is read wrongly, choose another way or type a value."


class Ranked(NamedTuple):
    """The ways of reading one field, in the place that does best."""

    field: Field
    ranking: Ranking
    is_on_list: bool = False
    gap: str = ""
    """A course for which the best way reads nothing, though the other choices do."""

    @property
    def why(self) -> str:
        """The reason to ask a person, as a sentence. It is blank if there is none."""
        best, doubt = self.ranking.best, self.ranking.doubt
        if not best:
            return f"{self.field.noun} is left out, because {doubt or 'nothing plainly states it'}."
        if self.gap:
            doubt = f"it is unread for some courses, such as {self.gap[:100]}"
        elif not doubt and best.agreement.readings and _share(self.ranking) < WELL:
            doubt = "too few of its values agree with the known ones"
        return doubt and f"{self.field.noun}: {doubt}."


class FieldFinder:
    """A field with known values is learnt from them, and any other is detected."""

    def __init__(self, source: Source, sample: SiteSample, known: KnownCourses) -> None:
        self._source, self._sample, self._known = source, sample, known
        self._detail = source.detail or Detail()

    def rank(self, field: Field) -> Ranked:
        field = replace(field, per_year=self._source.rules().per_year)
        return self._learn(field) if self._is_known(field) else self._detect(field)

    def rank_all(self, fields: Sequence[Field]) -> list[Ranked]:
        """If the known fees show how many semesters, say, make a year, the source gains that too."""
        rankings = list(map(self.rank, fields))
        if not self._source.per_year and (per_year := self._per_year(rankings)):
            self._source = self._source.model_copy(update={"per_year": per_year})
            rankings = [self.rank(each.field) if isinstance(each.field.kind, Money) else each for each in rankings]
        return [self._as_for_other_period(each) if self._is_unlearnt_fee(each) else each for each in rankings]

    def rank_by_example(self, field: Field) -> Ranked:
        """From the value of the one known course."""
        on_list = rank_by_example(field, self._samples(field, self._sample.items))
        if on_list.choices:
            return Ranked(field, on_list, is_on_list=True)
        return Ranked(field, rank_by_example(field, self._samples(field, self._places(FEW_PAGES))))

    def source_with(self, rankings: Sequence[Ranked]) -> Source:
        """The source, reading each of these fields in the best way, or not at all if none is sure."""
        source, detail = self._source, self._detail
        on_list, on_pages = source.fields.given(), detail.fields.given()
        for field, ranking, is_on_list, _ in rankings:
            on_list.pop(field.name, None)
            on_pages.pop(field.name, None)
            if ranking.best and ranking.best.locator:
                (on_list if is_on_list else on_pages)[field.name] = ranking.best.locator
        from_pages = [each.field.name for each in rankings if each.ranking.best and not each.is_on_list]
        if not (on_pages or from_pages or source.names_on_detail_pages):
            return source.model_copy(update={"fields": FieldLocators(**on_list), "detail": None})
        if self._sample.found and (pages := self._sample.pages()) and not self._own_items(pages):
            learnt = {each.field.name for each in rankings if self._is_known(each.field)}
            # Where a field is blank or left out, schema.org data would fill it in, perhaps with another audience's fee.
            is_stated = on_pages and any(not learnt.isdisjoint(_stated_on(page)) for page in pages)
            detail = detail.model_copy(update={"item": WHOLE_PAGE if is_stated else None})
            on_pages |= {name: Locator(find=name) for name in from_pages if is_stated and name not in on_pages}
            on_pages = self._with_options_as_known(on_pages, pages)
        detail = detail.model_copy(update={"fields": FieldLocators(**on_pages)})
        return source.model_copy(update={"fields": FieldLocators(**on_list), "detail": detail})

    def question(self, ranked: Ranked, why: str = "") -> Question:
        link = None if ranked.is_on_list else _plain(self._detail.url or self._source.fields.url)
        options = tuple(
            Option(_plain(choice.locator), choice.examples, ranked.is_on_list, link)
            for choice in ranked.ranking.choices
            if choice.locator
        )
        shown = options[0].examples[0].course if options else ""
        courses = [CourseLink(row["name"], row.get("url", "")) for row in self._sample.entries if "name" in row]
        courses = courses or [page.link for page in self._sample.pages(FEW_PAGES)] or [CourseLink("")]
        course = next((each for each in courses if each.name == shown), courses[0])
        course = course._replace(url=KeyedLinks(self._source).to_show(course.url))
        return Question(ranked.field.name, ranked.field.noun, why or ranked.why, options, course)

    def correction(self, field: Field, source: Source) -> Question:
        """The way in which `source` reads the field, and then the likeliest ways that read something else.

        Known values have no say, since a field that is sure and wrong has often agreed with them.
        """
        on_pages = source.detail.fields.given() if source.detail else {}
        present: list[Option] = []
        options: list[Option] = []
        for is_on_list, ways in ((False, on_pages), (True, source.fields.given())):
            places = self._sample.items[:FEW_PAGES] if is_on_list else self._places(FEW_PAGES)
            samples = [Sample(each.link.name, each.scope) for each in places]
            choices = alternatives(field, samples, ways.get(field.name))
            question = self.question(Ranked(field, Ranking(choices), is_on_list), CORRECTING.format(field.noun))
            present += [each for each in question.options if each.locator == _plain(ways.get(field.name))]
            options += question.options
        distinct: dict[tuple[str, ...], Option] = {}
        for option in (*present, *options):
            distinct.setdefault(tuple(each.value for each in option.examples), option)
        return question._replace(options=tuple(distinct.values())[:MOST_CHOICES])

    def _per_year(self, rankings: Sequence[Ranked]) -> dict[str, int]:
        for field, ranking, is_on_list, _ in filter(self._is_unlearnt_fee, rankings):
            for choice in ranking.choices:
                if counts := parts_in_a_year(field, self._beside_the_known(field, choice, is_on_list)):
                    return counts
        return {}

    def _is_unlearnt_fee(self, ranked: Ranked) -> bool:
        return isinstance(ranked.field.kind, Money) and self._is_known(ranked.field) and _share(ranked.ranking) < WELL

    def _as_for_other_period(self, ranked: Ranked) -> Ranked:
        """The site may price the whole course where the catalogue prices a year, or the reverse."""
        known = self._known.for_other_period(ranked.field)
        finder = FieldFinder(self._source, self._sample, known)
        other = finder.rank(ranked.field) if finder._is_known(ranked.field) else ranked
        return other if _share(other.ranking) > _share(ranked.ranking) else ranked

    def _beside_the_known(self, field: Field, choice: Choice, is_on_list: bool) -> list[tuple[str, str]]:
        if choice.locator:
            places = self._sample.items if is_on_list else self._places(PAGES)
            texts = {each.course: each.scope.text(choice.locator) for each in places if each.course}
        else:
            texts = {course: row.get(field.name, "") for course, row in self._sample.rows.items()}
        return [(known, text) for course, text in texts.items() for known in self._known.values(course, field)[:1]]

    def _is_known(self, field: Field) -> bool:
        return any(each.name == field.name for each in self._known.fields)

    def _detect(self, field: Field) -> Ranked:
        pages = self._places(FEW_PAGES)
        is_in_schema = share(lambda page: field.name in _stated_on(page), pages) >= 0.5
        ranking = rank(field, self._samples(field, pages))
        if is_in_schema and not _outdoes_schema(field, ranking, pages):
            return Ranked(field, Ranking((Choice(None, (), Agreement([])),), is_sure=True))
        if ranking.choices:
            return self._with_other_layouts(field, ranking, pages)
        on_list = rank(field, self._samples(field, self._sample.items[:FEW_PAGES]))
        # The list's columns have been checked for the facts on all its items, and did not clearly hold this one.
        return Ranked(field, Ranking(on_list.choices) if field.name in FACTS else on_list, is_on_list=True)

    def _with_other_layouts(self, field: Field, ranking: Ranking, pages: Sequence[CoursePlace]) -> Ranked:
        """Where a sure way reads nothing, a person may know that a less likely value is the right one."""
        if not (ranking.best and (usual := ranking.best.locator)):
            return Ranked(field, ranking)
        unread = [page for page in pages if not page.scope.text(usual)]
        others = [
            each._replace(locator=Locator(first=(usual, each.locator)))
            for each in rank(field, self._samples(field, unread)).choices[: MOST_CHOICES - 1]
            if each.locator
        ]
        gap = others[0].examples[0].course if others else ""
        choices = (ranking.best, *others, *ranking.choices[1:])
        return Ranked(field, ranking._replace(choices=choices[:MOST_CHOICES]), gap=gap)

    def _learn(self, field: Field) -> Ranked:
        """The courses' pages make a run many times longer, so they must do clearly better than the list."""
        on_list = self._learn_on_list(field)
        pages = [] if _share(on_list) >= LIST_IS_ENOUGH else [each for each in self._places(PAGES) if each.course]
        if not pages:
            return Ranked(field, on_list, is_on_list=True)
        on_pages = rank(field, self._samples(field, pages), self._detail.fields.given().get(field.name))
        if on_list.best:
            is_better = _share(on_pages) > _share(on_list) + 0.1
        else:
            is_better = on_pages.is_sure or _most_fitting(on_pages) >= _most_fitting(on_list)
        return Ranked(field, on_pages) if is_better else Ranked(field, on_list, is_on_list=True)

    def _learn_on_list(self, field: Field) -> Ranking:
        source = self._source
        if source.kind in ("html", "json") and source.item != SCHEMA_ORG:
            samples = self._samples(field, [item for item in self._sample.items if item.course])
            if any(sample.known for sample in samples):
                return rank(field, samples, source.fields.given().get(field.name))
            return Ranking(doubt="the list does not give it")
        # A sheet's columns and schema.org data are read without locators, so they can only be compared.
        rows = [(self._known.values(course, field), row) for course, row in self._sample.rows.items()]
        agreement = Agreement.of([compare(field, values, row.get(field.name, "")) for values, row in rows if values])
        if agreement.count(Fit.BLANK) == len(agreement.readings):
            return Ranking(doubt="the list does not give it")
        doubt = f"the list's own data gives it, but agrees with only {agreement.fitting} of {len(agreement.readings)}"
        return Ranking((Choice(None, (), agreement),), True, "" if agreement.is_supported else doubt)

    def _samples(self, field: Field, places: Sequence[CoursePlace]) -> list[Sample]:
        return [Sample(each.link.name, each.scope, self._known.values(each.course, field)) for each in places]

    def _places(self, most: int) -> list[CoursePlace]:
        """The courses' pages, or the source's own rows of options while the pages still have them."""
        pages = self._sample.pages(most)
        return self._own_items(pages) or pages

    def _own_items(self, pages: Sequence[CoursePlace]) -> list[CoursePlace]:
        item, items = self._detail.item, []
        for page in pages if item and item != WHOLE_PAGE else ():
            with suppress(ScrapeError):
                items += [page._replace(scope=scope) for scope in page.scope.items(str(item))]
        return items

    def _with_options_as_known(self, locators: dict[str, Locator], pages: Sequence[CoursePlace]) -> dict[str, Locator]:
        """They are joined if the team has one listing for a course that its page offers in several ways."""
        known_counts = []
        for page in (each for each in pages if each.course):
            with suppress(ScrapeError):
                if len(read_options([page.scope], locators)) > 1:
                    known_counts.append(len(self._known.listings_of(page.course)))
        if 2 * known_counts.count(1) <= len(known_counts):
            return locators
        return {
            name: way.model_copy(update={"join": "; "}) if way.is_plain_fact else way for name, way in locators.items()
        }


def _stated_on(page: CoursePlace) -> set[str]:
    """The fields that its schema.org data gives."""
    rows = [] if page.scope.is_json else page.scope.stated_courses(every_one=False)
    return {field for row in rows for field in row}


def _outdoes_schema(field: Field, ranking: Ranking, pages: Sequence[CoursePlace]) -> bool:
    """Its price is usually one audience's, and its other facts often come from a template that nobody keeps up."""
    if not (ranking.best and (way := ranking.best.locator)):
        return False
    for page in pages:
        stated = [] if page.scope.is_json else page.scope.stated_courses(every_one=False)
        values = [row[field.name] for row in stated if field.name in row]
        # Several instances say which facts go together, and that is worth more.
        if len(stated) == len(values) == 1 and _differs(field, values[0], page.scope.text(way)):
            return True
    return field.name == "fee"


def _differs(field: Field, stated: str, shown: str) -> bool:
    """A month with no year says less than a date, and not something else."""
    return bool(shown) and compare(field, [shown], stated).fit is Fit.OTHER


def _share(ranking: Ranking) -> float:
    """Of the courses that its best choice fits."""
    agreement = ranking.best.agreement if ranking.best else None
    return agreement.fitting / len(agreement.readings) if agreement and agreement.readings else 0


def _most_fitting(ranking: Ranking) -> int:
    return ranking.choices[0].agreement.fitting if ranking.choices else 0


def _plain(locator: Locator | None) -> Any:
    return locator and locator.model_dump(mode="json", exclude_defaults=True)
