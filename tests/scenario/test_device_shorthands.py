"""Mistakes in the shorthands for devices are refused, and nothing that they say is dropped."""

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.model.device_shorthands import ClaimForm
from pytest_schedtest.scenario.loading import load_scenarios


def load(tmp_path, body):
    path = tmp_path / "a.sched.yaml"
    path.write_text(f"apiVersion: sched.test/v1\nkind: Scenario\nid: a\nsteps:\n  - create: {body}\n")
    return load_scenarios(path, eager=True)[0].cases[0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{pod: p, claims: "2"}', "write a bare number"),
        ("{pod: p, claims: {count: 2}}", "put it under 'requests'"),
        ("{pod: p, claims: {claim: c, requests: 2}}", "'requests' has no effect"),
        ("{claim: c, requests: all}", "a whole number from 1, or All"),
        ("{claim: c, requests: {firstAvailable: []}}", "the list is empty"),
        ("{claim: c, requests: {count: 2, firstAvailable: [1]}}", "move it into each entry"),
        ("{slice: s, node: n1}", "did you mean 'nodeName'"),
        ("{node: n1, devices: 129}", "0 to 128 devices"),
        ("{node: n1, devices: {attributes: {firmware: 1.2}}}", "is no attribute"),
    ],
)
def test_mistake(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, body)


def test_any_object_of_a_count_implies_the_feature(tmp_path):
    assert load(tmp_path, '{node: "n${i}", count: 3, devices: "${i}"}').full_header.requires == ["devices"]


def test_constraints_add_up():
    own = {"matchAttribute": "a.test/numa"}
    form = ClaimForm.model_validate({"claim": "c", "matchAttribute": "model", "spec": {"constraints": [own]}})
    assert form.manifest()["spec"]["devices"]["constraints"] == [
        {"matchAttribute": "gpu.sched.test/model"},
        own,
    ]
