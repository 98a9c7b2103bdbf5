"""`swarmhooks service`: the resident process. Hooks start it on demand."""

import typer

from swarmhooks.core.cli import JsonOption, RootOption, find_root, print_json, show
from swarmhooks.service import control

app = typer.Typer(help="Look at or stop the resident process.")


@app.command()
def status(root: RootOption = None, as_json: JsonOption = False) -> None:
    """Say whether the project's resident process is running."""
    processes = control.status(find_root(root))
    if as_json:
        print_json({"running": bool(processes), "pid": None, **(processes[0] if processes else {})})
        return
    for one in processes:
        show(
            f"Running: pid {one['pid']}, version {one['version']}, {one['events']} events in "
            f"{one['uptime_seconds']} s, idle for {one['idle_seconds']} s."
        )
    if not processes:
        show("Not running. The next hook starts it.")


@app.command()
def stop(root: RootOption = None, as_json: JsonOption = False) -> None:
    """Stop it. The next hook starts it again."""
    stopped = [one["pid"] for one in control.stop(find_root(root))]
    if as_json:
        print_json({"stopped": stopped})
    else:
        show(f"Stopped pid {', '.join(map(str, stopped))}." if stopped else "Not running.")
