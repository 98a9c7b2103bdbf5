"""The lesson store's lock, which opencode-swarm takes too."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from swarmhooks.errors import SwarmError
from swarmhooks.system.locks import locked_directory


class StoreBusy(SwarmError):
    """Another writer held the lock for longer than the caller would wait."""


@contextmanager
def locked(folder: Path, scratch: Path, wait: float) -> Iterator[None]:
    lock = Path(f"{folder.resolve()}.lock")
    busy = f"another program holds {lock.name}, so lessons were not stored; try again"
    scratch.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(locked_directory(str(lock), str(scratch / "knowledge"), wait))
        except TimeoutError:
            raise StoreBusy(busy) from None
        yield
