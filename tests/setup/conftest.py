import os
import shutil
from functools import partial

import pytest
from support import BIN, git, swarmhooks


@pytest.fixture(autouse=True)
def no_hosts_on_path(home, tmp_path, monkeypatch, request):
    """Detection must not see the hosts of whoever runs the tests."""
    if request.node.get_closest_marker("real_host"):
        return
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("git", "bash", "sh", "cat"):
        (tools / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{tools}")


@pytest.fixture
def repo(tmp_path):
    """A git repository that has never seen swarmhooks."""
    root = tmp_path / "my repo"
    root.mkdir()
    git(root, "init", "-q")
    return root


@pytest.fixture
def run(repo):
    return partial(swarmhooks, cwd=repo)


@pytest.fixture
def tree():
    """Every folder and every file's bytes, apart from git's and our own untracked ones."""

    def tree(root, skip=(".git", "local", ".local", ".cache")):
        paths = (path for path in root.rglob("*") if not set(skip) & set(path.relative_to(root).parts))
        return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in paths}

    return tree
