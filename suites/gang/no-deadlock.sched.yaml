apiVersion: sched.test/v1
kind: Scenario
id: gang-no-deadlock
title: Of two gangs that each fit alone, one is bound whole, and they do not hold half each
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  room-is-there: {first: {create: {node: n1, cpu: 2}}, last: []}
  room-comes-at-once: {first: [], last: {create: {node: n1, cpu: 2}}}
  room-comes-in-halves:
    first: {create: {node: n1, cpu: 1}}
    last: [stays: {pods: {member: "yes"}, is: unbound}, create: {node: n2, cpu: 1}]
  found-at-start: {first: [create: {node: n1, cpu: 2}, stop: scheduler], last: {start: scheduler}}
steps:
  - ${first}
  - do: [{create-gang: {gang: x, size: 2, seconds: 10}}, {create-gang: {gang: y, size: 2, seconds: 10}}]
  - do:
      - {create-gang-member: {pod: a, gang: x, size: 2, seconds: 10}}
      - {create-gang-member: {pod: b, gang: y, size: 2, seconds: 10}}
      - {create-gang-member: {pod: c, gang: x, size: 2, seconds: 10}}
      - {create-gang-member: {pod: d, gang: y, size: 2, seconds: 10}}
  - patch:
      - {pod: a, merge: {metadata: {labels: {team: x, member: "yes"}}}}
      - {pod: b, merge: {metadata: {labels: {team: y, member: "yes"}}}}
      - {pod: c, merge: {metadata: {labels: {team: x, member: "yes"}}}}
      - {pod: d, merge: {metadata: {labels: {team: y, member: "yes"}}}}
  - ${last}
  # A scheduler may end a deadlock by the gangs' time-outs.
  - expect: {pods: {member: "yes"}, is: bound, as: winner, count: {min: 1}, within: 30s}
  - expect: {pods: {team: "${winner.metadata.labels.team}"}, is: bound, count: 2}
