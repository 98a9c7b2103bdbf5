"""A host is one module and one name in the registry."""

import json
import shutil
import subprocess
import sys

from support import REPOSITORY, write

from swarmhooks.hosts.registry import all_capabilities

NEW_HOST = """
from swarmhooks.events import Channel
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Capabilities
from swarmhooks.hosts.wiring import Bundle, Wiring

CAPABILITIES = Capabilities(
    "quince", "Quince", "1", protocol.routes(Channel()), "", project_variable="QUINCE_PROJECT_DIR",
    tools={"shell": "spell"}, guarded=".quince/hooks.json",
)
WIRING = Wiring("quince", ".quince", "hooks.json", (".quince",), bundle=Bundle("q.json", "hooks.json", ()))
event_name, deny = protocol.event_name, protocol.deny

def answer(call, run):
    event = protocol.read_event(call, "quince")
    outcome = run(event)
    return protocol.reply(protocol.reply_body(call.name, event.kind, outcome), outcome)
"""


def test_one_file_and_one_name_add_a_host(project, tmp_path, monkeypatch):
    source = shutil.copytree(REPOSITORY / "src", tmp_path / "copy/src")
    shutil.copytree(REPOSITORY / "prompts", tmp_path / "copy/prompts")
    write(source / "swarmhooks/hosts/quince.py", NEW_HOST)
    registry = source / "swarmhooks/hosts/registry.py"
    write(registry, registry.read_text().replace("HOSTS = (", 'HOSTS = ("quince", '))
    monkeypatch.setenv("PYTHONPATH", str(source))
    monkeypatch.setenv("QUINCE_PROJECT_DIR", str(project))

    def run(*args, cwd=project, stdin=""):
        command = [sys.executable, "-m", "swarmhooks", *args]
        return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True).stdout

    assert "wired in .quince/hooks.json" in run("init", "--host", "quince")
    assert "Wrote the quince plugin" in run("bundle", "quince", str(tmp_path / "bundle"))
    assert "config-edit" in run("guard", "echo > .quince/hooks.json")
    call = {"session_id": "s", "tool_name": "spell", "tool_input": {"command": "git push -f"}}
    assert "force-push" in run("hook", "quince", "PreToolUse", cwd=tmp_path, stdin=json.dumps(call))
    run("uninstall")
    assert not (project / ".quince").exists()


def test_the_thin_client_can_find_each_hosts_project():
    variables = [host.project_variable for host in all_capabilities() if host.project_variable]
    assert {variable.partition("_")[2] for variable in variables} == {"PROJECT_DIR"}
