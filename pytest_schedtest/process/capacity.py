"""Finds out how many cores and how much memory this process may use, within a container's limits too."""

import os
from contextlib import suppress
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
_MEMINFO = Path("/proc/meminfo")


def usable_cores(cgroup: Path = _CGROUP) -> float:
    cores: float = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # Without a limit, the quota is "max".
        quota, period = map(int, (cgroup / "cpu.max").read_text().split())
        cores = min(cores, quota / period)
    return cores


def free_bytes(cgroup: Path = _CGROUP, meminfo: Path = _MEMINFO) -> int:
    """Returns the memory that new processes can take. Without /proc, that is taken to be half of it."""
    free = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    with suppress(OSError, ValueError):
        free = _field(meminfo, "MemAvailable:") * 1024
    with suppress(OSError, ValueError):
        free = min(free, int((cgroup / "memory.max").read_text()) - _field(cgroup / "memory.stat", "anon"))
    with suppress(OSError, ValueError):  # Version 1 of cgroups has other files.
        limit = int((cgroup / "memory/memory.limit_in_bytes").read_text())
        free = min(free, limit - _field(cgroup / "memory/memory.stat", "total_rss"))
    return free


def _field(file: Path, name: str) -> int:
    words = file.read_text().split()
    return int(words[words.index(name) + 1])
