"""What `doctor` says of a team's server."""

import time
from collections.abc import Iterator, Mapping

from swarmhooks.core.project import Project
from swarmhooks.core.team.remote import RemoteStore
from swarmhooks.core.team.store import Unreachable
from swarmhooks.setup.finding import Finding


def server(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    project.teams.use(env, project.config(env))
    if not isinstance(team := project.team, RemoteStore):
        return
    began = time.monotonic()
    try:
        team.refresh(strict=True)
    except Unreachable as error:
        waiting = f"No claim is granted until it answers. Changes that wait to be sent: {team.backlog}."
        yield Finding("team", "broken", f"Team: {error}", waiting)
        return
    took, where = 1000 * (time.monotonic() - began), team.remote.address.partition("?")[0]
    yield Finding("team", "ok", f"Team: {team.link.team} on {where}, which answered in {took:.0f} ms")
