"""Our own commands that are the user's to run."""

import re

from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import Command
from swarmhooks.calls.site import Site

_PROGRAM = re.compile(r"swarmhooks(?:[@=.\[].*)?")


def approves(command: Command, site: Site) -> bool:
    return _subcommand(command) in ("approve", "trust")


def uninstalls(command: Command, site: Site) -> bool:
    return _subcommand(command) == "uninstall"


def _subcommand(command: Command) -> str | None:
    if not _PROGRAM.fullmatch(command.program) or "--help" in command.args:
        return None
    return next(iter(Options(command.args, "--root").operands), None)
