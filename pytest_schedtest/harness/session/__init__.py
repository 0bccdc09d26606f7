"""The cluster and the processes that serve one scenario after another."""
