"""Who looks after each source, and handing sources over."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.sources.stored import definition, find_source, parse_stored
from matching.errors import BadInput
from scraping.config.editing import YamlFile
from storage.records.sources import SourceState


class SourceOption(NamedTuple):
    name: str
    open_findings: int


def is_slack_id(owner: str) -> bool:
    """Whether it names a person or a user group in Slack, and is not a word in capitals such as UK or UG2027."""
    return bool(re.fullmatch(r"[UWS](0[A-Z0-9_]+|(?=.*\d)[A-Z0-9]{8,})", owner))


def sources_named(context: Context, typed: str) -> list[SourceOption]:
    """Those whose names hold every word typed. An exact name comes first, and then the busiest."""
    words = typed.casefold().split()
    found = [
        SourceOption(each.source, sum(part.size for part in each.parts))
        for each in context.store.sources.backlogs()
        if all(word in each.source.casefold() for word in words)
    ]
    return sorted(found, key=lambda each: (each.name.casefold().split() != words, -each.open_findings, each.name))


def hand_over(context: Context, names: Sequence[str], all_of: str, owner: str, by: str) -> list[str]:
    """Give `owner` the named sources, and every source that `all_of` owns. Returns their names.

    Only the `owner` line of each file changes, so its comments and layout stay.
    """
    states = {state.id: state for state in context.store.sources.all() if all_of and state.owner == all_of}
    states |= {name: find_source(context, name) for name in names}
    if not states:
        raise BadInput("That person owns no source." if all_of else "Choose the sources to hand over.")
    # Every file is checked before any is stored.
    texts = {name: _file_with_owner(context, state, owner) for name, state in states.items() if state.owner != owner}
    edited = []
    for name, text in texts.items():
        old = states[name].text
        if not context.store.sources.set(name, {"text": old}, text=text, earlier_text=old, owner=owner, changed_by=by):
            edited.append(name)
    if edited:
        raise BadInput(f"Someone has just edited {', '.join(edited)}, so try that again. Any others were handed over.")
    return sorted(states)


def _file_with_owner(context: Context, state: SourceState, owner: str) -> str:
    try:
        file = YamlFile(state.text)
        file.set(["owner"], owner, before=next(iter(file.keys()[1:]), None))
        text = file.text()
        is_faithful = parse_stored(text, context.fields).model_dump() == (
            definition(context, state).model_dump() | {"owner": owner}
        )
    except BadInput:
        is_faithful = False
    if not is_faithful:
        raise BadInput(f"Nothing was handed over. Change the owner of “{state.id}” with “/intake edit” instead.")
    return text
