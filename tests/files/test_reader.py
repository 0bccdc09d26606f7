"""Reading YAML and manifests."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.located import overlay, place_of
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.reader import MAX_DEPTH, MAX_FILE_BYTES, read_documents
from pytest_schedtest.files.shipped import FIXTURES, SUITES

BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 10}]\n" for n in range(1, 12))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 2 * MAX_DEPTH))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**17), 10**17) | st.floats(-1e30, 1e30) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=20), inner),
    max_leaves=10,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "file.yaml"

    def write_and_read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_documents(path)

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_editors_habits(read, encoding, newline):
    """A BOM, CRLF, comments and empty documents change neither values nor lines."""
    text = "# top\n---\n---\na: é  # note\nb:\n  - |\n    x\n    y\n---\n# nothing\n---\nc: 1\n---\n"
    first, second = read(text.replace("\n", newline).encode(encoding))
    assert (first, second) == ({"a": "é", "b": ["x\ny\n"]}, {"c": 1})
    assert [place.line for place in (place_of(first, "a"), place_of(first, "b", 0), second.place)] == [
        4,
        6,
        12,
    ]


def test_empty_file(read):
    """It has no documents."""
    assert read("") == read("# only a comment") == []


def test_core_schema(read):
    """Only YAML 1.2's forms become numbers and booleans."""
    (document,) = read("a: [no, on, 2024-01-01, 1:30, '1', !!str 1, .inf, 010, 0x1f, 1e3, true, ~]")
    assert document["a"] == ["no", "on", "2024-01-01", "1:30", "1", "1", ".inf", 10, 31, 1000.0, True, None]


def test_merge_keys(read):
    """A mapping's own keys win, and are not duplicates."""
    (document,) = read("a: &a {x: 1, y: 1}\nb:\n  <<: *a\n  y: 2\n")
    assert document["b"] == {"x": 1, "y": 2}


def test_overlay_keeps_lines(read):
    """Each key points to the document that it came from."""
    merged = overlay(*read("a: {x: 1}\nb: 1\n---\na: {y: 2}\nb: null\n"))
    assert merged == {"a": {"x": 1, "y": 2}}
    assert [place_of(merged, "a", key).line for key in "xy"] == [1, 4]


@pytest.mark.parametrize(
    ("content", "line", "problem"),
    [
        ("a: 1\nb: 2\na: 3\n", 3, "duplicate key 'a', first on line 1"),
        ("a:\n\tb: 1\n", 2, "not valid YAML"),
        ("a: 1\nb: \x01\n", 2, "not valid YAML"),
        ("a: 1\nb: {c: ${x}}\n", 2, "quote"),
        ("a: éééééééé\nb: \x01\n", 2, "not valid YAML"),
        ("a: 1\nb: \x01\n".encode("utf-16"), 2, "not valid YAML"),
        (b"a: 1\nb: \xe9\n", 2, "not UTF-8"),
        ("a: 1\nb: 2".encode("utf-16")[:-1], 2, "not UTF-8"),
        ("a: 1\n---\n- x\n", 3, "must be a mapping"),
        ("a: !!python/name:os.getcwd x\n", 1, "not supported"),
        ("a: &a [*a]\n", 1, "names no finished anchor"),
        ("a: &a 1\n---\nb: *a\n", 3, "names no finished anchor"),
        ("[a]: 1\n", 1, "a key must be text"),
        ("<<: 1\n", 1, "merges mappings only"),
    ],
)
def test_mistakes(read, content, line, problem):
    """Each is reported with its file and line."""
    with pytest.raises(InputError, match=rf"file\.yaml:{line}: .*{problem}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("#" * (MAX_FILE_BYTES + 1), "1 MiB"),
        (BOMB, "100,000 values"),
        (f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 1000}]", "100,000 values"),
        ("a: " + "[" * 50_000, "100 levels"),
        (TOWER, "100 levels"),
    ],
    ids=["size", "aliases", "aliased-text", "depth", "aliased-depth"],
)
def test_limits(read, content, limit):
    """The refusal states the limit."""
    with pytest.raises(InputError, match=f"limit of {limit}"):
        read(content)


def test_not_a_file(tmp_path):
    """A missing path and a folder are told apart."""
    with pytest.raises(InputError, match="can't read it"):
        read_documents(tmp_path / "absent")
    with pytest.raises(InputError, match="not a file"):
        read_documents(tmp_path)


@settings(derandomize=True, database=None, deadline=None)
@given(value=JSON)
def test_json_is_yaml(read, value):
    """Any JSON value reads back as itself."""
    assert read(json.dumps({"a": value})) == [{"a": value}]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    pieces=st.lists(st.sampled_from([*"a1 \n\t:-?[]{},&*!|>'\"\\%#<", ": ", "---", "%YAML ", "!!", "\\U"]))
)
def test_noise_never_crashes(read, pieces):
    """The only error is one that a user can read."""
    with suppress(InputError):
        read("".join(pieces))


def test_manifest_folder(tmp_path):
    """Files come in name order, lists are opened, and other files are ignored."""
    a, b, c = ({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}} for name in "abc")
    (tmp_path / "2.json").write_text(json.dumps({"kind": "List", "items": [b, c]}))
    (tmp_path / "1.yaml").write_text(json.dumps(a))
    (tmp_path / "README.md").write_text("- not a manifest")
    assert read_manifests(tmp_path, None) == [a, b, c]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "holds no manifests"),
        ("kind: Node", ":1: .*no 'apiVersion'"),
        ("apiVersion: v1\nkind: Node", "no 'metadata.name'"),
        (
            "apiVersion: v1\nkind: Node\nmetadata: {name: n}\nstatus:\n  capacity: {memory: 1GB}",
            ":5: memory: ",
        ),
    ],
)
def test_bad_manifest(tmp_path, content, problem):
    """What is plainly wrong is refused without a server."""
    (tmp_path / "m.yaml").write_text(content)
    with pytest.raises(InputError, match=problem):
        read_manifests(tmp_path / "m.yaml", None)


def test_both_parsers_read_the_shipped_files_alike(tmp_path):
    """The fast one is used for them alone."""

    def with_lines(value):
        if not isinstance(value, dict | list):
            return type(value), value
        return value.place.line, [
            (key, place.line, with_lines(value[key])) for key, place in value.places.items()
        ]

    paths = [*SUITES.rglob("*.yaml"), *FIXTURES.rglob("*.yaml")]
    assert len(paths) > 300
    for path in paths:
        copy = shutil.copy(path, tmp_path / "copy.yaml")
        assert list(map(with_lines, read_documents(path))) == list(map(with_lines, read_documents(copy))), (
            path
        )
