"""Trust follows what can run."""

import hashlib
import json
import os
import py_compile

import pytest
from support import commit, git, project_state_dir, write

from swarmhooks import Swarm

CONFIG = 'disable = ["force-push"]\n'
SCRIPT = ". ./old.sh.bak\n"


def push(folder):
    return Swarm(folder).session(os.urandom(4).hex()).before_tool("bash", {"command": "git push -f"})


def is_trusted(folder):
    return push(folder).decision == "none"


def worktree(repository, path):
    git(repository, "worktree", "add", "-q", str(path))
    return path


@pytest.fixture
def hooks(project, configure):
    configure(CONFIG)
    write(project / ".swarm/hooks/run.sh", SCRIPT)
    write(project / ".swarm/hooks/gate.py", "x = 1\n")
    commit(project)
    return project / ".swarm/hooks"


def test_stray_files_do_not_void_trust(project, hooks, cli):
    cli("trust", "--yes")
    for name in ".DS_Store lib/Thumbs.db ._run.sh .run.sh.swp run.sh~ README.md .ruff_cache/a.json".split():
        write(hooks / name, "x")
    (hooks / ".#run.sh").symlink_to("dev@machine.1")
    py_compile.compile(hooks / "gate.py", invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert (push(project).decision, push(project).notices) == ("none", ())


def test_bytecode_that_would_run_in_place_of_the_source_voids_it(project, hooks, cli):
    cli("trust", "--yes")
    py_compile.compile(hooks / "gate.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert "__pycache__/gate." in push(project).notices[0]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("hooks/run.sh", "echo b", ".swarm/hooks/run.sh has changed"),
        ("hooks/run.sh", None, ".swarm/hooks/run.sh is gone"),
        ("hooks/.env", "", ".swarm/hooks/.env is new"),
        ("hooks/old.sh.bak", "echo run.sh reads this", ".swarm/hooks/old.sh.bak is new"),
        ("config.toml", 'disable = ["guard"]', "`disable` in .swarm/config.toml has changed"),
    ],
)
def test_a_lapse_names_the_file(project, hooks, cli, name, text, said):
    cli("trust", "--yes")
    path = project / ".swarm" / name
    path.unlink() if text is None else write(path, text)
    outcome = push(project)
    assert outcome.decision == "deny"
    assert f"since you trusted them, {said})" in outcome.notices[0]
    assert said in cli("trust").out
    assert said in " ".join(cli("doctor").out.split())


def test_hooks_stay_trusted_while_the_config_is_away(project, hooks, cli):
    cli("trust", "--yes")
    (project / ".swarm/config.toml").unlink()
    assert push(project).notices == ()


def test_worktrees_share_trust_in_the_same_content(project, hooks, cli, tmp_path):
    side = worktree(project, tmp_path / "side")
    cli("trust", "--yes")
    assert is_trusted(side)
    write(side / ".swarm/hooks/run.sh", "echo b")
    assert not is_trusted(side)
    cli("trust", "--yes", cwd=side)
    assert is_trusted(side) and is_trusted(project)

    commit(side)
    git(project, "worktree", "remove", "--force", str(side))
    git(project, "merge", "side")
    assert is_trusted(project)
    cli("trust", "--revoke", cwd=worktree(project, tmp_path / "third"))
    assert not is_trusted(project)


def test_a_project_in_a_subfolder_shares_with_its_twin_alone(project, cli, tmp_path):
    for name in "ab":
        write(project / name / ".swarm/config.toml", CONFIG)
    commit(project)
    side = worktree(project, tmp_path / "side")
    cli("trust", "--yes", cwd=project / "a")
    assert (is_trusted(side / "a"), is_trusted(side / "b")) == (True, False)


def test_other_repositories_get_none(project, hooks, cli, tmp_path):
    for name in ("one.git", "two.git"):
        git(tmp_path, "clone", "-q", "--bare", str(project), name)
    cli("trust", "--yes", cwd=worktree(tmp_path / "one.git", tmp_path / "first"))
    assert is_trusted(worktree(tmp_path / "one.git", tmp_path / "second"))
    assert not is_trusted(worktree(tmp_path / "two.git", tmp_path / "other"))
    assert not is_trusted(project)
    write(tmp_path / "copy/.git", (tmp_path / "first/.git").read_text())
    write(tmp_path / "copy/.swarm/config.toml", CONFIG)
    assert not is_trusted(tmp_path / "copy")


@pytest.mark.parametrize("given_in", ["project", "side"])
def test_trust_given_with_0_1_0_holds_and_spreads(project, hooks, cli, tmp_path, given_in):
    side, root = worktree(project, tmp_path / "side"), tmp_path / given_in
    stray = write(root / ".swarm/hooks/.DS_Store", "a")
    files = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in stray.parent.iterdir()}
    covered = json.dumps([{"disable": ["force-push"]}, files], sort_keys=True).encode()
    record = {"project": str(root), "sha256": hashlib.sha256(covered).hexdigest()}
    write(project_state_dir(os.environ, root) / "trust.json", json.dumps(record))
    assert is_trusted(root)
    write(stray, "b")
    assert is_trusted(project) and is_trusted(side)
    write(stray, "a")
    cli("trust", "--revoke")
    assert not (is_trusted(project) or is_trusted(side))
