"""Whether a finished task's code is in this checkout, where no tick travels with it.

That is so for a plan that worktrees borrow, and for a task without a box. In doubt the code counts as
here, since the tasks that need it would otherwise wait for ever.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from swarmhooks.locate import twins
from swarmhooks.system.checkout import differing, find_checkout, uncommitted
from swarmhooks.system.file_kinds import is_code, is_generated
from swarmhooks.system.git import GitError, ask_git

_MAX_FILES = 20


def unmerged_code(worktree: str) -> dict[str, Any]:
    """The code that a linked worktree has changed since it parted from the main checkout, and that commit."""
    main, folder = twins(worktree)[0], Path(worktree)
    try:
        theirs = main != worktree and folder.is_dir() and find_checkout(Path(main))
        if not (theirs and (own := find_checkout(folder))):
            return {}
        base = ask_git(worktree, "merge-base", own.head, theirs.head)
        paths = [*uncommitted(folder, own), *differing(folder, base, own.head)] if base else []
    except GitError:
        return {}
    code = [path for path in dict.fromkeys(paths) if is_code(path) and not is_generated(path)]
    return {"base": base, "files": code[:_MAX_FILES]} if code else {}


def is_missing(worktree: str, code: Mapping[str, Any]) -> bool:
    """Nothing has touched those files here. A merge, a squash, a rebase or a patch would have."""
    files = [f":(literal){path}" for path in code["files"]]
    since = "--end-of-options", f"{code['base']}..HEAD"
    return (
        ask_git(worktree, "rev-list", "-1", "--full-history", *since, "--", *files) == ""
        and ask_git(worktree, "status", "--porcelain", "--untracked-files=all", "--", *files) == ""
    )
