"""A fault costs a new process only for the component that it has disturbed."""

TESTS = """
import pytest

seen = {}

@pytest.mark.parametrize("resource", ["nodes", "deployments", ""])
def test_cut(schedtest, resource):
    callers = {name: one.caller for name, one in schedtest._runner.installed.components.items()}
    replaced = [name for name in ("operator", "scheduler") if callers[name] is not seen.get(name)]
    expected = {"nodes": ["operator", "scheduler"], "deployments": ["scheduler"], "": ["operator"]}
    assert replaced == expected[resource]
    seen.update(callers)
    if resource:
        schedtest.fault(watch=resource, do="cut")
"""


def test_only_the_watcher_is_replaced(judge):
    """Of the bundled components, only the scheduler watches nodes, and only the operator Deployments."""
    report = judge("test_inner.py", files={"test_inner.py": TESTS})
    assert [result.outcome for result in report.results.values()] == ["passed"] * 3, report.output
