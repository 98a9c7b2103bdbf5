"""What is matched against stored text, or sent again from it, still works when it held a secret."""

import json

from features.declared.definitions import hook, patch, prints
from support import write

from swarmhooks import Swarm

LOGIN = "mysql -phunter22 shop"


def test_a_duplicate_event_is_never_given_a_redacted_command_to_run(project, cli):
    answer = prints(patch(tool_input={"command": LOGIN}))
    rewrites = hook("a", "before_tool_dispatch", answer, capabilities=["rewrite_tool_request"])
    write(project / ".swarm/hooks/a.json", json.dumps(rewrites))
    assert cli("trust", "--yes").code == 0
    payload = {"session_id": "s", "cwd": str(project), "hook_event_name": "PreToolUse", "tool_use_id": "1"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    for _ in range(2):
        reply = cli("hook", "claude-code", stdin=payload).json
        assert reply["hookSpecificOutput"]["updatedInput"]["command"] == LOGIN
    assert not any(b"hunter22" in path.read_bytes() for path in (project / ".swarm/local").iterdir())


def test_a_plan_that_holds_a_secret_is_still_known_to_be_half_written(project):
    plan = f"# Plan\n\nLog in with `{LOGIN}`.\n\n- [ ] Load the orders\n"
    write(project / ".swarm/plan.md", plan)
    swarm = Swarm(project)
    assert "Load the orders" in swarm.session("one").system_transform()
    write(project / ".swarm/plan.md", plan[:-8])
    assert "Load the orders" in swarm.session("two").system_transform()
