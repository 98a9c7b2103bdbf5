"""Picks the template for a sentence: the project's own, else ours."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError

MAX_TEMPLATE_BYTES = 64 * 1024


@dataclass
class _Override:
    source: str
    macros: frozenset[str]
    broken: dict[str, str] = field(default_factory=dict)
    """Why a macro failed. It is not tried again until the file changes."""


def render(name: str, values: Mapping[str, Any], project: Project, report: Callable[[str], None]) -> str:
    """A broken override is reported, and our own wording stands in."""
    from swarmhooks.core.delivery import templates

    topic, macro = name.split(".")
    path = f"{project.swarm}{os.sep}prompts{os.sep}{topic}.j2"
    try:
        override = project.files.load(path, _parse_override, max_bytes=MAX_TEMPLATE_BYTES)
        if override and macro in override.macros:
            return _render_override(override, macro, values, project.files.name(path))
    except SwarmError as error:
        report(f"{error}; the built-in wording is used")
    return templates.render_built_in(topic, macro, values)


def _parse_override(source: str) -> _Override:
    from swarmhooks.core.delivery import templates

    return _Override(source, templates.macro_names(source))


def _render_override(override: _Override, macro: str, values: Mapping[str, Any], file_name: str) -> str:
    from swarmhooks.core.delivery import templates
    from swarmhooks.system.worker import ParseFailed, in_worker

    if macro not in override.broken:
        try:
            # Jinja's sandbox stops a template from reaching Python, but not from looping or filling memory.
            return in_worker(templates.render_source, override.source, macro, dict(values))
        except (SwarmError, ParseFailed) as error:
            override.broken[macro] = f"{file_name}: macro {macro}: {error}"
    raise SwarmError(override.broken[macro])
