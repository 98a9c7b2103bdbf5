"""Starts one of our own modules as a process that outlives the hook and holds none of its pipes."""

import os
import sys
from collections.abc import Mapping


def start_detached(
    module: str, *arguments: str | os.PathLike[str], env: Mapping[str, str] | None = None
) -> None:
    import subprocess
    import threading

    process = subprocess.Popen(
        # -P keeps a repository's own files from being imported in place of ours.
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        env=env,
        start_new_session=True,
    )
    # A long-lived parent would otherwise collect zombies.
    threading.Thread(target=process.wait, daemon=True).start()


def lower_priority(steps: int) -> None:
    """For the detached process to call, so that hooks and the user's work come first."""
    if sys.platform != "win32":
        os.nice(steps)
