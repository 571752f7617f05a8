import jmespath
from hypothesis import given, settings
from hypothesis import strategies as st

from scraping.json_tree import jmespath_of, walk

KEYS = st.text(st.characters(codec="utf-8"), min_size=1, max_size=4)
OBJECTS = st.recursive(st.integers(), lambda inner: st.dictionaries(KEYS, inner, max_size=3), max_leaves=8)


def test_values_come_in_the_order_of_the_document_within_the_limits():
    reply = {"a": [1, 2, 3], "skip": {"b": 4}, "c": {"d": {"e": 5}, "f": "six"}, "g": None}
    nodes = walk(reply, 2, enter=lambda node: node.keys != ["skip"], most_items=2)
    assert [(node.path, node.value) for node in nodes if node.is_scalar] == [
        (("a", 0), 1),
        (("a", 1), 2),
        (("c", "f"), "six"),
    ]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(OBJECTS)
def test_a_values_jmespath_finds_it_whatever_its_keys(reply):
    for node in walk(reply, 10):
        assert jmespath.search(jmespath_of(node) or "@", reply) == node.value
