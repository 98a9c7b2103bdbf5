"""Runs one of our functions in a process that outlives the hook and holds none of its pipes."""

import json
import os
import sys
import threading
from collections.abc import Mapping
from importlib import import_module


def start(name: str, args: list[object], *, nice: int = 0, env: Mapping[str, str] | None = None) -> None:
    """`name` is `module:function`. The arguments travel as JSON, so a path arrives as text."""
    from swarmhooks.system.processes import detach

    # -P keeps a repository's own files from being imported in place of ours.
    argv = [sys.executable, "-P", "-m", __name__, name, str(nice), json.dumps(args, default=os.fspath)]
    process = detach(argv, env)
    # A long-lived parent would otherwise collect zombies.
    threading.Thread(target=process.wait, daemon=True).start()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(int(sys.argv[2]))
    module, _, function = sys.argv[1].partition(":")
    getattr(import_module(module), function)(*json.loads(sys.argv[3]))
