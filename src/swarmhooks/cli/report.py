"""`swarmhooks report`: what agents were told, what was stopped and who approved it, as one HTML page."""

import os
from pathlib import Path
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_project, show
from swarmhooks.errors import SwarmError
from swarmhooks.system.files import write_atomically
from swarmhooks.text.display import one_line

OutOption = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="Default: .swarm/local/report.html.")
]


def command(out: OutOption = None, root: RootOption = None, as_json: JsonOption = False) -> None:
    """Write one self-contained HTML page of what happened."""
    from swarmhooks.report.overview import Overview
    from swarmhooks.report.page import render_page

    project = require_project(root)
    path = (out or project.local / "report.html").absolute()
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise SwarmError(f"{path} is not a regular file; give --out the name of one")
    if not path.parent.is_dir():
        raise SwarmError(f"{path.parent} is not a folder")
    overview = Overview(project, os.environ)
    page = render_page(overview)
    # It quotes the log, which only its owner may read.
    path.touch(mode=0o600)
    write_atomically(path, page)
    for problem in overview.problems:
        show(f"swarmhooks: {one_line(problem)}", error=True)
    print_json({"path": str(path)}) if as_json else show(str(path))
