"""A full and a read-only disk, both real: each test runs this file in a private mount namespace."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from faults.team import LESSON, MODES, HookAgent, learn, make_project, rides_out

UNSHARE = ["unshare", "--user", "--map-current-user", "--keep-caps", "--mount"]


@contextmanager
def full(root):
    learnt = root / ".swarm/context.md"
    filler = root.parent / "filler"
    with filler.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))
    with learnt.open("a") as file:  # It fits in the block that the file already has.
        file.write(f"- {LESSON}\n")
    yield
    filler.unlink()


@contextmanager
def read_only(root):
    # The notes come from a mount of their own, so that a lesson can turn up during the fault.
    notes = shutil.copy(root / ".swarm/context.md", root.parent)
    subprocess.run(["mount", "--bind", "-o", "ro", root / ".swarm", root / ".swarm"], check=True)
    subprocess.run(["mount", "--bind", notes, root / ".swarm/context.md"], check=True)
    # State that has moved to the home folder must see the notes first, or the lesson is nobody's.
    HookAgent(root, "agent-0").prompt()
    learn(root)
    yield
    subprocess.run(["umount", "--lazy", root / ".swarm"], check=True)
    learn(root)


FAULTS = {"full": (full, "No space left|disk is full"), "read-only": (read_only, "Read-only")}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("fault", FAULTS)
def test_agents_ride_out_a_disk_that_is(fault, mode, tmp_path):
    mount = ["mount", "-t", "tmpfs", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, *mount], capture_output=True).returncode:
        pytest.skip("needs a private mount namespace")
    command = [*UNSHARE, sys.executable, "-m", "faults.test_disk", fault, mode, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def _inside_the_namespace(fault, mode, disk):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
    os.environ["HOME"] = f"{disk}/home"  # On the same disk, as on most machines.
    rides_out(make_project(Path(disk, "project")), mode, *FAULTS[fault])


if __name__ == "__main__":
    _inside_the_namespace(*sys.argv[1:])
