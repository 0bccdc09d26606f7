"""Release numbers and ranges."""

import pytest

from pytest_schedtest.kube.versions import VersionRange, format_version, parse_version

RELEASES = ["1.9.0", "1.29.4", "1.32.2", "1.32.3", "1.34.0"]


def test_release_numbers():
    """A leading v and a vendor's suffix are dropped."""
    assert parse_version("1.32") == (1, 32)
    assert format_version(parse_version("v1.32.2-eks+1")) == "1.32.2"
    with pytest.raises(ValueError, match="write it like"):
        parse_version("1")


@pytest.mark.parametrize(
    ("text", "members"),
    [
        ("1.32", "1.32.2 1.32.3"),
        ("1.32.x", "1.32.2 1.32.3"),
        (">1.32", "1.34.0"),
        (">1.32.2", "1.32.3 1.34.0"),
        ("<=1.29", "1.9.0 1.29.4"),
        (">= 1.29 != 1.32", "1.29.4 1.34.0"),
        (">=1.32.3, <1.34 || 1.29", "1.29.4 1.32.3"),
    ],
)
def test_range(text, members):
    """A minor release stands for all of its patches."""
    releases = VersionRange.parse(text)
    assert [release for release in RELEASES if parse_version(release) in releases] == members.split()


@pytest.mark.parametrize("text", ["", "new", "1.32 ||", "~1.32", ">=1", "1.30-1.32", "1.30, 1.32"])
def test_not_a_range(text):
    """The error shows the syntax."""
    with pytest.raises(ValueError, match=r"\|\|"):
        VersionRange.parse(text)
