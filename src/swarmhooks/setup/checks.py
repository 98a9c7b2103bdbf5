"""What `doctor` checks. A check is a function, in `CHECKS` or a manifest, that yields findings."""

import glob
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches

from swarmhooks.core.custom import installed_steps
from swarmhooks.core.delivery.tokens import Counter, has_tiktoken
from swarmhooks.core.feature import features, resolve, switches
from swarmhooks.core.notes import load_notes
from swarmhooks.core.pipeline import contained, is_off
from swarmhooks.core.project import Project
from swarmhooks.core.settings.loader import FORGET_RULES, RULES_KEPT
from swarmhooks.core.settings.schema import DEFAULT_PLAN
from swarmhooks.errors import SwarmError
from swarmhooks.locate import has_rules, is_project
from swarmhooks.plan import load_plan
from swarmhooks.setup import host_checks, merging
from swarmhooks.setup.finding import Finding, Status
from swarmhooks.system.checkout import require_checkout
from swarmhooks.system.git import GitError, NoRepository
from swarmhooks.system.programs import find_program
from swarmhooks.text.display import one_line

Env = Mapping[str, str]
Check = Callable[[Project, Env], Iterable[Finding]]

_SHOWN_CHARS = 160


def examine(project: Project, env: Env) -> list[Finding]:
    findings: list[Finding] = []
    checks = (*CHECKS, *(resolve(f"{one.package}.{name}") for one in features() for name in one.checks))
    if not (is_project(project.root) or has_rules(project.root)):
        message = f"There is no .swarm/ in {project.root} that is ours, so the hooks do nothing."
        findings.append(Finding("project", "broken", message, "Run `swarmhooks init`."))
        checks = (host_checks.hosts,)
    for check in checks:
        problems: list[str] = []
        with contained(f"check {check.__name__}", problems.append):
            findings.extend(check(project, env))
        findings += (Finding(check.__name__, "broken", text.splitlines()[0]) for text in problems)
    return findings


def describe_plan(project: Project, pattern: str) -> Finding:
    try:
        found = load_plan(project, pattern)
    except SwarmError as error:
        return Finding(
            "plan", "broken", f"Plan: {error}", "Correct it, or run `swarmhooks init --plan PATH`."
        )
    if found is None and pattern == DEFAULT_PLAN:
        return Finding(
            "plan",
            "note",
            "No plan yet. The guard, edit warnings, coupling and lessons work without one.",
            f"Start one in {DEFAULT_PLAN} with a line such as `- [ ] First task`, "
            "or run `swarmhooks init --plan PATH`.",
        )
    if found is None:
        status: Status = "warning" if glob.has_magic(pattern) else "broken"
        return Finding(
            "plan", status, f"Plan: nothing matches {pattern}.", "Run `swarmhooks init --plan PATH`."
        )
    if found.rivals:
        message = f"Plan: {len(found.rivals)} could be meant, so no task is called current."
        return Finding("plan", "note", message, "`swarmhooks plan` lists them.")
    if found.problem:
        return Finding("plan", "warning", f"Plan: {found.path}, but {found.problem}")
    progress = f"{found.done} of {found.total} tasks done" if found.total else "an outline with no tasks"
    current = f"; current: {one_line(found.current.text)[:_SHOWN_CHARS]}" if found.current else ""
    return Finding("plan", "ok", f"Plan: {found.path}, {progress}{current}")


def plan(project: Project, env: Env) -> Iterator[Finding]:
    yield describe_plan(project, project.config(env).plan.path)


def notes(project: Project, env: Env) -> Iterator[Finding]:
    if decisions := load_notes(project).decisions:
        yield Finding("notes", "ok", f"Notes: {len(decisions)} decisions in .swarm/context.md")


def tokenizer(project: Project, env: Env) -> Iterator[Finding]:
    name = Counter(env).name
    if not has_tiktoken():
        yield Finding(
            "tokenizer", "note", "Tokenizer: an estimate that errs high, as tiktoken is not installed."
        )
    elif name == "estimate":
        message = (
            "Tokenizer: an estimate that errs high, as the o200k_base vocabulary is not on this machine."
        )
        yield Finding("tokenizer", "note", message, "`swarmhooks init` fetches it when you are online.")
    else:
        yield Finding("tokenizer", "ok", f"Tokenizer: {name} (tiktoken)")


def config(project: Project, env: Env) -> Iterator[Finding]:
    settings = project.settings(env)
    for problem in settings.problems:
        yield Finding("config", "broken", f"Config: {problem}", "Correct or remove that setting.")
    if settings.keeps_rules:
        yield Finding("config", "warning", f"Config: {RULES_KEPT}.", f"{FORGET_RULES}.")


def trust(project: Project, env: Env) -> Iterator[Finding]:
    settings = project.settings(env)
    if settings.withheld:
        message = f"Not trusted, so not in force: {', '.join(settings.withheld)}{settings.lapse}."
        yield Finding("trust", "warning", message, "Review them with `swarmhooks trust`.")


def switched_off(project: Project, env: Env) -> Iterator[Finding]:
    if is_off(env):
        yield Finding("switched_off", "warning", "SWARMHOOKS_OFF is set, so hooks do nothing.", "Unset it.")
    if disabled := project.config(env).disable:
        yield Finding("switched_off", "note", f"Switched off in the config: {', '.join(disabled)}.")


def unknown_switches(project: Project, env: Env) -> Iterator[Finding]:
    """In `disable`. Only a warning: a program may register a hook of that name when it runs."""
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


def git(project: Project, env: Env) -> Iterator[Finding]:
    if not find_program("git", env):
        message = "git is not on PATH, so there are no coupling warnings and no `check`."
        yield Finding("git", "warning", message, "Install git.")
        return
    try:
        require_checkout(project.worktree)
    except GitError as error:
        if not isinstance(error, NoRepository):
            yield Finding("git", "warning", f"{error}.", "Until git works here, shell edits are not checked.")


def errors(project: Project, env: Env) -> Iterator[Finding]:
    log = project.local / "errors.log"
    lines = log.read_text("utf-8", "replace").splitlines() if log.is_file() else []
    if entries := [line for line in lines if line[:4].isdigit()]:
        message = (
            f"{project.files.name(log)} has {len(entries)} entries. Latest: {entries[-1][:_SHOWN_CHARS]}"
        )
        yield Finding("errors", "warning", message, "Read it, and delete it once the cause is gone.")


def program(project: Project, env: Env) -> Iterator[Finding]:
    """For `init`, which may have been started by a path that the hosts do not search."""
    venvs = [str(project.worktree / ".venv" / name) for name in ("bin", "Scripts")]
    if not find_program("swarmhooks", env, *venvs):
        message = "Hosts will not find swarmhooks, and will carry on without it."
        yield Finding("program", "broken", message, host_checks.INSTALL_ADVICE)


CHECKS: tuple[Check, ...] = (
    switched_off,
    unknown_switches,
    host_checks.hosts,
    plan,
    notes,
    tokenizer,
    config,
    trust,
    git,
    merging.merging,
    errors,
)
