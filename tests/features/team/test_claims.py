"""Claims through the Python API."""

import json
import os
import sqlite3
import sys
import time

import pytest
from support import agent_runs, agent_writes, commit, git, write

from swarmhooks import Swarm, SwarmError, Unreachable

SWALLOWS = "def load():\n    try:\n        return read()\n    except Exception:\n        pass\n"
READ = ("read", {"path": "x"})


def test_one_swarm_warns_and_guards_in_a_sibling_worktree(any_team):
    rule = '[[guard.paths]]\nglob = "answers/**"\ndecision = "deny"\nreason = "Hidden."\n'
    write(any_team.root / ".swarm/config.toml", rule)
    commit(any_team.root)
    coder, tree = any_team.agent("ann"), any_team.tree("ann")
    for path in ("answers/a.txt", str(tree / "answers/a.txt")):
        assert coder.before_tool("write", {"path": path, "content": "x"}).decision == "deny"
    told = agent_writes(coder, tree / "a.py", SWALLOWS).context + agent_runs(coder, "pytest").context
    assert "swallowed-error at a.py" in told


@pytest.mark.parametrize("place", ["../side", ".claude/worktrees/side"])
def test_path_rules_hold_for_an_agent_that_reaches_into_a_worktree(team, place):
    write(team.root / ".swarm/config.toml", '[[guard.paths]]\nglob = "answers/**"\n')
    git(team.root, "worktree", "add", "-qb", "side", place)
    calls = {
        f"echo x > {place}/answers/a.txt": "deny",
        f"echo x > {place}/a.txt": "none",
        f"git worktree remove {place}": "none",
    }
    assert {call: team.lead.before_tool("bash", {"command": call}).decision for call in calls} == calls


def test_the_main_checkouts_uncommitted_rules_hold_in_a_worktree(any_team):
    coder, config = any_team.agent("ann"), any_team.root / ".swarm/config.toml"
    call, rule = (
        ("write", {"path": "answers/a.txt", "content": "x"}),
        '[[guard.paths]]\nglob = "answers/**"\n',
    )
    assert coder.before_tool(*call).decision == "none"
    for text, decision in ((rule, "deny"), (rule + "[broken", "deny"), ("# No rules\n", "none")):
        write(config, text)
        assert coder.before_tool(*call).decision == decision


def test_a_folder_of_another_project_is_refused(team, tmp_path):
    write(tmp_path / "other/.swarm/config.toml", "")
    for folder in ("other", "missing"):
        with pytest.raises(SwarmError, match="not a folder of this project"):
            team.swarm.session("x", cwd=tmp_path / folder)


def test_agents_get_different_tasks_until_nothing_is_ready(any_team):
    ann, bob, cy, di = (any_team.agent(name) for name in ("ann", "bob", "cy", "di"))
    assert [one.claim().id for one in (ann, bob, cy, ann)] == ["1.1", "1.2", "1.4", "1.1"]
    assert [di.claim(name) for name in (None, "1.1", "1.3", "2.1", "9.9")] == [None] * 5
    assert "task 9.9 is not in" in di.after_tool(*READ).notices[0]
    assert any_team.holders() == {"1.1": "ann", "1.2": "bob", "1.4": "cy"}
    assert {one.id: one.task for one in any_team.swarm.agents()}["bob"] == "1.2"
    assert bob.release() and not bob.release()
    cy.close()
    assert di.claim("1.4").id == "1.4" and di.claim("1.2").id == "1.2"
    assert any_team.holders() == {"1.1": "ann", "1.2": "di"}


def test_a_dependency_counts_once_its_tick_is_in_the_agents_own_checkout(team):
    ann, bob = team.agent("ann"), team.agent("bob")
    assert ann.claim("1.1") and ann.complete()
    assert bob.claim("1.1") is bob.claim("1.3") is None
    assert {task.id: task.why for task in team.swarm.tasks()}["1.3"] == "needs 1.1 (done, not merged here)"
    team.merge("ann")
    git(team.tree("bob"), "merge", "-q", "main")
    assert bob.claim("1.3").id == "1.3"


