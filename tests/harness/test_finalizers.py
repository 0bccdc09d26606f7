"""The node agent ends a deleted pod for a controller's finalizer, and not for the scenario's own."""

TESTS = """
    import pytest
    from kubernetes import client

    KEEP = {"metadata": {"finalizers": ["example.com/keep"]}}


    def delete_and_expect(schedtest, phase):
        schedtest.expect(pod="p", is_="running")
        schedtest.delete(pod="p")
        ended = {"metadata": {"deletionGracePeriodSeconds": 0}, "status": {"phase": phase}}
        schedtest.expect(pod="p", is_="terminating", match=ended)


    def test_of_a_controller(schedtest):
        schedtest.create([{"node": "n1"}, {"pod": "p"}])
        client.CoreV1Api(schedtest.api_client).patch_namespaced_pod("p", schedtest.namespace, KEEP)
        delete_and_expect(schedtest, "Failed")


    @pytest.mark.parametrize("step", ["create", "patch"])
    def test_of_a_step(schedtest, step):
        schedtest.create([{"node": "n1"}, {"pod": "p", "merge": KEEP if step == "create" else {}}])
        schedtest.patch(pod="p", merge=KEEP)
        delete_and_expect(schedtest, "Running")
"""


def test_phase_of_a_pod_that_outlives_its_deletion(judge):
    report = judge("--schedtest-target=kube-scheduler", "test_kept.py", files={"test_kept.py": TESTS})
    assert [result.outcome for result in report.results.values()] == ["passed"] * 3, report.output
