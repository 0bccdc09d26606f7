"""Runs that end before a cluster starts, and their exit status."""

import pytest

WORKERS = pytest.mark.parametrize("workers", [(), ("-n", "1")], ids=["alone", "xdist"])


@pytest.fixture(autouse=True)
def empty_cache(project, monkeypatch):
    monkeypatch.setenv("SCHEDTEST_CACHE_DIR", str(project.path / "cache"))
    monkeypatch.delenv("KUBEBUILDER_ASSETS", raising=False)
    yield
    assert not (project.path / "cache").exists()


def refused(result, status, problem):
    output = f"{result.stdout}\n{result.stderr}"
    assert result.ret == status, output
    assert problem in output
    assert "Traceback" not in output
    assert "pytest_schedtest/" not in output


@pytest.mark.parametrize(
    ("word", "problem"),
    [
        ("--schedtest-target=kube-sheduler", "did you mean 'kube-scheduler'?"),
        ("--schedtest-target=", "there is no built-in target ''"),
        ("--schedtest-target=absent.yaml", "absent.yaml does not exist"),
        ("--schedtest-suite=gatting", "did you mean 'gating'?"),
        ("--schedtest-suite=", "unknown suite ''"),
        ("--schedtest-cluster=locl", "did you mean 'local'?"),
        ("--schedtest-k8s=latest", "write it like 1.32"),
        ("--schedtest-bin-dir=absent", "absent/etcd is missing"),
        ("--schedtest-require=preemtion", "did you mean 'preemption'?"),
        ("--schedtest-timeout-scale=nan", "give a number above 0"),
        ("--schedtest-repeat=0", "give a whole number from 1"),
        ("--override-ini=schedtest_repeat=0", "give a whole number from 1"),
        ("--override-ini=schedtest_strict=perhaps", "schedtest_strict in "),
        ("schedtest/suites/gating/one-gat.sched.yaml", "did you mean 'gating/one-gate.sched.yaml'?"),
    ],
)
def test_bad_option(project, word, problem):
    """It is a usage error that names a remedy."""
    project.scenarios("a.sched.yaml", a=project.PASSES)
    refused(project.inline(project.STOCK, "a.sched.yaml", word), 4, problem)


def test_two_targets_with_one_name(project):
    """Their tests could not be told apart."""
    refused(
        project.inline(project.STOCK, project.target("a", name="kube-scheduler")), 4, "both have the name"
    )


@WORKERS
def test_bad_target_from_the_ini_file(project, workers):
    """It is found only once a scenario is collected, and is a usage error all the same."""
    project.write("pytest.ini", "[pytest]\nschedtest_target = acme.yaml")
    project.target("acme", maxBackof="1s")
    project.scenarios("a.sched.yaml", a=project.PASSES)
    refused(project.inline(*workers), 4, "acme.yaml:1: unknown key 'maxBackof'; did you mean 'maxBackoff'?")


@WORKERS
def test_bad_scenario_file(project, workers):
    """Not even the good file beside it runs."""
    project.scenarios("bad.sched.yaml", a=project.PASSES, b=[{"craete": {"node": "n1"}}])
    project.scenarios("good.sched.yaml", c=project.PASSES)
    result = project.inline(".", project.STOCK, *workers)
    refused(result, 2, "bad.sched.yaml:3: unknown step 'craete'; did you mean 'create'?")
    result.assert_outcomes(errors=1)


@pytest.mark.parametrize("name", ["__doc__", "pytestmark", "setup_module", "pytest_generate_tests"])
def test_id_that_pytest_reserves(project, name):
    """It would be passed over, or be called as a hook."""
    project.scenarios("a.sched.yaml", **{name: project.PASSES})
    refused(project.inline(".", project.STOCK), 2, "a.sched.yaml:1: pytest gives the name")


@pytest.mark.parametrize(
    ("arguments", "problem", "workers"),
    [
        ("levl='should'", "unknown key 'levl'; did you mean 'level'?", ()),
        ("levl='should'", "unknown key 'levl'; did you mean 'level'?", ("-n", "1")),
        ("'permit'", "pytest.mark.schedtest takes keywords", ()),
        ("always={'pod': 'p', 'is': 'bund'}", "is: 'bund' is not allowed; did you mean 'bound'?", ()),
    ],
)
def test_bad_marker(project, arguments, problem, workers):
    """It counts as a bad scenario file."""
    project.write(
        "test_a.py", f"import pytest\n@pytest.mark.schedtest({arguments})\ndef test_a(schedtest): 0"
    )
    refused(project.inline(".", project.STOCK, *workers), 2, f"test_a.py:2: {problem}")


def test_fixture_fetched_by_name(project):
    """There is no target to give it, and the message says what to write."""
    project.write("test_a.py", "def test_a(request): request.getfixturevalue('schedtest')")
    refused(project.inline(".", project.STOCK), 1, "name `schedtest` as an argument")


@WORKERS
def test_all_unsupported(project, workers):
    """Nothing was judged, which is no success; a required feature makes it a failure."""
    project.scenarios("a.sched.yaml", a={"steps": project.PASSES, "requires": ["preemption"]})
    words = (".", "-rs", project.target("acme", features=[]), *workers)
    refused(project.inline(*words), 5, "unsupported: the target acme lacks the feature preemption")
    refused(
        project.inline(*words, "--schedtest-require=preemption"), 1, "lacks the required feature preemption"
    )
