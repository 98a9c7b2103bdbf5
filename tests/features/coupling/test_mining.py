import os
import shutil
import subprocess

import pytest
from support import BIN, commit, git, write

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses shell scripts or a pseudo-terminal")


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def together(partners, **keywords):
    return partners("db/schema.sql", **keywords).get("app/models.py", {}).get("together", 0)


@posix_only
def test_only_new_commits_are_read_and_the_result_is_that_of_a_full_run(coupled, partners, project, tmp_path):
    calls = tmp_path / "calls"
    script(tmp_path / "bin/git", f'echo "$@" >> "{calls}"; exec "{shutil.which("git")}" "$@"')
    recording = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    partners("db/schema.sql")
    old = git(project, "rev-parse", "HEAD").strip()
    partners("db/schema.sql", env=recording)
    assert " log " not in calls.read_text()
    coupled.rename("app/models.py", "app/records.py").change("db/schema.sql", "app/records.py").done()
    extended = partners("db/schema.sql", env=recording)
    assert f"{old}.." in calls.read_text()
    assert extended["app/records.py"]["together"] == 15
    assert partners("db/schema.sql") == extended
    shutil.rmtree(project / ".swarm/local")
    assert partners("db/schema.sql") == extended


def test_a_switch_of_branch_and_rewritten_history(coupled, partners, project):
    assert together(partners) == 14
    git(project, "checkout", "-q", "-b", "older", "HEAD~8")
    assert together(partners) == 9
    git(project, "checkout", "-q", "--orphan", "squashed")
    commit(project)
    git(project, "branch", "-D", "main", "older")
    git(project, "reflog", "expire", "--expire=now", "--all")
    git(project, "gc", "-q", "--prune=now")
    assert together(partners) == 1


def test_each_work_tree_has_its_own_history(coupled, partners, project, tmp_path):
    git(project, "worktree", "add", "-q", tmp_path / "second", "HEAD~8")
    assert (together(partners), together(partners, cwd=tmp_path / "second")) == (14, 9)


def test_a_project_in_a_subfolder_sees_only_its_own_files(repo, partners, project):
    repo.change("a.sql", "b.py", "outside.md", times=5)
    repo.rename("a.sql", "shop/a.sql").rename("b.py", "shop/b.py").done()
    (project / "shop/.swarm").mkdir()
    found = partners("a.sql", cwd=project / "shop")
    assert {path: one["together"] for path, one in found.items()} == {"b.py": 5}


def test_a_shallow_clone_says_so_and_is_mined_again_once_deepened(coupled, partners, cli, project, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--depth=6", project.as_uri(), clone)
    assert "shallow" in cli("coupling", "db/schema.sql", cwd=clone).err
    assert together(partners, cwd=clone) == 2
    git(clone, "fetch", "-q", "--unshallow")
    assert together(partners, cwd=clone) == 14


@pytest.mark.parametrize(("initialised", "cause"), [(False, "not in a git repository"), (True, "no commits")])
def test_no_history_is_an_empty_result_with_the_cause(cli, tmp_path, initialised, cause):
    folder = write(tmp_path / "bare/a.py", "").parent
    notes = write(folder / ".swarm/dark-matter.md", "- [ ] `a` and `b`: changed together in 3 of 3 commits\n")
    if initialised:
        git(folder, "init", "-q")
    result = cli("coupling", "a.py", "--json", cwd=folder)
    assert (result.code, result.json) == (0, {"a.py": []})
    assert cause in result.err
    assert cli("coupling", cwd=folder).code == 0
    assert "`a` and `b`" in notes.read_text()


def test_git_missing(coupled, cli, tmp_path):
    result = cli("coupling", "db/schema.sql", env={"PATH": str(tmp_path / "nothing")})
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "git cannot be run" in result.err


@posix_only
def test_git_hanging(coupled, cli, tmp_path):
    script(tmp_path / "bin/git", "exec sleep 30")
    result = cli("coupling", "db/schema.sql", env={"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"})
    assert result.code == 2
    assert "did not answer" in result.err


def test_a_damaged_index_is_replaced(coupled, partners, project):
    expected = partners("db/schema.sql")
    (index,) = (project / ".swarm/local/history").glob("*.json")
    good = index.read_text()
    for damaged in (good[:200], "[]", good.replace('"commit_files":[', '"commit_files":[99999,')):
        index.write_text(damaged)
        assert partners("db/schema.sql") == expected


@posix_only
def test_the_repository_config_starts_no_program(coupled, partners, project, tmp_path):
    coupled.rename("app/models.py", "app/records.py", edited=True).done()
    git(project, "config", "uploadpack.allowFilter", "true")
    clone, marker = tmp_path / "partial", tmp_path / "ran"
    git(tmp_path, "clone", "-q", "--filter=blob:none", project.as_uri(), clone)
    program = script(tmp_path / "program", f'touch "{marker}"')
    settings = (
        "core.fsmonitor core.pager pager.log diff.external diff.x.textconv diff.x.command filter.x.clean"
    )
    for root in (project, clone):
        write(root / ".gitattributes", "* diff=x filter=x\n")
        for setting in (*settings.split(), "gpg.program", "remote.origin.uploadpack"):
            git(root, "config", setting, program)
        for setting, value in {
            "log.showSignature": "true",
            "diff.renames": "copies",
            "color.diff": "always",
        }.items():
            git(root, "config", setting, value)
    assert partners("db/schema.sql")["app/records.py"]["together"] == 14
    assert partners("other/thing0.c", cwd=clone)["other/more/part0.h"]["together"] == 2
    assert not marker.exists()


@posix_only
def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(coupled, project, cli):
    terminal, device = os.openpty()
    command = [BIN / "swarmhooks", "coupling", "db/schema.sql"]
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(command, cwd=project, env=env, stdout=subprocess.DEVNULL, stderr=device, check=True)
    shown = os.read(terminal, 65536).decode()
    os.close(terminal)
    os.close(device)
    assert "Mining git history" in shown
    assert cli("coupling", "db/schema.sql").err == ""
