"""Chooses the number of xdist workers for `-n auto`."""

import math

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.plugin.selection import count_selected_files
from pytest_schedtest.plugin.settings import read_settings
from pytest_schedtest.process.capacity import free_bytes, usable_cores
from pytest_schedtest.target.model import Target

WORKER_BYTES = 1000**3
"""The memory that is set aside for a worker, with its control plane and its components."""

_WORKER_CPU_SECONDS = 6.0
"""What it costs to start a worker and its control plane."""
_TEST_CPU_SECONDS = 0.6
_LEAST_WAIT = 0.3
_TESTS_PER_FILE = 2
_MOST_PER_CORE = 5


def choose_workers(config: pytest.Config) -> int:
    """Returns the number of workers for a run. With 0, the tests run in pytest's own process."""
    try:
        settings, files = read_settings(config), count_selected_files(config)
    except (InputError, pytest.UsageError):
        return 0  # The run reports it.
    if settings.cluster != "local" or settings.keep:
        return 0
    targets = settings.targets.values()
    tests = files * _TESTS_PER_FILE * settings.repeat * len(targets)
    wait = sum(map(seconds_waited, targets)) / len(targets)
    return best_count(tests=tests, wait=wait, cores=usable_cores(), memory=free_bytes())


def seconds_waited(target: Target) -> float:
    """Estimates how long a test waits on the target's timers."""
    settles = target.settle if any(one.role != "scheduler" for one in target.components.values()) else 0
    return _LEAST_WAIT + 2 * (target.max_backoff + target.retry_period) + settles / 3


def best_count(*, tests: int, wait: float, cores: float, memory: int) -> int:
    """Returns enough workers to keep the cores busy, if they fit in memory and each repays its start."""
    seconds = _TEST_CPU_SECONDS + wait
    to_fill_cores = cores * min(seconds / _TEST_CPU_SECONDS, _MOST_PER_CORE)
    # The run takes about n * start / cores + tests * seconds / n, which is least at this n.
    worth_starting = math.sqrt(tests * seconds * cores / _WORKER_CPU_SECONDS)
    count = min(round(min(to_fill_cores, worth_starting)), memory // WORKER_BYTES)
    return count if count > 1 else 0
