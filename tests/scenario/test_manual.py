"""The manual's examples and tables agree with the code."""

import re
import shutil
from pathlib import Path

import pytest

from pytest_schedtest.cluster.binaries import DEFAULT_RELEASE
from pytest_schedtest.harness.model.errors import Invariant
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.steps.base import VERBS
from pytest_schedtest.plugin.options import OPTIONS
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.features import FEATURES
from pytest_schedtest.target.loading import load_target
from pytest_schedtest.target.model import ComponentSpec, ImageSpec, Target

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    f"{page.stem}-{number}": text
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, text in enumerate(
        re.findall(r"```yaml\n(apiVersion: sched.test/v1\nkind: [ST].*?)```", page.read_text(), re.DOTALL)
    )
}


def keys(model):
    return [f"`{field.alias}`" for field in model.model_fields.values()]


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_load(tmp_path, name):
    """Each whole scenario or target can be pasted into a file."""
    path = tmp_path / "example.yaml"
    path.write_text(EXAMPLES[name])
    (tmp_path / "crds").mkdir()
    for installed in ("crds/one.yaml", "queues.yaml"):
        shutil.copy(ROOT / "fixtures/crds/pod-groups.yaml", tmp_path / installed)
    if "kind: Target" in EXAMPLES[name]:
        target = load_target(path.name, tmp_path)
        check_target(target)
        assert target.components
    else:
        assert load_scenarios(path)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("running", [DEFAULT_RELEASE, *(f"`--schedtest-{name}" for name in OPTIONS)]),
        ("scenarios", [*keys(ScenarioHeader), *(f"`{verb}`" for verb in VERBS)]),
        (
            "targets",
            [*keys(Target), *keys(ComponentSpec), *keys(ImageSpec), *(f"`{name}`" for name in FEATURES)],
        ),
        ("design", list(Invariant)),
    ],
)
def test_nothing_is_left_out(page, names):
    """Every option, key, verb, feature and invariant is on its page."""
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert [name for name in names if name not in text] == []
