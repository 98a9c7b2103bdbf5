"""The one change that we ever make to a plan: a tick in a box."""

import codecs
from collections.abc import Sequence
from pathlib import Path

from swarmhooks.errors import SwarmError
from swarmhooks.plan.model import BoxPlace
from swarmhooks.system.files import write_atomically


def tick(path: Path, boxes: Sequence[BoxPlace]) -> None:
    """Every other byte stays: line ends, a BOM, a missing last newline."""
    content = path.read_bytes()
    body = content.removeprefix(codecs.BOM_UTF8)
    lines = body.splitlines(keepends=True)
    for box in sorted(boxes, reverse=True):
        line = b"".join(lines[box.line - 1 : box.line]).decode(errors="surrogateescape")
        before, after = line[: box.start], line[box.end :]
        if not (before.endswith("[") and after.startswith("]")):
            raise SwarmError(f"{box.path}:{box.line} changed while it was being ticked; try again")
        lines[box.line - 1] = f"{before}x{after}".encode(errors="surrogateescape")
    write_atomically(path, content[: len(content) - len(body)] + b"".join(lines), durable=True)
