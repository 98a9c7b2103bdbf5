import subprocess

import pytest
from features.declared.manual import BLOCKS, write_first_hook
from rig import HOSTS, Rig, shell
from support import write

from swarmhooks import Swarm


def test_the_examples(project, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(project)
    assert {language for name, language, _ in BLOCKS if not name} == {"console", "python", "yaml"}
    for name, language, text in BLOCKS:
        if name:
            write(project / name, text)
        elif language == "python":
            exec(text, {})
        elif language == "yaml":
            # No example is for this event, so it is loaded and not run.
            words = "run", "SubagentStop", "--json", "--hooks", write(tmp_path / "a.yaml", text)
            tried = cli(*words, stdin={}, env={"SWARMHOOKS_TOKEN": "t"}).json
            assert (tried["problems"], tried["ran"]) == ([], [])
        else:
            for step in f"\n{text}".split("\n$ ")[1:]:
                command, *shown = step.splitlines()
                done = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
                assert not shown or done.stdout.splitlines() == shown


@pytest.mark.real_host
@pytest.mark.parametrize("host", HOSTS)
def test_the_first_hook_blocks_a_call_in_a_real_host(host, project, tmp_path, cli):
    write_first_hook(project)
    rig = Rig(host, project, tmp_path / "rig").init()
    assert cli("trust", "--yes", env={"HOME": str(rig.home)}).code == 0

    run = rig.run(blocked := shell("touch published"), shell("touch built"))

    assert "no-publish: Releases go out from CI." in run.after(blocked).text
    assert not (project / "published").exists()
    assert (project / "built").exists()


def test_the_first_hook_blocks_a_call_in_a_framework(project, trust):
    pydantic_ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from swarmhooks.frameworks.pydantic_ai import SwarmCapability

    write_first_hook(project)
    trust()
    script = [ToolCallPart("bash", {"command": command}) for command in ("make publish", "make build")]
    script.append(TextPart("Done."))
    requests, ran = [], []

    def model(messages, info):
        requests.append(str(messages))
        return ModelResponse([script.pop(0)])

    def bash(command: str) -> str:
        ran.append(command)
        return "ok"

    capabilities = [SwarmCapability(Swarm(project))]
    pydantic_ai.Agent(FunctionModel(model), tools=[bash], capabilities=capabilities).run_sync("Release it.")

    assert ran == ["make build"]
    assert "no-publish: Releases go out from CI." in requests[1]
