"""What a tool call does, whichever tool or shell does the work."""
