"""Whether a command that worked does what a miscalled one was meant to do."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise

from swarmhooks.calls.shell.script import program_name
from swarmhooks.features.lessons.learned.attempts import Attempt
from swarmhooks.features.lessons.learned.book import Call
from swarmhooks.features.lessons.learned.faults import Fault

_STAND_INS = (
    "npm pnpm yarn bun npx pnpx bunx",
    "python python3 py",
    "pip pip3",
    "make gmake just task",
    "gradle gradlew",
    "mvn mvnw",
    "docker podman docker-compose",
)
_WORLDS = (
    "npm pnpm yarn bun npx node jest vitest mocha eslint tsc",
    "python python3 pytest uv poetry tox ruff mypy",
    "cargo",
    "go golangci-lint",
)
_SAME_SCRIPTS = ("dev start serve", "fmt format")
_SAME_TARGETS = ("db database postgres postgresql mysql", "--lib --bins")
_PROJECT_FILE = r"\.(?:slnx?|[cf]sproj)$|/\.\.\.$"
_LAUNCHING = frozenset("run exec x dlx -m --".split())
_LAUNCHERS = frozenset(
    "npm pnpm yarn bun npx bunx node python python3 uv uvx poetry pipenv bundle mise".split()
)
_CHANGES_TOOLS = frozenset("install i ci add sync venv link download get restore init".split())
_ONLY_LOOKS = frozenset(
    """ls list show why info view search help version -h --help -V --version --list --listTests --collect-only
    --dry-run --showConfig""".split()
)
# Getting past a safeguard is no way of running things that we pass on.
_FORCES = (
    r"--force|--no-verify|--break-system|--insecure|--unsafe|--dangerously|--passWithNoTests|--if-present"
)
_SCRATCH = r"(?:^|=)/(?:tmp|private|var/folders)/"


def changes_tools(call: Call) -> bool:
    return not _CHANGES_TOOLS.isdisjoint(call.words[1:4])


def same_purpose(failed: Attempt, fault: Fault, worked: Attempt) -> bool:
    old, new = failed.call, worked.call
    added = [word for word in new.words if word not in old.words]
    if old == new or not _ONLY_LOOKS.isdisjoint((*old.words, *new.words)) or _is_typo(fault.culprit, added):
        return False
    if any(re.match(_FORCES, word) for word in added) or changes_tools(new) != changes_tools(old):
        return False
    relaunched = _relaunches(old, new)
    match fault.kind:
        case "variable":
            supplied = [part for part in (*new.setup, *new.words) if part not in (*old.setup, *old.words)]
            supplies = any(re.search(rf"^{fault.culprit}=|env|^source |^\. ", part) for part in supplied)
            return supplies and old.folder == new.folder and (relaunched or _without_folder(old, new))
        case "import":
            return (relaunched or _other_interpreter(old, new)) and not _drifted(old, new)
        case "folder":
            moved = old.folder != new.folder or bool(added)
            alike = relaunched or _without_folder(old, new) or _names_project(old, new)
            return moved and alike and not _drifted(old, new)
        case "flag":
            is_gone = fault.culprit not in new.words or old.words[0] != new.words[0]
            return is_gone and old.folder == new.folder and _operands(old, new) == _operands(new, old)
        case "target":
            return old.folder == new.folder and _retargets(old, fault, new)
        case "selection":
            elsewhere = _core(old)[:1] != _core(new)[:1] or old.folder != new.folder
            return elsewhere and bool(failed.scope) and _same_check(failed, worked) and not _drifted(old, new)
    if _drifted(old, new):
        return False
    if fault.kind == "script" and old.words[0] == new.words[0] and fault.culprit in new.words:
        # The script is another package's.
        relaunched = relaunched or _without_folder(old, new) or _without_folder(new, old)
    # Where one language's tools are missing, another language's checks do not stand in for them.
    foreign = fault.kind == "program" and len(_world(old) | _world(new)) > 1
    return relaunched or _renames(old, fault, new) or (not foreign and _same_check(failed, worked))


def other_program(old: Call, fault: Fault, new: Call) -> bool:
    """Only the program's name was wrong, so the arguments are no part of the lesson."""
    plain = (old.folder, old.setup) == (new.folder, new.setup) and fault == ("program", old.words[0])
    return plain and old.words[0] != new.words[0] and _stands_in(old.words[0], new.words[0], _STAND_INS[1:3])


def other_launcher(old: Call, fault: Fault, new: Call) -> tuple[Call, Call] | None:
    """The missing program was started in another way, for whatever job: how each call begins."""
    name = _stem(fault.culprit)
    if fault.kind != "program" or "/" in fault.culprit or changes_tools(new) or _drifted(old, new):
        return None
    heads = []
    for call in (old, new):
        at = next((at for at, word in enumerate(call.words[:4]) if _stem(word) == name), None)
        if at is None or not (at == 0 or program_name(call.words[0]) in _LAUNCHERS):
            return None
        heads.append(call._replace(words=call.words[: at + 1]))
    differs = heads[0].words != heads[1].words or old.folder != new.folder
    is_work = _ONLY_LOOKS.isdisjoint(new.words) and _LAUNCHING.issuperset(heads[1].words[1:-1])
    return (heads[0], heads[1]) if differs and is_work else None


