"""What one worktree does reaches the model of a real host in another."""

import html

import pytest
import support
from rig import Rig, shell, write

pytestmark = pytest.mark.real_host


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_overlap_changed_interface_and_the_ask(host, pair, project, tmp_path):
    # Codex takes a worktree's hooks from the main checkout.
    Rig(host, project, tmp_path / "rig").init()
    (_, root), (bob, other) = pair({"tax.py": "def levy(price):\n    return 1\n", "cart.py": "TOTAL = 0\n"})
    support.agent_writes(bob, other / "tax.py", "def levy(price, region):\n    return 1\n")
    support.agent_writes(bob, other / "cart.py", "TOTAL = 1\n")
    edit = write("cart.py", "from tax import levy\n\nTOTAL = levy(3)\n")
    escape = shell(f"echo x > {project}/cart.py")

    run = Rig(host, root, tmp_path / "rig").run(edit, escape)

    told = html.unescape(run.after(edit).text)
    assert "[overlap] cart.py:1-3: coder bob" in told
    assert "[changed-interface] cart.py:3 calls `levy`" in told
    assert "other-checkout" in run.after(escape).text
    assert (project / "cart.py").read_text() == "TOTAL = 0\n"
