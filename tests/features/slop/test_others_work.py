"""Text that git or a patch brings is not the agent's, and what the same command line writes is."""

import subprocess

import pytest
from support import agent_writes, commit, git, write

from swarmhooks import Swarm

SWALLOWS = "def load(path):\n    try:\n        return read(path)\n    except Exception:\n        pass\n"
CLEAN = "def load(path):\n    return read(path)\n"
PRINT = "printf '" + SWALLOWS.replace("\n", "\\n") + "'"


@pytest.fixture
def root(project):
    """The branch `other`, and ../other.patch, hold a teammate's fault in app.py."""
    write(project / ".swarm/plan.md", "- [ ] Load the file\n- [ ] Save the file\n")
    write(project / "app.py", CLEAN)
    for key, value in {
        "user.name": "t",
        "user.email": "t@example.invalid",
        "alias.take": "merge --squash",
    }.items():
        git(project, "config", key, value)
    commit(project)
    git(project, "switch", "-qc", "other")
    write(project / "app.py", SWALLOWS)
    commit(project)
    write(project.parent / "other.patch", git(project, "format-patch", "-1", "--stdout"))
    write(project.parent / "gen.sh", f"{PRINT} > mine.py\n")
    git(project, "switch", "-q", "main")
    return project


def work(root, command, really=None):
    """Runs the command as the agent and ticks the task. Gives the session and all that it was told."""
    session = Swarm(root).session("one")
    session.prompt("Go on")
    session.before_tool("bash", {"command": command})
    subprocess.run(["sh", "-c", really or command], cwd=root, capture_output=True)
    said = session.after_tool("bash", {"command": command}, "").context
    said += agent_writes(
        session, root / ".swarm/plan.md", "- [x] Load the file\n- [ ] Save the file\n"
    ).context
    return session, said


@pytest.mark.parametrize(
    ("command", "really"),
    [
        ("git apply ../other.patch", None),
        ("git apply ../other.patch && git commit -qam theirs", None),
        ("git am ../other.patch", None),
        ("patch -p1 < ../other.patch", "git apply ../other.patch"),
        ("patch app.py ../other.patch", "git apply ../other.patch"),
        ("git diff main other | git apply", None),
        ("git -c a.b=c -c d.e=f merge --no-ff --no-commit other", None),
        ("git -C . --no-pager cherry-pick -n other", None),
        ("git take other", None),
        ("git -c alias.get=checkout get other -- app.py", None),
        ("git show other:app.py > app.py", None),
        ("gh pr checkout 7", "git switch other"),
        ("git merge other && echo 'x = 1' >> app.py", None),
        ("git apply ../other.patch && sed -i.bak s/path/name/ app.py && rm app.py.bak", None),
    ],
)
def test_a_teammates_code_is_not_blamed_on_the_agent(root, command, really):
    _, said = work(root, command, really)
    assert "except Exception" in (root / "app.py").read_text()
    assert "swallowed-error" not in said


def test_nor_is_the_other_side_of_a_conflict(root):
    write(root / "app.py", CLEAN.replace("read", "fetch"))
    commit(root)
    session, _ = work(root, "git merge other; sh ../missing.sh")
    assert "<<<<" in (root / "app.py").read_text()
    assert "app.py" not in session.compacting()


@pytest.mark.parametrize(
    "command",
    [
        f"git stash show; {PRINT} > mine.py",
        f"git stash list; {PRINT} > mine.py",
        "git bisect log; sh ../gen.sh",
        "git --no-pager show stash; sh ../gen.sh",
        "git reset; git checkout -q -b mine; sh ../gen.sh",
        f"git merge other && {PRINT} > mine.py",
        f"git apply ../other.patch && {PRINT} >> mine.py",
        "git merge other && sh ../gen.sh",
        "git merge other && sed s/path/name/ app.py >> mine.py",
        "git apply <<'END'\n--- /dev/null\n+++ b/mine.py\n@@ -0,0 +1,5 @@\n"
        + "".join(f"+{line}\n" for line in SWALLOWS.splitlines())
        + "END",
    ],
)
def test_what_the_command_writes_beside_git_is_the_agents(root, command):
    session, said = work(root, command)
    assert "swallowed-error at mine.py:4" in said and "app.py" not in said
    assert "mine.py" in session.compacting()
