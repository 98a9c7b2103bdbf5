"""Whether the database is one that anybody keeps."""

from __future__ import annotations

from swarmhooks.calls.destructive.databases import EMBEDDED
from swarmhooks.calls.destructive.forms import Match
from swarmhooks.calls.destructive.removal import is_temporary
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import is_known, joined
from swarmhooks.features.guard.finding import Loss
from swarmhooks.features.guard.stakes.look import Look

_VALUED = "-cmd -c -s -init -separator -newline -nullvalue -vfs -f"


def dropped(match: Match, look: Look) -> Loss | None:
    command = match.command
    if command.program in EMBEDDED.split():
        # Their options are whole words after one dash.
        args = [word for word in command.args if not word.startswith("-") or word in _VALUED.split()]
        name = next(iter(Options(args, _VALUED).operands), "")
        path = joined(command.cwd, name)
        if not name or ":memory:" in name or "mode=memory" in name or "-readonly" in command.args:
            return None
        is_here = is_known(path) and not command.in_container
        if is_here and (is_temporary(path, look.site) or look.is_own_work(path, match)):
            return None
    return Loss("statement", 1, (match.detail,)) if match.detail else Loss()
