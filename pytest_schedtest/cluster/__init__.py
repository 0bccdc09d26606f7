"""The clusters on which scenarios run, and the binaries of their control planes."""
