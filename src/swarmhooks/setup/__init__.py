"""Wires hosts to `swarmhooks hook`, takes that out again, and checks that it works."""
