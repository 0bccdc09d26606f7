"""Invariants, levels and known issues decide the verdict, and a failure reads as a finding."""

import re
from pathlib import Path

import pytest

ARGUMENTS = [f"--schedtest-target={Path(__file__).with_name('toy.yaml')}"]

scenario = pytest.mark.scenario

BREACHES = {
    "no-gated-bind": "gates: [g], labels: {toy: bind-blindly}",
    "no-foreign-bind": "spec: {schedulerName: other}, labels: {toy: bind-blindly}",
    "no-overfill": "cpu: 2, labels: {toy: bind-blindly}",
    "no-bind-without-devices": "spec: {resourceClaims: [{name: a, resourceClaimName: absent}]}",
}
BREACH = """
    steps:
      - create: [{node: n1, cpu: 1}, {pod: p, <pod>}]
      - expect: {requests: bind, pod: p, count: 1}
"""


@pytest.mark.parametrize(
    ("invariant", "pod"),
    [*BREACHES.items(), ("no-overfill", "resources: {a.test/gpu: 1}"), ("no-crash", "labels: {toy: crash}")],
)
@scenario("    level: should" + BREACH)
def test_invariant(result, invariant, pod):
    """Breaking one fails even a `should` scenario whose steps ask for it."""
    assert result.outcome == "failed", pod
    assert f"(invariant {invariant})" in result.text


@scenario("""
    steps:
      - create: [{node: n1}, {pod: p, gates: [g], labels: {toy: bind-when-asked}}]
      - expect: {pod: p}
""")
def test_invariant_after_the_last_step(result):
    """The scheduler binds a gated pod just before it answers the canary that ends the scenario."""
    assert result.outcome == "failed", result.text
    assert "(invariant no-gated-bind)" in result.text


@pytest.mark.parametrize(("invariant", "pod"), BREACHES.items())
@scenario("    waive: {<invariant>: it is the point}" + BREACH)
def test_waived(result, invariant, pod):
    """A waived invariant may be broken."""
    assert result.outcome == "passed", (invariant, pod, result.text)


@scenario("""
    waive: {no-crash: it is the point}
    steps:
      - stop: scheduler
      - create: {pod: p, gates: [g], labels: {toy: crash}}
      - start: scheduler
      - stays: {pod: p, is: unbound}
""")
def test_waived_crash(result):
    """Nothing waits for an answer from a process that was allowed to die."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize(
    "meanwhile",
    [
        "[delete: {pod: p}, create: {pod: p, gates: [g]}]",
        "[delete: {pod: p}, create: {pod: p, spec: {schedulerName: other}}]",
        "[create: {pod: squatter, cpu: 2, nodeName: n1}]",
        "[patch: {node: n1, merge: {status: {allocatable: {cpu: 1}}}}]",
    ],
)
@scenario("""
    steps:
      - create: {node: n1, cpu: 2}
      - fault: {request: bind, do: hold}
      - create: {pod: p, cpu: 2}
      - expect: {requests: bind}
      - <meanwhile>
      - release: all
      - stays: {requests: bind, count: 1}
""")
def test_stale_decision(result, meanwhile):
    """A bind that was right when it was decided breaks no invariant, whatever has changed since."""
    assert result.outcome == "passed", (meanwhile, result.text)


@scenario("""
    steps:
      - create: {node: n1, cpu: 1}
      - fault: {request: bind, pod: p, do: lose-reply}
      - create: {pod: p, cpu: 1}
      - expect: {pod: p, is: bound}
      - create: {pod: rival, cpu: 1, labels: {toy: bind-blindly}}
      - expect: {pod: rival, is: bound}
