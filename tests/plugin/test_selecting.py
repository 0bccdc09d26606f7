"""Which tests a command line collects. Nothing here starts a cluster."""

import json

import pytest

from pytest_schedtest.files.shipped import suite_names

GATE = "schedtest/suites/gating/one-gate.sched.yaml"
UNRELATED = """
import sys

def test_nothing_heavy():
    heavy = {"aiohttp", "kubernetes", "pydantic", "rattler", "ruamel", "pytest_schedtest.harness"}
    assert not heavy & set(sys.modules)
"""


def suites_of(ids):
    return {name.split("/")[2] for name in ids if name.startswith("schedtest/suites/")}


@pytest.mark.parametrize(
    "settings",
    ["", "addopts = -p schedtest --schedtest-target=absent --schedtest-suite=gating\nschedtest_repeat = x"],
    ids=["bare", "configured"],
)
def test_inert_in_an_unrelated_run(project, settings):
    """Settings alone neither collect a suite, nor import the harness, nor are they checked."""
    project.write("pytest.ini", f"[pytest]\n{settings}\n")
    project.write("test_own.py", UNRELATED)
    assert project.run().ret == 0
    assert project.outcomes() == {"test_nothing_heavy": "passed"}


def test_another_plugins_exit_status_stands(project):
    """In a run without scenarios the exit status is not ours to set."""
    hook = "@pytest.hookimpl(tryfirst=True)\ndef pytest_sessionfinish(session): session.exitstatus = 0"
    project.write("conftest.py", f"import pytest\n{hook}")
    project.write("test_own.py", "def test_fails():\n    assert False\n")
    assert project.inline().ret == 0


def test_help_lists_the_options(project):
    """Asking for help is not asking for a run."""
    result = project.inline("-p", "schedtest", "--help")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*--schedtest-target=NAME|FILE*", "*schedtest_target (linelist)*"])


@pytest.mark.parametrize("autoload", [True, False])
def test_built_in_suites_replace_the_folder(project, monkeypatch, autoload):
    """With no path, neither the folder's own tests nor `testpaths` are collected."""
    if not autoload:
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    project.write("pytest.ini", "[pytest]\ntestpaths = own\nschedtest_target = kube-scheduler\n")
    project.write("own/test_own.py", "def test_own(): pass")
    ids = project.collect("-p", "schedtest")
    assert suites_of(ids) == set(suite_names())
    assert all(name.startswith("schedtest/suites/") for name in ids)


def test_suites_and_paths(project):
    """A path alone runs itself, and with a typed suite both run."""
    project.write("pytest.ini", "[pytest]\naddopts = --schedtest-suite=bind\n")
    project.scenarios("own/a.sched.yaml", a=project.PASSES)
    project.scenarios("own/b.sched.YML", b=project.PASSES)
    project.write("own/not-a-scenario.yaml", "]")
    own = ["own/a.sched.yaml::a[kube-scheduler]", "own/b.sched.YML::b[kube-scheduler]"]
    assert project.collect("own", project.STOCK) == own
    both = project.collect("own", project.STOCK, "--schedtest-suite=gating")
    assert (suites_of(both), both[-2:]) == ({"bind", "gating"}, own)


def test_built_in_ids_can_be_pasted_back(project):
    """A folder, a file, a scenario and one test each select just that, as does -k."""
    test = f"{GATE}::gating-one-gate[kube-scheduler]"
    for word in (GATE, test.partition("[")[0], test):
        assert project.collect(project.STOCK, word) == [test]
    assert suites_of(project.collect(project.STOCK, "schedtest/suites/permit/")) == {"permit"}
    assert project.collect(project.STOCK, "--schedtest-suite=gating", "-k", "gating-one-gate") == [test]


def test_targets_cases_and_repeats(project):
    """Tests are parametrised over all three, and each target's run together."""
    project.scenarios("a.sched.yaml", a={"steps": project.PASSES, "cases": {"x": {}, "y": None}})
    project.write("test_b.py", "def test_b(schedtest): pass")
    ids = project.collect(".", project.target("acme"), project.STOCK, "--schedtest-repeat=2")
    assert [name.partition("::")[2] for name in ids] == [
        name.format(f"{target}-{turn}")
        for target in ("acme", "kube-scheduler")
        for name in ("a[x-{}]", "a[y-{}]", "test_b[{}]")
        for turn in (1, 2)
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\nschedtest_target = acme.yaml\nschedtest_repeat = 2"),
        ("pyproject.toml", "[tool.pytest.ini_options]\nschedtest_target = 'acme.yaml'\nschedtest_repeat = 2"),
        ("pytest.toml", "[pytest]\nschedtest_target = ['acme.yaml']\nschedtest_repeat = 2"),
    ],
    ids=["ini", "pyproject", "toml"],
)
def test_ini_keys(project, monkeypatch, name, text):
    """Their paths are relative to their file, and the command line overrides them."""
    project.write(name, text)
    project.target("acme")
    monkeypatch.chdir(project.scenarios("deep/a.sched.yaml", a=project.PASSES).parent)
    assert project.collect() == ["deep/a.sched.yaml::a[acme-1]", "deep/a.sched.yaml::a[acme-2]"]
    assert project.collect(".", project.STOCK, "--schedtest-repeat=1") == [
        "deep/a.sched.yaml::a[kube-scheduler]"
    ]


def test_last_failed_of_both_kinds(project):
    """A failure in the user's file does not make --lf pass over the built-in ones."""
    project.write("pytest.ini", "[pytest]")
    project.scenarios("a.sched.yaml", a=project.PASSES, b=project.PASSES)
    failed = [f"{GATE}::gating-one-gate[kube-scheduler]", "a.sched.yaml::b[kube-scheduler]"]
    project.write(".pytest_cache/v/cache/lastfailed", json.dumps(dict.fromkeys(failed, True)))
    assert project.collect(".", project.STOCK, "--schedtest-suite=gating", "--lf") == failed


@pytest.mark.parametrize("looking", ["--collect-only", "--setup-plan", "--fixtures"])
def test_looking_fetches_nothing(project, monkeypatch, looking):
    """An empty cache stays empty."""
    monkeypatch.setenv("SCHEDTEST_CACHE_DIR", str(project.path / "cache"))
    assert project.inline(project.STOCK, GATE, looking).ret == 0
    assert not (project.path / "cache").exists()
