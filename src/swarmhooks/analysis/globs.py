"""Globs in settings, read as .gitignore reads them."""

import re
from collections.abc import Callable
from functools import lru_cache

from swarmhooks.errors import SwarmError


def matches(glob: str, relative_path: str) -> bool:
    """Case is ignored, as the usual file systems of macOS and Windows ignore it."""
    return _matcher(glob.casefold())(relative_path.casefold())


@lru_cache(maxsize=1024)
def _matcher(glob: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([glob]).match_file
    except (ValueError, re.error) as error:
        raise SwarmError(f"the glob {glob} in config.toml is not valid: {error}") from None
