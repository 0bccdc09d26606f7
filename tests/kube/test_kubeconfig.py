"""What a kubeconfig may say, and which HTTP proxy it leads to. No server is contacted."""

import asyncio
import json
import sys

import pytest
import trustme

from pytest_schedtest.kube import credential_plugins
from pytest_schedtest.kube.http_proxy import proxy_for
from pytest_schedtest.kube.kubeconfig import KubeconfigError, load_endpoint

SERVER = "https://127.0.0.1:1"
VERSION = "client.authentication.k8s.io/v1"
PROXY = "http://127.0.0.1:2"


def document(user, **cluster):
    return {
        "clusters": [{"name": "c", "cluster": {"server": SERVER, **cluster}}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "x",
    }


def plugin(code, **keys):
    return {"exec": {"apiVersion": VERSION, "command": sys.executable, "args": ["-c", code], **keys}}


def printing(status, version=VERSION):
    return plugin(f"print({json.dumps({'apiVersion': version, 'status': status})!r})")


def header_of(endpoint):
    return asyncio.run(endpoint.login()).authorization


@pytest.fixture
def load(tmp_path):
    def run(content):
        (tmp_path / "config").write_text(content if isinstance(content, str) else json.dumps(content))
        return load_endpoint(str(tmp_path / "config"))

    return run


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (document({"token": "s3cret", "as-group": ["a"]}), "user 'u': the key `as-group` is unknown"),
        (document({"token": "s3cret", "as-groups": ["a"]}), "need `as`"),
        (document({"as": "a", "as-groups": "b"}), "`as-groups`: Input should be a valid list"),
        (document({"as": "a\nb"}), "`as`: it has a character"),
        (document({"token": "s3cret\nb"}), "the token has a line break"),
        (document({"token": "s3cret", "username": "a"}), "`token` and `username` don't go together"),
        (document({"tokenFile": "absent"}), "No such file"),
        (document({"client-certificate": "a"}), "give both"),
        (document({"client-certificate-data": "YQ==", "client-key-data": "YQ=="}), "not a matching pair"),
        (document({"auth-provider": {"name": "gcp"}}), "'gcp' is not supported"),
        (document({"token": "s3cret"}, server="http://127.0.0.1:1"), "only over https"),
        (document({}, server="127.0.0.1:1"), "`server` must be a URL"),
        (document({}, **{"certificate-authority-data": "***"}), "it is not base64"),
        (document({}, **{"certificate-authority-data": "YQ=="}), "not a certificate"),
        (document({}, **{"certificate-authority": "a", "insecure-skip-tls-verify": True}), "keep one"),
        (document({}, **{"proxy-url": "socks5://a:s3cret@127.0.0.1:2"}), "SOCKS is not supported"),
        (document({}) | {"users": []}, "no user named 'u'"),
        (document({}) | {"users": [{"name": "u"}] * 2}, "2 users named 'u'"),
        (document({}) | {"users": [{"name": "u", "user": {}, "as": "a"}]}, "`as` beside `user`"),
        (document({}) | {"current-context": ""}, "no `current-context`"),
        ("a: b\ntoken: s3cret: c", "config:2 is not valid YAML"),
        (document(plugin("import sys; sys.exit('log in first')")), "failed with status 1: log in first"),
        (document(plugin("print('s3cret')")), "did not print an ExecCredential"),
        (document(plugin("", command="absent", installHint="brew it")), "not on PATH; brew it"),
        (document(plugin("", interactiveMode="Always")), "no terminal"),
        (document(printing({})), "neither a token nor a certificate"),
        (document(printing({"clientKeyData": "s3cret"})), "only one of"),
        (document(printing({"token": "s3cret"}, f"{VERSION}beta1")), "answered in"),
    ],
)
def test_refusals(load, content, said):
    """The message names the file and the cause, and holds no credential."""
    with pytest.raises(KubeconfigError) as caught:
        load(content)
    assert said in str(caught.value)
    assert "/config: " in str(caught.value)
    assert "s3cret" not in str(caught.value)


