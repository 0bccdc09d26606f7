"""The proxy between a component and the API server. It records requests and injects faults."""
