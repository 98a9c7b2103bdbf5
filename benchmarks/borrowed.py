"""A scratch clone of a repository under test."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def borrowed(repository: Path) -> Iterator[Path]:
    """Shares the objects and checks nothing out. swarmhooks does not read a bare repository itself."""
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "clone").resolve()
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repository, clone], check=True)
        yield clone
