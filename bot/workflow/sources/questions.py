"""Keeping a draft while people look at it, and taking their answers to its questions.

The draft may be a new source's, a stored source's own file, or a repair's offer. In each case an answer changes the
file, which records that the field is settled. So it is remembered wherever the file goes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.sources import drafts, repairs
from bot.workflow.sources.onboarding import judged
from bot.workflow.sources.stored import find_source, parse_stored, read_one_source, save_source
from matching.errors import BadInput, IntakeError
from matching.model.learning import ESSENTIAL, Learnt, Option, Question, Typed, is_row_topic
from scraping.config.credentials import link_to
from storage.records.drafts import Draft, Drafted, Readiness, Site

REPAIR = "repair:"
OUTDATED = "Nothing was changed: a colleague has answered, or the file has been changed, since that was shown."


class Subject(NamedTuple):
    """A draft as it stands."""

    id: str
    """A stored draft's, or `REPAIR` and a source's name."""
    name: str
    learnt: Learnt
    earlier: Learnt | None
    """As it was before its latest answer."""
    questions: Sequence[Question]
    """Those that its file has not settled, the most pressing first."""
    typed_keys: Sequence[str]
    is_stored: bool = False
    """Its file is the one that the source runs with."""

    @property
    def is_repair(self) -> bool:
        return self.id.startswith(REPAIR)

    def link_for(self, question: Question) -> str:
        """A question about a row has its lookup's address as it was typed."""
        address = question.course.url
        return link_to(address, self.typed_keys) if is_row_topic(question.field) else address

    def ticket(self, field: str = "") -> str:
        """A click carries it, so that it acts only on what the person was shown."""
        questions = (*self.learnt.questions, *self.learnt.corrections)
        options = [option.locator for question in questions for option in question.options]
        return f"{digest_of(self.learnt.text, *options)}|{field}|{self.id}"


def draft_id(site: Site) -> str:
    return digest_of(site.url, *sorted(site.settings.items()))


def draft_new(context: Context, url: str, settings: Mapping[str, str]) -> Subject:
    """A draft of the same site that has answers is taken up again."""
    site = Site(url, {key: value for key, value in settings.items() if value})
    kept = context.store.drafts.get(draft_id(site))
    if not (kept and kept.earlier and kept.drafted.readiness is not Readiness.ADDED):
        learnt = drafts.learn_source(context, url, settings)
        name, sheets = read_one_source(learnt.text, context.fields).name, kept.sheets if kept else ()
        context.store.drafts.put([Draft(draft_id(site), name, context.now(), judged(site, learnt), sheets)])
    return subject_of(context, draft_id(site))


def check_fields(context: Context, name: str) -> Subject:
    """Reads the site, to work out a stored source's questions."""
    state = find_source(context, name)
    drafted = Drafted(Site("", {"name": state.id}), Readiness.ADDED, learnt=drafts.questions_of(context, state))
    context.store.drafts.put([Draft(draft_id(drafted.site), state.id, context.now(), drafted)])
    return subject_of(context, draft_id(drafted.site))


def known_questions(context: Context, name: str) -> Subject | None:
    """Those that have been worked out for a stored source's present file. The site is not read."""
    text = find_source(context, name).text
    for draft in context.store.drafts.of_source(name):
        if draft.drafted.learnt and draft.drafted.learnt.text == text:
            return subject_of(context, draft.id)
    return None


def subject_of(context: Context, subject_id: str) -> Subject:
    if subject_id.startswith(REPAIR):
        name = subject_id.removeprefix(REPAIR)
        offer, earlier = repairs.standing_offer(context, name)
        return Subject(subject_id, name, offer, earlier, _unsettled(context, offer), _keys(context, offer))
    draft = get_draft(context, subject_id)
    learnt, state = draft.drafted.learnt, context.store.sources.get(draft.name)
    is_stored = bool(learnt and state and state.text == learnt.text)
    if not learnt or (draft.drafted.readiness is Readiness.ADDED and not is_stored):
        raise IntakeError(f"{OUTDATED} See “/intake sources {draft.name}”.")
    questions, keys = _unsettled(context, learnt), _keys(context, learnt)
    return Subject(draft.id, draft.name, learnt, draft.earlier, questions, keys, is_stored)


def read_ticket(ticket: str) -> tuple[str, str]:
    """The subject's id, and the field."""
    _, field, subject_id = ticket.split("|", 2)
    return subject_id, field


def as_shown(context: Context, ticket: str) -> Subject:
    subject_id, field = read_ticket(ticket)
    subject = subject_of(context, subject_id)
    if subject.ticket(field) != ticket:
        raise BadInput(OUTDATED)
    return subject


