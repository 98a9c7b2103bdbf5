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


def check(session):
    return agent_runs(session, "pytest")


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


def test_session_start_mines_and_the_warning_comes_once_at_a_check(coupled, project):
    write(project / "json.py", "raise SystemExit('imported from the repository')")
    session = Swarm(project).session("one")
    session.system_transform("")
    wait_for_miner(project)
    outcomes = [agent_writes(session, project / "db/schema.sql", "new"), *calls(session, 11)]
    outcomes += [agent_writes(session, project / "other/thing0.c", "new"), check(session), check(session)]
    assert [number for number, one in enumerate(outcomes, 1) if "missed-partner" in one.context] == [14]
    assert EVIDENCE in outcomes[13].context
    assert "app/models.py" in outcomes[13].context
    assert git(project, "status", "--porcelain").split()[1::2] == [
        "db/schema.sql",
        "other/thing0.c",
        "json.py",
    ]


def test_a_large_history_is_ranked_by_a_process_of_its_own(coupled, project, cli):
    coupled.change(*(f"{'n' * 200}/{'m' * 200}/{number}.txt" for number in range(1000))).done()
    cli("coupling", "db/schema.sql")
    session = Swarm(project).session("one")
    loads = stored_partners.cache_info()
    said, deadline = agent_writes(session, project / "db/schema.sql", "new").context, time.monotonic() + 60
    while EVIDENCE not in said:
        assert time.monotonic() < deadline
        time.sleep(0.05)
        said = check(session).context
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
    assert "missed-partner" not in check(session).context


def test_what_is_left_at_the_end_of_a_turn_goes_to_the_person(session, project):
    child = Swarm(project).session("child", parent=session)
    session.prompt("go")
    agent_writes(child, project / "db/schema.sql", "new")
    assert "missed-partner" not in "".join(child.run_end().notices)
    ended = session.run_end()
    assert "db/schema.sql but not app/models.py (together in 14 of 16 commits)" in "".join(ended.notices)
    assert "missed-partner" not in ended.context + check(session).context


def test_at_most_two_partners_are_named(repo, project, cli):
    for name in "abc":
        repo.change(f"{name}.sql", f"{name}.py", times=8)
    repo.done()
    cli("coupling", "a.sql")
    session = Swarm(project).session("one")
    for name in "abc":
        agent_writes(session, project / f"{name}.sql", "new")
    assert told([check(session), check(session)]).count("missed-partner") == 2


def test_a_change_of_layout_asks_for_no_partner(session, project):
    schema = project / "db/schema.sql"
    agent_writes(session, schema, schema.read_text().replace("'", '"').replace(" ", "  "))
    assert "missed-partner" not in check(session).context


@pytest.mark.parametrize(("others", "warned"), [(0, True), (9, False)])
def test_nor_does_a_sweep(session, project, others, warned):
    plan = write(project / ".swarm/plan.md", "- [ ] Tidy\n- [ ] Ship\n")
    session.prompt("go")
    session.before_tool("bash", {"command": "./tidy"})
    for path in ("db/schema.sql", *(f"made/{number}.c" for number in range(others))):
        write(project / path, "new")
    session.after_tool("bash", {"command": "./tidy"}, "")
    assert (EVIDENCE in agent_writes(session, plan, "- [x] Tidy\n- [ ] Ship\n").context) is warned


def test_the_user_hears_again_only_of_new_items(project):
    def shown(name):
        return "".join(line for one in calls(Swarm(project).session(name), 10) for line in one.notices)

    notes = write(project / ".swarm/dark-matter.md", "- [ ] First\n")
    assert "First" in shown("one")
    assert "First" not in shown("two")
    write(notes, "- [ ] First\n- [ ] Second\n")
    news = shown("three")
    assert "Second" in news and "First" not in news


def test_new_commits_are_mined_at_the_next_session(session, coupled, project):
    coupled.change("api.proto", "client/stub.go", times=8).done()
    next(project.glob(".swarm/local/history/*.status")).unlink()
    session.prompt("go")
    wait_for_miner(project)
    agent_writes(session, project / "api.proto", "new")
    assert "8 of 8 commits" in check(session).context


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
def test_the_user_and_the_agent_are_each_told_once(project, content, shown):
    write(project / ".swarm/dark-matter.md", content)
    outcomes = calls(Swarm(project).session("one"), 21)
    assert [n for n, one in enumerate(outcomes, 1) if shown in "".join(one.notices)] == [10]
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
    text = told([*calls(session, 10), check(session)])
    assert "".join(rule for rule in ("missed-partner", "dark-matter") if f"{rule}:" in text) == left


def test_an_unreadable_file_does_not_cost_the_warning(session, project):
    write(project / ".swarm/dark-matter.md", "- [ ] café".encode("utf-16"))
    agent_writes(session, project / "db/schema.sql", "new")
    calls(session, 8)
    outcome = check(session)
    assert EVIDENCE in outcome.context
    assert "dark-matter.md is not UTF-8" in "".join(outcome.notices)


def test_a_real_file_of_opencode_swarm(shared, project):
    sample = next(shared.glob("samples/swarm/*/.swarm/dark-matter.md"))
    write(project / ".swarm/dark-matter.md", sample.read_bytes())
    assert "7 unresolved items" in told(calls(Swarm(project).session("one"), 10))
