"""The same faults in a linked worktree, through the hook script. The main checkout's agent feels none."""

import sys
from contextlib import contextmanager

import pytest
from faults.team import ScriptAgent, make_project, rides_out
from faults.test_faults import FAULTS
from support import control, git

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses flock and shell scripts")


# The other two assume a .git folder, and a branch that the main checkout has.
@pytest.mark.parametrize("name", sorted(FAULTS.keys() - {"stale locks", "branch switch"}))
def test_agents_ride_out_a_fault_that_stays_in_their_worktree(tmp_path, monkeypatch, name):
    main, side = make_project(tmp_path / "main"), tmp_path / "side"
    git(main, "worktree", "add", "-q", str(side))
    monkeypatch.delenv("SWARMHOOKS_NO_SERVICE")
    bystander = ScriptAgent(main, "bystander")
    bystander.start()
    fault, cause = FAULTS[name]

    @contextmanager
    def watched(root):
        with fault(root):
            yield
            reply = bystander.before("Bash", command="make answers")
        assert (reply.decision, reply.notices) == ("deny", [])
        assert [one["worktrees"] for one in control.status(main)] == [[str(main), str(side)]]

    rides_out(side, "script", watched, cause)
