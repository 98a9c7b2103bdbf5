"""Globs in settings, read as .gitignore reads them, and with `{a,b}` for alternatives."""

import re
from collections.abc import Callable
from functools import lru_cache

from swarmhooks.errors import SwarmError

MAX_ALTERNATIVES = 100
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")


def matches(glob: str, relative_path: str) -> bool:
    """Case is ignored, as the usual file systems of macOS and Windows ignore it."""
    folded = glob.casefold()
    return matcher(alternatives(folded), folded)(relative_path.casefold())


@lru_cache(maxsize=1024)
def alternatives(glob: str) -> tuple[str, ...]:
    done: list[str] = []
    pending = [glob]
    while pending:
        one = pending.pop()
        if braces := _BRACES.search(one):
            pending += (one[: braces.start()] + part + one[braces.end() :] for part in braces[1].split(","))
        else:
            done.append(one)
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            raise SwarmError(f"the glob {glob} in config.toml has more than {MAX_ALTERNATIVES} alternatives")
    return tuple(done)


@lru_cache(maxsize=1024)
def matcher(patterns: tuple[str, ...], glob: str) -> Callable[[str], bool]:
    """`patterns` are the lines of a .gitignore. An error quotes `glob`."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise SwarmError(f"the glob {glob} in config.toml is not valid: {error}") from None
