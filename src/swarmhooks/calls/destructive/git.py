"""Git: what overwrites shared history, or throws away work that no commit holds."""

from swarmhooks.calls.destructive.forms import Form, Rules

RULES: Rules = {
    "force-push": (Form("git", "push|send-pack", test="pushes:forces"),),
    "default-branch-delete": (
        Form("git", "push", test="pushes:deletes"),
        Form("gh", "api", needs="DELETE|delete|-XDELETE|--method=DELETE *repos/*/git/refs/heads/*"),
    ),
    "history-rewrite": (
        Form("git", "filter-branch|filter-repo", unless="--analyze|--version"),
        Form("git", "lfs migrate import|export", unless="--no-rewrite"),
        Form("bfg", needs="-[bBDr]*|--strip-*|--delete-*|--replace-text|--convert-*"),
    ),
    "git-reset-hard": (Form("git", "reset|read-tree", test="git_cleanup:resets_hard"),),
    "git-clean": (Form("git", "clean", test="git_cleanup:cleans"),),
    "git-discard": (
        Form("git", "checkout|restore|switch|rm|checkout-index", test="git_cleanup:discards"),
        Form("git", "worktree remove", test="git_cleanup:discards"),
        Form("git", "submodule deinit", test="git_cleanup:discards"),
    ),
    "git-branch-delete": (Form("git", "branch", test="git_cleanup:deletes_unmerged_branch"),),
    # The reflog is the same kind of last copy as a stash.
    "git-stash-drop": (
        Form("git", "stash drop|clear", unless="-m|--message"),
        Form("git", "reflog expire|delete"),
    ),
}

WORKTREE_TOOLS = {"exitworktree": ("remove", "discardchanges")}
"""A host's own tool, folded, with the `action` and the switch that make it discard a worktree's work."""
