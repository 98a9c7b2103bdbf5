"""Runs inside_wine.py under Wine, in one start, as each is costly."""

import os
import subprocess
from pathlib import Path

import pytest
from support import REPOSITORY

WINE = os.environ.get("SWARMHOOKS_TEST_WINE")


@pytest.mark.skipif(not WINE, reason="needs SWARMHOOKS_TEST_WINE: see tests/rig/wine.sh")
def test_under_wine():
    tests = Path(__file__).with_name("inside_wine.py").relative_to(REPOSITORY)
    options = ["-q", "--noconftest", "-p", "no:cacheprovider", "--tb=short"]
    env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "PYTHONPATH": f"Z:{REPOSITORY}/src"}

    done = subprocess.run(
        ["bash", "tests/rig/wine.sh", "python", WINE, "-m", "pytest", *options, tests],
        cwd=REPOSITORY,
        env=env,
        input="",
        capture_output=True,
        errors="replace",
        timeout=900,
    )

    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr
