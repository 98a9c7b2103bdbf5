import re
import stat

from evidence_support import log_of
from hosts.player import Player
from report.story import CARELESS, LESSON, build_history, play, report
from support import git, write

from swarmhooks import Swarm
from swarmhooks.features.evidence.chain import Chain


def test_the_page_says_what_was_told_stopped_and_approved(example):
    build_history(example)
    play(example)
    before = git(example, "status", "--porcelain")
    page = report(example)
    assert git(example, "status", "--porcelain") == before
    assert stat.S_IMODE((example / ".swarm/local/report.html").stat().st_mode) == 0o600
    told = [record["metadata"] for record in log_of(example) if record["event_type"] == "ContextInject"]
    assert all(" ".join(one["text"].split()) in page.text() for one in told)
    assert f"{sum(one['tokens'] for one in told):,} tokens" in page.text("nav")
    assert re.search(r"Denied.*push --force.*Asked.*Approved by dev .* went ahead", page.text("stopped"))
    assert "Context compacted" in page.text("agent-1")
    assert "swallowed-error" in page.text("agent-2")
    assert LESSON in page.text("lessons")
    assert "data/densities.csv" in page.text("coupling")
    assert "The chain verifies" in page.text()
    log = example / ".swarm/local/events.jsonl"
    write(log, log.read_bytes().replace(b"user:dev", b"user:eve"))
    assert "The chain does not verify" in report(example).text()


def test_a_command_is_shown_however_its_tool_takes_it(project, cli):
    write(project / ".swarm/config.toml", '[[guard.paths]]\nglob = "a.txt"\ndeny = ["write"]\nreason = "No."')
    session = Swarm(project).session("s")
    session.before_tool("shell", {"command": ["touch", "a.txt"]})
    session.before_tool("exec_command", {"cmd": "date > a.txt"})
    for text in (report(project).text("stopped"), cli("log").out):
        assert "touch a.txt" in text and "date > a.txt" in text


def test_status_and_the_page_show_the_work_record(project, cli):
    with Swarm(project).session("s") as session:
        session.prompt("Round <b>totals</b> to whole cents")
        session.after_tool("update_plan", {"plan": [{"step": "Cover refunds", "status": "pending"}]})
        session.after_tool("bash", {"command": "pytest -q"}, "1 failed", failed=True)
    for text in (report(project).text("work"), cli("status").out):
        assert all(fact in text for fact in ("Round <b>totals</b>", "Cover refunds", "pytest -q"))
    (work,) = cli("status", "--json").json["work"]
    assert (work["live"], work["todos"][0]["text"]) == (False, "Cover refunds")


def test_an_empty_project_and_a_broken_plan(project, cli):
    assert "No agent has been recorded yet" in report(project).text()
    write(project / ".swarm/plan.md", b"- [ ] caf\xe9\n")
    assert "plan.md is not UTF-8" in report(project).text()
    assert "plan.md is not UTF-8" in cli("status").out
    assert cli("report", "--out", ".swarm").code == 2


def test_status_keeps_a_warning_open_until_it_is_fixed(project, cli):
    write(project / ".swarm/plan.md", "- [ ] Paint [red]it[/red] \x1b[2J\n")
    player = Player("claude-code", project)
    player.open()
    player.write("a.py", CARELESS)
    write(project / "a.py", f"{CARELESS}\nLIMIT = 1\n")
    status, screen = cli("status", "--json").json, cli("status").out
    assert [(one["rule"], one["path"]) for one in status["warnings"]] == [("swallowed-error", "a.py")]
    assert [one["host"] for one in status["agents"]] == ["claude-code"]
    assert sum(status["budget"]["by_kind"].values()) == status["budget"]["sent"] > 0
    assert "[red]it[/red]" in screen
    assert "\x1b" not in screen
    write(project / "a.py", CARELESS.replace("pass", "raise"))
    assert cli("status", "--json").json["warnings"] == []


def test_a_long_log_gives_a_bounded_page_and_whole_totals(project):
    Player("claude-code", project).before_shell("git push --force")
    denial = next(record for record in log_of(project) if record["event_type"] == "PreToolUse")
    del denial["annotations"]
    copies = [denial | {"session_id": f"s{number % 5000}"} for number in range(19_999)]
    Chain(project / ".swarm/local").append(copies, 2**30)
    page = report(project)
    assert "20,000 denied" in page.text("nav")
    assert len(page.html) < 1_000_000
