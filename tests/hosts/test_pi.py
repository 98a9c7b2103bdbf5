"""What Pi's extension does at a terminal, which the real runs lack, against a stand-in for Pi."""

import json
import shutil
import subprocess

import pytest
from hosts.player import records
from support import write

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

STAND_IN = """
const [events, ...files] = process.argv.slice(1), handlers = [], results = [], asked = []
for (const file of files) (await import(file)).default({ on: (name, run) => handlers.push([name, run]) })
for (const { answer, ...event } of JSON.parse(events)) {
  const ctx = {
    cwd: process.cwd(),
    hasUI: true,
    ui: { confirm: async (title, text) => (asked.push(text), answer), notify() {} },
    sessionManager: { getSessionId: () => "s", getBranch: () => [] },
    getContextUsage() {},
  }
  const replies = []
  for (const [name, run] of handlers) if (name === event.type) replies.push(await run(event, ctx))
  results.push(replies.filter(Boolean))
}
console.log(JSON.stringify({ results, asked }))
"""


def touch(call_id, answer):
    call = {"toolName": "bash", "toolCallId": call_id, "input": {"command": "touch a"}}
    return {"type": "tool_call", **call, "answer": answer}


def test_the_user_is_asked_once_though_two_copies_are_loaded(project, plan, cli, tmp_path):
    write(project / ".swarm/config.toml", '[[guard.commands]]\nprefix = "touch"\ndecision = "ask"\n')
    cli("init", "--host", "pi")
    copies = [shutil.copy(project / ".pi/extensions/swarmhooks.js", tmp_path / f"{n}.mjs") for n in "ab"]
    events = [
        {"type": "session_start", "reason": "startup"},
        {"type": "context", "messages": []},
        touch("agreed", True),
        touch("declined", False),
        {"type": "session_shutdown", "reason": "quit"},
    ]
    command = ["node", "--input-type=module", "-e", STAND_IN, json.dumps(events), *copies]

    done = json.loads(subprocess.run(command, cwd=project, capture_output=True, check=True).stdout)

    _, (request,), agreed, (declined,), _ = done["results"]
    assert "Parse invoices" in request["messages"][0]["content"]
    assert ["protected-command" in question for question in done["asked"]] == [True, True]
    assert (agreed, declined["block"]) == ([], True)
    assert len(records(project, "SessionStart")) == 1