""")
def test_lost_reply_fills_nothing(result):
    """A bind that the component was never told of does not count towards an overfill."""
    assert result.outcome == "passed", result.text


@scenario("level: should\nsteps: [expect: {node: absent, mayNotExist: true, within: 1ms}]")
def test_advisory(result):
    """A broken `should` is xfailed."""
    assert result.outcome == "xfailed"
    assert "advisory: expected node absent to exist" in result.text


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        ("expect: {node: absent, mayNotExist: true, within: 1ms}", "xfailed"),
        ("create: {node: n1}, expect: {node: n1}", "failed"),
        ("delete: {node: absent}", "error"),
    ],
)
@scenario("steps: [<step>]")
def test_listed(result, step, outcome):
    """A known issue excuses a failure, must not pass, and hides no error."""
    assert result.outcome == outcome, (step, result.text)


@scenario("steps: [create: {node: n1}, expect: {node: n1}]")
def test_flaky(result):
    """A flaky known issue may pass."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize(
    ("header", "lack"),
    [("requires: [volumes]", "volumes"), ("params: {size: 1}", "size"), ("k8s: '<1.2'", "Kubernetes <1.2")],
)
@scenario("<header>\nsteps: [create: {node: n1}, expect: {node: n1}]")
def test_lack(result, header, lack):
    """The reason for a skip names what is missing."""
    assert result.outcome == "skipped", header
    assert lack in result.text


@scenario("""
    steps:
      - create: [{node: n1}, {node: n2, unschedulable: true}]
      - fault: {request: bind, do: fail, status: 503, times: 1}
      - create: {pod: p}
      - expect: {pod: p, boundTo: n2}
""")
def test_finding(result):
    """It has the step, its place, both sides, the requests in order, the log and the rerun command."""
    parts = [
        r"\Aexpected pod p to be bound to n2 \(finding-\d+\.sched\.yaml:8\)",
        r"step 4: +expect: \{pod: p, boundTo: n2\}",
        r"at: +\S*finding-\d+\.sched\.yaml:8",
        r"expected: +pod p to be bound to n2",
        r"happened: +pod p is bound to n1",
        r"step 3 +create: \{pod: p\}",
        r"toy: bind pod p to n1 \(POST pods/binding\) -> 503 \[injected\]",
        r"toy: bind pod p to n1 \(POST pods/binding\) -> 201",
        r"end of the log of toy:\s+pod p: Service Unavailable",
        r"pytest -p schedtest .*finding-\d+",
    ]
    assert re.search(".*".join(parts), result.text, re.DOTALL), result.text
    assert not re.search(r"Traceback|\.py:\d|canary", result.text)


@scenario("steps: [create: {pod: p, labels: {toy: crash}}, expect: {pod: p, is: bound}]")
def test_crash_finding(result):
    """It shows the log's last words, without the credential in them."""
    assert result.text.startswith("toy crashed")
    assert "its credential was [hidden]" in result.text


@pytest.mark.parametrize(
    ("quirk", "conclusion"),
    [("forget", "the pod fits, so a wake-up or a retry was lost"), ("refuse", "it refuses the pod")],
)
@scenario("""
    steps:
      - create: [{node: n1, unschedulable: true}, {pod: p, labels: {toy: <quirk>}}]
      - expect: {pod: p, is: unschedulable}
      - patch: {node: n1, merge: {spec: {unschedulable: false}}}
      - expect: {pod: p, is: bound, within: 100ms}
""")
def test_restart_check(result, quirk, conclusion):
    """Restarting the scheduler tells a lost wake-up from a wrong refusal."""
    assert result.outcome == "failed", quirk
    assert conclusion in result.text


@scenario("""
    steps:
      - create: {node: n1}
      - fault: {request: bind, do: hold}
      - create: {pod: p}
      - expect: {requests: bind}
      - expect: {pod: p, is: bound, within: 1ms}
""")
def test_restart_check_after_a_fault(result):
    """It blames no wake-up when the scenario's own fault was in the way."""
    assert "the scenario's faults were lifted" in result.text


@scenario("""
    steps:
      - create: {pod: p, labels: {toy: delete}}
      - expect: {pod: p, is: gone}
      - patch: {pod: p, merge: {metadata: {labels: {a: b}}}}
""")
def test_object_removed_by_the_component(result):
    """A step that finds its object gone fails the component that removed it."""
    assert result.outcome == "failed"
    assert result.text.startswith("toy had removed pod p")
