import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import write

HERE = Path(__file__).parent
PLAN = "# Shop\n\n## Phase 1: Cart\n- [ ] 1.1: Add the basket\n- [ ] 1.2: Apply vouchers\n- [ ] 1.3: Pay\n"
MODEL = {"providerID": "fake", "modelID": "big"}


class StandIn:
    """The installed plugin under Node, called the way OpenCode calls it."""

    def __init__(self, project, agents=(), env=None, also=(), cwd=None):
        plugins = [project / ".opencode/plugins/swarmhooks.js", *also]
        self.process = subprocess.Popen(
            [shutil.which("node"), HERE / "stand_in.mjs", *plugins],
            cwd=cwd or project,
            env=os.environ | {"AGENTS": json.dumps(agents)} | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.toasts = []

    def call(self, hook, input, output=None):
        line = json.dumps({"hook": hook, "input": input, "output": output})
        print(line, file=self.process.stdin, flush=True)
        result = SimpleNamespace(**json.loads(self.process.stdout.readline()))
        self.toasts += result.toasts
        return result

    def event(self, type, **properties):
        return self.call("event", {"event": {"type": type, "properties": properties}})

    def prompt(self, text="Go on.", session="main", agent="build", model=MODEL):
        message = {"id": "msg_01", "sessionID": session, "role": "user", "agent": agent, "model": model}
        parts = [{"id": "prt_01", "type": "text", "text": text}]
        return self.call("chat.message", {"sessionID": session}, {"message": message, "parts": parts}).output

    def system(self, session="main", text="You are OpenCode.", model=MODEL):
        given = {"sessionID": session, "model": {**model, "limit": {"context": 100_000}}}
        return self.call("experimental.chat.system.transform", given, {"system": [text]}).output["system"]

    def messages(self, *messages):
        result = self.call("experimental.chat.messages.transform", {}, {"messages": messages})
        return result.output["messages"]

    def before(self, tool, args, call="call_1"):
        return self.call(
            "tool.execute.before", {"tool": tool, "sessionID": "main", "callID": call}, {"args": args}
        )

    def after(self, tool, args, output, call="call_1"):
        given = {"tool": tool, "sessionID": "main", "callID": call, "args": args}
        return self.call("tool.execute.after", given, output).output

    def close(self):
        """Returns what the plugin wrote to stderr."""
        return self.process.communicate(timeout=30)[1] if self.process.returncode is None else ""


@pytest.fixture
def plan(project):
    return write(project / ".swarm/plan.md", PLAN)


@pytest.fixture
def start(project, plan, cli):
    if not shutil.which("node"):
        pytest.skip("needs Node")
    assert cli("init", "--host", "opencode").code == 0
    started = []

    def start(folder=project, **options):
        started.append(StandIn(folder, **options))
        return started[-1]

    yield start
    for host in started:
        host.close()


@pytest.fixture
def host(start):
    """A session that has had its first prompt and its brief."""
    host = start()
    host.prompt()
    assert "Add the basket" in host.system()[0]
    return host
