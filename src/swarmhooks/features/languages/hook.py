"""A few rules for each language that the agent's task names or that it has edited, by role.

Only an agent with a plan task gets them: one at other work has asked for no advice.
"""

from __future__ import annotations

import re
from functools import lru_cache

from swarmhooks.core.delivery import window
from swarmhooks.core.scope import Scope
from swarmhooks.events import Candidate, Event, Outcome

MAX_LANGUAGES = 4
_EXTENSIONS = {
    "typescript": "ts tsx",
    "javascript": "js jsx mjs cjs",
    "python": "py pyw",
    "rust": "rs",
    "go": "go",
    "java": "java",
    "kotlin": "kt kts",
    "csharp": "cs csx",
    "cpp": "c h cpp hpp cc cxx",
    "swift": "swift",
    "dart": "dart",
    "ruby": "rb rake gemspec",
    "php": "php phtml",
}
_LANGUAGE_OF = {
    extension: name for name, extensions in _EXTENSIONS.items() for extension in extensions.split()
}
_FILE = re.compile(r"(?<=[\w*])\.([A-Za-z]{1,7})(?![A-Za-z0-9_(]|\.\w)")
_PRODUCT_NAMES = re.compile(
    r"(?<![\w/.-])(?:node|next|nuxt|vue|react|three|express|nest|chart|d3)\.js\b", re.I
)
# A lone agent is the architect, and writes the code itself.
_DUTY_OF = {"architect": "coder", "coder": "coder", "reviewer": "reviewer", "test_engineer": "tester"}


def run(event: Event, scope: Scope) -> Outcome | None:
    session = scope.session
    duty = _DUTY_OF.get(session.role)
    changed = window.carries_updates(event) and (
        scope.edits or scope.ticked or (event.text and not event.tool)
    )
    if duty is None or not (scope.briefing or (changed and window.is_briefed(scope))):
        return None
    task = scope.task
    if task is None:
        return None
    named = (task.text, *task.details, *task.files)
    edited = session.edited_files
    if scope.briefing and duty != "coder":
        edited += [path for peer in session.peers(8) if peer.live for path in peer.edited_files]
    texts = (*named, session.assignment.get("text", ""), *reversed(edited))
    languages = list(dict.fromkeys(language for text in texts for language in _languages_in(text)))
    told = {} if scope.briefing else session.told("language")
    return Outcome(
        candidates=[
            Candidate(
                "language",
                scope.say(f"languages.{name}", duty=duty),
                priority=55 - rank,
                key=name,
                heading=scope.say("languages.heading"),
            )
            for rank, name in enumerate(languages[:MAX_LANGUAGES])
            if name not in told
        ]
    )


@lru_cache(maxsize=1024)
def _languages_in(text: str) -> tuple[str, ...]:
    extensions = _FILE.findall(_PRODUCT_NAMES.sub("", text))
    return tuple(_LANGUAGE_OF[found.lower()] for found in extensions if found.lower() in _LANGUAGE_OF)
