"""`init` on the schedulers of built-in targets, and on forks of them."""

import shutil

import pytest

from pytest_schedtest.files.shipped import FIXTURES
from pytest_schedtest.target.loading import load_target


@pytest.fixture(autouse=True)
def checkouts(tmp_path, monkeypatch):
    """The variables are relative to the working folder."""
    for folder in ("config/crd/volcano/bases", "config/crd/jobflow/bases", "deployments/kai-scheduler/crds"):
        (tmp_path / "src" / folder).mkdir(parents=True)
        shutil.copy(FIXTURES / "crds/pod-groups.yaml", tmp_path / "src" / folder)
    for name in ("VOLCANO_SRC", "KAI_SRC"):
        monkeypatch.setenv(name, "src")


def program(path, output=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\ncat <<'END'\n{output}\nEND\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("vc-scheduler", "volcano"),
        ("kai-scheduler", "kai"),
        ("acme-yunikorn", "yunikorn"),
        ("kai-descheduler", ""),
    ],
)
def test_known_by_name(command, tmp_path, name, base):
    assert command("init", program(tmp_path / "bin" / name), "-o", "fork.yaml").status == 0
    target = load_target("fork.yaml", tmp_path)
    assert target.extends == base
    assert target.components["scheduler"].command == [str(tmp_path / "bin" / name)]


@pytest.mark.parametrize("option", ["--scheduler-name=A_B", "--retry-period=soon"])
def test_a_bad_option_is_refused(command, tmp_path, option):
    ran = command("init", option, "-o", "fork.yaml", program(tmp_path / "bin/vc-scheduler"))
    assert ran.status != 0
    assert not (tmp_path / "fork.yaml").exists()


def test_known_by_flags_with_its_own_helper_and_arguments(command, tmp_path):
    stock = load_target("volcano", tmp_path).components["scheduler"].args
    program(tmp_path / "bin/acme", "\n".join(f"  {word.partition('=')[0]} string" for word in stock))
    helper = program(tmp_path / "bin/vc-controller-manager")
    ran = command("init", "bin/acme", "--scheduler-name=acme", "--schedule-period=2s", "--retry-period=2s")
    assert "Set VOLCANO_SRC" in ran.out
    target = load_target("acme.yaml", tmp_path)
    scheduler = target.components["scheduler"]
    assert (target.extends, target.scheduler_name, target.retry_period) == ("volcano", "acme", 2)
    assert [word for word in scheduler.command + scheduler.args if "schedule-period" in word] == [
        "--schedule-period=2s"
    ]
    assert target.components["controller"].command == [str(helper)]
