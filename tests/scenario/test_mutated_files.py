"""However a file is mangled, it loads or is refused with its place."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.scenario.checks import check_target
from pytest_schedtest.scenario.loading import load_scenarios
from pytest_schedtest.target.loading import load_target

TESTS = Path(__file__).parent.parent
LOADERS = {
    "scenario": load_scenarios,
    "target": lambda path: check_target(load_target(path.name, path.parent)),
}
ODD_TEXTS = ["", "x", "\0", "~\0", "x" * 300, "${", "${namespace}", "${param.x}", "${now}", "${i}", "${more}"]
ODD = [None, True, 0, -1, 1.5, 10**17, [], [None], [[]], ["x"], [{}], {}, {"x": None}, {"": []}, *ODD_TEXTS]


def slots(value):
    """Every container, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@pytest.mark.parametrize("kind", LOADERS)
def test_only_input_errors(tmp_path, kind):
    """A value is replaced by an odd one or dropped, or its key is renamed."""
    path = shutil.copytree(TESTS / kind / "frozen-v1", tmp_path / kind) / f"{kind}.yaml"
    original = json.dumps(read_documents(path)[0])
    number = len(list(slots(json.loads(original))))

    @settings(derandomize=True, database=None, deadline=None, max_examples=100)
    @given(
        st.integers(0, number - 1), st.sampled_from(["set", "set", "drop", "rename"]), st.sampled_from(ODD)
    )
    def check(index, change, odd):
        document = json.loads(original)
        parent, key = list(slots(document))[index]
        if change == "set":
            parent[key] = odd
        elif change == "rename" and isinstance(parent, dict):
            parent[str(odd)] = parent.pop(key)
        else:
            del parent[key]
        path.write_text(json.dumps(document))
        refusal = None
        try:
            LOADERS[kind](path)
        except InputError as error:
            refusal = error
        assert refusal is None or refusal.place

    check()
