"""Drives a real host program against a scripted model, offline, and records what the model is sent.

bad = write("shapes.py", FIVE_CLASSES)
run = Rig("codex", project, tmp_path / "rig").init().run(bad, compact())
assert "too-many-classes" in run.after(bad).text
"""

from rig.programs import ALL_HOSTS, HOSTS, installed
from rig.results import Request, Run
from rig.runner import Rig
from rig.script import call, compact, edit, fail, parallel, patch, prompt, read, say, shell, subagent, write

__all__ = [
    "ALL_HOSTS",
    "HOSTS",
    "Request",
    "Rig",
    "Run",
    "call",
    "compact",
    "edit",
    "fail",
    "installed",
    "parallel",
    "patch",
    "prompt",
    "read",
    "say",
    "shell",
    "subagent",
    "write",
]
