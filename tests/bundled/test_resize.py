"""In-place resizes and unsupported fields, with the bundled components on a real control plane."""

import pytest

pytestmark = pytest.mark.slow

ARGUMENTS = ["--schedtest-target=bundled"]

scenario = pytest.mark.scenario

THROTTLE = """{apiVersion: schedule.k8s.everpeace.github.com/v1alpha1, kind: Throttle, metadata: {name: t},
    spec: {throttlerName: "${param.throttlerName}", threshold: {resourceRequests: {cpu: 5}},
           selector: {selectorTerms: [{podSelector: {}}]}}}"""
limited_to_five_cpus = pytest.mark.parametrize(
    "limit", ["{node: n1, cpu: 5}", f"[{{node: n1, cpu: 50}}, {THROTTLE}]"], ids=["node", "throttle"]
)


@scenario("""
    k8s: ">=1.33"
    steps:
      - create:
          - node: n1
          - pod: p
            spec:
              initContainers:
                - resources: &init {requests: {cpu: 300m}}
                - {restartPolicy: Always, resources: &sidecar {requests: {cpu: 200m}}}
              containers: [{resources: &main {requests: {cpu: 100m}, limits: {cpu: 1}}}, {}]
      - expect:
          pod: p
          match:
            status:
              initContainerStatuses:
                - {name: init, resources: *init, allocatedResources: {cpu: 300m}}
                - {name: init-1, resources: *sidecar, allocatedResources: {cpu: 200m}}
              containerStatuses:
                - {name: main, resources: *main, allocatedResources: {cpu: 100m}}
                - {name: main-1, resources: {$not: null}}
      - patch:
          pod: p
          subresource: resize
          json: [{op: replace, path: /spec/containers/0/resources/requests/cpu, value: 500m}]
      - stays: {pod: p, match: {status: {containerStatuses: [{name: main, resources: *main}, {}]}}}
""")
def test_the_agent_reports_resources(result):
    """So the API server accepts a resize. The agent leaves one that a patch has made to the scenario."""
    assert result.outcome == "passed", result.text


@scenario("""
    k8s: ">=1.33"
    steps:
      - create: [{node: n1, cpu: 4}, {pod: p, cpu: 1, nodeName: n1}, {pod: other, cpu: 2, nodeName: n1}]
      - resize: {pod: p, cpu: 3, until: allocated}
      - stays:
          pod: p
          match:
            status:
              conditions: [{type: PodResizePending, reason: Deferred}]
              containerStatuses: [allocatedResources: {cpu: 1}]
      - resize: {pod: other, cpu: 1}
      - stays:
          pod: p
          match:
            status:
              conditions: [type: PodResizeInProgress]
              containerStatuses: [{allocatedResources: {cpu: 3}, resources: {requests: {cpu: 1}}}]
      - resize: {pod: p}
      - stays: {pod: p, match: {status: {containerStatuses: [resources: {requests: {cpu: 3}}]}}}
      - stays: {pods: {}, match: {status: {conditions: [type: {$regex: PodResize}]}}, count: 0}
""")
def test_the_agent_goes_through_a_kubelets_stages(result):
    assert result.outcome == "passed", result.text


@scenario("""
    k8s: ">=1.33"
    steps:
      - create: {pod: p, cpu: 1, nodeName: n1}
      - patch:
          pod: p
          subresource: status
          merge: {status: {containerStatuses: [{name: main, allocatedResources: {cpu: "2"}}]}}
      - create: {node: n1}
      - expect:
          - {pod: p, is: running}
          - pod: p
            match:
              status: {containerStatuses: [{allocatedResources: {cpu: 2}, resources: {requests: {cpu: 2}}}]}
""")
def test_the_agent_keeps_sizes_written_before_the_start(result):
    """The pod runs with what it was allocated."""
    assert result.outcome == "passed", result.text


@scenario("""
    k8s: ">=1.34"
    steps:
      - create: [{node: n1}, {pod: p, spec: {resources: {requests: {cpu: 1}}}}]
      - expect: {pod: p, is: running}
""")
def test_the_agent_starts_a_pod_with_pod_level_resources(result):
    """It does so even where the API server has no status fields for them."""
    assert result.outcome == "passed", result.text


