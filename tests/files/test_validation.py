"""Checking a file against a model."""

from typing import Literal

import pytest

from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.scalars import Duration, ObjectName, OneOrMore, Quantity, Releases, parse_duration
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.files.variables import Unknown


class Node(Model):
    name: ObjectName
    cpu: Quantity = "1"


class Sample(Model):
    nodes: OneOrMore[Node] | None = None
    max_backoff: Duration = 1.0
    level: Literal["must", "should"] = "must"
    count: int = 1
    k8s: Releases | None = None


@pytest.fixture
def load(tmp_path):
    def write_and_validate(text):
        (tmp_path / "f.yaml").write_text(text)
        return validate(Sample, read_documents(tmp_path / "f.yaml")[0])

    return write_and_validate


def test_good_file(load):
    """Keys are camel case, one stands for a list, an empty key is absent, and a bare 1.30 is not 1.3."""
    sample = load("nodes: {name: 7, cpu: 0.5}\nmaxBackoff: 1m30s\ncount:\nk8s: 1.30\n")
    assert [(node.name, node.cpu) for node in sample.nodes] == [("7", "0.5")]
    assert (sample.max_backoff, sample.count) == (90, 1)
    assert (1, 30, 3) in sample.k8s


def test_unknown_values_pass():
    """What only a run can supply is checked then."""
    assert validate(Sample, {"count": Unknown("n"), "nodes": {"name": Unknown("${X}")}}).count == "n"


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("count: 1\nmaxbackof: 1s", 2, "unknown key 'maxbackof'; did you mean 'maxBackoff'"),
        ("nodes:\n  - name: a\n  - name: b\n    cpus: 1", 4, "did you mean 'cpu'"),
        ("nodes:\n  name: a\n  cpu: 1 core", 3, "not a quantity"),
        ("nodes:\n  - name: a\n  - cpu: 1", 3, "'nodes.name' is missing"),
        ("nodes: {name: a, cpu: -1}", 1, "negative"),
        ("nodes: {name: Big_Node}", 1, "not a valid name"),
        ("nodes: [n1]", 1, "write a mapping"),
        ("count: 1\nlevel: shuold", 2, "did you mean 'should'"),
        ("count: '2'", 1, "write a whole number"),
        ("maxBackoff: 5", 1, "with a unit"),
        ("maxBackoff: 25h", 1, "limit of 24h"),
        ("k8s: recent", 1, "not a version range"),
    ],
)
def test_mistakes(load, text, line, problem):
    """Each has a file, a line and a remedy."""
    with pytest.raises(InputError, match=rf"f\.yaml:{line}: .*{problem}"):
        load(text)


@pytest.mark.parametrize(("text", "seconds"), [(0, 0), ("500ms", 0.5), (".5m", 30), ("1h1m1s", 3661)])
def test_durations(text, seconds):
    """Parts add up, and only zero needs no unit."""
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "s", "-1s", "1 s", "1d", "1s1", False, None])
def test_not_a_duration(text):
    """The error shows how to write one."""
    with pytest.raises(ValueError, match="like 500ms"):
        parse_duration(text)


def test_suggestions():
    """The nearest choice whatever its case, or else all of them."""
    assert suggest("BOUNDTO", ["boundTo", "is"]) == "did you mean 'boundTo'?"
    assert suggest("zzz", ["is", "boundTo"]) == "choose from boundTo, is"
    assert suggest("zzz", []) == "there are none to choose from"
