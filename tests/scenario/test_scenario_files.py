"""Scenario files: what loads, and how a mistake is reported."""

import json
from pathlib import Path

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.scenario.loading import load_scenarios

HEADER = "apiVersion: sched.test/v1\nkind: Scenario\nid: a\n"
NODE = "steps: [{create: {node: n1}}]\n"
POD = "steps:\n- create: {pod: p}\n"


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, header=HEADER):
        (tmp_path / "a.sched.yaml").write_bytes((header + text).encode())
        return load_scenarios(tmp_path / "a.sched.yaml")

    return write_and_load


def cases(number, values="{}"):
    return "cases: {" + ", ".join(f"c{n}: {values}" for n in range(number)) + "}\n"


def test_first_release_still_loads():
    """Every key keeps its meaning, and the steps imply their features."""
    (scenario,) = load_scenarios(Path(__file__).parent / "frozen-v1" / "scenario.yaml")
    first, second = scenario.cases
    assert (first.name, len(first.steps), second.name, len(second.steps)) == ("first", 22, "second", 23)
    assert second.full_header.title == "Uses every key, with 503 and a literal ${text}"
    assert (second.full_header.level, second.full_header.requires) == (
        "should",
        ["metrics", "permit", "preemption", "proxy"],
    )
    assert [step.body["status"] for step in second.steps if "times" in step.body] == [503]


