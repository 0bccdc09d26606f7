"""On a shared cluster, lets callers see only the scenario's objects and change no others."""
