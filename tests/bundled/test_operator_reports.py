"""What the operator reports when it can't learn the server's version."""

import pytest

pytestmark = pytest.mark.slow

ARGUMENTS = ["--schedtest-target=bundled"]


@pytest.mark.parametrize(
    ("fault", "words"), [("do: rewrite, merge: {gitVersion: devel}", "set spec.image"), ("do: fail", "500")]
)
@pytest.mark.scenario("""
    steps:
      - fault: {request: {path: /version, by: operator}, <fault>}
      - do: deploy-scheduler
      - expect:
          kind: SecondaryScheduler
          name: second
          match:
            status: {conditions: [{type: Ready, status: "False", message: {$regex: "^image: .*<words>"}}]}
      - do: {set-image: {image: "sched.test/own:1"}}
      - expect: {kind: Deployment, name: schedtest-second}
""")
def test_no_default_image(result, fault, words):
    """The condition says why, and an image in the spec gets round it."""
    assert result.outcome == "passed", f"{fault}, {words}: {result.text}"