def test_editors_habits(load):
    """A BOM, CRLF, comments and empty documents change nothing, lines included."""
    text = f"\ufeff# note\n---\n---\n{HEADER}{POD}---\n# nothing\n".replace("\n", "\r\n")
    (scenario,) = load(text, header="")
    assert [(step.verb, step.body, step.place.line) for step in scenario.cases[0].steps] == [
        ("create", {"pod": "p"}, 8)
    ]
    assert load("", header="# nothing yet\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "steps:\n- create: {pod: 'p${i}', count: 3}\n- expect: {pod: p2, is: bound}",
        "steps:\n- fault: {request: bind, pod: p, do: hold}\n- create: {pod: p}",
        "steps:\n- do: submit\n- expect: {pod: made-by-the-target, is: bound}",
        "steps:\n- create: {apiVersion: acme.io/v1, kind: Job, metadata: {name: j}}\n- expect: {pod: j-0}",
        "steps:\n- create: {apiVersion: v1, kind: Pod, metadata: {name: p}}\n- delete: {pod: p}",
        "controllers: [replicaset]\nsteps:\n- expect: {pod: made-by-a-controller}",
        "steps:\n- expect: {pod: theirs, namespace: kube-system}",
        "steps:\n- create: {pod: p, as: made}\n- expect: {pod: '${made.metadata.name}', is: bound}",
        "cases: {a: {name: 'p${i}'}}\nsteps:\n- create: {pod: '${name}', count: 2}\n- expect: {pod: p1}",
        "cases: {a: {it: {pod: p}}}\nalways: '${it}'\nsteps:\n- create: '${it}'",
        "steps:\n- create: {pod: p, annotations: {script: 'echo $${HOME} $PATH'}}",
        "steps:\n- stays: {pod: placeholder, count: 0, mayNotExist: true}",
        "cases: {a: {n: null}}\nsteps:\n- create: {pod: p}\n- expect: {pod: p, is: bound, boundTo: '${n}'}",
        "k8s: '>1.34.2, <1.35 || 1.28'\nsteps:\n- expect: {pods: {}, match: {spec: {ofANewRelease: 1}}}",
        cases(100) + "steps:\n- create: {node: 'n${i}', count: 2000}",
    ],
    ids=lambda text: text[-30:],
)
def test_valid(load, text):
    """A pod that something could create, and a variable that will have a value, are never refused."""
    assert [scenario.id for scenario in load(text)] == ["a"]


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("titel: x\n" + NODE, 4, "did you mean 'title'?"),
        ("case: {}\n" + NODE, 4, "did you mean 'cases'?"),
        ("id: b\n" + NODE, 4, "duplicate key 'id', first on line 3"),
        (f"{NODE}---\n{HEADER}{NODE}", 8, "duplicate id 'a', first on line 1"),
        ("level:\xa0must\n" + NODE, 4, "no-break space"),
        ("level: shall\n" + NODE, 4, "did you mean 'should'?"),
        ("requires: [preemtion]\n" + NODE, 4, "did you mean 'preemption'?"),
        ("waive: {no-crsh: why}\n" + NODE, 4, "did you mean 'no-crash'?"),
        ("k8s: new\n" + NODE, 4, "not a version range"),
        ("title: x\n", 1, "the key 'steps' is missing"),
        ("steps: []", 4, "there are no steps"),
        ("steps: {create: {node: n1}}", 4, "steps are a list"),
        ("cases: [a, b]\n" + NODE, 4, "write a mapping"),
        ("cases:\n  a: {namespace: x}\n" + NODE, 5, "${namespace} is built in"),
        (POD + "- create: {node: n1, cpus: 1}", 6, "did you mean 'cpu'?"),
        (POD + "- create: {node: n1, memory: 1GB}", 6, "memory: "),
        (POD + "- create: {pod: q, spec: {overhead: {cpu: lots}}}", 6, "cpu: "),
        (POD + "- create: {pod: q, labels: [a]}", 6, "write a mapping"),
        (POD + "- create: {file: absent.yaml}", 6, "does not exist"),
        (POD + "- create: {file: " + "x" * 300 + "}", 6, "xxx"),
        (POD + "- expect: {pod: p, is: bound, within: 5}", 6, "write it with a unit"),
        (POD + "- expect: {pod: pp, is: bound}", 6, "creates pod 'pp'; did you mean 'p'?"),
        ("k8s: '>=1.34, <1.30'\n" + NODE, 4, "no release is in '>=1.34, <1.30'"),
        ("k8s: '1.29 || >1.33, <1.34'\n" + NODE, 4, "no release is in '>1.33, <1.34'"),
        ("k8s: '>=13.4'\n" + NODE, 4, "no release is in"),
        ("always:\n" + NODE, 4, "'always' has no value"),
        (POD + "- expect:\n    pod: p\n    boundTo:", 8, "'boundTo' has no value"),
        (POD + "- expect: {pod: p, is: bound, boundTo: }", 6, "'boundTo' has no value"),
        (POD + "- stays: [{requests: {verb: bind, by: }}]", 6, "'by' has no value"),
        ("cases: {a: {n: }}\n" + POD + "- expect: {pod: p, is: '${n}'}", 7, "'is' has no value"),
        (POD + "- expect: {pods: {}, count: {min: 0}}", 6, "true of any number"),
        (POD + "- expect: {attempts: {min: 0}}", 6, "true of any number"),
        (POD + "- expect: {pod: p, is: bound, count: {max: 1}}", 6, "is always true"),
        (POD + "- expect: {pod: p, count: 2}", 6, "is never true"),
        (POD + "- expect: {pod: p, match: {}}", 6, "every object matches"),
        (POD + "- expect: {pod: p, match: {spec: {}}}", 6, "every object matches"),
        (POD + "- expect: {pod: p, match: {spec: {nodename: null}}}", 6, "did you mean 'nodeName'?"),
        (POD + "- stays: {pod: p, match: {$not: {spec: {nodNme: n1}}}}", 6, "did you mean 'nodeName'?"),
        (POD + "- expect: {pod: p, match: {nodeName: null}}", 6, "did you mean spec.nodeName?"),
        (POD + "- expect: {pod: p, match: {status: {conditions: [{raeson: null}]}}}", 6, "'reason'?"),
        (POD + "- expect: {pod: p, match: {spec: {nodeName: {$not: [a, b]}}}}", 6, "is a single value"),
        (POD + "- expect: {pod: p, match: {spec: {schedulingGates: {name: null}}}}", 6, "is a list"),
        (POD + "- expect: {kind: Deployment, name: d, match: {spec: {replica: null}}}", 6, "'replicas'?"),
        (POD + "- patch: {pod: p, merge: {spec: {schedulingGate: null}}}", 6, "Gates'?"),
        (POD + "- release: held", 6, "no earlier fault has 'as: held'"),
        (POD + "- permit: {pod: p, do: allow}", 6, "create it with 'hold: true'"),
        (POD + "- create: {pod: '${namspace}'}", 6, "did you mean 'namespace'?"),
        (POD + '- create: {pod: "${\\e[2J}"}', 6, "undefined variable ${\\x1b[2J}"),
        ("cases:\n  a: {n: 1}\n  b: {}\nsteps:\n- create: {pod: p, cpu: '${n}'}", 8, "(in case b)"),
        ("cases:\n  a: {n: '${absent}'}\nsteps:\n- create: {pod: p, cpu: '${n}'}", 7, "undefined variable"),
        ("title: ${sise}\ncases: {a: {size: 1}}\n" + NODE, 4, "did you mean 'size'?"),
        ("params: {a: '${sise}'}\ncases: {a: {size: 1}}\n" + NODE, 4, "did you mean 'size'?"),
        ("always: {pod: '${absent}'}\n" + NODE, 4, "undefined variable ${absent}"),
        ("always: bound\n" + NODE, 4, "write a mapping"),
        ("always: {pod: q, is: unbound}\n" + POD, 4, "creates pod 'q'"),
        (POD + "- create: {pod: 'q${i}', count: 10001}", 6, "limit of 0 to 10,000"),
        (cases(1001) + NODE, 4, "1,001 are over the limit of 1,000"),
        (cases(1000) + "steps:\n- create: {pod: 'p${i}', count: 10000}", 6, "limit of 250,000"),
        (cases(1000, "{n: 9999}") + "steps:\n- create: {pod: 'p${i}', count: '${n}'}", 6, "limit of 250,000"),
        (cases(1000) + "steps:\n" + "- stop: scheduler\n" * 600, 4, "limit of 1,000,000 values"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_mistakes(load, text, line, problem):
    """Each is refused with its line and a remedy."""
    with pytest.raises(InputError) as caught:
        load(text)
    assert problem in str(caught.value)
    assert (caught.value.place.path.name, caught.value.place.line) == ("a.sched.yaml", line)


def test_variable_in_a_manifest_file(load, tmp_path):
    """The mistake is placed in that file, and is gone once the file is corrected."""
    manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "${absent}"}}
    (tmp_path / "m.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"m\.json:1: undefined variable"):
        load("steps: [{create: {file: m.json}}]")
    (tmp_path / "m.json").write_text(json.dumps(manifest).replace("absent", "namespace"))
    assert load("steps: [{create: {file: m.json}}]")
