"""Resource quantities."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.kube.quantity import format_milli, milli, parse_quantity


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (2, 2),
        (0.1, Fraction(1, 10)),
        ("500m", Fraction(1, 2)),
        (".5", Fraction(1, 2)),
        ("5.", 5),
        ("-1k", -1000),
        ("1.5Gi", 3 * 2**29),
        ("1E", 10**18),
        ("1Ei", 2**60),
        ("1E3", 1000),
        ("12e-3", Fraction(12, 1000)),
    ],
)
def test_exact_value(text, value):
    """Decimal, binary and exponent forms lose nothing."""
    assert parse_quantity(text) == value


@pytest.mark.parametrize(
    "text", ["", "m", "1K", "1GB", "1 Gi", "1mi", "1e", "1e999999", "1\n", True, None, [1]]
)
def test_not_a_quantity(text):
    """The error shows how to write one."""
    with pytest.raises(ValueError, match="write it like"):
        parse_quantity(text)


def test_thousandths_round_up():
    """As a scheduler counts them, a request is never less than what was asked."""
    assert [milli(text) for text in ("0", "1n", "1001u", "1")] == [0, 1, 2, 1000]


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(-(10**24), 10**24))
def test_formatting_round_trips(amount):
    """What is printed reads back as the same amount."""
    assert milli(format_milli(amount)) == amount
