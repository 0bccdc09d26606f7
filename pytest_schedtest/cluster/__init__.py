"""Real control planes to judge on, and the binaries that they run."""
