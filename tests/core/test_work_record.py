"""An agent's own work, through a compaction and into the next session."""

import json
import time

import pytest
from support import agent_runs, agent_writes, commit, open_project, write

from swarmhooks import Swarm
from swarmhooks.core.session import all_sessions
from swarmhooks.core.work.record import Record, load_record
from swarmhooks.features.guard.created import created_paths

REQUEST = "Rewrite the billing rounding so that totals match the ledger. Do not touch the public API."
TODOS = [
    {"content": "Round half even", "status": "completed"},
    {"content": "Cover refunds", "status": "pending"},
]
FACTS = (REQUEST, "[pending] Cover refunds", "billing.py", "pytest -q", "assert 101 == 100")


@pytest.fixture
def swarm(project):
    return Swarm(project)


@pytest.fixture
def worker(swarm, project):
    session = swarm.session("first")
    session.prompt(REQUEST)
    session.after_tool("TodoWrite", {"todos": TODOS})
    agent_writes(session, project / "billing.py", "CENTS = 100\n")
    agent_runs(session, "pytest -q", "E   assert 101 == 100\n1 failed in 0.1s", failed=True)
    return session


def after_compaction(session):
    session.compacted()
    return session.system_transform()


def test_it_opens_the_brief_above_the_plan_and_the_summariser_gets_it(planned, worker):
    assert REQUEST not in worker.system_transform()
    for text in (worker.compacting(), after_compaction(worker)):
        places = [text.index(fact) for fact in (*FACTS, "Plan: Shop")]
        assert places == sorted(places)


@pytest.mark.parametrize(
    "said",
    ["ok, go on", "Yes please!", "weiter", "继续吧", "はい、続けてください", "<task-notification>x y z"],
)
def test_assent_and_the_hosts_own_prompts_change_nothing(worker, said):
    before = after_compaction(worker)
    worker.prompt(said)
    assert after_compaction(worker) == before


@pytest.mark.parametrize(
    "said",
    [
        "No, every amount has to be stored in whole cents from now on.",
        "Use the decimal module",
        "ERROR: the nightly job could not open its output folder on the build machine",
        "Why did you pick that library over the standard one?",
        "The ledger totals for March should be rounded as before",
        "Write it in one function with a docstring on top",
        "Nein, bitte alle Beträge in ganzen Cent speichern und nichts anderes ändern.",
        "另外，金额一律用整数保存，不要用浮点数来表示任何价格。",
        "käytä kokonaislukuja",
        "Fix the failing test",
        "Please run the tests and show me the output",
        "Generate a commit message",
        "We need to support Python 3.8 as our servers are old",
        "1. a blob, but typed 2. the second option sounds better for our older customers",
    ],
)
def test_a_correction_is_kept_with_the_request(worker, said):
    worker.prompt(said)
    brief = after_compaction(worker)
    assert brief.index(REQUEST) < brief.index(said)


@pytest.mark.parametrize(
    "said",
    [
        "Add a CSV export",
        "Forget that. The login page is slow.",
        "Fix the failing login test",
        "OK that's done. Now implement OAuth login.",
        "Stop working on rounding and upgrade React",
        "1. Add a dark theme 2. Remember it for each user",
        "Can you write a script that lists our largest customers?",
        "The login page shows a blank screen in Safari after the last deploy",
        "给订单页面添加一个导出按钮，支持按日期筛选并下载表格文件。",
        "Lisää tilaussivulle painike, jolla asiakas voi ladata kaikki tilauksensa taulukkona",
    ],
)
def test_a_new_request_replaces_the_old_one_and_its_corrections(worker, said):
    worker.prompt("No, use whole cents")
    worker.prompt(said)
    brief = after_compaction(worker)
    assert f"Request: {said}" in brief and "ledger" not in brief and "whole cents" not in brief


@pytest.mark.parametrize("budget", [400, 4000])
@pytest.mark.parametrize(
    "line", ["2026-01-02 10:00:{n} ERROR worker {n} lost", "worker {n} lost its lease again"]
)
def test_a_long_request_loses_its_log_first_and_nothing_else_is_crowded_out(worker, project, budget, line):
    write(project / ".swarm/config.toml", f"context.max_injection_tokens = {budget}\n")
    log = "\r\n".join(line.format(n=n) for n in range(5000))
    worker.prompt(f"New task: find why the queue stalls.\r\n{log}\r\nNever restart the broker.")
    brief = after_compaction(worker)
    assert all(part in brief for part in ("queue stalls.", "Never restart the broker.", "[…]", *FACTS[1:4]))
    assert brief.count("lost") <= 4


@pytest.mark.parametrize(
    ("filler", "condition"),
    [("Widget {} is blue. ", "You must keep the old URLs."), ("第{}个部件是蓝色的。", "不要修改旧的网址。")],
)
def test_prose_is_shortened_by_whole_sentences_and_keeps_its_conditions(swarm, filler, condition):
    sentences = [filler.format(n) for n in range(900)]
    session = swarm.session("s")
    session.prompt("".join([*sentences[:600], condition, " ", *sentences[600:]]))
    kept = after_compaction(session).partition("Request: ")[2].partition("\n")[0]
    for sentence in (*sentences, "[…]"):
        kept = kept.replace(sentence.strip(), "")
    assert kept.strip() == condition


