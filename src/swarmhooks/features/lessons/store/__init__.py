"""The lesson store, in opencode-swarm's format, and our index of it."""
