"""Block Kit's blocks and views, with their limits. What is not described here is refused as unknown."""

from tests.support.slack import elements
from tests.support.slack.elements import ID, image, plain, text
from tests.support.slack.reading import controls, nodes, visible_text
from tests.support.slack.shapes import (
    anything,
    array,
    boolean,
    distinct,
    number,
    record,
    require,
    string,
    typed,
)


def _block(required=None, **optional):
    return record(required, block_id=ID, **optional)


def _says_something(section, path):
    require("text" in section or "fields" in section, path, "needs text or fields")


def _is_a_small_grid(table, path):
    require(len({len(row) for row in table["rows"]}) == 1, path, "has rows of different lengths")
    require(len(visible_text(table["rows"])) <= 20_000, path, "holds over 20,000 characters")


def _fills_its_categories(chart, path):
    categories = sorted(chart["axis_config"]["categories"])
    distinct(categories, path, "a category")
    distinct([series["name"] for series in chart["series"]], path, "a series name")
    for series in chart["series"]:
        labels = sorted(point["label"] for point in series["data"])
        require(labels == categories, path, f"the series {series['name']!r} needs one point for each category")


_POINTS = array(record({"label": string(20), "value": number()}), 20)
_AXES_CHART = record(
    {
        "series": array(record({"name": string(20), "data": _POINTS}), 12),
        "axis_config": record({"categories": array(string(20), 20)}, x_label=string(50), y_label=string(50)),
    },
    also=_fills_its_categories,
)
_CHART = typed(bar=_AXES_CHART, line=_AXES_CHART, area=_AXES_CHART, pie=record({"segments": _POINTS}))
_RICH_TEXT = _block({"elements": elements.RICH_TEXT_PARTS})
_ROW = array(
    typed(
        raw_text=record({"text": string()}),
        raw_number=record({"value": number(), "text": string()}),
        rich_text=_RICH_TEXT,
    ),
    20,
)
_CARD = _block(
    title=text(150),
    subtitle=text(150),
    body=text(200),
    subtext=text(200),
    icon=image(),
    hero_image=image(),
    actions=array(typed(button=elements.BUTTON), 3),
)
_BLOCK = typed(
    section=_block(
        also=_says_something,
        text=text(3000),
        fields=array(text(2000), 10),
        accessory=typed(image=image(), **elements.CONTROLS, **elements.MULTI_PICKERS),
        expand=boolean,
    ),
    header=_block({"text": plain(150)}),
    divider=_block(),
    context=_block({"elements": array(typed(image=image(), **elements.text_kinds(3000)), 10)}),
    actions=_block({"elements": array(typed(**elements.CONTROLS), 25)}),
    input=_block(
        {"label": plain(2000), "element": typed(**elements.FIELDS)},
        hint=plain(2000),
        optional=boolean,
        dispatch_action=boolean,
    ),
    image=image(block_id=ID, title=plain(2000)),
    rich_text=_RICH_TEXT,
    markdown=_block({"text": string(12_000)}),
    table=_block({"rows": array(_ROW, 100)}, column_settings=array(lambda *_: None, 20)),
    data_table=_block(
        {"caption": string(), "rows": array(_ROW, 201, least=2)},
        also=_is_a_small_grid,
        page_size=number(1, 100),
        row_header_column_index=number(0),
    ),
    card=_CARD,
    carousel=_block({"elements": array(typed(card=_CARD), 10)}),
    data_visualization=_block({"title": string(50), "chart": _CHART}),
)


def _blocks(most, at_most):
    def rule(blocks, path):
        array(_BLOCK, most, least=0)(blocks, path)
        distinct([block["block_id"] for block in blocks if "block_id" in block], path, "a block_id")
        for index, block in enumerate(blocks):
            named = [element["action_id"] for _, element in controls([block]) if "action_id" in element]
            distinct(named, f"{path}/{index}", "an action_id")
        kinds = [node.get("type") for node in nodes(blocks)]
        for kind, allowed in at_most.items():
            require(kinds.count(kind) <= allowed, path, f"may hold at most {allowed} of {kind}")
        markdown = sum(len(block["text"]) for block in blocks if block["type"] == "markdown")
        require(markdown <= 12_000, path, "holds over 12,000 characters of markdown")

    return rule


def _can_be_submitted(modal, path):
    has_inputs = any(block["type"] == "input" for block in modal["blocks"])
    require("submit" in modal or not has_inputs, path, "has inputs, so needs submit")


MESSAGE_BLOCKS = _blocks(50, {"table": 1, "data_visualization": 2, "file_input": 0})
_ANY_VIEW = {"private_metadata": string(3000, least=0), "callback_id": string(255, least=0), "external_id": anything}
MODAL = typed(
    modal=record(
        {"title": plain(24), "blocks": _blocks(100, {"markdown": 0})},
        also=_can_be_submitted,
        submit=plain(24),
        close=plain(24),
        clear_on_close=boolean,
        notify_on_close=boolean,
        **_ANY_VIEW,
    )
)
HOME = typed(home=record({"blocks": _blocks(100, {"markdown": 0, "file_input": 0})}, **_ANY_VIEW))
