"""Block Kit's texts, options and elements, with their limits."""

from tests.support.slack.shapes import (
    anything,
    array,
    boolean,
    distinct,
    exactly_one,
    number,
    one_of,
    record,
    require,
    string,
    typed,
)

ID = string(255)
URL = string(3000)


def text_kinds(most):
    return {
        "plain_text": record({"text": string(most)}, emoji=boolean),
        "mrkdwn": record({"text": string(most)}, verbatim=boolean),
    }


def text(most):
    return typed(**text_kinds(most))


def plain(most):
    return typed(plain_text=text_kinds(most)["plain_text"])


def options_of(menu):
    """The options of a menu, or of an answer to a search, whether grouped or not."""
    return [option for group in menu.get("option_groups", [menu]) for option in group.get("options", [])]


def _choices_agree(element, path):
    exactly_one("options", "option_groups")(element, path)
    options = options_of(element)
    distinct([option["value"] for option in options], path, "an option's value")
    chosen = [element["initial_option"]] if "initial_option" in element else element.get("initial_options", [])
    require(all(option in options for option in chosen), path, "an initial option must equal one of the options")


def _option(label, **more):
    return record({"text": label(75), "value": string(150)}, description=label(75), **more)


def _interactive(required=None, **optional):
    confirm = record(
        {"title": plain(100), "text": text(300), "confirm": plain(30), "deny": plain(30)},
        style=one_of("primary", "danger"),
    )
    return record(required, action_id=ID, confirm=confirm, **optional)


def _field(required=None, **optional):
    return _interactive(required, placeholder=plain(150), focus_on_load=boolean, **optional)


def _typed_field(required=None, **optional):
    return _field(required, initial_value=string(3000, least=0), dispatch_action_config=anything, **optional)


def _boxes(**initial):
    return _interactive({"options": array(_option(text), 10)}, also=_choices_agree, focus_on_load=boolean, **initial)


OPTION = _option(plain)
_GROUPS = array(record({"label": plain(75), "options": array(OPTION, 100)}), 100)
SEARCH_ANSWER = record(
    also=exactly_one("options", "option_groups"), options=array(OPTION, 100, least=0), option_groups=_GROUPS
)
_STATIC = {"options": array(OPTION, 100), "option_groups": _GROUPS, "also": _choices_agree}
_SEVERAL = {"initial_options": array(OPTION), "max_selected_items": number(1)}


def image(**optional):
    return record(
        {"alt_text": string(2000)},
        also=exactly_one("image_url", "slack_file"),
        image_url=URL,
        slack_file=record(also=exactly_one("id", "url"), id=ID, url=URL),
        **optional,
    )


BUTTON = _interactive(
    {"text": plain(75)}, value=string(2000), url=URL, style=one_of("primary", "danger"), accessibility_label=string(75)
)
PICKERS = {
    "static_select": _field(initial_option=OPTION, **_STATIC),
    "external_select": _field(initial_option=OPTION, min_query_length=number(0)),
    "users_select": _field(initial_user=ID),
    "channels_select": _field(initial_channel=ID),
    "datepicker": _field(initial_date=string(10, least=10)),
    "checkboxes": _boxes(initial_options=array(_option(text))),
    "radio_buttons": _boxes(initial_option=_option(text)),
}
MULTI_PICKERS = {
    "multi_static_select": _field(**_STATIC, **_SEVERAL),
    "multi_external_select": _field(min_query_length=number(0), **_SEVERAL),
}
TYPED_FIELDS = {
    "plain_text_input": _typed_field(multiline=boolean, min_length=number(0, 3000), max_length=number(1, 3000)),
    "url_text_input": _typed_field(),
    "email_text_input": _typed_field(),
    "number_input": _typed_field({"is_decimal_allowed": boolean}, min_value=string(), max_value=string()),
}
CONTROLS = {"button": BUTTON, "overflow": _interactive({"options": array(_option(plain, url=URL), 5)}), **PICKERS}
FIELDS = {
    **PICKERS,
    **MULTI_PICKERS,
    **TYPED_FIELDS,
    "file_input": record(action_id=ID, filetypes=array(string()), max_files=number(1, 10)),
}

_STYLE = record(bold=boolean, italic=boolean, strike=boolean, code=boolean, underline=boolean)
_SPANS = array(
    typed(
        text=record({"text": string()}, style=_STYLE),
        link=record({"url": URL}, text=string(), unsafe=boolean, style=_STYLE),
        emoji=record({"name": string()}, unicode=string()),
        user=record({"user_id": ID}, style=_STYLE),
        usergroup=record({"usergroup_id": ID}, style=_STYLE),
        channel=record({"channel_id": ID}, style=_STYLE),
        broadcast=record({"range": one_of("here", "channel", "everyone")}),
        date=record({"timestamp": number(), "format": string()}, url=URL, fallback=string(), style=_STYLE),
    )
)
_PARAGRAPH = record({"elements": _SPANS})
RICH_TEXT_PARTS = array(
    typed(
        rich_text_section=_PARAGRAPH,
        rich_text_quote=record({"elements": _SPANS}, border=number(0, 1)),
        rich_text_preformatted=record({"elements": _SPANS}, border=number(0, 1), language=string()),
        rich_text_list=record(
            {"style": one_of("bullet", "ordered"), "elements": array(typed(rich_text_section=_PARAGRAPH))},
            indent=number(0, 8),
            offset=number(0),
            border=number(0, 1),
        ),
    )
)
