"""`status` and the report as the team's board."""

import os
import signal
import subprocess
from functools import partial

import pytest
from support import BIN, agent_runs, agent_writes, git, write


def test_status_counts_the_ticks_of_every_worktree(team, cli):
    for name in ("ann", "bob"):
        coder = team.agent(name)
        assert coder.claim() and coder.complete()
    team.merge("ann")
    assert "2 of 5 tasks done  1 not merged here" in cli("status").out
    plan = cli("status", "--json").json["plan"]
    assert (plan["done"], plan["done_here"]) == (2, 1)


def test_the_board_has_each_agent_and_what_is_left(any_team, cli):
    ann, bob = any_team.agent("ann"), any_team.agent("bob")
    ann.claim(), bob.claim()
    agent_runs(ann, "pytest -q", "1 failed", failed=True)
    agent_writes(bob, any_team.tree("bob") / "stock.py", "A = 1\n")
    lines = [" ".join(line.split()) for line in cli("status").out.splitlines()]
    for parts in (
        ("ann coder ann", "failing", "1.1 Store prices", " ago"),
        ("bob coder bob", "unchecked", "1.2 Count stock"),
        ("Ready 1.4",),
        ("Waiting 1.3", "needs 1.1"),
    ):
        assert any(all(part in line for part in parts) for line in lines), lines
    agents = {one["session_id"]: one for one in cli("status", "--json").json["agents"]}
    assert (agents["ann"]["worktree"], agents["ann"]["tool_calls"]) == (str(any_team.tree("ann")), 1)


def test_the_report_keeps_an_agent_that_died_and_lost_its_worktree(team, cli, tmp_path):
    team.agent("<b>dead</b>", tree="ann").claim()
    team.agent("bob").prompt("Implement task 1.2")
    git(team.root, "worktree", "remove", "--force", team.tree("ann"))
    write(team.root / ".swarm/config.toml", "team.lease_seconds = 0.001\n")
    assert cli("report", "--out", tmp_path / "page.html").code == 0
    page = (tmp_path / "page.html").read_text()
    board = page.partition('id="team"')[2].partition("</section>")[0]
    assert all(part in board for part in ("&lt;b&gt;dead", "silent", "1.1 Store prices", "needs 1.1"))
    assert "session <code>bob</code>" in page


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_watch_shows_each_change_until_it_is_interrupted(team):
    command = [BIN / "swarmhooks", "status", "--watch"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job's children ignore it.
    with subprocess.Popen(
        command, cwd=team.root, stdout=subprocess.PIPE, text=True, preexec_fn=heed
    ) as watch:
        try:
            assert any("Ready" in line for line in watch.stdout)
            team.agent("ann").claim()
            assert any("ann" in line and "1.1" in line for line in watch.stdout)
        finally:
            watch.send_signal(signal.SIGINT)
            watch.communicate()
    assert watch.returncode == 0
