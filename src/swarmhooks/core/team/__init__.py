"""What all the worktrees of a repository share: agents, claims and posts."""
