"""A planned change to one of the user's files, which can be shown or made."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path

from swarmhooks.errors import SwarmError
from swarmhooks.system.files import decode, write_atomically

MAX_HOST_CONFIG_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Change:
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    @property
    def needed(self) -> bool:
        return self.before != self.after

    def diff(self, name: str) -> str:
        lines = difflib.unified_diff(
            (self.before or "").splitlines(),
            (self.after or "").splitlines(),
            "/dev/null" if self.before is None else name,
            "/dev/null" if self.after is None else name,
            lineterm="",
        )
        return "\n".join(lines)

    def apply(self) -> None:
        if not self.needed:
            return
        if self.after is None:
            self.path.unlink()
        else:
            # Settings are often links into a dotfiles repository, and must stay links.
            write_atomically(Path(os.path.realpath(self.path)), self.after, durable=True)


def read_exactly(path: Path, name: str) -> str | None:
    """The text with its BOM and line ends, or None if there is no such file."""
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > MAX_HOST_CONFIG_BYTES:
        raise SwarmError(f"{name} is not a regular file of at most {MAX_HOST_CONFIG_BYTES // 1024:,} KiB")
    content = path.read_bytes()
    decode(content, name)
    return content.decode()
