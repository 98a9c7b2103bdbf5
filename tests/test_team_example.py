"""examples/team.py, run as its reader would run it."""

import os
import subprocess
import sys

import pytest
from support import REPOSITORY, git, write

from swarmhooks import Swarm

EXAMPLE = REPOSITORY / "examples/team.py"


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_it_goes_from_plan_to_merged_branches(tmp_path, home):
    assert len(EXAMPLE.read_text().splitlines()) < 100
    write(home / ".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
    done = subprocess.run([sys.executable, EXAMPLE, tmp_path], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    for told in (
        "compacted, then told: True",
        'The reviewer rejected task 1.2: "REJECTED: VALUE must be a number."',
        "1.2 goes on from its last holder's work; heard of a rejection: True",
        "1.6 goes on from its last holder's work; heard of a rejection: False",
        "12 of 12 tasks done",
    ):
        assert told in done.stdout
    main = tmp_path / "main"
    assert [path.read_text() for path in main.glob("part_*.py")] == ["VALUE = 1\n"] * 12
    assert (main / ".swarm/plan.md").read_text().count("[x]") == 12
    assert git(main, "status", "--porcelain") == ""
    assert len(git(main, "log", "--no-merges", "--oneline").splitlines()) == 13
    assert [agent.role for agent in Swarm(main).agents() if agent.state == "silent"].count("coder") == 1
