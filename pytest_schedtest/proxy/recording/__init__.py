"""Records the requests of each caller, and the changes that have been delivered to it."""
