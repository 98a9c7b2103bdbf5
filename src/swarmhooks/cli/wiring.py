"""What `init` and `uninstall` share."""

from collections.abc import Callable, Iterable
from typing import Annotated

import typer

from swarmhooks.errors import SwarmError
from swarmhooks.setup.site import Site

UserOption = Annotated[bool, typer.Option("--user", help="The hosts' config for all your projects.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the diff and change nothing.")]


def for_each_site(sites: Iterable[Site], action: Callable[[Site], None]) -> None:
    """One host's broken file does not hold up the others. It is reported at the end."""
    problems = []
    for site in sites:
        try:
            action(site)
        except (SwarmError, OSError) as error:
            problems.append(str(error))
    if problems:
        raise SwarmError("; ".join(problems))
