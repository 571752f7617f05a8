"""Drafts a new source, mends a stored one, and works out the questions about either.

Detecting is learning with no known values, and a repair is learning from the last good scrape.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from matching.errors import BadInput
from matching.fields.field import Field
from matching.fields.registry import BUILT_IN
from matching.model.evidence import Step
from matching.model.learning import DECLINED, FieldReport, Learnt, Option, Question, Typed, is_row_topic
from matching.model.listing import Listing
from scraping.config.credentials import refuse_typed
from scraping.config.schema import Detail, FieldLocators
from scraping.config.source import SCHEMA_ORG, Source, dump_source, parse_stored_sources
from scraping.draft import source_file
from scraping.draft.addresses import find_moved_list
from scraping.draft.fields import FieldFinder, Ranked
from scraping.draft.known import KnownCourses
from scraping.draft.layout import draft_list
from scraping.draft.lists.evidence import CLEARLY_MORE
from scraping.draft.lists.html_columns import name_on_pages
from scraping.draft.lookups import LookupFinder, links_made
from scraping.draft.sampling import FEW_PAGES, PAGES, SiteSample
from scraping.draft.site import Download, Downloads, Site
from scraping.draft.source_file import SourceDraft, fields_looked_up, fields_read
from scraping.errors import PageRefused, ScrapeError, Stopped
from scraping.extract.topics import FACTS, field_named, sought_fields
from scraping.extract.vocabulary import has_award, share
from scraping.web.addresses import web_link, with_scheme

MISSING_NAMED = 5
FEWEST_AWARDS = 0.2
"""With no known names, awards are the only sign that a list's entries are whole courses."""
FIND_LIST, TRY_DRAFT = "Look for the course list", "Try the draft"

_POSITION = re.compile(r"\[\d+]|:nth-")
_LIST_KEYS = ("kind", "body", "form", "wait_for", *(key for key in source_file.READING_KEYS if key != "lookups"))
"""What a redesign can change. Every other key is the team's."""


