"""Substituting variables."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.variables import KEEP, Unknown, look_up, substitute, variables_in

VARIABLES = {
    "status": 500,
    "on": True,
    "nested": "${status}",
    "pod": {"labels": {"example.com/name": "web"}, "ports": [80, 443]},
    "later": Unknown("later"),
    "large": "x" * 1_000_000,
}
LOOKUP = partial(look_up, variables=VARIABLES)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("${status}", 500),
        ("${ pod.ports }", [80, 443]),
        ("${pod.ports.1}", 443),
        ("${pod.labels.example.com/name}", "web"),
        ("${status}-${on}", "500-true"),
        ({"${status}": ["${on}"]}, {"500": [True]}),
        ("$${status} $HOME", "${status} $HOME"),
        ("${nested}", "${status}"),
    ],
)
def test_substitution(written, value):
    """A whole value keeps its type, text gets JSON, and a result is not scanned again."""
    assert substitute(written, LOOKUP) == value


def test_two_passes():
    """The first leaves escapes, and the variables that it does not know, for the second."""
    first = substitute("${i} ${status} $${x}", lambda name: 0 if name == "i" else KEEP, final=False)
    assert substitute(first, LOOKUP) == "0 500 ${x}"


def test_unknown_spreads():
    """Text built from a value that only a run can supply is unknown too."""
    assert isinstance(substitute("pod-${later.metadata.name}", LOOKUP), Unknown)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("${staus}", "undefined variable .*did you mean 'status'"),
        ("${pod.lables}", "did you mean 'labels'"),
        ("${status", "no closing"),
        ("${large}" * 30, "limit of 20 MB"),
    ],
    ids=["misspelt", "misspelt-member", "unclosed", "too-large"],
)
def test_mistakes(tmp_path, text, problem):
    """Each is reported at the line that has it."""
    (tmp_path / "f.yaml").write_text(f"a:\n  - fine\n  - b: {text}\n")
    with pytest.raises(InputError, match=rf"f\.yaml:3: .*{problem}"):
        substitute(read_documents(tmp_path / "f.yaml"), LOOKUP)


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("${}a"))
def test_any_text_can_be_escaped(text):
    """Doubling the dollar of each `${` gives back the text."""
    assert substitute(text.replace("${", "$${"), LOOKUP) == text


def test_variables_in_nested_values():
    value = {"${key}": ["${ bin }/x", ("${port.a}:${port.b}", 1, None)], "b": "$${literal} ${open"}
    assert variables_in(value) == {"key", "bin", "port.a", "port.b"}
