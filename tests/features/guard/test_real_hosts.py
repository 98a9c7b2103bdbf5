import json

import pytest
import support
from rig import Rig, prompt, say, subagent, write

pytestmark = pytest.mark.real_host


@pytest.mark.parametrize("policy", ["gate", "warn"])
def test_gate_blocks_a_same_model_reviewer_in_opencode(project, configure, tmp_path, policy):
    """Nothing names a model here: both subagents inherit the session's, and the hooks see it."""
    configure(f'adversarial.policy = "{policy}"')
    agents = {name: {"mode": "subagent", "description": name} for name in ("coder", "reviewer")}
    support.write(project / "opencode.json", json.dumps({"agent": agents}))
    review = write("review.txt", "approved\n")
    rig = Rig("opencode", project, tmp_path / "rig").init()
    run = rig.run(subagent(write("a.txt", "a\n"), agent="coder"), subagent(review, agent="reviewer"), say())
    assert (project / "a.txt").exists()
    assert (project / "review.txt").exists() == (policy == "warn")
    assert run.containing("same-model: the coder and the reviewer")


def test_gate_blocks_a_reviewers_tools_in_opencode(project, configure, tmp_path):
    configure('adversarial.policy = "gate"\nmodels.coder = "elsewhere/fake-model-20260101"')
    rig = Rig("opencode", project, tmp_path / "rig", env={"SWARMHOOKS_ROLE": "reviewer"})
    review = write("review.txt", "approved\n")
    run = rig.init().run(review, say())
    assert not (project / "review.txt").exists()
    assert "requires an independent review" in run.after(review).text


@pytest.mark.parametrize("host", ["claude-code", "opencode"])
def test_ruff_findings_reach_the_model_after_trust(project, configure, tmp_path, host):
    configure(
        f'[[lint]]\nglob = "*.py"\ncommand = ["{support.BIN / "ruff"}", "check", "--no-cache", "{{file}}"]'
    )
    rig = Rig(host, project, tmp_path / "rig").init()
    assert not rig.run(write("a.py", "import os\n"), say()).containing("F401")
    rig.command("swarmhooks", "trust", "--yes")
    edit = write("b.py", "import os\n")
    assert "F401" in rig.run(edit, say()).after(edit).text


def test_a_bundled_delegation_among_opencodes_messages(project, tmp_path):
    rig = Rig("opencode", project, tmp_path / "rig").init()
    run = rig.run(prompt("coder\nTASK: add login\nTASK: add logout"), say())
    assert run.containing("delegation-batch")
