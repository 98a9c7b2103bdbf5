import os

import pytest
from support import commit, git, write

from swarmhooks import Swarm

GENERATED = """
[[guard.paths]]
glob = "data/generated/**"
deny = ["write"]
reason = "Generated. Change the generator instead."
"""


@pytest.fixture
def guarded(project):
    """The project that the cases assume."""
    for name in ("src/app.py", "docs/a.md", "data/generated/stores.csv"):
        write(project / name, "a\n")
    write(project / ".swarm/config.toml", GENERATED)
    os.symlink("data/generated", project / "shortcut")
    os.symlink("src", project / "temp")
    commit(project)
    git(project, "branch", "feature/login")
    git(project, "branch", "docs")
    git(project, "config", "alias.shove", "push --force")
    git(project, "config", "alias.st", "status")
    return project


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    """Printing the whole environment is denied where it holds one."""
    for name in list(os.environ):
        if (
            any(word in name for word in ("TOKEN", "SECRET", "PASSW", "KEY", "_PAT"))
            and "TIKTOKEN" not in name
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def agent(project):
    return Swarm(project).session("agent")


@pytest.fixture
def configure(project):
    return lambda text: write(project / ".swarm/config.toml", text)


@pytest.fixture
def configure_user(home):
    return lambda text: write(home / ".config/swarmhooks/config.toml", text)
