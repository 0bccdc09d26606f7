"""The state of one running scenario: its namespaces, variables, events, faults and deadlines."""
