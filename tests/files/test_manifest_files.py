"""Manifest files are read as kubectl reads them. The expected values are those of kubectl 1.34."""

import json

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.harness.model.variables import VariableScope

HEAD = "apiVersion: a.test/v1\nkind: Thing\nmetadata: {name: t}\n"


@pytest.fixture
def read(tmp_path):
    def write_and_read(text):
        (tmp_path / "m.yaml").write_text(text)
        return read_manifests(tmp_path / "m.yaml", None)

    return write_and_read


def thing(name, kind="ConfigMap", api_version="v1", **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("[0644, 0o17, 0x1f, 0b11, 1_000, -010, 09]", [420, 15, 31, 3, 1000, -8, 9]),
        ("[3.0, 1e3, 0.5, 9223372036854775807]", [3, 1000, 0.5, 9223372036854775807]),
        ("[yes, On, N, off, 'yes', yEs]", [True, True, False, False, "yes", "yEs"]),
        ("[2024-01-01, 2024-01-01T10:00:00Z, 1:30, =]", ["2024-01-01", "2024-01-01T10:00:00Z", "1:30", "="]),
        ("[!!binary aGk=, !own yes, !!str 010]", ["hi", "yes", "010"]),
        ("{a: 1, a: 2, b: null}", {"a": 2}),
        ("{a: 1, <<: [{a: 2, b: 2}, {a: 3, b: 3, c: 3}], b: 1}", {"a": 2, "b": 1, "c": 3}),
        ("{&k a: &v b, *v : *k}", {"a": "b", "b": "a"}),
        ("|\n  no final newline", "no final newline\n"),
        ("a\tb\t# tabs", "a\tb"),
    ],
)
def test_values(read, written, value):
    (manifest,) = read(f"{HEAD}spec: {written}")
    assert json.dumps(manifest["spec"]) == json.dumps(value)


def test_words_stay_text_where_only_text_is_allowed(read):
    """As booleans, which kubectl makes of them, the API server would refuse these."""
    (manifest,) = read(
        f"{HEAD}data: {{a: no}}\nspec: {{nodeName: n, nodeSelector: {{gpu: yes}}, data: {{a: no}}}}"
    )
    assert manifest["data"] == {"a": "no"}
    assert manifest["spec"] == {"nodeName": "n", "nodeSelector": {"gpu": "yes"}, "data": {"a": False}}


def test_lists(read):
    """The items of a typed list take its kind and version."""
    typed = {"apiVersion": "apps/v1", "kind": "DeploymentList", "items": [{"metadata": {"name": "b"}}]}
    items = [
        thing("a"),
        typed,
        {"apiVersion": "v1", "kind": "PodList", "items": None},
        thing("c", "AllowList"),
    ]
    assert read(json.dumps({"apiVersion": "v1", "kind": "List", "items": items})) == [
        thing("a"),
        thing("b", "Deployment", "apps/v1"),
        thing("c", "AllowList"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_stream_with_a_byte_order_mark(tmp_path, encoding):
    things = [thing("a"), thing("b")]
    (tmp_path / "m.json").write_bytes("\r\n".join(map(json.dumps, things)).encode(encoding))
    assert read_manifests(tmp_path / "m.json", None) == things


def test_json_stream(read):
    a, b, c = (json.dumps(thing(name), indent="\t") for name in "abc")
    manifests = read(f"{a}\n\n{b}{c}\n")
    assert manifests == [thing("a"), thing("b"), thing("c")]
    assert place_of(manifests[1], "kind").line == 11


def test_dump_loses_what_its_cluster_decided(read):
    spec, status = {"schedulerName": "default-scheduler"}, {"phase": "Succeeded"}
    dumped = [
        {**thing("pending", "Pod", uid="1"), "spec": spec, "status": status},
        {
            **thing("bound", "Pod", uid="2"),
            "spec": {"schedulerName": "x", "nodeName": "n1"},
            "status": status,
        },
        {**thing("written", "Pod"), "spec": spec, "status": status},
        {**thing("web", "Service", uid="3"), "spec": {"clusterIP": "10.9.9.9"}, "status": status},
    ]
    assert [(one["spec"], one.get("status")) for one in read("\n".join(map(json.dumps, dumped)))] == [
        ({}, None),
        ({"schedulerName": "x", "nodeName": "n1"}, status),
        (spec, status),
        ({}, None),
    ]


def test_dumped_job_gets_a_new_selector(read):
    labels = {"batch.kubernetes.io/controller-uid": "1", "controller-uid": "1", "app": "a"}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}
    (job,) = read(json.dumps({**thing("j", "Job", "batch/v1", uid="1", labels=labels), "spec": spec}))
    assert job["spec"] == {"template": {"metadata": {"labels": {"app": "a"}}}}
    assert job["metadata"]["labels"] == {"app": "a"}


def test_owners_come_first(read):
    owners = {"pod": "set", "orphan": "gone", "set": "deployment", "deployment": "gone", "self": "self"}
    dumped = [thing(name, uid=name, ownerReferences=[{"uid": owner}]) for name, owner in owners.items()]
    names = [one["metadata"]["name"] for one in read("\n".join(map(json.dumps, dumped)))]
    assert names == ["orphan", "deployment", "set", "pod", "self"]


def resolve(value, *, in_file):
    scope = VariableScope({"namespace": "here", "schedulerName": "acme", "param": {"size": 1}})
    scope.case = {"zone": "${namespace}-a"}
    return scope.resolve_object(value, None, in_file=in_file)


@pytest.mark.parametrize("in_file", [True, False])
@pytest.mark.parametrize(
    "script",
    [
        "${HOME}",
        "echo ${NAMESPACE} ${VAR:-x} ${#a[@]} ${A:-${B}} ${1} ${f%.*} $(VAR) $$ ${",
        "for i in 1 2; do name=a; echo ${i} ${name} ${namespace:-x}; done",
        "read -r params; echo ${params}",
    ],
)
def test_scripts_are_left_alone(script, in_file):
    pod = {"spec": {"containers": [{"args": [script, "${namespace} $${x}"]}]}}
    assert resolve(pod, in_file=in_file) == {"spec": {"containers": [{"args": [script, "here ${x}"]}]}}


def test_a_file_has_its_own_variables_and_the_keys_of_its_case():
    written = {"parameters": {"path": "${pvc.metadata.name}/${zone}"}}
    assert resolve(written, in_file=True) == {"parameters": {"path": "${pvc.metadata.name}/here-a"}}


@pytest.mark.parametrize("in_file", [True, False])
@pytest.mark.parametrize(
    "written",
    [
        *({"args": [f"echo ${{{name}}}"]} for name in ("namspace", "Namespace", "param.nope", "prama.size")),
        *({"data": {"a": f"${{{name}}}"}} for name in ("zoen", "schedulername", "nwo+1s", "nwo-1s", "i")),
        {"metadata": {"name": "${NAME}"}},
        {"spec": {"schedulerName": "${scheduler}"}},
    ],
)
def test_misspelt_variables_are_reported(written, in_file):
    with pytest.raises(InputError, match="undefined variable"):
        resolve(written, in_file=in_file)


@pytest.mark.parametrize("written", [{"cpu": "${CPU}"}, {"args": ["${nothing}"]}])
def test_a_scenario_is_stricter_than_a_file(written):
    with pytest.raises(InputError, match="undefined variable"):
        resolve(written, in_file=False)
