"""`doctor`'s checks of declared hooks: do they load, can they run, and what can each host not do for them?"""

from collections.abc import Iterator, Mapping

from swarmhooks.core.project import Project
from swarmhooks.events import Responders
from swarmhooks.features.declared.loading import Declared
from swarmhooks.features.declared.model import (
    CAPABILITY_OF_PART,
    PART_OF_EVENT,
    REQUEST_EVENTS,
    SUPPRESS,
    Hook,
    Question,
)
from swarmhooks.features.declared.model_handler import problem_with
from swarmhooks.features.declared.raising import EVENTS_OF_KIND
from swarmhooks.features.declared.setting import Setting
from swarmhooks.features.declared.settings import DECLARED
from swarmhooks.hosts.adapter import Capabilities
from swarmhooks.hosts.registry import load_adapter
from swarmhooks.setup.finding import Finding
from swarmhooks.setup.host_checks import wired_hosts

_CHECK = "declared"


def declared(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    folder = project.swarm / "hooks"
    if not folder.is_dir():
        return
    found, settings = Declared(folder, project.files, env), project.settings(env)
    for problem in found.problems:
        yield Finding(
            _CHECK, "broken", f"Declared hooks: {problem}", "Correct it, then run `swarmhooks trust`."
        )
    if not found.hooks:
        return
    names = ", ".join(dict.fromkeys(hook.name for hook in found.hooks))
    if settings.trusted:
        yield Finding(_CHECK, "ok", f"Declared hooks: {names}.")
        yield from _unanswered(found.hooks, Setting(project, settings.config[DECLARED], env, Responders()))
    else:
        message = f"Declared hooks that are not trusted, and so do not run: {names}."
        yield Finding(_CHECK, "warning", message, "Review them with `swarmhooks trust`.")
    for host in wired_hosts(project, env):
        capabilities = load_adapter(host).CAPABILITIES
        for hook in found.hooks:
            if gaps := list(dict.fromkeys(_gaps(hook, capabilities))):
                yield Finding(
                    _CHECK, "warning", f"Hook {hook.name} ({hook.source}): {host} {'; '.join(gaps)}."
                )


def names(project: Project, env: Mapping[str, str]) -> list[str]:
    folder = project.swarm / "hooks"
    return [hook.name for hook in Declared(folder, project.files, env).hooks] if folder.is_dir() else []


def _unanswered(hooks: list[Hook], setting: Setting) -> Iterator[Finding]:
    for hook in hooks:
        if isinstance(hook.handler, Question) and (problem := problem_with(hook.handler, setting)):
            yield Finding(_CHECK, "warning", f"Hook {hook.name} ({hook.source}) fails in a host: {problem}.")


def _gaps(hook: Hook, host: Capabilities) -> Iterator[str]:
    for event, spelling in hook.events.items():
        kinds = {kind for kind in host.kinds if event in EVENTS_OF_KIND[kind]}
        if not kinds:
            yield f"cannot raise {spelling}"
            continue
        if (part := PART_OF_EVENT.get(event)) is None:
            continue
        # Context built for a request reaches the host as that request's messages.
        if ("model_request" if event in REQUEST_EVENTS else part) not in host.rewrites:
            wanted = {CAPABILITY_OF_PART[part], *([SUPPRESS] if part == "tool_output" else [])}
            yield from (f"cannot apply {name} on {spelling}" for name in sorted(wanted & hook.capabilities))
        if not kinds & host.blocks:
            yield f"cannot block on {spelling}"
