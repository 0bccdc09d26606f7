"""Support for clusters that have their own controllers, scheduler, nodes and workloads."""
