"""Spares most tests the miner's process, which would cost more than they do and find nothing."""

import os
import shutil
import subprocess

from swarmhooks.system import jobs

SWITCH = "TESTS_SPARE_IDLE_MINER"
ALWAYS_MINED = ("coupling", "faults", "formats", "privacy", "service")
"""Folders of tests that look at what the miner does, even in a new repository."""
FIXTURE_COMMITS = 2
_GIT = shutil.which("git")


def install():
    """While SWITCH is set, a repository with no commits beyond the fixtures' own is left unmined."""
    start = jobs.start

    def start_unless_idle(name, args, **options):
        if not (name.endswith(":mine_job") and os.environ.get(SWITCH) and _has_no_history(args[1])):
            start(name, args, **options)

    jobs.start = start_unless_idle


def _has_no_history(worktree):
    command = [_GIT, "rev-list", "-1", f"--skip={FIXTURE_COMMITS}", "HEAD"]
    done = subprocess.run(command, cwd=worktree, capture_output=True)
    return done.returncode == 0 and not done.stdout
