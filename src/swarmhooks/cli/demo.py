"""`swarmhooks demo`: a scripted agent on a scratch copy of the example, through the real pipeline."""

import os
import shutil
import tempfile
import textwrap
from pathlib import Path

import typer

from swarmhooks.api import Session, Swarm
from swarmhooks.core.cli import RootOption, show
from swarmhooks.events import Outcome
from swarmhooks.resources import EXAMPLE

_SLOPPY = """\
def search(connection, query):
    try:
        return connection.execute(RANKED, (query,)).fetchall()
    except Exception:
        pass
"""
_REQUEST = "Let cooks scale a recipe to any number of servings. Do not change the stored quantities."
_TODOS = {
    "Scale the quantities": "completed",
    "Round eggs and cloves": "in_progress",
    "Add a servings field": "pending",
}
_FAILURE = "FAILED tests/test_scaling.py::test_half - assert 2 == 1.5\n1 failed, 11 passed in 0.21s"
_LESSON = "Weight the title column in bm25() itself, because sorting afterwards breaks cursor paging."


def command(root: RootOption = None) -> None:
    """Replay a short agent run on a scratch copy of the example. Your own files are not touched."""
    scratch = tempfile.mkdtemp(prefix="swarmhooks-demo-")
    try:
        project = Path(scratch, "recipebox")
        (project / ".swarm").mkdir(parents=True)
        # The run must not depend on the user's settings, or leave a trace among them.
        for name in [name for name in os.environ if name.startswith("SWARMHOOKS_")]:
            del os.environ[name]
        for kind in ("CONFIG", "STATE", "DATA"):
            os.environ[f"XDG_{kind}_HOME"] = os.path.join(scratch, kind.lower())
        _own_work(project)
        project = Path(scratch, "planned", "recipebox")
        shutil.copytree(EXAMPLE, project / ".swarm")
        with Swarm(project).session("demo", role="coder") as session:
            _replay(session, project)
    finally:
        # TemporaryDirectory raises on Windows for a file that is open, even when told to ignore errors.
        shutil.rmtree(scratch, ignore_errors=True)
    show("\nTo get this in your own project, run `swarmhooks init` there.")


def _own_work(project: Path) -> None:
    swarm = Swarm(project)
    with swarm.session("monday") as session:
        session.prompt(_REQUEST)
        todos = [{"content": text, "status": status} for text, status in _TODOS.items()]
        session.after_tool("todo_write", {"todos": todos})
        _write(session, project / "src/recipebox/scaling.py", "EGGS_ROUND_UP = True\n")
        session.after_tool("bash", {"command": "pytest -q | tail"}, _FAILURE)
        session.prompt("No, half an egg is fine.")
        session.prompt("ok, go on")
        session.compacted()
        _step(
            "In a project with no plan, an agent is half-way when its context is compacted. It gets:",
            session.system_transform(),
        )
    with swarm.session("tuesday") as session:
        _step("The next morning, a new session starts:", session.system_transform().splitlines()[1])
        _step('The user says "continue":', _opening(session.prompt("continue").context, 5))


def _replay(session: Session, project: Path) -> None:
    _step("With a plan, a session starts. This joins the system prompt:", session.system_transform())

    outcome = _write(session, project / "src/recipebox/search.py", _SLOPPY)
    _step("The agent writes search.py with `except Exception: pass`. The tool result gains:", outcome.context)

    outcome = session.before_tool("bash", {"command": "git push --force origin main"})
    _step(f"It tries `git push --force`. The decision is {outcome.decision}:", outcome.reason)

    plan = project / ".swarm/plan.md"
    outcome = _write(session, plan, plan.read_text("utf-8").replace("[ ] 2.4", "[x] 2.4"))
    _step("It ticks task 2.4. The system prompt stays as it was, and the tool result gains:", outcome.context)

    notes = project / ".swarm/context.md"
    _write(session, notes, f"{notes.read_text('utf-8')}- {_LESSON}\n")
    stored = (project / ".swarm/knowledge.jsonl").read_text("utf-8").splitlines()[-1]
    _step('It adds a bullet under "Lessons Learned". knowledge.jsonl now ends with:', f"{stored[:170]}...")

    _step("The context fills up. The summariser is given:", _opening(session.compacting()))
    session.compacted()
    _step("After compaction, a fresh brief:", _opening(session.system_transform()))


def _write(session: Session, path: Path, text: str) -> Outcome:
    arguments = {"path": str(path), "content": text}
    session.before_tool("write", arguments)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return session.after_tool("write", arguments, "ok")


def _opening(text: str, count: int = 8) -> str:
    lines = text.splitlines()
    return "\n".join([*lines[:count], f"... and {len(lines) - count} more lines"])


def _step(what_happens: str, told: str) -> None:
    typer.secho(f"\n{what_happens}\n", bold=True)
    show(textwrap.indent(told, "    "))
