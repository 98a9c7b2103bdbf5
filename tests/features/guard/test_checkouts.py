"""Agents in worktrees, and what belongs to the other checkouts."""

import pytest
from support import commit, git, write

from swarmhooks import Swarm


@pytest.fixture
def trees(project):
    """`inner` lies inside the main checkout, and `side` next to it."""
    write(project / "app.py", "A = 1\n")
    write(project / ".swarm/context.md", "# Notes\n")
    write(project / ".gitignore", "trees/\n")
    commit(project)
    found = {"main": project, "inner": project / "trees/inner", "side": project.with_name("side")}
    for name in ("inner", "side"):
        git(project, "worktree", "add", "-qb", name, str(found[name]))
    return found


def rule(root, tool, **arguments):
    return Swarm(root).session(root.name).before_tool(tool, arguments).rule


def test_writes_to_another_checkout_ask(trees):
    (trees["side"] / "link.py").symlink_to(trees["main"] / "app.py")
    for own, path in (
        ("inner", "../../app.py"),
        ("inner", "../../../side/new/file.py"),
        ("side", trees["inner"] / "app.py"),
        ("side", "link.py"),
    ):
        assert rule(trees[own], "write", path=str(path), content="") == "other-checkout", path
    for command in (
        "echo 2 > ../project/app.py",
        "cd ../project && sed -i s/1/2/ app.py",
        "mv ../project/app.py .",
        "git -C ../project merge side",
        "cd ../project/trees/inner; git switch -",
    ):
        assert rule(trees["side"], "bash", command=command) == "other-checkout", command


def test_own_files_reads_and_the_shared_folder_do_not(trees, tmp_path):
    git(tmp_path, "init", "-q", "unrelated")
    for own, path in (
        ("inner", "app.py"),
        ("inner", "../../.swarm/context.md"),
        ("side", "../unrelated/app.py"),
        ("side", "../scratch.txt"),
        ("main", "../side/app.py"),
    ):
        assert rule(trees[own], "write", path=path, content="") is None, path
    for command in (
        "cp ../project/app.py .",
        "git -C ../project log",
        "git merge main",
        "cat ../project/app.py",
    ):
        assert rule(trees["side"], "bash", command=command) is None, command


def stash(root, *options):
    write(root / "app.py", "A = 2\n")
    git(root, "stash", *options)


def test_another_worktrees_stash_asks(trees):
    stash(trees["main"])
    stash(trees["side"], "-m", "half: done")
    expected = {
        ("main", "git stash pop"): True,
        ("inner", "git stash apply --index stash@{1}"): True,
        ("main", "git stash branch rescue"): True,
        ("main", "git stash && make test; git stash pop"): True,
        ("side", "git stash pop; git stash pop"): True,
        ("side", "git stash pop"): False,
        ("main", "git stash pop 1"): False,
        ("main", "git -C ../side stash pop"): False,
        ("main", "git stash list; git stash show -p"): False,
        ("main", "echo 3 > app.py; git stash; git stash pop"): False,
    }
    asked = {case: rule(trees[case[0]], "bash", command=case[1]) == "foreign-stash" for case in expected}
    assert asked == expected
    write(trees["main"] / "app.py", "A = 3\n")
    assert rule(trees["main"], "bash", command="git stash && make test; git stash pop") is None
    git(trees["side"], "switch", "-qc", "later")
    assert rule(trees["main"], "bash", command="git stash pop") is None


def test_a_detached_worktrees_stash_asks(trees):
    git(trees["side"], "switch", "-q", "--detach")
    stash(trees["side"])
    assert rule(trees["main"], "bash", command="git stash pop") == "foreign-stash"
    assert rule(trees["side"], "bash", command="git stash pop") is None
