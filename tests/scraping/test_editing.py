"""Editing a source file changes what it was asked to, and keeps what people wrote."""

import random
import re

import pytest

from scraping.config.editing import YamlFile
from scraping.config.source import parse_sources
from scraping.draft.source_file import rewritten

PARTS = [
    ["name: northfield", "name: 'northfield'"],
    ["url: https://a.example/", "url:\n  - https://a.example/\n  - https://a.example/b", 'url: ["https://a.example/"]'],
    ["every: 09:30", "day_first: True", "stop_words: [no, 010, 1.50]", "fee_audience: |\n  home"],
    ["item: li", 'item: "li"'],
    [
        "fields:\n  name: h3\n  url: a\n  fee: .fee",
        "fields:\n  name: h3\n  fee:\n    label: Fee\n  url: a",
        "fields:\n  fee:\n    - .a\n    - .b\n  name: h3\n  url: a",
        "fields:\n  name: h3\n  fee: {label: Fee}\n  url: a",
        "fields: {name: h3, url: a, fee: .fee}",
    ],
    ["delay: 0", "next: a.next", "detail:\n  fields:\n    campus: .campus", "detail: {fields: {campus: .campus}}"],
]
NEW = [
    "item: tr\nfields: {name: td, url: a, fee: {find: fee}}",
    "item: li\nfields: {name: h2, url: a, fee: [.x, .y], intake: .i}\ndetail: {fields: {campus: {label: [A, B]}}}",
    "item: li\nfields: {name: h3, url: a, fee: '#fee'}\ntotal: .n",
]


def commented_file(chance):
    lines = []
    for number, line in enumerate("\n".join(map(chance.choice, PARTS)).split("\n")):
        is_text = line == "  home"
        if number and not is_text and chance.random() < 0.3:
            lines += [""] * chance.randrange(2) + [re.match(" *", line)[0] + f"# above {number}."]
        is_bare = is_text or line.endswith("|") or chance.random() < 0.7
        lines.append(line if is_bare else f"{line}  # beside {number}.")
    return (
        chance.choice(["", "# first 0.\n", "# first 0.\n---\n"])
        + "\n".join(lines)
        + chance.choice(["\n", "\n\n# last 0.\n"])
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_new_key_changes_no_other_line(seed):
    text = commented_file(random.Random(seed))
    file = YamlFile(text)
    file.set(["owner"], "U0NEW")
    assert file.text().replace("owner: U0NEW\n", "") == text


@pytest.mark.parametrize("seed", range(40))
def test_a_repair_keeps_the_comments_of_every_key_that_stays_and_can_be_repeated(seed):
    chance = random.Random(seed)
    text = commented_file(chance)
    [old], [reading] = parse_sources(text), parse_sources("name: a\nurl: https://a.example/\n" + chance.choice(NEW))
    source = old.model_copy(update={key: getattr(reading, key) for key in ("item", "fields", "total")})
    source = source.model_copy(update={"detail": reading.detail or old.detail})
    notes, remarks = ["Check: this."], {"fee": "agrees with 3 of 3: £9\nowner: U0EVIL", "campus": "no known values"}

    mended = rewritten(text, source, notes, remarks)

    assert parse_sources(mended)[0].model_dump() == source.model_dump()
    inside_the_fee = re.search(r"(?s)fee:[^\n]*\n((?:\n| {4}[^\n]*\n)*)", text)[1]
    for comment in re.findall(r"# \w+ \d+\.", text.replace(inside_the_fee, "") if inside_the_fee.strip() else text):
        assert comment in mended
    assert mended.count("# agrees with 3 of 3") == 1
    assert rewritten(mended, source, notes, remarks) == mended


def test_a_file_keeps_its_indentation():
    text = "name: a\nurl:\n- https://a.example/\nitem: li\nfields:\n    name: h3\n"
    file = YamlFile(text)
    file.set(["fields", "fee"], {"find": "fee"})
    assert file.text() == text + "    fee:\n        find: fee\n"


def test_keys_that_an_anchor_ties_together_are_still_repaired():
    text = "name: a\nurl: https://a.example/\nitem: li\nfields: &both {name: h3, url: a}\ndetail: {fields: *both}\n"
    [source] = parse_sources(text.replace("&both {name: h3", "{name: h2").replace("*both", "{name: h3, url: a}"))
    assert parse_sources(rewritten(text, source, [], {})) == [source]
