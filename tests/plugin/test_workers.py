"""How many workers `-n auto` starts."""

import re

import pytest

from pytest_schedtest.files.shipped import TARGETS
from pytest_schedtest.plugin.workers import WORKER_BYTES, best_count, seconds_waited
from pytest_schedtest.process.capacity import free_bytes, usable_cores
from pytest_schedtest.target.loading import load_target

AMPLE = 100 * WORKER_BYTES


def count(target, *, tests=1000, cores=2, memory=AMPLE):
    wait = seconds_waited(load_target(target, TARGETS))
    return best_count(tests=tests, wait=wait, cores=cores, memory=memory)


def test_longer_timers_and_more_cores_get_more_workers():
    assert 2 < count("bundled") < count("kube-scheduler") < count("kube-scheduler", cores=8)


def test_memory_limits_them():
    assert count("kube-scheduler", cores=64, memory=int(3.9 * WORKER_BYTES)) == 3
    assert count("kube-scheduler", memory=WORKER_BYTES // 2) == 0


def test_few_tests_repay_no_worker():
    assert count("bundled", tests=2) == 0
    assert 0 < count("bundled", tests=40, cores=16) < 16


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({"memory.max": "max\n", "memory.stat": "anon 100\n"}, 8192),
        ({"memory.max": "5000\n", "memory.stat": "anon 1000\nfile 3000\n"}, 4000),
        ({"memory/memory.limit_in_bytes": "5000\n", "memory/memory.stat": "rss 5\ntotal_rss 2000\n"}, 3000),
    ],
)
def test_a_containers_memory_limit_counts(tmp_path, files, free):
    (tmp_path / "memory").mkdir()
    for name, text in {**files, "meminfo": "MemFree: 1 kB\nMemAvailable: 8 kB\n"}.items():
        (tmp_path / name).write_text(text)
    assert free_bytes(tmp_path, tmp_path / "meminfo") == free


def test_a_containers_cpu_limit_counts(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cores(tmp_path) >= 1
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert usable_cores(tmp_path) == 0.5


@pytest.mark.parametrize(
    ("words", "chosen", "workers"),
    [
        (["schedtest/suites/gating/one-gate.sched.yaml"], "", 0),
        (["--schedtest-keep"], "", 0),
        (["--schedtest-cluster=kind"], "", 0),
        (["--schedtest-cluster=kind"], "3", 3),
    ],
)
def test_the_option(pytester, monkeypatch, words, chosen, workers):
    """One test, a run that may pause and a cluster that is not local get no worker, unless the user says."""
    monkeypatch.setenv("PYTEST_XDIST_AUTO_NUM_WORKERS", chosen)
    pytester.makeconftest("def pytest_report_header(config): return f'workers: {config.option.numprocesses}'")
    run = pytester.runpytest_subprocess("-p", "schedtest", "-n", "auto", "--collect-only", *words)
    assert (run.ret, re.findall(r"workers: (\d+)", run.stdout.str())) == (0, [str(workers)])
