"""The default steps for gangs and queues, the features that include others, and a target's `patches`."""

import json

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.target.install import read_target_manifests
from pytest_schedtest.target.loading import load_target

GANG_STEPS = {"create-gang", "create-gang-member", "restart-queueing"}


@pytest.fixture
def load(tmp_path):
    def write_and_load(**keys):
        target = {"apiVersion": "sched.test/v1", "kind": "Target", "name": "t", **keys}
        (tmp_path / "t.yaml").write_text(json.dumps(target | {"components": {"c": {"command": ["x"]}}}))
        loaded = load_target("t.yaml", tmp_path)
        check_target(loaded)
        return loaded

    return write_and_load


@pytest.mark.parametrize(
    ("keys", "offered"),
    [
        ({"features": ["gang"]}, {"gang", "gang-fit"}),
        ({"features": ["gang-fit"]}, {"gang-fit"}),
        ({"permit": {"driver": "gang"}}, {"gang", "gang-fit", "permit"}),
        ({"features": ["borrowing"]}, {"borrowing", "quota"}),
    ],
)
def test_a_feature_includes_its_base(load, keys, offered):
    assert load(**keys).offers() == {"proxy", *offered}


@pytest.mark.parametrize(
    ("feature", "define", "names"),
    [
        ("gang", {}, {*GANG_STEPS, "set-gang-priority"}),
        ("gang", {"create-gang": []}, GANG_STEPS),
        ("quota", {}, {"create-queue", "create-elastic-queue", "set-queue-limit", "restart-queueing"}),
        ("quota", {"create-queue": []}, {"create-queue", "restart-queueing"}),
        ("preemption", {}, set()),
    ],
)
def test_no_default_step_acts_on_another_api(load, feature, define, names):
    """A target with its own gangs or queues gets no default that patches scheduler-plugins' kinds."""
    assert set(load(features=[feature], define=define).named_steps) == names


def test_queue_template_is_checked(load):
    with pytest.raises(InputError, match=r"undefined variable \$\{qeue\}; did you mean 'queue'"):
        load(queueTemplate={"metadata": {"labels": {"queue": "${qeue}"}}})


@pytest.fixture
def with_patch(load, tmp_path):
    def config_map(name, **data):
        return json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data})

    def load_patched(name):
        (tmp_path / "base.yaml").write_text(f"{config_map('a', x='1', y='1')}\n---\n{config_map('b', x='1')}")
        (tmp_path / "patch.yaml").write_text(config_map(name, x="2", y=None, z="${param.z}"))
        return load(install="base.yaml", patches="patch.yaml", params={"z": "3"})

    return load_patched


def test_a_patch_changes_only_its_object(with_patch):
    manifests = read_target_manifests(with_patch("a"), Unknown)
    assert [manifest["data"] for manifest in manifests] == [{"x": "2", "z": "3"}, {"x": "1"}]


def test_a_patch_needs_an_object(with_patch):
    with pytest.raises(InputError, match=r"patch.yaml:1: 'install' has no ConfigMap named 'c'"):
        with_patch("c")
