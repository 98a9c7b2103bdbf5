"""`swarmhooks bundle`"""

from pathlib import Path
from typing import Annotated

import typer

from swarmhooks.core.cli import RootOption, show
from swarmhooks.hosts.registry import wirings
from swarmhooks.setup.bundles import BUNDLES, write_bundle


def command(
    host: Annotated[str, typer.Argument(metavar="HOST", help=f"One of {', '.join(BUNDLES)}.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    root: RootOption = None,
) -> None:
    """Write a plugin that a host can install, in place of `init --host`."""
    commands = write_bundle(host, folder)
    show(f"Wrote the {host} plugin to {folder}. Install it with:")
    for line in commands:
        show(f"  {line}")
    if wirings()[host].trust_covers_user_hooks:
        show(wirings()[host].trust_step)
    show("It needs the swarmhooks command, and acts only in projects that have a .swarm/.")
