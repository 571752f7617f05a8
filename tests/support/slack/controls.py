"""Finding a control by the words on it, and the values that Slack reports for it."""

from tests.support.slack.elements import FIELDS, TYPED_FIELDS
from tests.support.slack.reading import controls, visible_text

# For each kind of field: the key of its value in a payload, and of its starting value in its definition.
_KEYS = {
    **dict.fromkeys(TYPED_FIELDS, ("value", "initial_value")),
    **dict.fromkeys(["static_select", "external_select", "radio_buttons"], ("selected_option", "initial_option")),
    **dict.fromkeys(
        ["multi_static_select", "multi_external_select", "checkboxes"], ("selected_options", "initial_options")
    ),
    "users_select": ("selected_user", "initial_user"),
    "channels_select": ("selected_channel", "initial_channel"),
    "datepicker": ("selected_date", "initial_date"),
    "file_input": ("files", None),
}


def ids_of(block, element):
    return block["block_id"], element["action_id"]


def holds_several(element):
    return element["type"] in _KEYS and _KEYS[element["type"]][0] in ("selected_options", "files")


def value_of(surface, block, element):
    initial = element.get(_KEYS[element["type"]][1], [] if holds_several(element) else None)
    return surface.entered.get(ids_of(block, element), initial)


def state_of(surface, block, element):
    return {"type": element["type"], _KEYS[element["type"]][0]: value_of(surface, block, element)}


def state(surface, unreported=(), untouched_fields="reported"):
    values = {}
    for block, element in controls(surface.blocks):
        is_lost = ids_of(block, element) in unreported and ids_of(block, element) not in surface.entered
        if element["type"] not in FIELDS or (is_lost and untouched_fields == "missing"):
            continue
        reported = state_of(surface, block, element)
        if is_lost:
            reported[_KEYS[element["type"]][0]] = [] if holds_several(element) else None
        values.setdefault(block["block_id"], {})[element["action_id"]] = reported
    return {"values": values}


def names_of(block, element):
    """A field goes by its label, its placeholder or either of its ids."""
    return [visible_text(block.get("label")), visible_text(element.get("placeholder")), *ids_of(block, element)]


def choose(candidates, words, surface, *, near=None, nth=None):
    """Pick from (labels, block, ...) tuples the one labelled `words`: exactly, else starting so, else holding them.

    `near` takes the first at or below the block that shows those words, and `nth` counts from the top.
    """
    blocks = surface.blocks
    if near is not None:
        below = next((blocks[index:] for index, block in enumerate(blocks) if near in visible_text(block)), [])
        candidates = [candidate for candidate in candidates if candidate[1] in below]
    tests = [str.__eq__, str.startswith, str.__contains__]
    if near is not None or nth is not None:
        tests = tests[1:]  # or an exact label further down would be taken for the one meant
    for fits in tests:
        found = [each for each in candidates if words is None or any(fits(label, words) for label in each[0])]
        if found:
            assert len(found) == 1 or (near, nth) != (None, None), (
                f"{len(found)} controls fit {words!r}; pass near= or nth=. On show:\n{surface.visible}"
            )
            return found[nth or 0][1:]
    offered = [labels[0] for labels, *_ in candidates]
    raise AssertionError(f"Nothing fits {words!r} (near={near!r}) among {offered}. On show:\n{surface.visible}")