@pytest.mark.parametrize("how", [(), ("--squash",)])
def test_a_dependency_waits_for_its_code_whether_or_not_the_plan_is_committed(any_team, how):
    ann, bob = any_team.agent("ann"), any_team.agent("bob")
    assert ann.claim("1.1")
    write(any_team.tree("ann") / "prices.py", "PRICES = {}\n")
    assert ann.complete() and bob.claim("1.1") is bob.claim("1.3") is None
    assert {task.id: task.why for task in any_team.swarm.tasks()}[
        "1.3"
    ] == "needs 1.1 (done, not merged here)"
    assert ann.claim("1.3") and ann.release()
    commit(any_team.tree("ann"))
    git(any_team.tree("bob"), "merge", "-q", *how, "ann")
    assert bob.claim("1.3").id == "1.3"


def test_a_tick_that_no_hook_saw_counts_until_its_branch_is_given_up(team, cli):
    write(team.plan("ann"), team.plan("ann").read_text().replace("[ ] 1.1", "[x] 1.1"))
    assert team.agent("bob").claim("1.1") is None
    assert cli("release", "1.1", "--json").json["released"]
    assert team.agent("bob").claim("1.1").why == "released"


def test_a_tick_outlives_its_worktree_but_not_its_plan(team):
    ann = team.agent("ann")
    assert ann.claim() and ann.complete()
    git(team.root, "worktree", "remove", "--force", team.tree("ann"))
    assert team.states()["1.1"] == "done"
    write(team.root / ".swarm/plan.md", "- [ ] 1.1: Something new\n")
    assert team.swarm.session("bob", role="coder").claim().text == "Something new"


def test_a_cleared_box_reopens_the_task_and_a_new_branch_does_not(team):
    ann, plan = team.agent("ann"), team.plan("ann")
    before = plan.read_text()
    assert ann.claim("1.1") and ann.complete()
    write(plan, before)
    assert ann.claim("1.1") and ann.complete()
    commit(team.tree("ann"))
    git(team.tree("ann"), "switch", "-qc", "second", "main")
    assert ann.claim().id == "1.2"


def test_a_task_whose_files_nobody_is_in_comes_first(team):
    agent_writes(team.agent("ann"), team.tree("ann") / "prices.py", "A = 1\n")
    assert team.agent("bob").claim().id == "1.2"


def test_parallel_marks_are_followed(project):
    write(project / ".swarm/plan.md", "- [ ] T001 Set up\n- [ ] T002 [P] Left\n- [ ] T003 [P] Right\n")
    ann, bob = (Swarm(project).session(name, role="coder") for name in ("ann", "bob"))
    assert (ann.claim().id, bob.claim(), ann.complete()) == ("T001", None, True)
    assert (ann.claim().id, bob.claim().id) == ("T002", "T003")


def test_a_task_and_its_part_never_have_two_holders(project):
    write(project / ".swarm/plan.md", "- [ ] 1. Whole\n  - [ ] 1.1 Left\n  - [ ] 1.2 Right\n")
    ann, bob = (Swarm(project).session(name, role="coder") for name in ("ann", "bob"))
    assert ann.claim("1.1") and bob.claim("1") is None and bob.claim().id == "1.2"


@pytest.mark.parametrize(
    "plan",
    [
        b"\xef\xbb\xbf- [ ] 1.1: Caf\xc3\xa9 [ ] first\r\n- [ ] 1.2: Second  \r\n\r\n",
        b"# T\xc3\xa9\x0c\xe2\x80\xa8\r\r* [ ] 1.1: One\r* [ ] 1.2: Two",
        b"```\n- [x] 1.1: Example\n```\n1. [ ] **1.1** One\n2. [ ] **1.2** Two",
    ],
)
def test_completing_changes_one_byte(project, plan):
    path = write(project / ".swarm/plan.md", plan)
    path.chmod(0o640)
    coder = Swarm(project).session("ann", role="coder")
    assert not coder.complete() and coder.claim().id == "1.1" and coder.complete()
    assert path.read_bytes() == plan.replace(b"[ ]", b"[x]", 1)
    assert os.name != "posix" or path.stat().st_mode & 0o777 == 0o640


def test_without_a_box_our_record_is_the_tick(project, cli):
    tasks = [{"id": 1, "title": "First", "status": "pending"}]
    tasks += [{"id": 2, "title": "Second", "status": "pending", "dependencies": [1]}]
    path = write(project / ".taskmaster/tasks/tasks.json", text := json.dumps({"master": {"tasks": tasks}}))
    coder = Swarm(project).session("ann", role="coder")
    assert coder.claim("2") is None and coder.claim().id == "1" and coder.complete()
    assert "Current task: 2" in Swarm(project).session("lead", role="architect").system_transform()
    assert cli("plan", "--json").json["done"] == 1 and "Current: 2" in cli("plan").out
    assert coder.claim().id == "2" and path.read_text() == text


