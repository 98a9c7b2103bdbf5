"""`swarmhooks hook`. This gives it its help text; a real call goes straight to the thin client."""

from typing import Annotated

import typer

from swarmhooks.core.cli import RootOption
from swarmhooks.hosts.registry import HOSTS
from swarmhooks.service import client


def command(
    host: Annotated[str, typer.Argument(help=f"One of {', '.join(HOSTS)}.")],
    event: Annotated[str, typer.Argument(help="For payloads that name no event.")] = "",
    root: RootOption = None,
) -> None:
    """Answer one host event: payload on stdin, reply on stdout."""
    client.main([host, event, *(["--root", str(root)] if root else [])])
