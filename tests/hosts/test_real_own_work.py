"""In each real host, with no plan, an agent's own work is in its brief after a compaction."""

import html
import re

import pytest
import support
from rig import ALL_HOSTS, Rig, call, compact, prompt, shell, write

pytestmark = pytest.mark.real_host

REQUEST = "Rewrite the billing rounding, and leave the public API alone."
TODO = "Cover refunds"
TO_DO_CALLS = {
    "opencode": ("todowrite", {"todos": [{"content": TODO, "status": "pending", "priority": "high"}]}),
    "claude-code": ("TaskCreate", {"subject": TODO, "description": "With tests"}),
    "codex": ("update_plan", {"plan": [{"step": TODO, "status": "pending"}]}),
    "copilot": (
        "sql",
        {"description": "Plan", "query": f"INSERT INTO todos (id, title) VALUES ('a', '{TODO}')"},
    ),
    "gemini": ("write_todos", {"todos": [{"description": TODO, "status": "pending"}]}),
    "qwen": ("todo_write", {"todos": [{"id": "1", "content": TODO, "status": "pending"}]}),
}
TO_DO_CALLS["kilo"] = TO_DO_CALLS["opencode"]
TO_DO_FLAGS = {"codex": ["-c", "tools.update_plan.enabled=true"]}
FAILING_TEST = """\
import unittest


class Totals(unittest.TestCase):
    def test_total(self):
        self.assertEqual(101, 100)
"""


@pytest.mark.parametrize("host", ALL_HOSTS)
def test_request_to_dos_edit_and_failing_check_outlive_a_compaction(host, project, tmp_path):
    support.write(project / "test_totals.py", FAILING_TEST)
    support.commit(project)
    rig = Rig(host, project, tmp_path / "rig", env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}).init()
    to_dos = [] if host == "pi" else [call(*TO_DO_CALLS[host])]  # Pi has no such tool.

    run = rig.run(
        prompt(REQUEST),
        *to_dos,
        write("billing.py", "CENTS = 100\n"),
        shell("python3 -B -m unittest 2>&1 | tail -20"),
        compact(),
        last := shell("echo last"),
        arguments=TO_DO_FLAGS.get(host, ()),
    )

    # Copilot compacts in the background, and only its next tool result can carry the brief.
    # Qwen does not wait for the brief, which its summariser is given.
    request = run.after(last) if host in ("copilot", "qwen") else run.after_compaction[0]
    brief = re.findall(r"(?s)\[swarmhooks brief\].*?\[/swarmhooks\]", html.unescape(request.text))[-1]
    facts = (
        REQUEST,
        *(f"[pending] {TODO}" for _ in to_dos),
        "edited: billing.py",
        "Failing when last run: ",
        "101 != 100",
    )
    assert [fact for fact in facts if fact not in brief] == [], brief
    assert host != "qwen" or all(fact in html.unescape(run.compactions[0].text) for fact in facts)
    assert not (project / ".swarm/local/errors.log").exists()
