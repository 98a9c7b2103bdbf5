"""`doctor`'s check that lessons can be indexed."""

from collections.abc import Iterator, Mapping

from swarmhooks.hosts.setup.finding import Finding
from swarmhooks.project.knowledge.index import NO_FTS5, has_fts5
from swarmhooks.project.workspace import Project


def lessons(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    if not has_fts5():
        yield Finding("lessons", "broken", *NO_FTS5)
