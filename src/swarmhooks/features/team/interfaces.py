"""Warns when this agent's new code calls a function that another live worktree has changed under it."""

from __future__ import annotations

from contextlib import suppress

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.team.presence import FILES
from swarmhooks.events import Candidate, Event, Outcome
from swarmhooks.text.languages import has_grammar

RULE = "changed-interface"
MAX_FILES = 20
MAX_WARNINGS = 3

_HEARD = Key("interfaces:heard", int, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    """The other's change may come second, so earlier files are looked at again on news and at a check."""
    session = scope.session
    earlier = [path for path in session.edited_files[-MAX_FILES:] if has_grammar(path)]
    if not earlier:
        return None
    paths = [edit.path for edit in scope.edits if has_grammar(edit.path)][:MAX_FILES]
    latest = scope.project.team.latest(FILES)
    if latest != session.state[_HEARD] or scope.ran_check or scope.ticked:
        session.state[_HEARD], paths = latest, earlier[::-1]
    if not paths:
        return None
    from swarmhooks.features.team.overlap_branches import neighbours
    from swarmhooks.system.git import GitError

    warnings: list[Candidate] = []
    for pair in neighbours(scope, []):
        from swarmhooks.features.team.interfaces_breaks import broken_calls

        agent = pair.mate.agent
        with suppress(GitError):
            for found in broken_calls(pair, paths):
                text = scope.say("worktrees.changed_interface", agent=agent._asdict(), **found._asdict())
                key = f"{RULE} {found.path} {found.source} {found.name} {found.new}"
                warning = Candidate.warning(RULE, text, key=key, path=found.path, line=found.line)
                if not (session.knows(warning) or any(one.key == key for one in warnings)):
                    warnings.append(warning)
    return Outcome(candidates=warnings[:MAX_WARNINGS]) if warnings else None
