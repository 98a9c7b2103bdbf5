"""A pipe on Windows has a legacy code page, which lacks most characters."""

import pytest
from support import write


@pytest.mark.parametrize("command", ["init --host codex", "plan", "doctor", "status", "context"])
def test_no_command_crashes_on_a_character(command, repo, run):
    write(repo / ".swarm/plan.md", "- [ ] Move orders → archive 🧺\n")
    result = run(*command.split(), env={"PYTHONIOENCODING": "cp1252"})
    assert "Traceback" not in result.err
    assert "Move orders" in result.out
