"""Label and field selectors."""

import pytest

from pytest_schedtest.kube.selectors import meets, meets_fields, parse_selector, selects

LABELS = {"app": "web", "rank": "5", "blank": ""}


def test_empty_and_missing_selectors():
    """An empty one matches everything, and a missing one nothing."""
    assert selects({}, LABELS)
    assert not selects(None, LABELS)


def test_labels_and_expressions_must_both_hold():
    """Either can rule an object out."""
    ranked = [{"key": "rank", "operator": "Exists"}]
    assert selects({"matchLabels": {"app": "web"}, "matchExpressions": ranked}, LABELS)
    assert not selects({"matchLabels": {"app": "db"}, "matchExpressions": ranked}, LABELS)
    assert not selects({"matchLabels": {"app": "web"}, "matchExpressions": ranked}, {"app": "web"})


@pytest.mark.parametrize(
    "query",
    [
        "",
        "app==web",
        "app in (db, web),rank>4",
        "rank < 10",
        "other!=x",
        "other notin (x)",
        "blank=",
        "app,!other",
    ],
)
def test_query_matches(query):
    """An absent label meets every negative term, and numbers compare as numbers."""
    assert meets(parse_selector(query), LABELS)


@pytest.mark.parametrize(
    "query",
    ["app=db", "app!=web", "app notin (db,web)", "other", "!blank", "other=", "rank>5", "app>1", "other<1"],
)
def test_query_does_not_match(query):
    """An absent label is not an empty one, and text is not a number."""
    assert not meets(parse_selector(query), LABELS)


@pytest.mark.parametrize(
    ("query", "obj", "expected"),
    [
        ("status.phase!=Succeeded,status.phase!=Failed", {"status": {"phase": "Running"}}, True),
        ("status.phase!=Succeeded,status.phase!=Failed", {"status": {"phase": "Failed"}}, False),
        ("spec.nodeName=", {"spec": {}}, True),
        ("spec.nodeName!=", {"spec": {}}, False),
        ("spec.unschedulable=false", {}, True),
        ("spec.unschedulable=true", {"spec": {"unschedulable": True}}, True),
    ],
)
def test_fields(query, obj, expected):
    """An absent field is empty, or false."""
    assert meets_fields(parse_selector(query), obj) is expected


@pytest.mark.parametrize(
    ("label", "operator", "bound", "expected"),
    [
        ("007", "Gt", "+6", True),
        (str(2**63 - 1), "Gt", "0", True),
        (str(2**63), "Gt", "0", False),
        ("1", "Near", "2", False),
    ],
)
def test_comparisons(label, operator, bound, expected):
    """Numbers have 64 bits and may have leading zeros. An unknown operator is not read as `Lt`."""
    assert meets([{"key": "rank", "operator": operator, "values": [bound]}], {"rank": label}) is expected
