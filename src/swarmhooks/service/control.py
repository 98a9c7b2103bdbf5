"""Asks a repository's resident processes how they are, or to stop."""

import glob
import os
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from swarmhooks.service import wire
from swarmhooks.service.launcher import abandon

_EXIT_SECONDS = 5
_PATIENCE = 20


def status(root: Path) -> list[dict[str, Any]]:
    """One entry for each install that serves any worktree of the project, so usually one or none."""
    return _ask_all(root, "status")


def stop(root: Path) -> list[dict[str, Any]]:
    """Returns once the processes have finished the events they were serving."""
    stopped = _ask_all(root, "stop")
    deadline = time.monotonic() + _EXIT_SECONDS
    while time.monotonic() < deadline and any(_is_running(entry["pid"]) for entry in stopped):
        time.sleep(0.01)
    return stopped


def _ask_all(root: Path, question: str) -> list[dict[str, Any]]:
    answers = []
    prefix = f"{wire.runtime_dir()}/{wire.project_prefix(os.path.realpath(root))}"
    for path in glob.glob(f"{glob.escape(prefix)}*.sock"):
        try:
            with closing(wire.connect(path)) as connection:
                wire.send(connection, (question,))
                answers.append(wire.receive(connection, _PATIENCE))
        except TimeoutError:
            abandon(path)
        except OSError:
            continue
    return answers


def _is_running(pid: int) -> bool:
    if sys.platform == "win32":
        from swarmhooks.service.pipes import is_running

        return is_running(pid)
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    with suppress(OSError):
        # In a container, nobody may ever reap it.
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return True
