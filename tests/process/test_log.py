"""Reading the end of a log."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.process.log import MAX_LINE_LENGTH, Log


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "log"

    def write(content):
        path.write_bytes(content)
        return Log(path)

    return write


def test_missing_log(tmp_path):
    """It reads as empty."""
    log = Log(tmp_path / "absent")
    assert (log.size(), log.tail()) == (0, [])


@pytest.mark.parametrize("count", [0, 1, 20, 30_000, 60_000])
def test_last_lines(log_of, count):
    """They are whole and in order, across any number of blocks."""
    lines = [f"line {number}" for number in range(50_000)]
    assert log_of("\n".join(lines).encode()).tail(count) == (lines[-count:] if count else [])


def test_since(log_of):
    """What came before an earlier size is left out."""
    mark = log_of(b"old\n").size()
    log = log_of(b"old\nnew\n")
    assert log.tail(since=mark) == ["new"]
    assert log.tail(since=log.size() + 5) == []


def test_huge_log(tmp_path):
    """Only the end is read, even of a line too long for memory."""
    with (tmp_path / "log").open("wb") as file:
        file.seek(64 * 1024**3)
        file.write(b"\nthe end\n")
    assert Log(tmp_path / "log").tail()[-1] == "the end"
    (tmp_path / "log").unlink()


def test_lines_are_cleaned(log_of):
    """Colours, titles and controls go, bad bytes are replaced, and long lines are cut."""
    log = log_of(b"\x1b[1;31mred\x1b[0m\r\n\x1b]0;title\x07a\x00\x08b\tc\n\xff\n" + b"x" * 9999)
    assert log.tail() == ["red", "ab\tc", "\ufffd", "x" * (MAX_LINE_LENGTH - 3) + "..."]


@settings(derandomize=True, database=None, deadline=None)
@given(content=st.binary() | st.text().map(str.encode))
def test_any_content_is_safe_to_print(log_of, content):
    """No line holds a control character other than a tab."""
    for line in log_of(content).tail():
        assert all(char == "\t" or " " <= char < "\x7f" or char > "\x9f" for char in line)
