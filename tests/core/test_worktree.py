"""An agent in a git worktree that borrows the main checkout's .swarm/."""

import json
import re

import pytest
from support import PLAN, agent_writes, commit, git, write

from swarmhooks import Swarm

LESSON = "Fold accents before indexing French titles."


@pytest.fixture(params=["beside", "project/.worktrees/inside"])
def tree(request, project, tmp_path):
    write(project / ".gitignore", ".swarm/\n.worktrees/\n")
    write(project / "specs/001/tasks.md", PLAN)
    commit(project)
    git(project, "worktree", "add", "-q", "--detach", tmp_path / request.param)
    return tmp_path / request.param


def stored(project):
    lines = (project / ".swarm/knowledge.jsonl").read_text().splitlines()
    return [json.loads(line)["lesson"] for line in lines]


def test_the_files_that_the_brief_names_are_the_ones_that_are_read(project, tree):
    write(project / ".swarm/plan.md", "## Phase 1: Storage\n- [ ] 1.1: Define the tables\n")
    session = Swarm(tree).session("one")
    brief = session.system_transform()
    plan = tree / re.search(r"tick it in (.+)\.\n", brief)[1]
    notes = tree / re.search(r"must follow in (.+), as a bullet", brief)[1]

    update = agent_writes(session, plan, plan.read_text().replace("[ ]", "[x]")).context
    agent_writes(session, notes, f"## Lessons Learned\n- {LESSON}\n")

    assert "the plan is finished" in update
    assert f'"## Lessons Learned" in {notes.as_posix()}' in update
    assert stored(project) == [LESSON]
    assert not (tree / ".swarm").exists()


def test_a_tracked_plan_is_the_worktrees_own_and_its_lessons_are_kept(project, tree):
    write(project / ".swarm/config.toml", 'plan.path = "specs/*/tasks.md"\n')
    session = Swarm(tree).session("one", role="coder")
    assert "tick it in specs/001/tasks.md." in session.system_transform()

    agent_writes(session, tree / "specs/001/tasks.md", f"{PLAN}\n## Lessons Learned\n- {LESSON}\n")

    assert stored(project) == [LESSON]