def test_to_dos_made_one_by_one_and_by_sql(swarm, tmp_path):
    session = swarm.session("s")
    for number, subject in ((4, "Parse"), (5, "Print")):
        session.after_tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully")
    session.after_tool("TaskUpdate", {"taskId": 4, "status": "deleted"})
    session.after_tool("TaskUpdate", {"taskId": "5", "status": "completed"}, failed=True)
    session.after_tool("TodoWrite", {"todos": 3})
    session.after_tool("sql", {"query": f"ATTACH '{tmp_path}/todos.db' AS other; DELETE FROM todos"})
    assert "0 of 1 done:\n- [pending] Print (id 5)" in after_compaction(session)
    assert not (tmp_path / "todos.db").exists()


def test_a_failed_command_that_is_no_check_is_soon_forgotten(worker):
    agent_runs(worker, "python report.py", "No such file", failed=True)
    assert "python report.py" in after_compaction(worker)
    for _ in range(11):
        worker.after_tool("read", {"path": "billing.py"})
    brief = after_compaction(worker)
    assert "report.py" not in brief and "pytest -q" in brief


def test_a_subagent_gets_its_own_task_back_and_its_parent_the_answer(swarm, worker):
    task = {"subagent_type": "explore", "prompt": "List the callers of total()"}
    worker.before_tool("task", task)
    brief = after_compaction(swarm.session("child", role="explore", parent=worker))
    assert "callers of total()" in brief and REQUEST not in brief
    worker.after_tool("task", task, "Only cart.py calls it.")
    assert "Only cart.py calls it." in after_compaction(worker)


@pytest.mark.parametrize(
    "said",
    [
        "continue",
        "ok, go on",
        "Let's pick up where we left off.",
        "Continue with the billing rounding",
        "Continue, but leave the tests alone",
        "Sorry, my laptop died. Please continue.",
        "please finish the remaining todos",
        "Mach bitte weiter",
        "继续上次的工作",
        "продолжай",
    ],
)
def test_the_next_session_gets_one_line_and_the_rest_on_request(swarm, worker, said):
    worker.close()
    session = swarm.session("second")
    opening = session.system_transform()
    assert opening.count("unfinished work") == 1 and "ledger" not in opening
    for text in (session.prompt(said).context, after_compaction(session)):
        assert [fact for fact in FACTS if fact not in text] == []
    assert "ledger" not in swarm.session("third").prompt("continue").context
    agent_runs(session, "PYTHONPATH=src pytest", "3 passed in 0.1s")
    assert "Failing" not in after_compaction(session)


@pytest.mark.parametrize(
    "said",
    [
        "Add a CSV export",
        "Continue the CSV export",
        "The continue button is broken",
        "Fix resume",
        "Add a CSV export, then continue",
    ],
)
def test_a_new_request_gets_none_of_it(swarm, worker, said):
    worker.close()
    session = swarm.session("second")
    heard = session.prompt(said).context + session.system_transform() + session.prompt("go on").context
    assert not any(fact in heard + after_compaction(session) for fact in (*FACTS, "unfinished"))


def test_a_session_at_work_is_nobodys_predecessor(swarm, worker):
    early = swarm.session("early")
    assert "unfinished" not in early.system_transform() and early.prompt("continue").context == ""
    worker.run_end()
    swarm.session("empty").system_transform()
    assert REQUEST in swarm.session("late").prompt("continue").context


def test_a_terminal_closed_in_mid_turn_is_found_the_next_morning(swarm, worker, monkeypatch):
    morning = time.time() + 10 * 3600
    monkeypatch.setattr(time, "time", lambda: morning)
    session = swarm.session("second")
    assert "unfinished work" in session.system_transform()
    assert REQUEST in session.prompt("continue").context


def test_the_users_answers_to_a_question_tool_are_kept(worker):
    result = (
        'User has answered your questions: "Which "mode"?"="Half even", "Refunds too?"="Yes, all". '
        "You can now continue with the user's answers in mind."
    )
    worker.after_tool("question", {"questions": []}, result)
    worker.after_tool("AskUserQuestion", {}, {"answers": {"Which currency?": "Euros only"}})
    brief = after_compaction(worker)
    answers = (REQUEST, '"Which "mode"?": Half even', '"Refunds too?": Yes, all\n', 'currency?": Euros only')
    assert [text for text in answers if text not in brief] == []


def test_committed_work_is_not_called_unfinished(swarm, project):
    with swarm.session("first") as session:
        session.prompt(REQUEST)
        agent_writes(session, project / "billing.py", "CENTS = 100\n")
        session.run_end()
    assert "unfinished work" in swarm.session("second").system_transform()
    commit(project)
    assert "unfinished work" not in swarm.session("third").system_transform()


def test_a_session_that_closes_without_a_prompt_uses_up_no_handoff(swarm, worker, cli):
    assert all(fact in cli("handoff").out for fact in FACTS)
    with swarm.session("empty") as empty:
        assert REQUEST in empty.system_transform()
    with swarm.session("real") as real:
        assert REQUEST in real.system_transform()
        real.prompt("Add a CSV export")
    assert REQUEST not in swarm.session("later").system_transform()


def test_the_record_survives_json_and_knows_what_the_session_created(worker, project):
    write(project / "old.txt", "a")
    agent_writes(worker, project / "old.txt", "b")
    agent_writes(worker, project / "out/a.txt", "b")
    worker.before_tool("bash", {"command": "mkdir build never"})
    (project / "build").mkdir()
    worker.after_tool("bash", {"command": "mkdir build never"})
    (session,) = all_sessions(open_project(project).database)
    record = load_record(session)
    assert record.failing and Record.from_json(json.loads(json.dumps(record.to_json()))) == record
    assert created_paths(session) == [
        str(project / name) for name in ("billing.py", "out", "out/a.txt", "build")
    ]
