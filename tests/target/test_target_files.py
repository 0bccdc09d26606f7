"""Target files: what they mean, and how a mistake is reported."""

from pathlib import Path

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.target.component import Component, Variables
from pytest_schedtest.target.loading import load_target

FROZEN = Path(__file__).resolve().parent / "frozen-v1"
HEADER = "apiVersion: sched.test/v1\nkind: Target\n"
STOCK = "extends: kube-scheduler\n"
OWN = "name: t\ncomponents:\n  c:\n    command: [x]\n"


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        (tmp_path / "t.yaml").write_text(HEADER + text)
        target = load_target("t.yaml", tmp_path)
        check_target(target)
        return target

    return write_and_load


def test_first_release_still_loads():
    """Every key keeps its meaning."""
    target = load_target("target.yaml", FROZEN)
    check_target(target)
    assert (target.name, target.max_backoff, target.retry_period, target.settle) == ("acme", 10, 1, 0.5)
    assert target.offers() == {"metrics", "permit", "pod-affinity", "preemption", "proxy"}
    assert target.install == [str(FROZEN / "account.yaml")]
    scheduler = target.components["scheduler"]
    assert (scheduler.command[0], scheduler.cwd) == (str(FROZEN / "bin/acme"), str(FROZEN))
    assert scheduler.env["DEBUG"] == "true"


@pytest.mark.parametrize(
    ("test", "case", "version", "reason"),
    [
        ("gating-one-gate", "", (1, 34, 0), "ACME-1"),
        ("gating-one-gate", "any", (1, 34, 0), "ACME-1"),
        ("not-gating-one-gate", "", (1, 34, 0), None),
        ("bind-retried-after-error", "conflict", (1, 31, 4), "ACME-2"),
        ("bind-retried-after-error", "conflict", (1, 32, 0), None),
        ("bind-retried-after-error", "c", (1, 31, 4), None),
        ("permit-holds-up-nobody", "", (1, 30, 3), "ACME-3"),
        ("permit-holds-up-nobody", "", (1, 31, 0), "ACME-4"),
    ],
)
def test_known_issues(test, case, version, reason):
    """Brackets name a case, and the first entry for the release wins."""
    issue = load_target("target.yaml", FROZEN).known_issue(test, case, version)
    assert (issue and issue.reason) == reason


@pytest.mark.parametrize(
    ("version", "is_checked"),
    [
        pytest.param((1, 33, 4), True, id="listed"),
        pytest.param((1, 34, 1), True, id="an earlier patch"),
        pytest.param((1, 34, 10), False, id="a later patch"),
        pytest.param((1, 33, 5), False, id="a later patch of an older minor release"),
        pytest.param((1, 35, 0), False, id="a later minor release"),
        pytest.param((1, 32, 0), False, id="a minor release that is not listed"),
    ],
)
def test_releases_that_known_issues_were_checked_on(load, version, is_checked):
    listing = load(OWN + "knownIssuesCheckedOn: [1.33.4, v1.34.3]")
    assert listing.are_known_issues_checked(version) == is_checked
    assert load(OWN).are_known_issues_checked(version)


def test_built_on_stands_for_the_clusters_release(load):
    issues = "knownIssues: {old: {reason: A, k8s: <1.35}, new: {reason: B, k8s: '>=1.35'}}\n"
    target, cluster = load(OWN + issues + "builtOn: 1.35.4\nknownIssuesCheckedOn: 1.34.3"), (1, 34, 3)
    assert target.known_issue("old", "", cluster) is None
    assert target.known_issue("new", "", cluster).reason == "B"
    assert not target.are_known_issues_checked(cluster)


def test_extends(load, tmp_path):
    """Mappings merge, null removes, lists are replaced, and each path is relative to its own file."""
    (tmp_path / "base").mkdir()
    base = "components: {c: {command: [./run], env: {A: 1, B: 2}}, d: {command: [x]}}\nfeatures: [priority]"
    (tmp_path / "base" / "b.yaml").write_text(f"{HEADER}name: base\n{base}")
    target = load(
        "extends: base/b.yaml\ncomponents: {c: {env: {B: null, C: 3}}, d: null}\nfeatures: [volumes]"
    )
    assert (target.name, target.features, list(target.components)) == ("t", ["volumes"], ["c"])
    assert target.components["c"].command == [str(tmp_path / "base" / "run")]
    assert target.components["c"].env == {"A": "1", "C": "3"}


