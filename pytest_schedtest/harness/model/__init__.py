"""The parts of the scenario language that need no cluster: headers, conditions, variables and errors."""
