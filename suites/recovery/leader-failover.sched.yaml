apiVersion: sched.test/v1
kind: Scenario
id: recovery-leader-failover
title: A standby binds nothing while the leader lives, and takes over with all that the leader did
requires: [leader-election]
params: {leaderElect: true}
reference: https://kubernetes.io/docs/concepts/architecture/leases/#leader-election
steps:
  - create: {node: n1, cpu: 6}
  - start: {component: scheduler, replica: standby}
  - expect: {requests: {resource: leases, by: standby}, count: {min: 3}}
  - create: {pod: "early-${i}", count: 5, cpu: 1}
  - expect:
      - {pods: {}, boundTo: n1}
      - {requests: {verb: [create, patch, update, delete], resource: pods, by: standby}, count: 0}
  - stop: scheduler
  - create: {pod: "late-${i}", count: 2, cpu: 1}
  - expect: {pods: {}, is: bound, count: 6}
