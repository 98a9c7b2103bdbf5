"""`doctor`'s check that each name in `disable` switches something off."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from swarmhooks.core.custom import installed_steps
from swarmhooks.core.feature import features, resolve, switches
from swarmhooks.core.project import Project
from swarmhooks.setup.finding import Finding


def unknown_switches(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    """Only a warning: a program may register a hook of that name when it runs."""
    unknown = [name for name in dict.fromkeys(project.config(env).disable) if name not in switches()]
    if not unknown:
        return
    listers = (resolve(f"{one.package}.{one.declared_names}") for one in features() if one.declared_names)
    own = {step.name for step in installed_steps()}.union(*(names(project, env) for names in listers))
    for name in (name for name in unknown if name not in own):
        close = get_close_matches(name.lower(), sorted(switches() | own), n=1)
        fix = f'Did you mean "{close[0]}"?' if close else "Remove it, unless your own program adds that hook."
        message = f'`disable` names "{name}", which is no hook or rule that can be switched off.'
        yield Finding("switched_off", "warning", message, fix)
