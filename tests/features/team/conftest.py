import pytest
from support import commit, git, write

from swarmhooks import Swarm


@pytest.fixture
def pair(project):
    """Commits the files, and gives two live agents, each with a worktree as its `root`."""

    def pair(files):
        for path, text in {".swarm/context.md": "# Notes\n", **files}.items():
            write(project / path, text)
        commit(project)
        agents = []
        for name in ("ann", "bob"):
            git(project, "worktree", "add", "-qb", f"{name}-work", str(root := project.with_name(name)))
            session = Swarm(root).session(name, role="coder")
            session.system_transform()
            agents.append((session, root))
        return agents

    return pair
