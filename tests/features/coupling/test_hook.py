import os
import time

import pytest
from support import agent_runs, agent_writes, git, write

from swarmhooks import Swarm
from swarmhooks.features.coupling.partners import stored_partners

EVIDENCE = "changed together in 14 of 16 commits"
TABLE = "| File A | File B | NPMI | Co-Changes |\n|--|--|--|--|\n| a/__init__.py | b.yaml | 1.0 | 3 |\n"


def calls(session, count):
    return [agent_runs(session, "true") for _ in range(count)]


def told(outcomes):
    return "\n".join(outcome.context for outcome in outcomes)


def wait_for_miner(project):
    deadline = time.monotonic() + 60
    while not list(project.glob(".swarm/local/history/*.status")):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def session(coupled, project, cli):
    cli("coupling", "db/schema.sql")
    return Swarm(project).session("one")


def test_session_start_mines_and_the_warning_comes_once_at_the_reminder(coupled, project):
    write(project / "json.py", "raise SystemExit('imported from the repository')")
    session = Swarm(project).session("one")
    session.system_transform("")
    wait_for_miner(project)
    outcomes = [agent_writes(session, project / "db/schema.sql", "new"), *calls(session, 24)]
    assert [number for number, one in enumerate(outcomes, 1) if "missed-partner" in one.context] == [10]
    assert EVIDENCE in outcomes[9].context
    assert "app/models.py" in outcomes[9].context
    assert git(project, "status", "--porcelain").split() == ["M", "db/schema.sql", "??", "json.py"]


def test_a_large_history_is_ranked_by_a_process_of_its_own(coupled, project, cli):
    coupled.change(*(f"{'n' * 200}/{'m' * 200}/{number}.txt" for number in range(1000))).done()
    cli("coupling", "db/schema.sql")
    session = Swarm(project).session("one")
    loads = stored_partners.cache_info()
    said, deadline = agent_writes(session, project / "db/schema.sql", "new").context, time.monotonic() + 60
    while EVIDENCE not in said:
        assert time.monotonic() < deadline
        time.sleep(0.05)
        said = told(calls(session, 10))
    assert stored_partners.cache_info() == loads


def test_init_mines(coupled, project, cli):
    assert cli("init", "--host", "claude-code").code == 0
    assert list(project.glob(".swarm/local/history/*.json"))


def test_the_warning_comes_when_the_task_is_ticked(session, project):
    plan = write(project / ".swarm/plan.md", "- [ ] Add a column\n- [ ] Ship\n")
    session.prompt("go")
    assert EVIDENCE not in agent_writes(session, project / "db/schema.sql", "new").context
    assert EVIDENCE in agent_writes(session, plan, "- [x] Add a column\n- [ ] Ship\n").context


@pytest.mark.parametrize("how", ["tool", "shell", "deleted"])
def test_no_warning_once_the_partner_has_changed(session, project, how):
    partner = project / "app/models.py"
    agent_writes(session, project / "db/schema.sql", "new")
    if how == "tool":
        agent_writes(session, partner, "x = 1\n")
    elif how == "shell":
        os.utime(write(partner, "x = 1\n"), (time.time(), time.time()))
    else:
        partner.unlink()
    assert "missed-partner" not in told(calls(session, 10))


def test_new_commits_are_mined_at_the_next_session(session, coupled, project):
    coupled.change("api.proto", "client/stub.go", times=8).done()
    next(project.glob(".swarm/local/history/*.status")).unlink()
    session.prompt("go")
    wait_for_miner(project)
    agent_writes(session, project / "api.proto", "new")
    assert "8 of 8 commits" in told(calls(session, 10))


def test_missing_git_is_reported_once_and_stops_nothing(coupled, project, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    session = Swarm(project).session("one")
    session.prompt("go")
    wait_for_miner(project)
    notices = [notice for outcome in calls(session, 25) for notice in outcome.notices]
    assert sum("history was not mined" in notice for notice in notices) == 1


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("- [ ] Cache keys mirror routes\n- [x] Solved riddle\n", "Cache keys mirror routes"),
        ("\ufeff* [ ] Cache keys mirror routes\r\n* [X] Solved riddle", "Cache keys mirror routes"),
        (TABLE, "`a/__init__.py` and `b.yaml`"),
    ],
)
def test_the_user_is_reminded_every_ten_calls_and_the_agent_once(project, content, shown):
    write(project / ".swarm/dark-matter.md", content)
    outcomes = calls(Swarm(project).session("one"), 21)
    assert [n for n, one in enumerate(outcomes, 1) if shown in "".join(one.notices)] == [10, 20]
    assert [n for n, one in enumerate(outcomes, 1) if shown in one.context] == [10]
    assert "1 unresolved item" in outcomes[9].context
    assert "riddle" not in told(outcomes)


def test_the_interval_is_a_setting_and_only_new_items_are_news(project):
    write(project / ".swarm/config.toml", "dark_matter.every_tool_calls = 2\n")
    notes = write(project / ".swarm/dark-matter.md", "- [ ] First\n- [ ] Second\n")
    session = Swarm(project).session("one")
    assert "First" in calls(session, 2)[1].context
    write(notes, "- [x] First\n- [ ] Second\n")
    assert "dark-matter" not in told(calls(session, 2))
    write(notes, "- [x] First\n- [ ] Second\n- [ ] Third\n")
    news = told(calls(session, 2))
    assert "Third" in news
    assert "Second" not in news


@pytest.mark.parametrize(
    ("off", "left"),
    [("dark_matter", ""), ("dark-matter", "missed-partner"), ("missed-partner", "dark-matter")],
)
def test_the_hook_and_each_rule_can_be_switched_off(session, project, off, left):
    write(project / ".swarm/config.toml", f'disable = ["{off}"]\n')
    write(project / ".swarm/dark-matter.md", "- [ ] Open\n")
    agent_writes(session, project / "db/schema.sql", "new")
    text = told(calls(session, 10))
    assert "".join(rule for rule in ("missed-partner", "dark-matter") if f"{rule}:" in text) == left


def test_an_unreadable_file_does_not_cost_the_warning(session, project):
    write(project / ".swarm/dark-matter.md", "- [ ] café".encode("utf-16"))
    agent_writes(session, project / "db/schema.sql", "new")
    outcome = calls(session, 9)[-1]
    assert EVIDENCE in outcome.context
    assert "dark-matter.md is not UTF-8" in "".join(outcome.notices)


def test_a_real_file_of_opencode_swarm(shared, project):
    sample = next(shared.glob("samples/swarm/*/.swarm/dark-matter.md"))
    write(project / ".swarm/dark-matter.md", sample.read_bytes())
    assert "7 unresolved items" in told(calls(Swarm(project).session("one"), 10))
