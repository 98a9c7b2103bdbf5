"""The user's consent to single calls, kept in their own folder where no repository can forge it."""

from __future__ import annotations

import hashlib
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from swarmhooks.errors import SwarmError
from swarmhooks.events import ToolCall
from swarmhooks.system.files import write_atomically
from swarmhooks.system.folders import project_state_dir

VALID_SECONDS = 24 * 3600
MAX_REQUESTS = 100
_ID_CHARS = 10


@dataclass(frozen=True)
class Request:
    digest: str
    call: str
    """As the user is shown it."""
    cwd: str
    rule: str
    session_id: str

    @property
    def id(self) -> str:
        return self.digest[:_ID_CHARS]


def digest_of(call: ToolCall) -> str:
    """Of a shell call only the command counts, since a model rewords the description when it retries."""
    what = [call.name, call.arguments] if call.command is None else [call.shell, call.command]
    return hashlib.sha256(json.dumps([call.cwd, what], sort_keys=True, default=str).encode()).hexdigest()


class Approvals:
    """A request is a file. Approving renames it and using it deletes it, so each happens only once."""

    def __init__(self, root: Path, env: Mapping[str, str]) -> None:
        self._folder = project_state_dir(env, root) / "approvals"

    def ask(self, request: Request) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(self._folder / f"{request.digest}.asked", json.dumps(asdict(request)))
        for rank, (age, path) in enumerate(self._by_age("*.a*")):
            if age > VALID_SECONDS or rank >= MAX_REQUESTS:
                path.unlink(missing_ok=True)

    def waiting(self) -> list[Request]:
        """Newest first."""
        requests = []
        for age, path in self._by_age("*.asked"):
            with suppress(OSError, ValueError, TypeError):
                requests += [Request(**json.loads(path.read_bytes()))] if age <= VALID_SECONDS else []
        return requests

    def approve(self, request_id: str) -> Request:
        wanted = re.sub(r"\W", "", request_id.lower())
        found = [request for request in self.waiting() if request.id == wanted]
        if len(found) != 1:
            raise SwarmError(
                f"no call waits under the id {request_id}; `swarmhooks approve` lists those that do"
            )
        asked = self._folder / f"{found[0].digest}.asked"
        asked.replace(asked.with_suffix(".approved")).touch()
        return found[0]

    def use(self, digest: str) -> bool:
        """Whether the call was approved. True for one caller, however many race."""
        path = self._folder / f"{digest}.approved"
        try:
            age = time.time() - path.stat().st_mtime
            path.unlink()
        except FileNotFoundError:
            return False
        return age <= VALID_SECONDS

    def _by_age(self, pattern: str) -> list[tuple[float, Path]]:
        ages = []
        for path in self._folder.glob(pattern):
            with suppress(FileNotFoundError):
                ages.append((time.time() - path.stat().st_mtime, path))
        return sorted(ages)
