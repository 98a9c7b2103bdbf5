"""`swarmhooks check`, in a repository that has no .swarm/."""

import os
import subprocess
import sys

import pytest
import yaml
from support import REPOSITORY, commit, git, swarmhooks, write

SWALLOWS = "def load(path):\n    try:\n        return read(path)\n    except Exception:\n        pass\n"
TOTAL = """func {name}({items} []Item) int {{
	sum := 0
	for _, item := range {items} {{
		sum += item.Price * item.Count
	}}
	return sum
}}
"""


@pytest.fixture(autouse=True)
def no_swarm(project):
    (project / ".swarm").rmdir()


def found(result):
    assert result.code == (1 if result.json else 0), result.err
    return [(finding["rule"], finding["path"], finding["line"]) for finding in result.json]


def test_the_work_tree_counts_new_files_and_nothing_is_written(project, cli):
    assert found(cli("check", "--json")) == []
    write(project / "pkg/né w.py", SWALLOWS)
    assert found(cli("check", "--json")) == [("swallowed-error", "pkg/né w.py", 4)]
    assert cli("check").out.startswith("pkg/né w.py:4: swallowed-error: Any error")
    assert not (project / ".swarm").exists()


def test_staged_reads_the_index_and_not_the_disk(project, cli):
    write(project / "a.py", SWALLOWS)
    git(project, "add", "a.py")
    write(project / "a.py", "x = 1  # noqa\n")
    assert found(cli("check", "--staged", "--json")) == [("swallowed-error", "a.py", 4)]


def test_a_range_finds_duplicates_in_its_own_last_commit(project, cli):
    write(project / "cart.go", "package shop\n" + TOTAL.format(name="total", items="items"))
    commit(project)
    write(project / "bill.go", "package shop\n" + TOTAL.format(name="due", items="lines"))
    commit(project)
    git(project, "rm", "-q", "cart.go")
    commit(project)
    for commits in ("HEAD~2..HEAD~1", "HEAD~2...HEAD~1", "HEAD~1"):
        assert found(cli("check", commits, "--json")) == [("duplicate-function", "bill.go", 2)]


def test_a_renamed_file_brings_no_findings(project, cli):
    text = SWALLOWS + "".join(f"class C{n}:\n    size = {n}\n" for n in range(150))
    write(project / "a.py", text)
    commit(project)
    (project / "a.py").unlink()
    write(project / "b.py", text + "x = 1\n")
    assert found(cli("check", "--json")) == []


def test_it_works_before_the_first_commit_and_in_a_subfolder(tmp_path):
    git(tmp_path, "init", "-q", "fresh")
    write(tmp_path / "fresh/app/a.py", SWALLOWS)
    write(tmp_path / "fresh/b.py", SWALLOWS)
    assert found(swarmhooks("check", "--json", "--root", tmp_path / "fresh/app")) == [
        ("swallowed-error", "a.py", 4)
    ]


@pytest.mark.parametrize(
    ("files", "dead"),
    [
        ({"app/util.py": "def spare():\n    return work()\n"}, True),
        (
            {"app/util.py": "def spare():\n    return work()\n", "app/__init__.py": "from .util import *\n"},
            False,
        ),
        ({"app/views.py": "@app.get('/')\ndef spare():\n    return work()\n"}, False),
        ({"src/a.js": "exports.spare = () => work();\n", "README.md": "spare\n"}, True),
        ({"src/a.ts": "export const spare = 1;\n", "src/index.ts": "export * from './a';\n"}, False),
        ({"internal/a/a.go": "package a\nfunc Spare() { work() }\n"}, True),
        ({"a.go": "package a\nfunc Spare() { work() }\n"}, False),
        ({"src/a.rs": "pub fn spare() { work() }\n", "src/main.rs": "mod a;\n"}, True),
        ({"src/a.rs": "pub fn spare() { work() }\n", "src/lib.rs": "pub mod a;\n"}, False),
        ({"Spare.java": "public class Spare { Spare() { work(); } }\n"}, True),
        ({"Spare.cs": "public class Spare { }\n"}, True),
    ],
)
def test_dead_exports_count_when_the_diff_ticks_a_task(project, cli, files, dead):
    write(project / "tasks.md", "- [ ] Add it\n")
    commit(project)
    write(project / "tasks.md", "- [x] Add it\n")
    for path, text in files.items():
        write(project / path, text)
    assert [rule for rule, _, _ in found(cli("check", "--json"))] == ["dead-export"] * dead


