apiVersion: sched.test/v1
kind: Scenario
id: recovery-deposed-leader-stops
title: A leader that can't renew its Lease binds nothing once another has taken over
requires: [leader-election]
params: {leaderElect: true}
waive: {no-crash: "Exiting is the usual answer to a lost Lease."}
reference: https://kubernetes.io/docs/concepts/architecture/leases/#leader-election
steps:
  - create: {node: n1}
  - start: {component: scheduler, replica: standby}
  - fault: {request: {resource: leases, by: scheduler}, do: fail}
  - expect: {requests: {verb: [update, patch], resource: leases, by: standby, status: 200}}
  - create: {pod: "p-${i}", count: 5}
  - expect: [{pods: {}, boundTo: n1}, {requests: {verb: bind, by: scheduler}, count: 0}]
