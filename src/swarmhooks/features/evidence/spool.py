"""How far each destination has got through the log, and starting the process that takes it further."""

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from swarmhooks.core.settings.schema import Config
from swarmhooks.features.evidence.settings import EVIDENCE
from swarmhooks.system import jobs
from swarmhooks.system.files import write_atomically
from swarmhooks.system.locks import locked

_STARTING_SECONDS = 2.0
"""How long a new forwarder gets to take its lock. Shorter than its idle time, so no record is left behind."""


class Cursor(NamedTuple):
    chain: str = ""
    seq: int = 0
    error: str = ""


def destinations(config: Config) -> list[str]:
    urls = {
        "bus": "bus" not in config.disable and config[EVIDENCE].bus.url,
        "otlp": config[EVIDENCE].otlp.url,
    }
    return [name for name, url in urls.items() if url]


class Spool:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        self.lock_path = os.path.join(folder, f"forward-{name}.lock")
        self._cursor_path = folder / f"forward-{name}.json"

    def cursor(self) -> Cursor:
        """Without a readable one everything is sent again, which a receiver must tolerate anyway."""
        try:
            chain, seq, error = json.loads(self._cursor_path.read_bytes())
            return Cursor(str(chain), int(seq), str(error))
        except (OSError, ValueError, TypeError):
            return Cursor()

    def save(self, cursor: Cursor) -> None:
        write_atomically(self._cursor_path, json.dumps(cursor))

    def wake(self, root: Path, env: Mapping[str, str]) -> None:
        """Starts a forwarder unless one is running or starting. The lock file's time marks the start."""
        try:
            with locked(self.lock_path, wait=0) as descriptor:
                status = os.fstat(descriptor)
                if status.st_size and abs(time.time() - status.st_mtime) < _STARTING_SECONDS:
                    return
                os.write(descriptor, b"\n")
        except TimeoutError:
            return
        jobs.start(
            "swarmhooks.features.evidence.forwarder:forward_job", [root, self.folder, self.name], env=env
        )
