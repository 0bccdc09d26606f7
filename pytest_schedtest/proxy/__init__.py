"""The proxy between a component and the API server: forwarding, history, delivery and faults."""
