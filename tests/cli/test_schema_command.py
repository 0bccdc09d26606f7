"""The schemas accept what the loaders do, and refuse the usual mistakes."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from pytest_schedtest.cli.schema import schema_of
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.harness.steps.base import VERBS
from pytest_schedtest.report.model import Report, Result
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.loading import load_target

ROOT = Path(__file__).parents[2]
HEADS = {
    "scenario": "apiVersion: sched.test/v1\nkind: Scenario\nid: x\n",
    "target": "apiVersion: sched.test/v1\nkind: Target\nname: x\n",
}
STEP = "steps: [{create: {pod: p}}]\n"


@cache
def validator(kind):
    return Draft202012Validator(schema_of(kind))


@pytest.mark.parametrize("kind", ["scenario", "target", "report"])
def test_prints_a_valid_schema(command, kind):
    ran = command("schema", kind)
    assert ran.status == 0
    Draft202012Validator.check_schema(json.loads(ran.out))


def test_everything_shipped_validates(tmp_path):
    paths = [*ROOT.glob("suites/*/*.yaml"), *ROOT.glob("fixtures/targets/*"), *ROOT.glob("tests/**/*.yaml")]
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for text in re.findall(
            r"```yaml\n(apiVersion: sched.test/v1\nkind: [ST].*?)```", page.read_text(), re.DOTALL
        ):
            paths.append(tmp_path / f"{page.stem}-{len(paths)}.yaml")
            paths[-1].write_text(text)
    ours = [d for path in paths for d in read_documents(path) if d.get("kind") in ("Scenario", "Target")]
    assert len(ours) > 300
    assert [str(d.place) for d in ours if not validator(d["kind"].lower()).is_valid(d)] == []


@pytest.mark.parametrize(
    ("kind", "text", "is_good"),
    [
        ("scenario", STEP + "requires: preemption\ntitle:\nk8s: 1.30", True),
        (
            "scenario",
            (
                "cases: {a: {l: should, s: [], n: 1}}\nlevel: ${l}\n"
                "steps:\n- ${s}\n- create: {pod: 'p${i}', count: '${n}'}"
            ),
            True,
        ),
        ("scenario", "steps: [{create: {pod: p}}, {expect: {pod: p, is: bound}, within: 2s}]", True),
        ("scenario", STEP + "titel: x", False),
        ("scenario", STEP + "requires: [preemptoin]", False),
        ("scenario", STEP + "level: may", False),
        ("scenario", "steps:", False),
        ("scenario", "steps: []", False),
        ("scenario", "steps: [{craete: {pod: p}}]", False),
        ("scenario", "steps: [{create: {pod: p}, delete: {pod: p}}]", False),
        ("scenario", "steps: [{create: {pod: p, cpus: 1}}]", False),
        ("scenario", "steps: [{create: {pod: p, cpu: lots}}]", False),
        ("scenario", "steps: [{expect: {node: n, is: boud}}]", False),
        ("scenario", "steps: [{expect: {node: n, within: 5}}]", False),
        ("scenario", "steps: [{fault: {request: bind, do: explode}}]", False),
        ("scenario", "steps: [{fault: {request: bind, do: fail, status: 200}}]", False),
        ("target", "extends: bundled\ncomponents: {operator: null, scheduler: {env: {A: 1}}}", True),
        ("target", "components: {s: {command: [x, 1]}}\nknownIssues: {a: X-1, b: [{reason: r}]}", True),
        ("target", "components: {s: {env: {A: b}}}", False),
        ("target", "components: {s: {command: x --y}}", False),
        ("target", "extends: bundled\nfeature: [volumes]", False),
        ("target", "extends: bundled\ndefine: {a: [{craete: {pod: p}}]}", False),
    ],
)
def test_agrees_with_the_loader(tmp_path, kind, text, is_good):
    path = tmp_path / "file.yaml"
    path.write_text(HEADS[kind] + text)
    try:
        load_scenarios(path) if kind == "scenario" else check_target(load_target(path.name, tmp_path))
        loads = True
    except InputError:
        loads = False
    assert (loads, validator(kind).is_valid(read_documents(path)[0])) == (is_good, is_good)


def test_every_verb_is_described():
    keys = schema_of("scenario")["$defs"]["step"]["properties"]
    assert [verb for verb in VERBS if "description" not in keys[verb]] == []


def test_a_report_validates():
    result = Result(id="x", target="t", suite="s", verdict="passed")
    report = Report(api_version="sched.test/v1", kind="ConformanceReport", results=[result])
    data = report.model_dump(mode="json", by_alias=True)
    assert validator("report").is_valid(data)
    data["results"][0]["verdict"] = "fine"
    assert not validator("report").is_valid(data)
