"""Which scheduler names a target serves, and which resources it ignores."""

import json

import pytest

from pytest_schedtest.cluster.rewriter import ObjectRewriter
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.profiles import profiles_of

HEAD = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
FIT = "{name: NodeResourcesFit, args: {ignoredResources: [a.test/x, cpu], ignoredResourceGroups: [g.test]}}"
PROFILES = f"{HEAD}profiles: [{{schedulerName: acme, pluginConfig: [{FIT}]}}, {{schedulerName: second}}]\n"
RESOURCES = ["cpu", "a.test/x", "a.test/y", "a.test/z", "g.test/any", "sub.g.test/any"]


@pytest.fixture
def profiles(tmp_path):
    def load(files=None, *, component=None, overrides=None, **keys):
        scheduler = {"command": ["acme"], "files": files or {}, **(component or {})}
        head = {"apiVersion": "sched.test/v1", "kind": "Target", "name": "acme", "schedulerName": "acme"}
        (tmp_path / "t.yaml").write_text(json.dumps({**head, "components": {"main": scheduler}, **keys}))
        target = load_target("t.yaml", tmp_path)
        return profiles_of(target, {**target.params, **(overrides or {})})

    return load


def ignored(profiles, name):
    return [
        resource for resource in RESOURCES if profiles.ignores({"spec": {"schedulerName": name}}, resource)
    ]


def test_each_profile_has_its_own_arguments(profiles):
    """kube-scheduler counts cpu even where it is listed."""
    found = profiles({"config.yaml": PROFILES})
    assert found.names == ["acme", "second"]
    assert [ignored(found, name) for name in ("acme", "second", "foreign")] == [
        ["a.test/x", "g.test/any"],
        [],
        [],
    ]


def test_extenders_replace_ignored_resources_but_not_groups(profiles):
    extenders = (
        "extenders: [managedResources: [{name: a.test/y, ignoredByScheduler: true}, {name: a.test/z}]]"
    )
    found = profiles({"config.yaml": PROFILES + extenders})
    assert [ignored(found, name) for name in found.names] == [["a.test/y", "g.test/any"], ["a.test/y"]]


@pytest.mark.parametrize(
    ("text", "others"),
    [
        (HEAD, ["default-scheduler"]),
        (HEAD + "profiles: [{}]", ["default-scheduler"]),
        (HEAD + "profiles: [{}, {schedulerName: b}]", ["b"]),
        (HEAD + 'profiles: [{schedulerName: "${schedulerName}-${param.suffix}"}]', ["acme-fast"]),
        ('{\n\t"kind": "KubeSchedulerConfiguration",\n\t"profiles": [{"schedulerName": "b"}]\n}', ["b"]),
        (f"# Acme\n---\n{PROFILES}---\n{HEAD}profiles: [{{schedulerName: unread}}]", ["second"]),
        (HEAD + "profiles: [", []),
        ("profiles: [{schedulerName: b}]", []),
    ],
    ids=[
        "no-profile",
        "unnamed",
        "unnamed-beside-others",
        "variables",
        "json",
        "documents",
        "broken",
        "other-kind",
    ],
)
def test_names(profiles, text, others):
    assert profiles({"config": text}, params={"suffix": "fast"}).names == ["acme", *others]


def test_a_scenario_overrides_params(profiles):
    files = {"config.yaml": HEAD + "profiles: ${param.profiles}"}
    params = {"profiles": [{"schedulerName": "${schedulerName}"}, {"schedulerName": "usual"}]}
    overrides = {"profiles": [{"schedulerName": "special"}]}
    assert profiles(files, params=params).names == ["acme", "usual"]
    assert profiles(files, params=params, overrides=overrides).names == ["acme", "special"]


def test_only_the_configuration_in_use_counts(profiles, tmp_path):
    files = {"used.yaml": PROFILES, "spare.yaml": HEAD + "profiles: [{schedulerName: spare}]"}
    (tmp_path / "beside.yaml").write_text(HEAD + "profiles: [{schedulerName: beside}]")
    assert profiles(files, component={"args": ["--config=${dir}/used.yaml"]}).names == ["acme", "second"]
    assert profiles(files, component={"args": ["--config", "${here}/beside.yaml"]}).names == [
        "acme",
        "beside",
    ]
    assert profiles(files, component={"role": "operator"}).names == ["acme"]


def test_keys_for_other_schedulers(profiles):
    found = profiles(otherSchedulerNames="batch", ignoredResources=["a.test/y", "g.test/*"])
    assert found.names == ["acme", "batch"]
    assert [ignored(found, name) for name in found.names] == [["a.test/y", "g.test/any"]] * 2


@pytest.mark.parametrize("name", ["cpu", "hugepages-2Mi", "kubernetes.io/x", "a.test", "*/*", "a.test/gpu*"])
def test_only_extended_resources_can_be_ignored(profiles, name):
    with pytest.raises(InputError, match=r"t\.yaml:1: ignoredResources: .* is not an extended resource"):
        profiles(ignoredResources=[name])


def test_an_installed_scheduler_sees_the_pods_of_all_its_names():
    rewriter = ObjectRewriter("run", installed=frozenset({"acme", "batch"}))
    pods = [{"kind": "Pod", "spec": {"schedulerName": name}} for name in ("acme", "batch", "foreign")]
    stored = [rewriter.to_stored(pod, inert=False)["spec"]["schedulerName"] for pod in pods]
    assert stored == ["acme", "batch", "foreign.scenery.sched.test"]
