"""`doctor`, on targets that `init` wrote."""

import json
import os
import re
import resource
import sys
from pathlib import Path

import pytest

from pytest_schedtest.cli.machine_checks import check_machine

TESTS = Path(__file__).parents[1]


@pytest.mark.slow
def test_each_style_starts_and_a_crash_is_explained(command, tmp_path):
    """The targets share one control plane, and one that fails does not stop the checks of the next."""
    (tmp_path / "crash.py").write_text("raise SystemExit('no licence \\x1b[31mfound')")
    timer = os.path.relpath(TESTS / "mutants" / "timer_scheduler.py")
    for words in (
        ["crash.py"],
        [sys.executable, "-m", "pytest_schedtest.cli", "scheduler", "--name=own"],
        [TESTS / "harness" / "toy_scheduler.py", "watch", "--max-backoff=50ms"],
        [sys.executable, timer, "timer", "0.05", "--max-backoff=50ms"],
    ):
        assert command("init", *words, "--output=targets/").status == 0
    names = [f"targets/{name}.yaml" for name in ("crash", "own", "toy", "timer")]
    ran = command("doctor", *names[:2], *(f"--schedtest-target={name}" for name in names[2:]))
    assert re.findall(r"^ok +target +(\w+) started", ran.out, re.MULTILINE) == ["own", "toy", "timer"], (
        ran.out
    )
    assert re.search(
        r"failed +target +the target crash did not start.*no licence found.*Remedy", ran.out, re.DOTALL
    )
    assert ran.out.count("give that as `retryPeriod`") == 1
    assert (ran.status, ran.out.splitlines()[-1]) == (3, "1 check failed.")


@pytest.mark.slow
def test_claims_and_timings_are_tried(command, tmp_path):
    """The scheduler has all features but one, and a back-off that is longer than the file says."""
    config = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "leaderElection": {"leaderElect": False},
        "podInitialBackoffSeconds": 0.7,
        "podMaxBackoffSeconds": 0.7,
        "profiles": [
            {"schedulerName": "own", "plugins": {"multiPoint": {"disabled": [{"name": "InterPodAffinity"}]}}}
        ],
    }
    words = ["${python}", "-m", "pytest_schedtest.bundled.scheduler", "--config=${dir}/c", "--port=${port.a}"]
    target = {
        "apiVersion": "sched.test/v1",
        "kind": "Target",
        "name": "own",
        "schedulerName": "own",
        "components": {"scheduler": {"command": words, "files": {"c": json.dumps(config)}}},
        "features": ["pod-affinity", "preemption"],
        "maxBackoff": "50ms",
    }
    (tmp_path / "own.yaml").write_text(json.dumps(target))
    ran = command("doctor", "own.yaml")
    for line in (
        "warning +timing +`maxBackoff` is 0.05s, which is too low",
        "ok +preemption",
        "failed +pod-affinity +the claim does not hold, as placement-pod-affinity-basic shows: expected",
        "info +topology-spread +it passes placement-spread-basic, but does not claim this",
    ):
        assert re.search(f"^{line}", ran.out, re.MULTILINE), ran.out
    assert ran.status == 3


@pytest.mark.slow
def test_a_crash_in_the_clean_up_is_a_warning(command, tmp_path):
    toy = {"apiVersion": "sched.test/v1", "kind": "Target", "extends": str(TESTS / "harness" / "toy.yaml")}
    changes = {"components": {"toy": {"env": {"TOY_DEAR": "schedtest-ready"}}}, "permit": None}
    (tmp_path / "frail.yaml").write_text(json.dumps(toy | changes))
    ran = command("doctor", "frail.yaml")
    assert re.search(r"^warning +clean-up +toy .* exited with status 1", ran.out, re.MULTILINE), ran.out
    assert ran.status == 0, ran.out


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("missing.yaml", "does not exist"),
        ("--k8s=new", "--k8s"),
        ("--timeout-scale=nan", "above 0"),
        ("--cluster=existing", "needs --kubeconfig"),
        ("--kind-image=x", "add --cluster=kind"),
    ],
)
def test_bad_options_start_nothing(command, word, message):
    ran = command("doctor", word)
    assert (ran.status, ran.out) == (4, "")
    assert message in ran.err


def test_a_low_file_limit_is_a_warning(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, 256))
    check = next(check for check in check_machine(None) if check.subject == "open files")
    assert (check.state, "ulimit" in check.text) == ("warning", True)
