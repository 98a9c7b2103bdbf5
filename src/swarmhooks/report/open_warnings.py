"""Which of the warnings that were sent still stand."""

import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.core.settings.schema import Config
from swarmhooks.errors import SwarmError
from swarmhooks.features.slop import RULES
from swarmhooks.features.slop.diff_review import review_diff
from swarmhooks.features.slop.diffs import read_diff
from swarmhooks.report.moments import Moment

OPEN_SECONDS = 24 * 3600


class OpenWarning(NamedTuple):
    rule: str
    path: str | None
    text: str
    session_id: str
    at: float


def open_warnings(
    warned: Iterable[Moment], live: Collection[str], project: Project, config: Config
) -> list[OpenWarning]:
    """Newest first. One about an edit stands until the edit is put right, any other while its agent lives."""
    latest: dict[tuple[str, str], OpenWarning] = {}
    for moment in (moment for moment in warned if time.time() - moment.at < OPEN_SECONDS):
        for rule, text, about in moment.alerts:
            path = about if about and rule in RULES else None
            # The items of dark-matter.md are listed by themselves.
            if rule != "dark-matter" and (path or moment.session_id in live):
                latest[rule, text] = OpenWarning(rule, path, text, moment.session_id, moment.at)
    edited = {one for one in latest.values() if one.path and _changed(project, one.path, one.at)}
    found = _findings(project, config) if edited else set()
    standing = (one for one in latest.values() if one not in edited or (one.rule, one.path) in found)
    return sorted(standing, key=lambda one: -one.at)


def _changed(project: Project, path: str, since: float) -> bool:
    with suppress(OSError, ValueError):
        # The log keeps whole milliseconds.
        return (project.worktree / path).stat().st_mtime > since + 0.001
    return True


def _findings(project: Project, config: Config) -> set[tuple[str, str | None]]:
    """What `swarmhooks check` finds. Without git there is no diff, and a change counts as a fix."""
    try:
        verdict = review_diff(read_diff(project.worktree, None, staged=False), config)
    except SwarmError:
        return set()
    return {(found.rule, found.path) for found in verdict.findings}