def answer(context: Context, ticket: str, reply: int | str | None, by: str, edited: str = "") -> Subject:
    """`reply` is an option's place, a typed value, or None for none of them. The site is read, for a new trial.

    `edited` is the file as it stands in the person's editor.
    """
    subject, question = _as_asked(context, ticket)
    given = Typed(question.course, reply.strip()) if isinstance(reply, str) else _option(question, reply)
    shown = replace(subject.learnt, text=edited or subject.learnt.text)
    if subject.is_repair:
        learnt = repairs.answer(context, subject.name, shown, question.field, given)
    else:
        learnt = drafts.answer(context, shown, question.field, given)
    # Linking one row changes nothing else, so what the trial says of the other courses is no reason to refuse it.
    is_in_use = (subject.is_stored or subject.is_repair) and not is_row_topic(question.field)
    if is_in_use and learnt.trial and learnt.trial.faults:
        raise BadInput(f"Nothing was changed, because the trial failed: {' '.join(learnt.trial.faults)}")
    revised = _revise(context, subject, learnt, subject.learnt, by)
    if subject.is_stored and given is None:
        repairs.expect_blanks(context, subject.name, [question.field])
    return revised


def answer_in_queue(context: Context, ticket: str, reply: int | None, edited: str) -> Subject:
    """The draft waits for its trial with the sheet's other sites, so that the person can go on at once."""
    subject, question = _as_asked(context, ticket)
    text = drafts.with_answer(edited or subject.learnt.text, question.field, _option(question, reply), context.fields)
    _advance_draft(context, subject, replace(subject.learnt, text=text, trial=None), subject.learnt, Readiness.WAITING)
    return subject


def undo_answer(context: Context, ticket: str, by: str) -> Subject:
    """The ticket is the one that was answered."""
    subject_id, field = read_ticket(ticket)
    subject = subject_of(context, subject_id)
    if not subject.earlier or subject._replace(learnt=subject.earlier).ticket(field) != ticket:
        raise BadInput(OUTDATED)
    return _revise(context, subject, subject.earlier, None, by)


def mark_added(context: Context, subject: Subject) -> None:
    draft = get_draft(context, subject.id)
    advance(context, draft, draft.drafted._replace(readiness=Readiness.ADDED))


def get_draft(context: Context, subject_id: str) -> Draft:
    if draft := context.store.drafts.get(subject_id):
        return draft
    raise IntakeError("That draft has expired. Please start again.")


def advance(context: Context, draft: Draft, drafted: Drafted, earlier: Learnt | None = None) -> bool:
    """False if someone else got there first. The messages that count the draft are drawn again."""
    is_done = context.store.drafts.advance(draft, drafted, earlier, context.now())
    for sheet in get_draft(context, draft.id).sheets:  # A further sheet may have listed it meanwhile.
        context.store.outbox.touch(sheet)
        context.message_owed.set()
    return is_done


def _keys(context: Context, learnt: Learnt) -> list[str]:
    return parse_stored(learnt.text, context.fields).typed_keys


def _unsettled(context: Context, learnt: Learnt) -> list[Question]:
    """A draft lists a question until the answer has been tried."""
    settled = parse_stored(learnt.text, context.fields).settled
    unsettled = [question for question in learnt.questions if question.field not in settled]
    return sorted(unsettled, key=lambda question: (not question.options, question.field not in ESSENTIAL))


def _as_asked(context: Context, ticket: str) -> tuple[Subject, Question]:
    subject, (_, field) = as_shown(context, ticket), read_ticket(ticket)
    for question in (*subject.questions, *subject.learnt.corrections):
        if question.field == field:
            return subject, question
    raise BadInput(OUTDATED)


def _option(question: Question, place: int | None) -> Option | None:
    return None if place is None else question.options[place]


def _revise(context: Context, was: Subject, learnt: Learnt, earlier: Learnt | None, by: str) -> Subject:
    """A trial takes a while, so each write checks that the file is still the one that was answered."""
    if was.is_repair:
        if not repairs.revise_offer(context, was.name, was.learnt, learnt, earlier):
            raise BadInput(OUTDATED)
    elif was.is_stored:
        save_source(context, read_one_source(learnt.text, context.fields), by, learnt.text, replacing=was.learnt.text)
        _advance_draft(context, was, learnt, earlier, Readiness.ADDED)
    else:
        _advance_draft(context, was, learnt, earlier)
    return subject_of(context, was.id)


def _advance_draft(
    context: Context, was: Subject, learnt: Learnt, earlier: Learnt | None, readiness: Readiness | None = None
) -> None:
    """With no readiness given, its trial decides."""
    draft = get_draft(context, was.id)
    drafted = judged(draft.drafted.site, learnt)
    is_saved_meanwhile = draft.drafted.readiness is Readiness.ADDED and readiness is not Readiness.ADDED
    if is_saved_meanwhile or draft.drafted.learnt != was.learnt:
        raise BadInput(OUTDATED)
    if not advance(context, draft, drafted._replace(readiness=readiness or drafted.readiness), earlier):
        raise BadInput(OUTDATED)
