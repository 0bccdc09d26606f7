"""The fit check, which finds the other nodes that could run a pod."""
