"""swarmhooks approve: the user's consent to a call, where the host could not ask for it."""

import os
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_project, show
from swarmhooks.features.evidence.approvals import record_approval
from swarmhooks.features.guard.approvals import Approvals, Request


def command(
    request_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The id the agent gave you. Without one, list them.")
    ] = None,
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let one call that waits for your consent through, once."""
    project = require_project(root)
    approvals = Approvals(project.root, os.environ)
    if request_id is None:
        waiting = approvals.waiting()
        if as_json:
            print_json([_fields(request) for request in waiting])
        else:
            show("\n".join(map(_described, waiting)) or "No call waits for approval.")
        return
    request = approvals.approve(request_id)
    call = {"call": request.call, "cwd": request.cwd, "rule": request.rule}
    record_approval(project, os.environ, request.session_id, request.id, call)
    if as_json:
        print_json(_fields(request))
    else:
        show(f"{_described(request)}\nApproved for one run. Tell the agent to repeat the call.")


def _fields(request: Request) -> dict[str, str]:
    return {"id": request.id, "rule": request.rule, "cwd": request.cwd, "call": request.call}


def _described(request: Request) -> str:
    call = "\n".join(f"    {line}" for line in request.call.splitlines())
    return f"{request.id}  {request.rule}  in {request.cwd}\n{call}"
