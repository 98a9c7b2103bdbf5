"""Globs in settings, read as .gitignore reads them."""

from collections.abc import Callable
from functools import lru_cache


def matches(glob: str, relative_path: str) -> bool:
    """Case is ignored, as the usual file systems of macOS and Windows ignore it."""
    return _matcher(glob.casefold())(relative_path.casefold())


@lru_cache(maxsize=1024)
def _matcher(glob: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines([glob]).match_file
