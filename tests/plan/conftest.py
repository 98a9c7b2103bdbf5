import json

import pytest
from support import write

from swarmhooks.core.project import Project
from swarmhooks.core.settings.schema import DEFAULT_PLAN
from swarmhooks.plan import choose_plan, load_plan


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


@pytest.fixture
def choose(workspace):
    """Saves files, and chooses as a new process would with the default plan.path."""

    def save_and_choose(files, pattern=DEFAULT_PLAN, **env):
        for name, text in files.items():
            write(
                workspace.root / name, text if isinstance(text, str | bytes) else json.dumps(text, indent=1)
            )
        return choose_plan(Project(workspace.root), pattern, env=env)

    return save_and_choose
