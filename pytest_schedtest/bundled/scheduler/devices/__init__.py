"""The parts of the plugin DynamicResources, which allocates devices to ResourceClaims."""
