"""Each real framework with a scripted model, run synchronously, asynchronously and streaming."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from evidence_support import log_of
from frameworks.script import Step, call, every_mode, say
from support import PLAN, main, tick

from swarmhooks import Candidate, Kind, Outcome

SLOP = "def rank(results):\n    try:\n        return sorted(results)\n    except Exception:\n        pass\n"
TICK = call("write_file", path=".swarm/plan.md", content=PLAN.replace("[ ] 2.1", "[x] 2.1"))
UPDATE = "[swarmhooks update]"


def current(text):
    """The newest statement of the current task."""
    return [line for line in text.splitlines() if "Current" in line][-1]


def of_kind(events, kind):
    return [event for event in events if event.kind is kind]


@every_mode
def test_an_architect_a_coder_and_a_reviewer(driver, swarm, events):
    expected = swarm.session("reference", role="architect").system_transform("Be careful.")
    events.clear()
    coder = driver.agent(
        "coder", call("write_file", path="src/rank.py", content=SLOP), say(), model="model-a"
    )
    reviewer = driver.agent("reviewer", call("bash", command="ls"), say("Fine."), model="model-a")
    architect = driver.agent(
        "architect",
        call("coder", input="Implement task 2.2"),
        TICK,
        call("reviewer", input="Review the change"),
        call("fill_window"),
        call("bash", command="ls"),
        say(),
        subagents=[coder, reviewer],
    )
    assert driver.run(architect, "Carry on.").text == "Done."

    first, _, ticked, reviewed, compacted, last = architect.sent
    assert first.system == ticked.system == reviewed.system == expected
    assert "2.1" in current(first.system) and UPDATE not in first.history
    assert "2.2" in current(ticked.history)
    assert reviewed.messages[: len(ticked.messages)] == ticked.messages

    assert "2.2" in current(coder.sent[0].system)
    assert "swallowed-error" in coder.sent[1].messages[-1]
    assert "2.2" in current(reviewer.sent[0].system)
    assert "same-model" in reviewer.sent[-1].history

    assert "Earlier work." in compacted.history and "Carry on." not in compacted.history
    assert "2.2" in current(compacted.system + compacted.history)
    assert last.system == compacted.system
    assert len(of_kind(events, Kind.COMPACTED)) == 1
    if driver.tells_summariser:
        (summarised,) = architect.summarised
        assert "2.2" in current(summarised.history.partition("[swarmhooks state]")[2])

    children = of_kind(events, Kind.SUBAGENT_STOP)
    assert [(one.agent, one.model, one.parent_id) for one in children] == [
        ("coder", "model-a", "talk:architect"),
        ("reviewer", "model-a", "talk:architect"),
    ]
    assert [one.agent for one in of_kind(events, Kind.RUN_END)] == ["coder", "reviewer", "architect"]
    prompts = [one.text for one in of_kind(events, Kind.PROMPT)]
    assert prompts == ["Carry on.", "Implement task 2.2", "Review the change"]


@every_mode
def test_a_tick_between_turns_stays_in_the_history_under_the_same_brief(driver, planned):
    agent = driver.agent("architect", say(), call("bash", command="ls"), say(), say())
    driver.run(agent, "One")
    tick(planned, "2.1")
    driver.run(agent, "Two")
    driver.run(agent, "Three")
    assert len({sent.system for sent in agent.sent}) == 1
    assert [sent.history.count(UPDATE) for sent in agent.sent] == [0, 1, 1, 1]
    assert "2.2" in current(agent.sent[-1].history)


@every_mode
def test_deny(driver, workshop):
    both = Step((("bash", {"command": "make answers"}), ("bash", {"command": "ls"})))
    agent = driver.agent("architect", both, call("save", target="generated/a.txt", body="x"), say())
    assert driver.run(agent, "Go").text == "Done."
    assert workshop.ran == ["ls"]
    assert not (workshop.root / "generated").exists()
    assert "Reference answers stay hidden." in agent.sent[1].history
    assert "Change the generator instead." in agent.sent[2].messages[-1]


@pytest.mark.parametrize("approve", [True, False])
@every_mode
def test_ask_and_resume_with_nothing_done_twice(driver, workshop, events, caplog, approve, planned):
    both = Step((("bash", {"command": "make deploy"}), ("bash", {"command": "ls"})))
    agent = driver.agent("architect", both, say())
    paused = driver.run(agent, "Go")
    assert paused.asked == [{"command": "make deploy"}]
    assert "make deploy" not in workshop.ran and not of_kind(events, Kind.RUN_END)
    assert "Deploys need a person." in caplog.text

    assert driver.resume(agent, paused, approve).text == "Done."
    assert sorted(workshop.ran) == ["ls", "make deploy"][: 1 + approve]
    assert ("Not now." in agent.sent[-1].history) is not approve
    counts = [
        len(of_kind(events, kind)) for kind in (Kind.PROMPT, Kind.BEFORE_TOOL, Kind.AFTER_TOOL, Kind.RUN_END)
    ]
    assert counts == [1, 2, 1 + approve, 1]
    asked, answered = (one["metadata"] for one in log_of(planned) if one["event_type"].startswith("Human"))
    assert answered["approval_ref"] == asked["approval_ref"]
    assert answered["decision"] == ("allow" if approve else "deny")


@every_mode
def test_an_ask_inside_a_subagent_pauses_the_whole_run(driver, framework, workshop, events):
    if framework == "pydantic_ai":
        pytest.skip("there the delegating tool receives the deferred call")
    coder = driver.agent("coder", call("bash", command="make deploy"), say())
    architect = driver.agent("architect", call("coder", input="Deploy"), say(), subagents=[coder])
    paused = driver.run(architect, "Go")
    assert (paused.asked, workshop.ran) == ([{"command": "make deploy"}], [])
    assert driver.resume(architect, paused, True).text == "Done."
    assert workshop.ran == ["make deploy"]
    assert [one.tool.name for one in of_kind(events, Kind.BEFORE_TOOL)] == ["coder", "bash"]
    assert [one.tool.name for one in of_kind(events, Kind.AFTER_TOOL)] == ["bash", "coder"]


def test_the_report_shows_a_refusal(driver, planned):
    agent = driver.agent("architect", call("bash", command="make deploy"), say())
    driver.resume(agent, driver.run(agent, "Go"), False)
    assert main(["report", "--root", str(planned)]) == 0
    assert "It was refused." in (planned / ".swarm/local/report.html").read_text(encoding="utf-8")


def test_an_ask_that_nobody_can_answer_does_not_run(driver, framework, workshop):
    agent = driver.agent("architect", call("bash", command="make deploy"), say(), resumable=False)
    if framework == "pydantic_ai":
        with pytest.raises(RuntimeError, match="DeferredToolRequests"):
            driver.run(agent, "Go", None)
    else:
        assert driver.run(agent, "Go", None).asked
    assert workshop.ran == []


def test_warnings_follow_failed_tools_and_results_that_are_not_text(driver, swarm):
    @swarm.add_hook
    def after_failure(event, scope):
        return Outcome(candidates=[Candidate.warning("red", "red: read the failure")] * event.failed)

    steps = (
        call("bash", command="pytest"),
        call("save", target="src/rank.py", body=SLOP),
        call("bash", command="ls"),
    )
    agent = driver.agent("architect", *steps, say())
    driver.run(agent, "Go")
    assert "red: read the failure" in agent.sent[1].messages[-1]
    assert "swallowed-error" in agent.sent[2].messages[-1]
    assert "saved" in agent.sent[2].history
    assert agent.sent[3].history.count("swallowed-error") == 1


def test_context_pressure_uses_the_reported_tokens(driver, framework, events):
    agent = driver.agent(
        "architect", call("bash", command="ls", tokens=118_000), call("bash", command="ls"), say()
    )
    driver.run(agent, "Go")
    assert ["context-pressure" in sent.history for sent in agent.sent] == [False, True, True]
    limit = of_kind(events, Kind.MESSAGES_TRANSFORM)[-1].context_limit
    assert limit == (None if framework == "openai_agents" else 100_000)


@every_mode
def test_a_failed_run_ends_as_failed(driver, events):
    agent = driver.agent("architect", Step(error=ConnectionError("down")))
    with pytest.raises(ConnectionError):
        driver.run(agent, "Go")
    assert [one.failed for one in of_kind(events, Kind.RUN_END)] == [True]


def test_a_broken_hook_is_logged_once_and_the_run_goes_on(driver, swarm, caplog):
    swarm.add_hook(lambda event, scope: 1 / 0)
    assert driver.run(driver.agent("architect", call("bash", command="ls"), say()), "Go").text == "Done."
    assert len([one for one in caplog.records if "ZeroDivisionError" in one.getMessage()]) == 1


def test_switched_off_it_changes_nothing(driver, workshop, monkeypatch):
    monkeypatch.setenv("SWARMHOOKS_OFF", "1")
    agent = driver.agent("architect", call("bash", command="make answers"), say())
    driver.run(agent, "Go")
    assert (agent.sent[-1].system, workshop.ran) == ("Be careful.", ["make answers"])


@pytest.mark.parametrize("mode", ["async", "stream"])
def test_no_hook_runs_on_the_event_loop(driver, swarm):
    """Each event waits for something that only a free loop can do."""
    freed = {}

    async def main():
        loop = asyncio.get_running_loop()

        @swarm.add_hook
        def wait_for_the_loop(event, scope):
            free = threading.Event()
            loop.call_soon_threadsafe(free.set)
            freed[event.kind] = freed.get(event.kind, True) and free.wait(10)

        coder = driver.agent("coder", say())
        steps = call("coder", input="Go"), call("fill_window"), say()
        await driver.arun(driver.agent("architect", *steps, subagents=[coder]), "Go")

    asyncio.run(main())
    assert all(freed.values())
    assert {Kind.SESSION_START, Kind.BEFORE_TOOL, Kind.MODEL_REPLY, Kind.SUBAGENT_STOP, Kind.RUN_END} <= set(
        freed
    )


def test_threads_share_one_swarm(driver, events):
    def converse(number):
        agent = driver.agent("architect", call("write_file", path=f"src/m{number}.py", content=SLOP), say())
        driver.run(agent, "Go", f"talk-{number}")
        return agent.sent[-1].history

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(converse, range(8)))
    for number, text in enumerate(results):
        assert re.findall(r"swallowed-error at src/(m\d)", text) == [f"m{number}"], text
    assert len({event.session_id for event in events}) == 8