def test_plugin_that_hangs(load, monkeypatch):
    monkeypatch.setattr(credential_plugins, "PLUGIN_SECONDS", 0.01)
    with pytest.raises(KubeconfigError, match="did not finish"):
        load(document(plugin("import signal; signal.pause()")))


def test_which_credential_wins(load, tmp_path):
    """As in client-go: the token file, then the token, and a plugin only if the entry has no other."""
    user = {"token": "inline", "tokenFile": "token", **plugin("raise SystemExit(1)")}
    assert header_of(load(document(user))) == "Bearer inline"
    (tmp_path / "token").write_text("filed\n")
    assert header_of(load(document(user))) == "Bearer filed"
    assert header_of(load(document({"username": "a", "password": "b", "exec": None}))) == "Basic YTpi"


def test_what_a_plugin_is_given(load, tmp_path):
    """Its command and the authority are found beside the kubeconfig."""
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    answer = json.dumps({"apiVersion": VERSION, "status": {"token": "t"}})
    (tmp_path / "login").write_text(f"#!/bin/sh\necho \"$KUBERNETES_EXEC_INFO\" > $OUT\necho '{answer}'\n")
    (tmp_path / "login").chmod(0o755)
    env = [{"name": "OUT", "value": str(tmp_path / "info")}]
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}]
    user = plugin("", command="./login", env=env, provideClusterInfo=True)
    load(document(user, extensions=extensions, **{"certificate-authority": "ca.pem"}))
    spec = json.loads((tmp_path / "info").read_text())["spec"]
    assert spec["cluster"].pop("certificate-authority-data").startswith("LS0tLS1CRUdJTi")
    assert spec == {"interactive": False, "cluster": {"server": SERVER, "config": {"audience": "a"}}}


def test_several_files(tmp_path, monkeypatch):
    """The first file to set something wins, and one that is missing is passed over."""
    first = {"current-context": "x", "users": [{"name": "u", "user": {"token": "first"}}]}
    (tmp_path / "a").write_text(json.dumps(first))
    (tmp_path / "b").write_text(json.dumps(document({"token": "second"}) | {"current-context": "other"}))
    monkeypatch.setenv("KUBECONFIG", ":".join(str(tmp_path / name) for name in ("absent", "a", "b")))
    assert header_of(load_endpoint()) == "Bearer first"


@pytest.mark.parametrize(
    ("host", "exceptions", "is_proxied"),
    [
        ("api.example.test", "", True),
        ("api.example.test", "other.test, Example.test", False),
        ("api.example.test", "ample.test,", True),
        ("api.example.test", "*.example.test", False),
        ("example.test", ".example.test", True),
        ("example.test", "example.test:443", False),
        ("example.test:6443", "example.test:443", True),
        ("example.test", "a.test,*", False),
        ("192.0.2.7:6443", "192.0.2.0/24", False),
        ("192.0.2.7:6443", "192.0.2.7:6443", False),
        ("192.0.2.7", "2.7,198.51.100.0/24", True),
        ("[2001:db8::1]:6443", "[2001:db8::1]:6443", False),
        ("[2001:db8::1]", "2001:db8::/32", False),
        ("localhost:6443", "", False),
        ("127.0.0.2", "", False),
        ("[::1]:6443", "", False),
    ],
)
def test_proxy_from_the_environment(host, exceptions, is_proxied):
    env = {"https_proxy": "127.0.0.1:2", "HTTP_PROXY": "unused", "NO_PROXY": exceptions}
    assert proxy_for(f"https://{host}", "", env) == (PROXY if is_proxied else None)


def test_proxy_url_overrides_the_environment():
    """Also for loopback, which is then the far end of a tunnel."""
    assert proxy_for(SERVER, PROXY, {"HTTPS_PROXY": "unused", "NO_PROXY": "*"}) == PROXY
