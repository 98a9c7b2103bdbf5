"""A project's own hooks, as the user last trusted them."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

from swarmhooks.core.project import Project
from swarmhooks.core.settings.loader import Settings
from swarmhooks.features.declared.loading import Declared

_loaded: WeakKeyDictionary[Project, tuple[str, Declared]] = WeakKeyDictionary()


def trusted_hooks(project: Project, settings: Settings, env: Mapping[str, str]) -> Declared | None:
    """Trust's fingerprint covers every hook file, so it also says when to read them again."""
    if not (settings.trusted and settings.hook_files):
        return None
    fingerprint, known = _loaded.get(project, ("", None))
    is_current = known is not None and all(env.get(name) == value for name, value in known.variables.items())
    if is_current and fingerprint == settings.fingerprint:
        return known
    declared = Declared(project.swarm / "hooks", project.files, env)
    if project.settings(env).fingerprint != settings.fingerprint:
        return None  # A file changed while it was being read.
    if not declared.problems:  # Some, such as a link's target, can be put right without changing a file.
        _loaded[project] = settings.fingerprint, declared
    return declared