def test_a_coder_is_spared_others_ticks_and_told_only_that_its_own_task_is_done(any_team):
    ann, bob = any_team.agent("ann"), any_team.agent("bob", tree="ann")
    assert ann.claim("1.1") and bob.claim("1.2")
    brief = ann.system_transform()
    assert "Current task: 1.1" in brief and "1.2" not in brief
    assert bob.complete() and ann.after_tool(*READ).context == "" and ann.system_transform() == brief
    plan = any_team.plan("ann")
    told = agent_writes(ann, plan, plan.read_text().replace("[ ] 1.1", "[x] 1.1")).context
    assert told.splitlines()[1:-1] == ["Your task 1.1 is done."]
    ann.compacted()
    assert "Current task" not in ann.prompt("Go on").context + ann.system_transform()
    assert ann.complete() and any_team.states()["1.1"] == "done"


def test_a_successor_gets_the_work_so_far_and_the_old_holder_is_told_at_once(any_team):
    ann, tree = any_team.agent("ann"), any_team.tree("ann")
    ann.claim("1.1")
    agent_writes(ann, tree / "prices.py", "HALF = 1\n")
    agent_runs(ann, "pytest -q", "FAILED test_round", failed=True)
    write(tree / "unreported.py", "")
    bob = any_team.agent("bob")
    assert bob.claim("1.1") is None
    any_team.let_lapse("ann")
    assert bob.claim("1.1").why == "the lease of ann lapsed"
    brief = bob.system_transform()
    assert all(part in brief for part in (str(tree), "prices.py", "unreported.py", "pytest -q", "test_round"))
    assert "last holder" not in bob.after_tool(*READ).context
    assert "Task 1.1 has gone to coder bob" in ann.before_tool(*READ).context
    assert not ann.complete() and "[ ] 1.1" in any_team.plan("ann").read_text()
    assert "Current task" not in ann.system_transform()


def test_a_lease_lapses_by_the_setting_and_an_event_renews_it(team):
    write(team.tree("ann") / ".swarm/config.toml", "team.lease_seconds = 0.01\n")
    ann = team.agent("ann")
    ann.claim()
    time.sleep(0.02)
    assert team.states()["1.1"] == "ready"
    write(team.tree("ann") / ".swarm/config.toml", "team.lease_seconds = 600\n")
    ann.after_tool(*READ)
    assert team.holders() == {"1.1": "ann"}


def test_a_store_that_cannot_be_used_is_not_nothing_ready(team):
    ann = team.agent("ann")
    ann.system_transform()
    connection = sqlite3.connect(team.root / ".git/swarmhooks/team.db")
    connection.execute("PRAGMA user_version=99")
    connection.close()
    with pytest.raises(Unreachable):
        ann.claim()
    outcome = ann.prompt("Implement task 1.2")
    assert "Current task: 1.2" in outcome.context and "newer swarmhooks" in outcome.notices[0]


RACE = """
import os, sys
from swarmhooks import Swarm
Swarm(sys.argv[1]).tasks()
gate, opener = os.pipe()
for number in range(24):
    if not os.fork():
        os.close(opener)
        coder = Swarm(sys.argv[1]).session(f"c{number}", role="coder", cwd=sys.argv[1 + number % 3])
        os.read(gate, 1)
        task = coder.claim()
        os.write(1, f"{task and task.id}\\n".encode())
        os._exit(0)
os.close(opener)
for _ in range(24):
    os.wait()
"""


@pytest.mark.skipif(os.name != "posix", reason="forks")
def test_24_processes_that_race_for_12_tasks_get_each_once(team):
    import subprocess

    ids = [f"1.{n}" for n in range(1, 13)]
    write(team.root / ".swarm/plan.md", "".join(f"- [ ] {name}: Part\n" for name in ids))
    commit(team.root)
    folders = [team.root, team.tree("ann"), team.tree("bob")]
    done = subprocess.run([sys.executable, "-c", RACE, *folders], capture_output=True, text=True)
    assert sorted(done.stdout.split()) == sorted([*ids, *["None"] * 12]), done.stderr
