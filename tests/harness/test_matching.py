"""`match` is a subset test: list items in any order, quantities by value, and three operators."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.model.conditions import parse_conditions
from pytest_schedtest.harness.model.matching import check_pattern, mismatch

values = st.recursive(
    st.booleans() | st.integers(-9, 9) | st.text("ab1.m", max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner, max_size=3),
    max_leaves=8,
)
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        ({"a": 1}, {"a": 1, "b": 2}, {"b": 1}),
        ({"a": None}, {"b": 1}, {"a": ""}),
        ({"a": {"b": None}}, {}, {"a": "text"}),
        ({"a": {}}, {"a": {"b": 1}}, {}),
        ({"cpu": 0.5}, {"cpu": "500m"}, {"cpu": "501m"}),
        ({"memory": "1Gi"}, {"memory": "1073741824"}, {"memory": "1G"}),
        ({"labels": {"v": "1.10"}}, {"labels": {"v": "1.10"}}, {"labels": {"v": "1.1"}}),
        ({"taints": [{"value": "1"}]}, {"taints": [{"value": "1"}]}, {"taints": [{"value": "01"}]}),
        ({"status": True}, {"status": "True"}, {"status": 1}),
        ([2, 1], [1, 2, 3], [1, 3]),
        ([1, 1], [1, 1], [1, 2]),
        ([{"a": 1}, {"a": 1, "b": 2}], [{"a": 1, "b": 2}, {"a": 1}], [{"a": 1, "b": 2}, {"b": 2}]),
        ({"$regex": "^a.c"}, "abcd", "xabc"),
        ({"$regex": ".*"}, "", None),
        ({"$not": [1]}, None, [2, 1]),
        ({"$exact": [1, 2]}, [1, 2], [2, 1]),
        ({"$exact": {"a": 1}}, {"a": "1"}, {"a": 1, "b": 2}),
        ({"$exact": []}, None, [1]),
        ([], None, [1]),
        ({"a": {"$not": 0}}, {"a": 1}, {}),
        ({"a": {"$not": False}}, {"a": True}, {}),
        ({"labels": {"a": {"$not": ""}}}, {}, {"labels": {"a": ""}}),
    ],
)
def test_pairs(pattern, good, bad):
    """Each rule accepts one value and refuses its near neighbour."""
    assert mismatch(pattern, good) == ""
    assert mismatch(pattern, bad) != ""


def test_reason():
    """It gives the path, what is there and what was wanted."""
    assert mismatch({"a": {"b": "x"}}, {"a": {}}) == "a.b is absent, not x"


@seeded
@given(values, st.data())
def test_any_part_matches(value, data):
    """Dropping keys and items from a value, and shuffling its lists, leaves a pattern that it matches.

    A list keeps an item, because an empty one asks for an empty list.
    """

    def part(whole):
        if isinstance(whole, dict):
            return {key: part(member) for key, member in whole.items() if data.draw(st.booleans())}
        if isinstance(whole, list):
            items = data.draw(st.permutations(whole))
            return [part(item) for n, item in enumerate(items) if n == 0 or data.draw(st.booleans())]
        return whole

    assert mismatch(part(value), value) == ""


@seeded
@given(values, values)
def test_operators(pattern, value):
    """`$not` is the exact opposite, and `$exact` holds of a value and itself, but not with more added."""
    assert bool(mismatch({"$not": pattern}, value)) != bool(mismatch(pattern, value))
    assert mismatch({"$exact": value}, value) == ""
    assert mismatch({"$exact": [value]}, [value, pattern]) != ""


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [({"a": [{"$regexp": "x"}]}, r"did you mean '\$regex'"), ({"$regex": "("}, "escape it")],
)
def test_bad_pattern(pattern, problem):
    """It is refused before it can fail to match."""
    with pytest.raises(InputError, match=problem):
        check_pattern(pattern)


def test_bind_among_verbs():
    """It would match no request, and so satisfy any upper bound."""
    with pytest.raises(InputError, match="'bind' can't be in a list of verbs"):
        parse_conditions({"requests": {"verb": ["bind", "delete"]}, "count": 0}, None, verb="expect")


def test_a_list_is_explained_by_the_item_that_was_meant():
    """A pod's conditions are too long to print, and only one of them matters."""
    conditions = [{"type": "Ready", "status": "True"}, {"type": "PodScheduled", "status": "False"}]
    pattern = {"conditions": [{"type": "PodScheduled", "status": "True"}]}
    assert (
        mismatch(pattern, {"conditions": conditions}) == "conditions.PodScheduled.status is False, not True"
    )
