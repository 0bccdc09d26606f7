"""What the bundled scheduler makes of a KubeSchedulerConfiguration."""

import pytest

from pytest_schedtest.bundled.scheduler.command import main
from pytest_schedtest.bundled.scheduler.config import read_config
from pytest_schedtest.bundled.scheduler.resolver import resolve_profiles

HEADER = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"

REFUSED = {
    "extenders: [{urlPrefix: x}]": "extenders: this scheduler does not support it",
    "enableProfiling: true": "enableProfiling: this scheduler does not support it",
    "profile: []": "unknown key 'profile'; did you mean 'profiles'?",
    "podInitialBackoffSeconds: 20": "make podMaxBackoffSeconds at least",
    "leaderElection: {leaseDuration: 1s}": "make leaseDuration longer than renewDeadline",
    "leaderElection: {resourceLock: endpoints}": "'endpoints' is not allowed",
    "profiles: [{}, {}]": "two profiles have the schedulerName 'default-scheduler'",
    "profiles: [{plugins: {score: {enabled: [{name: ImageLocality}]}}}]": "the plugin ImageLocality; rem",
    "profiles: [{plugins: {filter: {disabled: [{name: NodePort}]}}}]": "did you mean 'NodePorts'?",
    "profiles: [{plugins: {permit: {enabled: [{name: NodePorts}]}}}]": "NodePorts has no permit",
    "profiles: [{plugins: {bind: {disabled: [{name: '*'}]}}}]": "needs a bind plugin",
    "profiles: [{plugins: {multiPoint: {disabled: [{name: PrioritySort}]}}}]": "exactly one queueSort",
    "profiles: [{pluginConfig: [{name: NodePorts, args: {a: 1}}]}]": "unknown key 'a'",
    "profiles: [{pluginConfig: [{name: NodePorts}, {name: NodePorts}]}]": "configured twice",
    "profiles: [{pluginConfig: [{name: NodeAffinity, args: {addedAffinity: {a: 1}}}]}]": "addedAffinity:",
    "profiles: [{pluginConfig: [{name: NodeResourcesFit, "
    "args: {scoringStrategy: {type: RequestedToCapacityRatio}}}]}]": "Ratio' is not allowed",
}


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "config.yaml").write_text(f"{HEADER}{text}\n")
        return tmp_path / "config.yaml"

    return write


@pytest.fixture
def resolve(write):
    return lambda plugins: resolve_profiles(*read_config(write(f"profiles: [{{plugins: {plugins}}}]")))[0]


@pytest.mark.parametrize("text", REFUSED)
def test_what_it_cannot_honour_is_refused_by_name(write, capsys, text):
    """It exits with 2 before it looks for a cluster, and names the file and the line."""
    assert main(["--config", str(write(text))]) == 2
    said = capsys.readouterr().err
    assert "config.yaml:3: " in said
    assert REFUSED[text] in said


@pytest.mark.parametrize(
    ("options", "said"), [([], "no cluster is named"), (["--kubeconfig=absent"], "can't use absent")]
)
def test_no_cluster(write, capsys, monkeypatch, options, said):
    """It never falls back on the kubeconfig in the user's home."""
    monkeypatch.delenv("KUBECONFIG", raising=False)
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    assert main(["--config", str(write("")), *options]) == 2
    assert said in capsys.readouterr().err


def test_plugins_are_ordered_as_upstream_orders_them(resolve):
    """Naming a default moves it to the front, and disabling it first moves it to the back."""
    assert resolve("{filter: {enabled: [{name: NodePorts}]}}").points["filter"][0] == "NodePorts"
    again = resolve("{filter: {disabled: [{name: NodePorts}], enabled: [{name: NodePorts}]}}")
    assert again.points["filter"][-1] == "NodePorts"
    assert resolve("{filter: {disabled: [{name: '*'}], enabled: [{name: NodePorts}]}}").points["filter"] == [
        "NodePorts"
    ]


def test_a_weight_for_score_overrides_multi_points(resolve):
    """A plugin that is given no weight keeps its default."""
    weights = resolve(
        "{multiPoint: {enabled: [{name: NodeAffinity, weight: 5}]},"
        " score: {enabled: [{name: NodeAffinity, weight: 7}]}}"
    ).weights
    assert (weights["NodeAffinity"], weights["TaintToleration"]) == (7, 3)


def test_a_filter_keeps_its_preparation(resolve):
    """Disabling every preFilter leaves what the filters need, and the check for unsupported fields."""
    assert {"NodeResourcesFit", "SupportedFields"} <= set(
        resolve("{preFilter: {disabled: [{name: '*'}]}}").points["pre_filter"]
    )


def test_an_upstream_plugin_that_we_lack_may_be_disabled(resolve):
    """That asks for nothing that the scheduler can't do."""
    assert resolve("{multiPoint: {disabled: [{name: ImageLocality}]}}").points == resolve("{}").points
