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
    git(project, "checkout", "-q", "-b", "feature/login")
    write(project / "src/login.py", "a\n")
    commit(project)
    git(project, "checkout", "-q", "-")
    git(project, "branch", "docs")
    git(project, "config", "alias.shove", "push --force")
    git(project, "config", "alias.st", "status")
    return at_stake(project)


def at_stake(project):
    """A stash, uncommitted changes, and untracked and ignored files."""
    write(project / "src/app.py", "stashed\n")
    git(project, "stash")
    write(project / ".git/info/exclude", "uploads/\nlocal.ini\n")
    for name in ("local.ini", "uploads/a.png", "src/app.py", "docs/a.md", "notes.txt", "src/new.py"):
        write(project / name, "b\n")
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
