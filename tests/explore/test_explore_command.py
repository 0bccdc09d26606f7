"""`schedtest explore` on a mutant, and on a correct scheduler that works differently from kube-scheduler."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_schedtest.cli import main

MUTANTS = Path(__file__).parents[1] / "mutants"
EXPLORE = [sys.executable, "-m", "pytest_schedtest.cli", "explore", "--seed=1", "--lanes=1"]


@pytest.mark.slow
def test_finds_a_mutant(judge, tmp_path):
    """Ctrl-C keeps the finding, which is minimal, fails on the mutant and passes on the correct scheduler."""
    launch = [str(MUTANTS / "launch_mutant.py"), "defects_waking", "freed-port-unheard", "tracebacks"]
    command = ["${python}", *launch, "--config=${dir}/config.yaml", "--port=${port.metrics}"]
    components = {"scheduler": {"command": command}, "operator": None, "descheduler": None}
    target = {"apiVersion": "sched.test/v1", "kind": "Target", "extends": "bundled", "features": []}
    (tmp_path / "mutant.yaml").write_text(json.dumps(target | {"components": components}))
    argv = [*EXPLORE, "--target=mutant.yaml", "--minutes=5", "--out=out"]
    with subprocess.Popen(argv, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as search:
        assert any("FOUND" in line for line in search.stdout)
        search.send_signal(signal.SIGINT)
        assert "port-pod-deleted.sched.yaml" in search.stdout.read()
    assert search.returncode == 1
    (found,) = (tmp_path / "out").iterdir()
    assert found.read_text().count("- create:") == 3
    targets = ["--schedtest-target=bundled", f"--schedtest-target={tmp_path / 'mutant.yaml'}"]
    report = judge(found.name, *targets, files={found.name: found.read_text()})
    assert [result.outcome for result in report.results.values()] == ["passed", "failed"], report.output


@pytest.mark.slow
def test_a_scheduler_on_a_timer_raises_no_alarm(tmp_path):
    argv = [*EXPLORE, f"--target={MUTANTS / 'timer.yaml'}", "--minutes=0.3"]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Nothing was found."), done
    assert list((tmp_path / "findings").iterdir()) == []


@pytest.mark.parametrize(
    ("option", "remedy"),
    [
        ("--minutes=nan", "give a number above 0"),
        ("--lanes=0", "from 1 to 16"),
        ("--seed=x", "invalid int"),
        ("--k8s=new", "--k8s"),
        ("--target=nobody.yaml", "nobody.yaml"),
        ("--target=../operator.yaml", "has no scheduler"),
        (f"--out={__file__}", "name another"),
    ],
)
def test_bad_options(option, remedy, capsys, monkeypatch, tmp_path):
    target = {"apiVersion": "sched.test/v1", "kind": "Target", "extends": "bundled"}
    (tmp_path / "operator.yaml").write_text(json.dumps(target | {"components": {"scheduler": None}}))
    (folder := tmp_path / "empty").mkdir()
    monkeypatch.chdir(folder)
    try:
        status = main(["explore", "--minutes=0.01", option])
    except SystemExit as stop:
        status = stop.code
    assert (status, remedy in capsys.readouterr().err) == (4, True)
    assert list(folder.iterdir()) == []
