"""Counts the sessions that were given a lesson, and those in which its mistake happened again."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swarmhooks.core.project import Project
    from swarmhooks.core.scope import Scope

GIVEN = "lesson-given"
REPEATED = "lesson-repeated"


def note(scope: Scope, use: str, lesson_id: str) -> None:
    if not scope.preview:
        scope.defer(partial(_post, scope, use, lesson_id))


def counts(project: Project, use: str) -> Counter[str]:
    """By lesson, for as long as the team's store keeps a post."""
    return Counter(str(post.body.get("lesson")) for post in project.team.posts(use))


def _post(scope: Scope, use: str, lesson_id: str) -> None:
    scope.project.team.post(use, f"{lesson_id} {scope.session.id}", {"lesson": lesson_id})
