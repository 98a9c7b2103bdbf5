"""`doctor`'s check that each name in `disable` switches something off."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from swarmhooks.declared.loading import Declared
from swarmhooks.hooks.custom import installed_steps
from swarmhooks.hooks.names import SWITCHES
from swarmhooks.hosts.setup.finding import Finding
from swarmhooks.project.workspace import Project


def unknown_switches(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    """Only a warning: a program may register a hook of that name when it runs."""
    unknown = [name for name in dict.fromkeys(project.config(env).disable) if name not in SWITCHES]
    if not unknown:
        return
    folder = project.swarm / "hooks"
    declared = Declared(folder, project.files, env).hooks if folder.is_dir() else []
    own = {step.name for step in installed_steps()} | {hook.name for hook in declared}
    for name in (name for name in unknown if name not in own):
        close = get_close_matches(name.lower(), sorted(SWITCHES | own), n=1)
        fix = f'Did you mean "{close[0]}"?' if close else "Remove it, unless your own program adds that hook."
        message = f'`disable` names "{name}", which is no hook or rule that can be switched off.'
        yield Finding("switched_off", "warning", message, fix)
