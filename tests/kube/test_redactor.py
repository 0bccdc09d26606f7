"""What is hidden, and what is left."""

import pytest

from pytest_schedtest.kube.redactor import Redactor

KEY = "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEEIB\nAwEHoUQDQg==\n-----END EC PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Authorization: Bearer abcdefgh.123 sent", "Authorization: Bearer [hidden] sent"),
        ("jwt eyJhbGciOiJFUzI1NiJ9.eyJhIjoxfQ.c2ln.", "jwt [hidden]"),
        ('{"token": "abcdefgh"} --password=abcdefgh', '{"token": "[hidden]"} --password=[hidden]'),
        ("password=p@ss!1 Password = hunter2, then", "password=[hidden] Password = [hidden], then"),
        ("https://user:pw@proxy.test/x", "https://user:[hidden]@proxy.test/x"),
        (KEY, "-----BEGIN EC PRIVATE KEY-----[hidden]-----END EC PRIVATE KEY-----"),
        ("from-the-environment /tmp plain-variable", "[hidden] /tmp plain-variable"),
        ("token: none; create serviceaccounts/token", "token: none; create serviceaccounts/token"),
    ],
)
def test_forms(monkeypatch, text, shown):
    monkeypatch.setenv("CI_JOB_TOKEN", "from-the-environment")
    monkeypatch.setenv("OTHER", "plain-variable")
    assert Redactor().text(text) == shown


@pytest.mark.parametrize(
    "step",
    [
        {"kind": "Secret", "stringData": {"k": 'first "line" here\nsecond line here'}},
        {
            "kind": "Secret",
            "name": "s",
            "merge": {"data": {"k": "Zmlyc3QgImxpbmUiIGhlcmUKc2Vjb25kIGxpbmUgaGVyZQ=="}},
        },
        [
            {
                "kind": "Secret",
                "json": {"path": "/stringData/k", "value": 'first "line" here\nsecond line here'},
            }
        ],
    ],
)
def test_a_secret_is_hidden_in_every_form(step):
    """Encoded, escaped, a line at a time or cut short."""
    redactor = Redactor()
    assert "line" not in str(redactor.without_data(step))
    for form in (
        "Zmlyc3QgImxpbmUiIGhl",
        r"first \"line\" here\nsecond line here",
        "second line here",
        'first "line" h',
    ):
        assert redactor.text(f"<{form}...>") == "<[hidden]...>"


def test_other_objects_keep_their_data():
    config = {"kind": "ConfigMap", "data": {"k": "some value"}}
    redactor = Redactor()
    assert redactor.texts(redactor.without_data(config)) == config
