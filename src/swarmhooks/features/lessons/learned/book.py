"""The learned lessons. They lie in the team's store: outside git, and in no cache or worktree."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from swarmhooks.errors import SwarmError

if TYPE_CHECKING:
    from swarmhooks.core.project import Project

MAX_CHARACTERS = 280
RETRACTED = "it was retracted"
BROKE = "its own command failed"
MENDED = "the command that failed works now"
UNDOABLE = ("", RETRACTED, BROKE, MENDED)
"""Any other reason comes from screening."""
_POSTS = "learned"


class Call(NamedTuple):
    """One command, without its pipes and redirections."""

    words: tuple[str, ...] = ()
    folder: str = ""
    """Relative to the project."""
    setup: tuple[str, ...] = ()
    """What comes first: `source FILE &&`, `NAME=value`."""

    @classmethod
    def revived(cls, stored: Any) -> Call:
        words, folder, setup = stored
        return cls(tuple(map(str, words)), str(folder), tuple(map(str, setup)))


class Learned(NamedTuple):
    id: str
    text: str
    kind: str
    """`rule`, `check` (how to run one) or `command`."""
    reason: str = ""
    """Why it is not in use."""
    mistake: str = ""
    """Equal for calls that go wrong in one way."""
    failed: Call = Call()
    works: Call = Call()


def identity_of(text: str) -> str:
    """The id that it will have in knowledge.jsonl too."""
    from swarmhooks.features.lessons.sameness import canonical
    from swarmhooks.features.lessons.store.records import derived_id

    return derived_id(canonical(text))


def revision(project: Project) -> int:
    return project.team.latest(_POSTS)


def read(project: Project) -> tuple[Learned, ...]:
    """Oldest first."""
    number = revision(project)
    newest = project.team.posts(_POSTS, number - 1) if number else ()
    # A store that was made anew counts from 1 again.
    return _read(project, number, newest[-1].at) if newest else ()


def write(project: Project, lesson: Learned) -> None:
    # Each clone has its own say on a rule, so that no teammate's post replaces what the user typed.
    key = f"{lesson.id} {project.team.clone}".rstrip() if lesson.kind == "rule" else lesson.id
    if not project.team.post(_POSTS, key, lesson._asdict(), lasting=True):
        raise SwarmError(f"a learned lesson was not saved: {project.team.problem}")


def screened(text: str, kind: str) -> Learned:
    from swarmhooks.text.screening import objection, visible
    from swarmhooks.text.secrets import redact

    shown = redact(visible(text))
    return Learned(identity_of(shown), shown, kind, objection(text) or "")


@lru_cache(maxsize=16)
def _read(project: Project, number: int, at: float) -> tuple[Learned, ...]:
    lessons: dict[str, Learned] = {}
    own_rules = set()
    for post in project.team.posts(_POSTS):
        lesson = _revived(post.key.partition(" ")[0], post.body)
        if lesson is None or (post.foreign and lesson.id in own_rules):
            continue
        if lesson.kind == "rule" and not post.foreign:
            own_rules.add(lesson.id)
        lessons.pop(lesson.id, None)
        lessons[lesson.id] = lesson
    return tuple(lessons.values())


def _revived(identity: str, body: Mapping[str, Any]) -> Learned | None:
    """Others write to the store too, so each is screened as it is read."""
    from swarmhooks.text.screening import objection

    try:
        text = " ".join(body["text"].split())
        calls = Call.revived(body["failed"]), Call.revived(body["works"])
        reason = str(body["reason"]) or objection(text[:MAX_CHARACTERS]) or ""
        lesson = Learned(identity, text, str(body["kind"]), reason, str(body["mistake"]), *calls)
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
    return lesson if len(text) <= MAX_CHARACTERS else None
