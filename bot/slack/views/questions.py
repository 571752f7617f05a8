"""A question about a field. The same blocks serve wherever a draft is shown, in a modal or a private message."""

from bot.slack.ids import Click
from bot.slack.views.blocks import DIVIDER, Block, actions, button, field, plain, section, small
from bot.slack.views.text import link, prose, safe
from bot.workflow.reports.learning import sentence
from bot.workflow.sources.questions import Subject
from matching.model.learning import ESSENTIAL, Option, is_row_topic

LONGEST_VALUE = 200
MOST_BUTTONS = 25


def question_blocks(subject: Subject, wanted: str = "") -> list[Block]:
    """One question at a time: that about the wanted field, or else the most pressing.

    Many sites show no campus or code, so such a field gets only a line until somebody wants it.
    """
    questions = [each for each in subject.learnt.corrections if each.field == wanted] or subject.questions
    if not questions:
        return []
    place = next((place for place, each in enumerate(questions) if each.field == wanted), 0)
    question, following = questions[place], questions[(place + 1) % len(questions)]
    if not (question.options or question.field in (wanted, *ESSENTIAL)):
        teach = button("Point it out…", Click.SHOW_DRAFT, subject.ticket(question.field))
        return [section(f"Not found on the site: {safe(', '.join(each.noun for each in questions), 400)}.", teach)]
    ticket, noun = subject.ticket(question.field), safe(question.noun, 60)
    heading = f"Which of these is the {noun}?" if question.options else f"Does the site show the {noun}?"
    blocks = [section(f"❓ *{heading}*\n{prose(sentence(question.why), 400)}")]
    for number, option in enumerate(question.options):
        blocks += [section(_examples(option), button("Use this", Click.ANSWER, ticket, number)), DIVIDER]
    buttons = [button("None of these" if question.options else "It does not", Click.ANSWER, ticket, None)]
    if following is not question:
        buttons.append(button(f"Skip to the {following.noun}", Click.SHOW_DRAFT, subject.ticket(following.field)))
    box = {"type": "plain_text_input", "max_length": LONGEST_VALUE, "placeholder": plain("As the page has it", 150)}
    if is_row_topic(question.field):
        prompt, place_name, reach = "Or type the row's name", "the table", "The answer is kept for later runs."
    else:
        prompt = f"Or type the {question.noun} of {question.course.name[:150]}"
        place_name, reach = "its page", "One answer settles this for the whole site."
    address = subject.link_for(question)
    page = f"{link(address, f'Open {place_name}')}. " if link(address, "") else ""
    return [*blocks, actions(*buttons), field(prompt, box, ticket, True, Click.ANSWER), small(page + reach), DIVIDER]


def correction_blocks(subject: Subject, shown: str = "") -> list[Block]:
    """A way into each field that nobody is asked about, but for the one that is `shown`."""
    others = [each for each in subject.learnt.corrections if each.field != shown][:MOST_BUTTONS]
    buttons = [button(f"Change the {each.noun}…", Click.SHOW_DRAFT, subject.ticket(each.field)) for each in others]
    return [actions(*buttons)] if buttons else []


def answered_block(source: str, noun: str, ticket: str) -> Block:
    text = f"✅ The {safe(noun, 60)} of *{safe(source)}* is settled."
    return section(text, button("Undo", Click.UNDO_ANSWER, ticket))


def _examples(option: Option) -> str:
    lines = []
    for example in option.examples:
        lines.append(f"*{safe(example.value, 100)}* for {safe(example.course, 80)}")
        if example.quote:
            lines.append(f">{safe(example.quote, 200)}")
    return "\n".join(lines)