class Drafter:
    """Raises BadInput, saying why, if the site gives no source. `choices` are the numbers of options, by field."""

    def __init__(self, download: Download, known: KnownCourses, on_step: Callable[[Step], None]) -> None:
        self._downloads, self._known, self._on_step = Downloads(download), known, on_step
        self._declared = known.rules.declared

    def draft(self, url: str, settings: Mapping[str, Any], choices: Mapping[str, int]) -> Learnt:
        """`settings` are keys for the file to have, such as its name."""
        address = _address(url)
        source = Source.model_construct(**{"name": source_file.name_for(address), **settings, "url": (address,)})
        with self._visiting():
            draft = draft_list(self._downloads, source, self._known)
            return self._complete("", draft, self._sample(draft), choices)

    def repair(self, text: str, url: str, choices: Mapping[str, int]) -> Learnt:
        """`url` is the list's new address, if the person knows it."""
        old = self._source_in(text)
        if old.kind == "sheet":
            raise _no_pages(old)
        with self._visiting():
            draft, sample = self._find_list_again(old, url and _address(url))
            learnt = self._complete(text, draft, sample, choices, old)
        return replace(learnt, moved_to=draft.source.url[0] if draft.source.url[0] != old.url[0] else "")

    def examine(self, text: str) -> Learnt:
        """A trial of the file as it is, with a question for each field that it does not read or reads badly."""
        source = self._source_in(text)
        with self._visiting():
            sample = self._sample(SourceDraft(source))
            learnt = self._tried(Learnt(text), source, sample)
            read = {field for listing in sample.scrape(source).listings for field in listing.wordings()}
            reasons = {
                field.name: f"{field.noun}: the source does not read it." for field in _wanted(self._known, read)
            }
            reasons |= {each.name: f"{each.noun}: {each.agreement}." for each in learnt.fields if not each.agrees_well}
            finder = FieldFinder(source, sample, self._known)
            asked = [field for field in _wanted(self._known, source.settled) if field.name in reasons]
            questions = tuple(finder.question(finder.rank(field), reasons[field.name]) for field in asked)
            sure = [field for field in _wanted(self._known, ()) if field not in asked]
            corrections = tuple(finder.correction(field, source) for field in sure)
            near_misses = self._lookup_finder(source, sample).questions(source)
        return replace(learnt, questions=(*questions, *near_misses), corrections=(*corrections, *links_made(source)))

    def prove(self, learnt: Learnt) -> Learnt:
        """Tries a draft again once its file has changed. What the file has settled is no longer asked or doubted."""
        draft = SourceDraft(self._source_in(learnt.text))
        answered = {each.why for each in learnt.questions if each.field in draft.source.settled}
        learnt = replace(
            learnt,
            doubts=tuple(doubt for doubt in learnt.doubts if doubt not in answered),
            questions=tuple(each for each in learnt.questions if each.why not in answered),
            corrections=(*learnt.corrections, *(each for each in learnt.questions if each.why in answered)),
        )
        if not self._known:
            return learnt
        with self._visiting():
            return source_file.written(self._tried(learnt, draft.source, self._sample(draft)), draft)

    def answer(self, learnt: Learnt, field: str, answer: Option | Typed | None) -> Learnt:
        option = self._option_for(learnt.text, field, answer) if isinstance(answer, Typed) else answer
        text = source_file.with_answer(learnt.text, self._source_in(learnt.text), field, option)
        return self.prove(replace(learnt, text=text))

    @contextmanager
    def _visiting(self) -> Iterator[None]:
        self._on_step(Step(FIND_LIST, "running"))
        try:
            yield
        except ScrapeError as failure:
            raise BadInput(f"{failure}.") from None

    def _sample(self, draft: SourceDraft) -> SiteSample:
        """With nothing known, the start of the list will do."""
        draft.source = self._checked(draft.source)
        site = Site(self._downloads, draft.source)
        if draft.entries and not self._known:
            return SiteSample(site, self._known, draft.entries, draft.pages, self._on_step)
        return SiteSample.of_whole_list(site, self._known, self._on_step)

    def _complete(
        self, text: str, draft: SourceDraft, sample: SiteSample, choices: Mapping[str, int], old: Source | None = None
    ) -> Learnt:
        """Adds the fields to a draft that reads the list."""
        self._on_step(Step(FIND_LIST, "passed", f"{sample.listed:,} courses"))
        source = self._with_names_from_pages(draft.source, sample)
        known = self._known if sample.found else self._known.with_only()
        if not old or old.item != source.item:
            source = _without_positions(source, known.fields)
        on_list = {field for row in sample.entries for field in row}
        learnable = {field.name for field in known.fields}
        if old:  # A repair reads the fields that were read before, and no others.
            left_alone = {*_constants(old), *(set(old.settled) - fields_read(old).keys() - fields_looked_up(old))}
            wanted = [field for field in known.fields if field.name not in left_alone]
        else:
            wanted = known.fields if source.kind == "sheet" else _wanted(known, on_list - learnable)
        finder = FieldFinder(source, sample, known)
        rankings = finder.rank_all(wanted)
        source = _as_repair_of(old, finder.source_with(rankings)) if old else finder.source_with(rankings)
        source, rankings = self._with_lookups(draft, source, sample, rankings, choices)
        questions = self._lookup_finder(source, sample).questions(source)
        for ranked in rankings:
            if ranked.ranking.best and ranked.ranking.best.examples:
                draft.examples[ranked.field.name] = ranked.ranking.best.examples[0].value
            if not ranked.why or ranked.field.name in source.settled:
                continue
            question = finder.question(ranked)
            if option := _chosen(question, choices):
                source = source_file.with_option(source, question.field, option)
                draft.examples[question.field] = option.examples[0].value
                continue
            questions.append(question)
            # A known field that is left out has a line of its own.
            if ranked.ranking.doubt and (ranked.ranking.best or question.field not in learnable):
                draft.warnings.append(question.why)
        asked = {ranked.field.name for ranked in rankings if ranked.why} - set(draft.source.settled)
        for field in (each for each in _wanted(known, asked) if each.name in choices):
            if len((correction := finder.correction(field, source)).options) < 2:
                continue
            draft.corrections.append(correction)
            if option := _chosen(correction, choices):
                source = source_file.with_option(source, field.name, option)
                draft.examples[field.name] = option.examples[0].value
        draft.source = self._checked(source)
        if not old:
            draft.comments["detail"] = "Read from each course's own page."
            draft.comments["per_year"] = "The site's fees, times this, give the known yearly ones."
        doubts = (*draft.warnings, *sample.warnings, *_doubts_of_list(sample, self._known))
        learnt = Learnt(text, fields=self._left_out(rankings, old, source), doubts=doubts, questions=tuple(questions))
        return source_file.written(self._tried(learnt, draft.source, sample), draft)

    def _with_lookups(
        self, draft: SourceDraft, source: Source, sample: SiteSample, rankings: list[Ranked], choices: Mapping[str, int]
    ) -> tuple[Source, list[Ranked]]:
        """The source with a table for each field that its pages lack, and the rankings of the other fields."""
        finder, others = self._lookup_finder(source, sample), []
        for ranked in rankings:
            name, example = ranked.field.name, ""
            is_tabled = ranked.field.kind.name == "money" or name not in (*FACTS, *BUILT_IN.names)
            is_wanting = not (ranked.ranking.best or name in choices or name in source.settled)
            if name in fields_looked_up(source) or (is_tabled and is_wanting and source.kind != "sheet"):
                source, example = finder.source_with(source, ranked.field)
            if example:
                draft.comments["lookups"] = f"Joined to the courses, with a {ranked.field.noun} such as {example[:100]}"
            else:
                others.append(ranked)
        return source, others

    def _lookup_finder(self, source: Source, sample: SiteSample) -> LookupFinder:
        known = self._known if sample.found else self._known.with_only()
        return LookupFinder(Site(self._downloads, source), sample, known)

    def _tried(self, learnt: Learnt, source: Source, sample: SiteSample) -> Learnt:
        known = self._known
        missing = known.names_besides(sample.rows)[:MISSING_NAMED] if 0 < sample.found == len(sample.rows) else []
        learnt = replace(learnt, listed=sample.listed, known=len(known), found=sample.found, missing=tuple(missing))
        if not sample.found:
            return replace(learnt, fields=(), trial=None)
        from scraping.draft.trial import with_trial  # It needs pandas, which plain detection can do without.

        self._on_step(Step(TRY_DRAFT, "running"))
        tried = with_trial(learnt, source, sample.scrape(source), known)
        self._on_step(Step(TRY_DRAFT, "passed", tried.trial.summary if tried.trial else ""))
        # A trial sees only that a field is unread. Why it was left out is known from before.
        reports = {each.name: each for each in tried.fields}
        for each in learnt.fields:
            if each.left_out and reports.get(each.name, each).left_out:
                reports[each.name] = each
        read = {*fields_read(source), *fields_looked_up(source)}
        for name in (name for name in source.settled if name not in read and not is_row_topic(name)):
            reports[name] = FieldReport(name, self._declared.noun(name), left_out=DECLINED)
        return replace(tried, fields=tuple(reports.values()))

    def _left_out(self, rankings: Sequence[Ranked], old: Source | None, new: Source) -> tuple[FieldReport, ...]:
        learnable = {field.name for field in self._known.fields}
        reasons = {each.field.name: each.ranking.doubt for each in rankings if not each.ranking.best}
        reasons = {name: reason for name, reason in reasons.items() if name in learnable}
        if old:  # What was blank everywhere cannot be found again.
            lost = fields_read(old).keys() - fields_read(new).keys() - learnable - {"name", "url", *old.bands}
            reasons |= dict.fromkeys(sorted(lost), "no course had a value")
        return tuple(FieldReport(name, self._declared.noun(name), left_out=why) for name, why in reasons.items())

    def _with_names_from_pages(self, source: Source, sample: SiteSample) -> Source:
        """For a sitemap, and for a list that shortens the names which the courses' own pages give in full."""
        detail = source.detail or Detail()
        if not source.names_on_detail_pages and (sample.rows or not self._known):
            return source
        pages = [page.scope for page in sample.pages(PAGES if self._known else FEW_PAGES)]
        name = name_on_pages(pages, self._known, detail.fields.name, must_be_known=not source.names_on_detail_pages)
        if name:
            sample.read_names_from_pages(name)
            fields = detail.fields.model_copy(update={"name": name})
            return source.model_copy(update={"detail": detail.model_copy(update={"fields": fields})})
        if source.kind == "sitemap" and not detail.fields.name:
            reason = "".join(sample.warnings) or "they have no heading of their own."
            raise BadInput(f"A sitemap's names come from the courses' pages, but {reason}")
        return source

    def _option_for(self, text: str, name: str, typed: Typed) -> Option:
        """The way of reading the field that gives this value for that course."""
        source, (course, value) = self._source_in(text), typed
        if is_row_topic(name):
            with self._visiting():
                sample = self._sample(SourceDraft(source))
                return self._lookup_finder(source, sample).option_for(source, course, value)
        if not (field := field_named(name, self._known.rules.fields)):
            raise BadInput(f"There is no longer a field “{name[:100]}”.")
        known = self._known.with_only(Listing.of({"name": course.name, "url": course.url, name: value}))
        with self._visiting():
            sample = SiteSample.of_whole_list(Site(self._downloads, source), known, self._on_step)
            finder = FieldFinder(source, sample, known)
            if options := finder.question(finder.rank_by_example(field)).options:
                return options[0]
        raise BadInput(
            f"The site was not seen to give “{value[:100]}” as the {field.noun} of {course.name[:100]}. "
            "Type it as the course's page has it."
        )

    def _find_list_again(self, old: Source, url: str) -> tuple[SourceDraft, SiteSample]:
        """As it was if that still works, else in new markup, else at a new address."""
        attempts: list[Callable[[], SourceDraft]] = [
            lambda: SourceDraft(old.model_copy(update={"url": (url,)}) if url else old),
            lambda: self._draft_again(old, (url,) if url else old.url),
        ]
        if not url and len(old.url) > 1:
            attempts.append(lambda: self._draft_again(old, old.url[:1]))
        if not url:
            attempts.append(lambda: self._draft_again(old, (find_moved_list(Site(self._downloads, old), self._known),)))
        found, complaint = [], "None of the known courses is on the list"
        for attempt in attempts:
            try:
                sample = self._sample(draft := attempt())
            except (PageRefused, Stopped):
                raise
            except (ScrapeError, BadInput) as failure:
                complaint = str(failure).rstrip(".")
                continue
            # Where the list has only links, and they have changed, its length is all there is to go by.
            count = len(sample.rows if draft.source.fields.name or sample.rows else sample.entries)
            is_linked = any("url" in row for row in sample.entries) or not old.fields.url
            if is_linked and count * CLEARLY_MORE >= len(self._known):
                return draft, sample
            found.append((count, draft, sample))
        if not any(count for count, _, _ in found):
            raise BadInput(f"{complaint}.")
        return max(found, key=lambda each: each[0])[1:]

    def _draft_again(self, old: Source, urls: tuple[str, ...]) -> SourceDraft:
        """The list is worked out afresh at the first address. Constants and `detail` stay as they were."""
        blank = {key: Source.model_fields[key].default for key in _LIST_KEYS}
        draft = draft_list(self._downloads, old.model_copy(update=blank | {"url": urls[:1]}), self._known)
        new, draft.comments, draft.examples = draft.source, {}, {}
        if len(urls) > 1 and not new.index:
            draft.set("url", urls)
        if new.kind != "html":
            draft.set("browser", False)
        elif not (new.load_more or new.reads_json or new.item == SCHEMA_ORG):
            draft.set("load_more", old.load_more)  # Its words may be in a language that detection does not know.
        wanted = {"name", "url", *(field.name for field in self._known.fields)}
        if fields := {name: way for name, way in new.fields.given().items() if name in wanted}:
            constants = {name: way for name, way in old.fields.given().items() if way.value}
            draft.set("fields", FieldLocators(**fields | constants))
        has_links = "url" in fields or not fields
        if old.detail and not old.detail.url and has_links and new.kind != "sitemap":
            draft.set("detail", old.detail)
        return draft

    def _source_in(self, text: str) -> Source:
        source = parse_stored_sources(text, self._declared)[0]
        if source.upload or source.job:
            raise _no_pages(source)
        if source.typed_credentials:
            raise BadInput(f"“{source.name}” has a credential typed into an address. Move it to a secret first.")
        return source

    def _checked(self, source: Source) -> Source:
        return parse_stored_sources(dump_source(source), self._declared)[0]


