"""The rig itself, with no hooks installed: each step has its effect in each host."""

import subprocess

import pytest

from rig import HOSTS, Rig, compact, edit, shell, subagent, write


@pytest.mark.real_host
@pytest.mark.parametrize("host", HOSTS)
def test_every_step_plays(host, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "old.txt").write_text("one two\n")
    subprocess.run(["git", "init", "-q", project], check=True)
    inner, outer = shell("echo $((6 * 7))inner"), shell("cat new.txt old.txt")

    run = Rig(host, project, tmp_path / "rig").run(
        write("new.txt", "written\n"), edit("old.txt", "two", "three"), outer, subagent(inner), compact()
    )

    assert "written\none three" in run.after(outer).text
    assert "42inner" in run.after(inner).text
    assert run.after(inner) in run.sub
    assert run.compactions
    assert run.after_compaction
