"""When the model is told: true, cache-friendly, said once, and quiet."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import PLAN, agent_runs, agent_writes, tick, write

from swarmhooks import Swarm, SwarmError


@pytest.fixture
def session(planned):
    return Swarm(planned).session("one")


def test_a_tick_is_an_update_and_the_system_prompt_stays_the_same(planned, session):
    system = session.system_transform("Be careful.")
    update = agent_writes(session, planned / ".swarm/plan.md", PLAN.replace("[ ] 2.1", "[x] 2.1")).context
    assert "2 of 5 tasks done, now including 2.1" in update
    assert "Current task: 2.2 Rank results\nNext: 2.4 Highlight matches" in update
    assert "Blocked" not in update
    assert system.startswith("Be careful.\n\n[swarmhooks brief]")
    assert session.system_transform("Be careful.") == system
    assert agent_runs(session, "ls").context == ""


def test_a_change_that_no_update_carried_renders_the_brief_again(planned, session):
    session.system_transform("")
    tick(planned, "2.1")
    assert "Current task: 2.2" in session.system_transform("")
    assert agent_runs(session, "ls").context == ""


def test_a_brief_that_overtakes_an_update_says_so_and_is_confirmed(planned, session):
    session.system_transform("")
    tick(planned, "2.1")
    assert "Current task: 2.2" in agent_runs(session, "ls").context
    tick(planned, "2.2")
    system = session.system_transform("")
    assert "Current task: 2.4" in system
    assert "newer than any update" in system
    assert "Current task: 2.4" in agent_runs(session, "ls").context
    assert session.system_transform("") == system


def test_a_brief_outranks_the_updates_in_a_history_taken_over_from_another_agent(planned, session):
    session.system_transform("")
    tick(planned, "2.1")
    history = [{"role": "tool", "content": agent_runs(session, "ls").context}]
    tick(planned, "2.2")
    successor = Swarm(planned).session("two")
    successor.messages_transform(history)
    assert "newer than any update" in successor.system_transform("")


def test_an_edit_of_the_same_size_within_the_same_instant_is_seen(planned, session):
    session.system_transform("")
    for _ in range(30):
        tick(planned, "2.1")
        assert "Current task: 2.2" in session.prompt("go").context
        write(planned / ".swarm/plan.md", PLAN)
        assert "Current task: 2.1" in session.prompt("go").context


def test_edits_that_leave_the_position_alone_send_nothing(planned, session):
    session.system_transform("")
    write(planned / ".swarm/plan.md", PLAN.replace("# Shop\n", "# Shop\n\nSome prose.\n"))
    assert agent_runs(session, "ls").context == ""


def test_blocking_unblocking_and_removal_are_news(planned, session):
    session.system_transform("")
    write(
        planned / ".swarm/plan.md",
        PLAN.replace("[BLOCKED] 2.3: Index photos - no OCR key", "[ ] 2.3: Index photos"),
    )
    assert "Nothing is blocked any more." in session.prompt("go").context
    write(planned / ".swarm/plan.md", PLAN)
    assert "no OCR key" in session.prompt("go").context
    (planned / ".swarm/plan.md").unlink()
    assert "no longer there" in session.prompt("go").context


def test_a_plan_written_during_the_session_is_news(project):
    session = Swarm(project).session("one")
    session.system_transform("")
    assert "Current task: 2.1" in agent_writes(session, project / ".swarm/plan.md", PLAN).context


def test_a_new_decision_reaches_the_others_but_is_not_echoed_to_its_author(planned):
    swarm = Swarm(planned)
    author, other = swarm.session("a"), swarm.session("b")
    systems = [session.system_transform("") for session in (author, other)]
    notes = planned / ".swarm/context.md"
    assert "cents" not in agent_writes(author, notes, "## Decisions\n- Prices are cents\n").context
    assert "- Prices are cents" in other.prompt("go").context
    assert [session.system_transform("") for session in (author, other)] == systems
    write(notes, "## Decisions\n")
    assert "1 of the decisions you were told changed or left" in other.prompt("go").context


def test_a_decision_that_no_update_carried_renders_the_brief_again(planned, session):
    session.system_transform("")
    write(planned / ".swarm/context.md", "## Decisions\n- Prices are cents\n")
    assert "Prices are cents" in session.system_transform("")


def reminders(session, calls):
    return [n for n in range(1, calls + 1) if "Reminder" in agent_runs(session, "ls").context]


def test_the_reminder_comes_every_25_calls_only_to_a_session_on_the_plan(planned):
    swarm = Swarm(planned)
    bystander, worker, reader = swarm.session("a"), swarm.session("b", task="2.2"), swarm.session("c")
    for session in (bystander, worker, reader):
        session.system_transform("")
    reader.after_tool("read", {"path": ".swarm/plan.md"}, PLAN)
    assert reminders(bystander, 55) == []
    assert reminders(worker, 55) == [25, 50]
    assert reminders(reader, 30) == [24]


def test_parallel_tool_results_carry_an_update_once(planned, session):
    session.system_transform("")
    tick(planned, "2.1")
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: agent_runs(session, f"echo {n}").context, range(16)))
    assert sum("Current task: 2.2" in reply for reply in replies) == 1


def test_the_summariser_gets_the_position_the_decisions_and_the_work_in_hand(planned, session):
    write(planned / ".swarm/context.md", "## Decisions\n- Prices are cents\n")
    agent_writes(session, planned / "src/search.py", "x = 1\n")
    agent_runs(session, "pytest -k accents", "1 failed", failed=True)
    agent_runs(session, "make lint", "E501", failed=True)
    agent_runs(session, "make lint", "ok")
    keep = session.compacting()
    for fact in ("Phase 2: Search", "2.2 Rank results", "no OCR key", "Prices are cents", "src/search.py"):
        assert fact in keep
    assert "Failing when last run: pytest -k accents\n  > 1 failed" in keep


def test_compaction_opens_a_window_with_a_fresh_brief(planned, session):
    session.system_transform("")
    tick(planned, "2.1")
    agent_runs(session, "ls")
    session.compacted()
    assert "Current task: 2.2" in session.system_transform("")


def test_a_system_prompt_that_comes_back_gets_one_brief(session):
    once = session.system_transform("Be careful.")
    assert session.system_transform(once) == once


def test_switched_off_it_says_and_writes_nothing(planned, monkeypatch):
    monkeypatch.setenv("SWARMHOOKS_OFF", "1")
    with Swarm(planned).session("one") as session:
        assert session.system_transform("Be careful.") == "Be careful."
        assert session.before_tool("bash", {"command": "git push -f"}).decision == "none"
    assert [path.name for path in (planned / ".swarm").iterdir()] == ["plan.md"]


def test_a_folder_without_a_swarm_is_a_clear_error(tmp_path):
    with pytest.raises(SwarmError, match="swarmhooks init"):
        Swarm(tmp_path)
