"""An overview as one HTML page, which holds no script and loads nothing."""

import time
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from swarmhooks import __version__
from swarmhooks.core.roles import shown_role
from swarmhooks.features.evidence.verify import verify_project
from swarmhooks.features.lessons.store.noted import open_with_bullets
from swarmhooks.features.lessons.store.records import Lesson
from swarmhooks.report.graph import Pair, draw, mined_pairs, noted_pairs
from swarmhooks.report.moments import topic, words
from swarmhooks.report.overview import Overview
from swarmhooks.report.team import place_of
from swarmhooks.report.timelines import timelines
from swarmhooks.text.display import printable
from swarmhooks.text.secrets import redact

MAX_LISTED = 200
"""Tasks, phases, lessons and items of dark-matter.md."""
_TEMPLATES = Path(__file__).with_name("templates")


def render_page(overview: Overview) -> str:
    project, activity = overview.project, overview.activity
    lines = timelines(activity)
    team = {agent.role for agent in activity.agents.values() if agent.host}
    style = (_TEMPLATES / "page.css").read_text("utf-8")
    mined = overview.attempt(lambda: mined_pairs(project), list[Pair]())
    return (
        _environment()
        .get_template("page.html")
        .render(
            overview=overview,
            activity=activity,
            timelines=lines,
            names={agent.id: shown_role(agent.role, team) for agent in activity.agents.values()}
            | {line.agent.id: line.name for line in lines},
            waiting={request.id for request in overview.waiting},
            chain=overview.attempt(lambda: verify_project(project, overview.env), None),
            lessons=overview.attempt(lambda: _lessons(overview), list[Lesson]()),
            graph=draw([*mined, *noted_pairs(overview.dark_matter)]),
            style=Markup(style),
            style_hash=b64encode(sha256(style.encode()).digest()).decode(),
            now=time.time(),
            version=__version__,
            max_listed=MAX_LISTED,
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=_clock, counted=_counted, number="{:,}".format, percent=_percent)
    environment.filters.update(topic=topic, quote=_quote, place=place_of)
    return environment


def _lessons(overview: Overview) -> list[Lesson]:
    """Newest first, and without the user's shared ones, which speak of other projects."""
    index = open_with_bullets(overview.project, overview.env)
    overview.problems += index.problems
    return [lesson for lesson in reversed(index.lessons()) if not lesson.shared]


def _printable(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _quote(text: str) -> str:
    """For the project's own files. What comes from the log is redacted already."""
    return words(redact(text))


def _clock(at: float, layout: str = "%H:%M:%S") -> str:
    with suppress(OverflowError, OSError, ValueError):
        return time.strftime(layout, time.localtime(at))
    return "?"


def _counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def _percent(part: int, whole: int) -> str:
    return f"{min(100, 100 * part / max(whole, 1)):.1f}%"