@limited_to_five_cpus
@scenario("""
    k8s: ">=1.33"
    steps:
      - create: <limit>
      - create:
          pod: shrinking
          cpu: 1
          spec: {initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 3}}}]}
      - expect: {pod: shrinking, is: running}
      - patch:
          pod: shrinking
          subresource: resize
          json: [{op: replace, path: /spec/initContainers/0/resources/requests/cpu, value: "2"}]
      - create: {pod: p, cpu: 2}
      - expect: {pod: p, is: unschedulable}
      - patch:
          pod: shrinking
          subresource: status
          json: [{op: replace, path: /status/initContainerStatuses/0/resources/requests/cpu, value: "2"}]
      - stays: {pod: p, is: unbound}
      - patch:
          pod: shrinking
          subresource: status
          json: [{op: replace, path: /status/initContainerStatuses/0/allocatedResources/cpu, value: "2"}]
      - expect: {pod: p, boundTo: n1}
""")
def test_a_sidecar_shrinks(result, limit):
    """Its room is free when all three sizes are small, and the last change of status wakes the pod."""
    assert result.outcome == "passed", f"{limit}\n{result.text}"


@limited_to_five_cpus
@scenario("""
    k8s: ">=1.33"
    steps:
      - create: <limit>
      - create: {pod: growing, cpu: 2}
      - expect: {pod: growing, is: running}
      - patch:
          pod: growing
          subresource: resize
          json: [{op: replace, path: /spec/containers/0/resources/requests/cpu, value: "64"}]
      - create: {pod: p, cpu: 3}
      - expect: {pod: p, is: unschedulable}
      - patch:
          pod: growing
          subresource: status
          json:
            - op: add
              path: /status/conditions/-
              value: {type: PodResizePending, status: "True", reason: Infeasible}
      - expect: {pod: p, boundTo: n1}
      - create: {pod: one-too-many, cpu: 1}
      - expect: {pod: one-too-many, is: unschedulable}
""")
def test_a_resize_is_found_infeasible(result, limit):
    """The condition alone wakes the waiting pod, and the old size is still held."""
    assert result.outcome == "passed", f"{limit}\n{result.text}"


@scenario("""
    k8s: ">=1.33"
    steps:
      - create:
          - {node: n1, cpu: 4}
          - {pod: slow, cpu: 2, priority: 1, nodeName: n1, annotations: {sched.test/agent: "off"}}
          - {pod: growing, cpu: 1, priority: 2, nodeName: n1}
      - expect: {pod: growing, is: running}
      - create: {pod: p, cpu: 3, priority: 9}
      - expect: {pod: slow, is: terminating}
      - stays: {pod: growing, is: running}
      - patch:
          pod: growing
          subresource: status
          json: [{op: replace, path: /status/containerStatuses/0/allocatedResources/cpu, value: "2"}]
      - expect: {pod: growing, is: removed}
""")
def test_a_resize_takes_a_preemptors_room(result):
    """The preemptor chooses victims again at once, without waiting for the first victim to go."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create:
          - {node: n1, cpu: 2}
          - {pod: plain, cpu: 1, priority: 2, nodeName: n1}
          - pod: with-disk
            cpu: 1
            priority: 1
            nodeName: n1
            spec: &disk {volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}]}
      - create: [{pod: unsupported, cpu: 1, priority: 9, spec: *disk}, {pod: big, cpu: 2, priority: 9}]
      - expect:
          - {pod: unsupported, is: unschedulable}
          - pod: big
            match: {status: {conditions: [{message: {$regex: "gcePersistentDisk are not preempted"}}]}}
      - stays: [{pod: plain, is: running}, {pod: with-disk, is: running}]
      - create: {pod: small, cpu: 1, priority: 9}
      - expect: [{pod: small, boundTo: n1}, {pod: plain, is: removed}, {pod: with-disk, is: running}]
""")
def test_preemption_and_unsupported_fields(result):
    """Such a pod neither preempts nor is preempted, and the pod that wanted its room is told why."""
    assert result.outcome == "passed", result.text