def _no_pages(source: Source) -> BadInput:
    return BadInput(f"“{source.name}” reads a sheet or a scraper job, so it has no pages to learn from.")


def _address(typed: str) -> str:
    if not (address := web_link(with_scheme(typed)).partition("#")[0]):
        raise BadInput("That is not a web address. Give one that starts with https://, with no password in it.")
    refuse_typed(address)
    return address


def _wanted(known: KnownCourses, besides: Collection[str]) -> list[Field]:
    """The fields that have known values, and those that are looked for without any."""
    sought = [field for field in sought_fields(known.rules.declared) if field.name not in known.rules.untracked]
    fields = {field.name: field for field in (*sought, *known.fields)}
    return [field for name, field in fields.items() if name not in besides]


def _chosen(question: Question, choices: Mapping[str, int]) -> Option | None:
    return dict(enumerate(question.options, 1)).get(choices.get(question.field, 0))


def _doubts_of_list(sample: SiteSample, known: KnownCourses) -> Iterator[str]:
    if known and not sample.found:
        yield f"none of the {len(known):,} known courses is on this list, so nothing could be compared."
    elif sample.found != len(sample.rows):
        yield "names are on the courses' own pages, so the count of those that are known is an estimate."
    names = [name for row in sample.entries if (name := row.get("name"))]
    if not known and names and share(has_award, names) < FEWEST_AWARDS:
        yield "few of the names have an award. They may be subjects or modules, or the award may be in a heading."


def _constants(source: Source) -> list[str]:
    """Someone wrote these fields' values into the source, since the site does not state them."""
    return [name for name, way in fields_read(source).items() if all(leaf.value for leaf in way.leaves())]


def _without_positions(source: Source, learnable: Sequence[Field]) -> Source:
    """A list's column may be read by its place in the item. With known values, a label can be looked for first."""
    names = {field.name for field in learnable}
    kept = {
        name: way for name, way in source.fields.given().items() if name not in names or not _POSITION.search(str(way))
    }
    return source.model_copy(update={"fields": FieldLocators(**kept)})


def _as_repair_of(old: Source, new: Source) -> Source:
    """A field that is read anew can be asked about again. Links that were not read are only followed."""
    before, after = fields_read(old), fields_read(new)
    changes: dict[str, Any] = {"settled": tuple(name for name in old.settled if before.get(name) == after.get(name))}
    if not old.fields.url:  # To begin reading them would raise a finding for every course.
        changes["fields"] = new.fields.model_copy(update={"url": None})
        changes["detail"] = new.detail and new.detail.model_copy(update={"url": new.detail.url or new.fields.url})
    return new.model_copy(update=changes)
