"""Commands that destroy work, in families of tables. The guard weighs each; the log only names the risk."""

FAMILIES = {
    "git": """force-push default-branch-delete history-rewrite git-reset-hard git-clean git-discard
        git-branch-delete git-stash-drop""",
    "files": "disk-overwrite home-wipe rm-recursive data-delete",
    "databases": "database-drop database-reset",
    "containers": "volume-delete cluster-delete",
    "cloud": "infra-destroy cloud-delete repo-delete",
}
"""Each module of this package that has a `RULES` table, with its ids. prompts/guard.j2 has the safer ways."""