def test_lines_paths_and_rules_can_be_exempted(project, cli):
    write(project / ".swarm/config.toml", 'disable = ["silenced-check"]\nslop.exempt = ["legacy/"]\n')
    write(project / "legacy/a.py", SWALLOWS)
    write(
        project / "b.py", "x = 1  # noqa\n# swarmhooks: ignore\ndef later():\n    raise NotImplementedError\n"
    )
    write(
        project / "c.py", "def sooner():  # swarmhooks: ignore[dead-export]\n    raise NotImplementedError\n"
    )
    assert found(cli("check", "--json")) == [("placeholder", "c.py", 1)]


def test_sarif(project, cli):
    write(project / "a b.py", SWALLOWS)
    log = cli("check", "--format", "sarif").json
    (run,) = log["runs"]
    (result,) = run["results"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "swallowed-error"
    place = {"artifactLocation": {"uri": "a%20b.py"}, "region": {"startLine": 4}}
    assert result["locations"] == [{"physicalLocation": place}]


def test_as_a_git_hook_it_sees_what_commit_all_stages(project):
    write(project / "a.py", "x = 1\n")
    commit(project)
    write(project / ".git/hooks/pre-commit", "#!/bin/sh\nexec swarmhooks check --staged\n").chmod(0o755)
    write(project / "a.py", SWALLOWS)
    with pytest.raises(subprocess.CalledProcessError) as refused:
        git(project, "commit", "-am", "change")
    assert "a.py:4: swallowed-error" in refused.value.stderr


def test_a_file_that_cannot_be_read_is_named_and_the_rest_are_checked(project, cli):
    write(project / "wide.py", SWALLOWS.encode("utf-16"))
    write(project / "a\x1b[2J.py", SWALLOWS)
    result = cli("check")
    assert "wide.py was not checked" in result.err
    assert "swallowed-error" in result.out and "\x1b" not in result.out


@pytest.mark.parametrize("arguments", [["nothing..HEAD"], ["--staged", "HEAD"], ["--", "--output=x"]])
def test_a_mistake_gets_one_line(cli, arguments):
    result = cli("check", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)


def test_outside_git_it_says_so(tmp_path):
    result = swarmhooks("check", cwd=tmp_path)
    assert result.code == 2 and "not in a git repository" in result.err


def test_the_oldest_commit_of_a_shallow_clone_is_not_taken_for_the_whole_project(project, cli, tmp_path):
    write(project / "a.py", SWALLOWS)
    commit(project)
    write(project / "b.py", "x = 1\n")
    commit(project)
    git(project, "clone", "-q", "--depth", "1", project.as_uri(), str(tmp_path / "shallow"))
    result = cli("check", "HEAD", "--root", str(tmp_path / "shallow"))
    assert result.code == 2
    assert "shallow clone" in result.err


def test_sarif_starts_at_the_repository_and_knows_a_moved_line(project, cli):
    def results(text):
        write(project / "app/a.py", text)
        found = cli("check", "--format", "sarif", "--root", project / "app").json["runs"][0]["results"]
        assert {one["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for one in found} == {
            "app/a.py"
        }
        return [one["partialFingerprints"]["primaryLocationLineHash"] for one in found]

    (first,) = results(SWALLOWS)
    moved, twin = results("x = 1\n" + SWALLOWS + SWALLOWS.replace("load", "other"))
    assert first == moved != twin


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs to give a folder away")
def test_another_users_repository(project, cli, tmp_path):
    write(project / "a.py", SWALLOWS)
    (project / ".swarm").mkdir()
    os.chown(project, 12345, -1)
    for command in ("check", "coupling"):
        refused = cli(command)
        assert refused.code == 2 and f"git config --global --add safe.directory {project}" in refused.err
    assert "safe.directory" in cli("doctor").out
    for env in (
        {"GIT_CONFIG_GLOBAL": str(write(tmp_path / "config", f"[safe]\ndirectory = {project}\n"))},
        {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"},
    ):
        assert cli("check", env=env).code == 1


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
@pytest.mark.parametrize("commits", ["HEAD~2..HEAD", "HEAD~1"])
def test_a_partial_clone_is_told_how_to_fetch(lacking, commits, project, cli, tmp_path):
    for version in range(3):
        write(project / "a.py", f"x = {version}\n" + SWALLOWS * bool(version))
        write(project / "cart.go", "package shop\n" + TOTAL.format(name=f"total{version // 2}", items="a"))
        write(project / "bill.go", "package shop\n" + TOTAL.format(name="due", items="b") * bool(version))
        commit(project)
    git(project, "config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "partial"
    git(project, "clone", "-q", f"--filter={lacking}", project.as_uri(), str(clone))
    result = cli("check", commits, "--json", cwd=clone)
    assert "partial clone" in result.err
    for _ in range(2):
        if result.code == 2:
            git(clone, *result.err.split("`")[1].split()[1:])
            result = cli("check", commits, "--json", cwd=clone)
    assert found(result) == found(cli("check", commits, "--json")) != []


@pytest.fixture(params=[{}, {"pass_filenames": False}], ids=["published", "without file names"])
def pre_commit(request, project):
    """The real pre-commit with the published hook. `old.py` has a fault, and so has the last commit."""
    pytest.importorskip("pre_commit")
    (published,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    hook = published | {"language": "system", "exclude": "^left/"} | request.param
    write(project / ".pre-commit-config.yaml", yaml.dump({"repos": [{"repo": "local", "hooks": [hook]}]}))
    write(project / "old.py", SWALLOWS + "".join(f"class C{n}:\n    size = {n}\n" for n in range(150)))
    commit(project)
    write(project / "new.py", "x = 1  # noqa\n")
    commit(project)

    def run(*arguments):
        command = [sys.executable, "-m", "pre_commit", *arguments]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
        paths = [line.partition(":")[0] for line in done.stdout.splitlines() if ".py:" in line]
        assert done.returncode == bool(paths), done.stdout
        return paths

    return run


def test_pre_commit_checks_what_it_was_asked_to(project, pre_commit):
    assert pre_commit("run") == []
    assert pre_commit("run", "--all-files") == ["new.py", "old.py"]
    assert pre_commit("run", "--from-ref", "HEAD~1", "--to-ref", "HEAD") == ["new.py"]
    pre_commit("install")
    write(project / "new.py", "x = 1  # noqa\ny = 2\n")
    git(project, "commit", "-am", "An old fault does not stop a commit")
    write(project / "new.py", "x = 1  # noqa\n" + SWALLOWS)
    with pytest.raises(subprocess.CalledProcessError) as refused:
        git(project, "commit", "-am", "A new one does")
    assert "new.py:5: swallowed-error" in refused.value.stderr


@pytest.mark.parametrize("pre_commit", [{}], indirect=True)
def test_pre_commit_chooses_the_files(project, pre_commit):
    write(project / "left/out.py", SWALLOWS)
    write(project / "staged.py", "y = 1  # noqa\n")
    git(project, "add", "-A")
    assert pre_commit("run") == ["staged.py"]
    assert pre_commit("run", "--files", "old.py") == ["old.py"]
    assert pre_commit("run", "--all-files") == ["new.py", "old.py", "staged.py"]


def test_an_export_that_an_open_box_mentions_is_not_dead(project, cli):
    plan = write(project / "plan.md", "- [ ] Add `spare`\n- [ ] Wire it up\n  - Call `later`\n")
    commit(project)
    write(plan, plan.read_text().replace("[ ]", "[x]", 1))
    write(project / "a.py", "def spare():\n    return work()\n\n\ndef later():\n    return rest()\n")
    assert found(cli("check", "--json")) == [("dead-export", "a.py", 1)]
