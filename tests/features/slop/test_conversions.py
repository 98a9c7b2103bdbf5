"""Files that git stores in another form than the work tree holds."""

import os
import shutil

import pytest
from support import commit, git, write

from swarmhooks import Swarm

TEXT = "# $Id$\n" + "".join(f"x{number} = {number}\n" for number in range(5000))
ROT13 = "tr a-z n-za-m"
SETUPS = {
    "lfs": ("filter=lfs", [("lfs", "install", "--local")], "utf-8"),
    "filter": (
        "filter=rot",
        [("config", f"filter.rot.{way}", ROT13) for way in ("clean", "smudge")],
        "utf-8",
    ),
    "unconfigured filter": ("filter=none", [], "utf-8"),
    "autocrlf": ("text", [("config", "core.autocrlf", "true")], "utf-8"),
    "ident": ("ident", [], "utf-8"),
    "encoding": ("working-tree-encoding=UTF-16LE", [], "utf-16-le"),
}


def change_by_shell(project, change):
    edits = []

    def watcher(event, scope):
        edits.extend(scope.edits)

    swarm = Swarm(project)
    swarm.add_hook(watcher)
    session = swarm.session("one")
    session.prompt("Go on")
    session.before_tool("bash", {"command": "make"})
    change()
    said = session.after_tool("bash", {"command": "make"}, "").context
    session.run_end()
    return said + session.prompt("Next").context, edits


@pytest.mark.parametrize("kind", SETUPS)
def test_one_changed_line_is_not_a_whole_file(project, cli, kind):
    if kind == "lfs" and not shutil.which("git-lfs"):
        pytest.skip("needs git-lfs")
    attribute, commands, encoding = SETUPS[kind]
    for command in commands:
        git(project, *command)
    write(project / ".gitattributes", f"*.py {attribute}\n")
    table = write(project / "table.py", TEXT.encode(encoding))
    commit(project)
    table.unlink()
    git(project, "checkout", "table.py")
    os.utime(table, (1e9, 1e9))  # Older than the index, so that git takes it for unchanged.
    git(project, "add", "table.py")
    changed = table.read_bytes().replace("x7 = 7".encode(encoding), "x7 = 88".encode(encoding))
    said, (edit,) = change_by_shell(project, lambda: write(table, changed))
    assert "oversized" not in said + cli("check").out
    expected = set() if kind in ("lfs", "filter", "encoding") else {"x7 = 7", "x7 = 88"}
    assert (edit.path, set(edit.before.split("\n")) ^ set(edit.after.split("\n"))) == ("table.py", expected)


def test_an_lfs_pointer_is_not_compared_with_the_file(project, cli):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 60000\n"
    write(project / "table.csv", pointer)
    commit(project)
    said, edits = change_by_shell(project, lambda: write(project / "table.csv", TEXT))
    assert [edit.path for edit in edits] == ["table.csv"]
    assert "oversized" not in said + cli("check").out