def uses_scratch(call: Call) -> bool:
    return any(re.search(_SCRATCH, word) for word in call.words)


def _core(call: Call) -> list[str]:
    words = [word for word in call.words[1:] if word not in _LAUNCHING]
    return [program_name(call.words[0]), *words]


def _relaunches(old: Call, new: Call) -> bool:
    """The same words, with a launcher put before them or taken away."""
    shorter, longer = sorted((_core(old), _core(new)), key=len)
    if longer[-len(shorter) :] == shorter:
        return True
    # `pytest` for the whole suite, and then `uv run pytest -q`.
    bare = [[word for word in words if not word.startswith("-")] for words in (_core(old), _core(new))]
    return bare[1][-len(bare[0]) :] == bare[0] and len(bare[1]) > len(bare[0])


def _other_interpreter(old: Call, new: Call) -> bool:
    return old.words[1:] == new.words[1:] and _stands_in(old.words[0], new.words[0], _STAND_INS)


def _operands(call: Call, other: Call) -> list[str]:
    """Without the flags, and the values of those that the other call lacks."""
    return [
        program_name(word)
        for before, word in pairwise(("", *call.words))
        if not word.startswith("-")
        and (word in other.words or not before.startswith("-") or before in other.words)
    ]


def _drifted(old: Call, new: Call) -> bool:
    """The shell had only been left in some other folder."""
    return bool(old.folder) and not new.folder


def _without_folder(old: Call, new: Call) -> bool:
    """`make test`, then `make -C api test`; `python manage.py`, then `python api/manage.py`."""
    ends = [word.rpartition("/")[2] for word in new.words]
    extra = [word for word in new.words if word.rpartition("/")[2] not in old.words]
    has_all = all(word in ends or word in new.words for word in old.words)
    return has_all and len(extra) <= 2 and (not extra or extra[0].startswith("-"))


def _names_project(old: Call, new: Call) -> bool:
    """`dotnet build`, then `dotnet build src/App.sln`."""
    extra = [word for word in new.words if word not in old.words]
    return len(extra) == len(new.words) - len(old.words) == 1 and bool(re.search(_PROJECT_FILE, extra[0]))


def _retargets(old: Call, fault: Fault, new: Call) -> bool:
    """One word differs, and it names the same package, service or target in the right way."""
    if len(old.words) != len(new.words):
        return False
    changed = [(one, other) for one, other in zip(old.words, new.words, strict=True) if one != other]
    if len(changed) != 1 or fault.culprit not in changed[0][0]:
        return False
    before, after = (_pieces([word.rpartition("=")[2].rpartition("/")[2]]) for word in changed[0])
    return before <= after or after <= before or _stands_in(*changed[0], _SAME_TARGETS)


def _stem(word: str) -> str:
    return re.sub(r"\.[cm]?js$", "", program_name(word))


def _renames(old: Call, fault: Fault, new: Call) -> bool:
    """A word of like meaning takes the culprit's place."""
    before, after = _core(old), _core(new)
    gone, come = [one for one in before if one not in after], [one for one in after if one not in before]
    if gone != [program_name(fault.culprit) if fault.culprit == old.words[0] else fault.culprit]:
        return False
    if not come:
        return False
    if fault.culprit == old.words[0]:
        return _stands_in(gone[0], come[0], _STAND_INS) and _pieces(come[1:]) <= _pieces(gone)
    alike = _pieces(gone) <= _pieces(come) or _stands_in(gone[0], come[0], _SAME_SCRIPTS)
    opposite = _pieces(come) & {"undo", "down", "rollback", "reset", "stop", "clean", "status"}
    return len(come) == 1 and alike and not opposite - _pieces(gone)


def _same_check(failed: Attempt, worked: Attempt) -> bool:
    """One kind of check, of the same part of the project."""
    if not failed.check or failed.check != worked.check:
        return False
    wanted = _pieces(
        part.rpartition(" ")[2].rpartition("/")[2] for part in (*failed.scope, failed.call.folder)
    )
    if not wanted <= _pieces((*worked.call.words, worked.call.folder)):
        return False
    # `test:e2e` is not done by `test:unit`.
    suites = _pieces(failed.call.words) & {"e2e", "integration", "coverage", "smoke"}
    return suites <= _pieces((*worked.call.words, worked.call.folder))


def _is_typo(culprit: str, added: list[str]) -> bool:
    return any(sorted(word) == sorted(culprit) for word in added)


def _stands_in(one: str, other: str, groups: Iterable[str]) -> bool:
    names = {re.sub(r"(?<=3)\.\d+$", "", program_name(word)) for word in (one, other)}
    return any(names <= set(group.split()) for group in groups)


def _world(call: Call) -> set[str]:
    return {world for world in _WORLDS if program_name(call.words[0]) in world.split()}


def _pieces(words: Iterable[str]) -> set[str]:
    return {piece.removesuffix("s") for word in words for piece in re.findall(r"[a-z0-9]+", word.lower())}
