import html
import shlex

import pytest
from rig import Rig, shell
from support import swarmhooks, write

BUNDLED = ["claude-code", "codex", "copilot", "gemini"]


def test_a_bundle_can_be_written_again_but_not_over_anything_else(run, tmp_path, tree):
    folder = tmp_path / "plugin"
    assert run("bundle", "claude-code", folder).code == 0
    written = tree(folder)
    assert run("bundle", "claude-code", folder).code == 0
    assert run("bundle", "gemini", folder).code == 2
    assert run("bundle", "opencode", tmp_path / "other").code == 2
    assert tree(folder) == written


@pytest.mark.real_host
@pytest.mark.parametrize("host", BUNDLED)
def test_installed_as_it_says_the_bundle_briefs_the_model(host, project, tmp_path):
    write(project / ".swarm/plan.md", "- [ ] Add the basket\n- [ ] Apply vouchers\n")
    rig = Rig(host, project, tmp_path / "rig")
    advice = swarmhooks("bundle", host, tmp_path / "my plugin").out
    for line in advice.splitlines():
        if line.startswith("  "):
            rig.command(*shlex.split(line), *["--consent"] * (host == "gemini"))

    run = rig.run(shell("echo hello"))
    assert "Add the basket" in html.unescape(run.main[0].text)
    assert "hook timeout" not in run.output
    assert swarmhooks("doctor", cwd=project).code == 0
