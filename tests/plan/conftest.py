import pytest
from support import write

from swarmhooks.core.project import Project
from swarmhooks.plan import load_plan


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "project/.swarm").mkdir(parents=True)
    return Project(tmp_path / "project")


@pytest.fixture
def read(workspace):
    """Saves a plan and loads it, as a new process would."""

    def save_and_load(text, path="tasks.md"):
        write(workspace.root / path, text)
        return load_plan(Project(workspace.root), path)

    return save_and_load