def test_variables_at_launch(load, monkeypatch):
    """A param may hold variables, the environment's text is never expanded, and a port keeps its number."""
    monkeypatch.setenv("ODD", "${dir}")
    target = load(OWN + "params: {tool: '${bin}/x', odd: '${env.ODD}', map: {a: [1]}}")
    variables = Variables(bin_dir=lambda: Path("/bin"), scheduler_name="acme")
    component = Component("c", target.components["c"], variables, proxy=None)
    component.params, render = target.params, component.render
    try:
        assert render("${param.tool} ${param.odd} ${param.map} $${x}") == '/bin/x ${dir} {"a":[1]} ${x}'
        assert render("${port.a}") == render("${port.a}") != render("${port.b}")
    finally:
        variables.release()


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("name: t", 1, "has no 'components'"),
        ("extends: kube-scheduler\nfeatures: [throttling]", 4, "needs throttlerName under 'params'"),
        ("extends: kube-scheduler\nfeatures: [images]", 4, "needs 'images'"),
        ("extends: kube-scheduler\nimages: {a: {command: ['${bim}']}}", 4, "did you mean 'bin'?"),
        ("extends: t.yaml", 3, "extends itself"),
        ("extends: kube-sheduler", 3, "did you mean 'kube-scheduler'?"),
        ("extends: absent.yaml", 3, "does not exist"),
        ("extends: 5\n" + OWN, 3, "one built-in target"),
        (STOCK + "---\nname: b", 5, "holds one document"),
        (STOCK + "maxBackoff: 10", 4, "write it with a unit"),
        (STOCK + "features:\n- priority\n- preemtion", 6, "did you mean 'preemption'?"),
        (STOCK + "permit: {driver: volumes}", 4, "did you mean 'volume'?"),
        (STOCK + "install: [absent]", 4, "does not exist"),
        (STOCK + "install: ['${dir}/a']", 4, "undefined variable ${dir}"),
        (STOCK + "params: {a: '${dirr}'}", 4, "did you mean 'dir'?"),
        (STOCK + "params: {a: '${param.a}'}", 4, "undefined variable ${param.a}"),
        (STOCK + "knownIssues: {a: {reson: x}}", 4, "did you mean 'reason'?"),
        (STOCK + "knownIssuesCheckedOn: [1.30]", 4, "write it like 1.30.0"),
        (STOCK + "builtOn: latest", 4, "is not a Kubernetes release"),
        (STOCK + "podTemplate: {labels: {a: b}}", 4, "put it under one of metadata"),
        (STOCK + "podTemplate: {spec: [a]}", 4, "spec: write a mapping"),
        (STOCK + "nodeTemplate: {metadata: '${param.plugns}'}", 4, "did you mean 'plugins'?"),
        (STOCK + "ready: soon", 4, "write a list of steps"),
        (STOCK + "ready:\n- expct: {pod: p}", 5, "did you mean 'expect'?"),
        (STOCK + "define:\n  submit:", 5, "write a list of steps"),
        (STOCK + "define:\n  submit:\n  - create: {pod: p, cpus: 1}", 6, "did you mean 'cpu'?"),
        (OWN + "features: [permit]", 7, "needs a 'permit:"),
        (OWN.replace("[x]", "x --flag"), 6, "write a list"),
        (OWN + "    role: schedular", 7, "did you mean 'scheduler'?"),
        (OWN + "    env: {A: '${env.NO_SUCH_VARIABLE}'}", 7, "is not set; export it"),
        (OWN + "    env: {A: '${kubeconfg}'}", 7, "did you mean 'kubeconfig'?"),
        (OWN + "    env: {A: '${port}'}", 7, "write it like ${port.NAME}"),
        (OWN + "    env: [A=b]", 7, "write a mapping"),
        (OWN + "    files: {a: '${param.absent}'}", 7, "undefined variable"),
        (OWN + "    files: {../a: x}", 7, "is outside ${dir}"),
        (OWN + "    files: {'${dir}/a': x}", 7, "not a plain name"),
        (OWN + "    files: {a: x, a/b: y}", 7, "both a file and a folder"),
        (OWN + "    metrics: 8080", 7, "write a URL"),
        (OWN + "    serviceAccount: acme", 7, "NAMESPACE/NAME"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_mistakes(load, text, line, problem):
    """Each is refused with its line and a remedy."""
    with pytest.raises(InputError) as caught:
        load(text)
    assert problem in str(caught.value)
    assert (caught.value.place.path.name, caught.value.place.line) == ("t.yaml", line)


def test_longer_circle(load, tmp_path):
    """The file that closes it is blamed."""
    (tmp_path / "b.yaml").write_text(HEADER + "extends: t.yaml")
    with pytest.raises(InputError, match=r"b\.yaml:3: t\.yaml extends itself"):
        load("extends: b.yaml")
