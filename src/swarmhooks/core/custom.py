"""Users' own hooks: registered on a Swarm, or installed with a `swarmhooks.hooks` entry point."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from swarmhooks.core.feature import EVERY, Hook, Phase, Step
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event, Outcome
from swarmhooks.system.files import Signature, signature

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from swarmhooks.core.scope import Scope

GROUP = "swarmhooks.hooks"


def step_for(hook: Hook | type) -> Step:
    """`disable` knows it by its `name` attribute, else by its own name."""
    name = getattr(hook, "name", None) or getattr(hook, "__name__", type(hook).__name__)
    return Step(str(name), Phase.EXTEND, EVERY, _callable(hook), previewed=True)


def installed_steps() -> tuple[Step, ...]:
    """Looks for newly installed hooks once a second."""
    return _steps_as_of(int(time.monotonic()), tuple(sys.path))


def _callable(hook: Any) -> Hook:
    from inspect import iscoroutinefunction

    ready: Hook = hook() if isinstance(hook, type) else hook
    if not callable(ready) or iscoroutinefunction(ready) or iscoroutinefunction(type(ready).__call__):
        raise SwarmError(
            f"{hook!r} is no hook: it must be a plain function or class called with (event, scope)"
        )
    return ready


@lru_cache(maxsize=1)
def _steps_as_of(second: int, folders: tuple[str, ...]) -> tuple[Step, ...]:
    # The working directory is on sys.path under `python -c`, and may be a clone that nobody has vetted.
    return _steps_in(tuple((folder, signature(folder)) for folder in folders if os.path.isabs(folder)))


@lru_cache(maxsize=1)
def _steps_in(folders: tuple[tuple[str, Signature | None], ...]) -> tuple[Step, ...]:
    offering = [path for folder, _ in folders for path in _distributions_with_hooks(folder)]
    if not offering:
        return ()
    from importlib.metadata import Distribution

    points = {
        one.name: one
        for path in offering[::-1]
        for one in Distribution.at(path).entry_points.select(group=GROUP)
    }
    return tuple(
        Step(name, Phase.EXTEND, EVERY, _lazy(points[name]), previewed=True) for name in sorted(points)
    )


def _distributions_with_hooks(folder: str) -> list[str]:
    """importlib.metadata takes longer to import than a whole event may, and most people have no such hook."""
    found = []
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith((".dist-info", ".egg-info")):
                with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                    if GROUP.encode() in file.read():
                        found.append(os.path.join(folder, name))
    return found


def _lazy(point: EntryPoint) -> Hook:
    """Loaded inside the pipeline, so that a package that fails to import costs only its own hook."""
    load = cache(lambda: _callable(point.load()))

    def run(event: Event, scope: Scope) -> Outcome | None:
        return load()(event, scope)

    return run
