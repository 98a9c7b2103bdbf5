"""`doctor`'s check that lessons can be indexed."""

from collections.abc import Iterator, Mapping

from swarmhooks.core.project import Project
from swarmhooks.features.lessons.store.index import NO_FTS5, has_fts5
from swarmhooks.setup.finding import Finding


def lessons(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    if not has_fts5():
        yield Finding("lessons", "broken", *NO_FTS5)
