"""Limits the pods that a scheduler binds, by kube-throttler's Throttle and ClusterThrottle resources."""
