apiVersion: sched.test/v1
kind: Scenario
id: permit-gang-time-out-frees-all
title: A gang that can't be completed keeps no member's room beyond its time-out
requires: [gang]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 2}
  - do: {create-gang: {gang: g, size: 3, seconds: 3}}
  # Nobody schedules this member. It is there because a gang that is merely short may never be given room.
  # Its selector is for a queueing controller, which admits a gang whoever is to schedule its members.
  - do:
      create-gang-member:
        {pod: absent, gang: g, size: 3, cpu: 0, spec: {schedulerName: nobody, nodeSelector: {sched.test/absent: "true"}}}
  - do: {create-gang-member: {pod: a, gang: g, size: 3}}
  - do: {create-gang-member: {pod: b, gang: g, size: 3}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  # From here on only the rival may use the node, so the members can't take it again.
  - patch: {node: n1, merge: {spec: {taints: [{key: rivals-only, effect: NoSchedule}]}}}
  - create: {pod: rival, cpu: 2, spec: {tolerations: [{key: rivals-only, operator: Exists}]}}
  - expect: [{pod: rival, boundTo: n1}, {pod: a, is: unbound}, {pod: b, is: unbound}]
