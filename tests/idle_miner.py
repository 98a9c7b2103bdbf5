"""Spares most tests the miner's process, which would cost more than they do and find nothing."""

import os
import shutil
import subprocess

from swarmhooks.features.coupling import mining

SWITCH = "TESTS_SPARE_IDLE_MINER"
ALWAYS_MINED = ("coupling", "faults", "formats", "privacy", "service")
"""Folders of tests that look at what the miner does, even in a new repository."""
FIXTURE_COMMITS = 2
_GIT = shutil.which("git")


def install():
    """While SWITCH is set, a repository with no commits beyond the fixtures' own is left unmined."""
    start = mining.start_detached

    def start_unless_idle(module, root, worktree, *more, **options):
        if not (os.environ.get(SWITCH) and _has_no_history(worktree)):
            start(module, root, worktree, *more, **options)

    mining.start_detached = start_unless_idle


def _has_no_history(worktree):
    command = [_GIT, "rev-list", "-1", f"--skip={FIXTURE_COMMITS}", "HEAD"]
    done = subprocess.run(command, cwd=worktree, capture_output=True)
    return done.returncode == 0 and not done.stdout
