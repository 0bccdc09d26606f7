"""Taints and tolerations."""

import pytest

from pytest_schedtest.kube.taints import tolerates, untolerated


def taint(value="", effect="NoSchedule"):
    return {"key": "sla", "value": value, "effect": effect}


@pytest.mark.parametrize(
    ("actual", "operator", "wanted", "expected"),
    [
        ("950", "Gt", "900", True),
        ("900", "Gt", "900", False),
        ("850", "Gt", "900", False),
        ("1000", "Gt", "900", True),
        ("850", "Lt", "900", True),
        ("900", "Lt", "900", False),
        ("950", "Lt", "900", False),
        ("0", "Gt", "-1", True),
        (str(2**63 - 1), "Gt", str(-(2**63)), True),
        ("900", "Equal", "900", True),
        ("900", "", "900", True),
        ("900", "Exists", "", True),
        ("900", "Near", "900", False),
    ],
)
def test_operators(actual, operator, wanted, expected):
    """The taint's value is on the left of a comparison, and an unknown operator is not read as `Equal`."""
    assert tolerates({"key": "sla", "operator": operator, "value": wanted}, taint(actual)) is expected


@pytest.mark.parametrize("text", ["", "high", "07", "+7", "-0", "7.0", "1_0", " 7", "7\n", "1k", str(2**63)])
@pytest.mark.parametrize("operator", ["Gt", "Lt"])
def test_only_canonical_integers_are_compared(text, operator):
    """Any other text on either side tolerates nothing."""
    assert not tolerates({"key": "sla", "operator": operator, "value": "5"}, taint(text))
    assert not tolerates({"key": "sla", "operator": operator, "value": text}, taint("5"))


@pytest.mark.parametrize("other", [{"key": "cost"}, {"effect": "NoExecute"}])
def test_a_comparison_needs_the_same_key_and_effect(other):
    """The numbers alone are not enough."""
    assert not tolerates({"key": "sla", "operator": "Gt", "value": "1"} | other, taint("2"))


def test_an_unknown_effect_blocks_placement():
    """A pod that tolerates every effect still passes, and a caller that names effects gets only those."""
    node = {"spec": {"taints": [taint(effect="NoAdmit"), taint(effect="PreferNoSchedule")]}}
    assert untolerated(node, []) == [taint(effect="NoAdmit")]
    assert untolerated(node, [{"operator": "Exists"}]) == []
    assert untolerated(node, [], ["NoSchedule"]) == []
