"""The merge driver's place in git's config and attributes.

Both are the clone's own and hold in all its worktrees. Nothing is committed, so other clones merge as usual.
"""

import os
import re
import shlex
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path

from swarmhooks.core.project import Project
from swarmhooks.core.settings.schema import DEFAULT_PLAN, NOTES_PATH
from swarmhooks.plan.readers import FORMATS
from swarmhooks.setup.changes import Change, read_exactly
from swarmhooks.setup.finding import Finding
from swarmhooks.system.git import GitError, ask_git, git
from swarmhooks.system.programs import find_program
from swarmhooks.system.revisions import paths_in

_DRIVER = "swarmhooks"
_SETTING = f"merge.{_DRIVER}.driver"
_ATTRIBUTE = f" merge={_DRIVER}"
_DATA_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml")
# Git always has the last word, whatever becomes of our command. Before 2.44 it has no labels to give.
_MERGE = (
    "side=$(git merge-file -qp %A %O %B >/dev/null || "
    "swarmhooks merge-driver -- %A %O %B %P $PPID 2>/dev/null); "
    "case $side in --ours|--theirs) ;; *) side=;; esac; "
    "case %X in %%X) set -- ours base theirs;; *) set -- %X %S %Y;; esac; "
    'git merge-file $side --marker-size=%L -L "$1" -L "$2" -L "$3" %A %O %B || exit 1'
)


class MergeSetup:
    """For one project. A repository may hold several."""

    def __init__(self, project: Project, attributes: Path, prefix: str) -> None:
        self._folder = project.worktree
        self._attributes = attributes
        self._prefix = prefix
        self._title = f"# swarmhooks: the plan and notes of /{prefix}\n"

    @classmethod
    def find(cls, project: Project) -> "MergeSetup | None":
        """None outside a repository."""
        try:
            answer = git(project.worktree, "rev-parse", "--git-path", "info/attributes", "--show-prefix")
        except GitError:
            return None
        attributes, prefix = os.fsdecode(answer).split("\n")[:2]
        return cls(project, (project.worktree / attributes).resolve(), prefix)

    @property
    def command(self) -> str | None:
        return ask_git(str(self._folder), "config", "--local", "--get", _SETTING)

    def plan_install(self, plan: str) -> Change:
        patterns = {one: [one] for one in (DEFAULT_PLAN, NOTES_PATH, plan)}
        if plan == DEFAULT_PLAN:
            patterns |= _known_places()
        taken = self._with_users_rule([path for paths in patterns.values() for path in paths])
        ours = [
            one for one in patterns if taken.isdisjoint(patterns[one]) and not one.endswith(_DATA_SUFFIXES)
        ]
        return self._change(self._title + "".join(map(self._line, ours)))

    def plan_uninstall(self) -> Change:
        return self._change("")

    def install(self, change: Change) -> None:
        change.apply()
        if not self.works(os.environ):
            # Editors and orchestrators run git without our folder on PATH.
            folder = shlex.quote(Path(sysconfig.get_path("scripts")).as_posix()).replace("%", "%%")
            git(self._folder, "config", "--local", _SETTING, f'PATH="$PATH":{folder}; {_MERGE}')

    def uninstall(self, change: Change) -> None:
        change.apply()
        if self.command is not None and _ATTRIBUTE not in (change.after or ""):
            git(self._folder, "config", "--local", "--remove-section", f"merge.{_DRIVER}")

    def works(self, env: Mapping[str, str]) -> bool:
        """Whether the command is today's, and its folder still holds the program."""
        written = re.fullmatch(rf'PATH="\$PATH":(.+); {re.escape(_MERGE)}', self.command or "")
        folder = "".join(shlex.split(written[1].replace("%%", "%"))) if written else ""
        return bool(folder and find_program("swarmhooks", env, folder))

    def _with_users_rule(self, paths: list[str]) -> set[str]:
        """Ours would outrank theirs."""
        fields = paths_in(git(self._folder, "check-attr", "-z", "merge", "--", *paths))
        usual = ("unspecified", "set", "text", _DRIVER)
        return {path for path, rule in zip(fields[::3], fields[2::3], strict=False) if rule not in usual}

    def _line(self, pattern: str) -> str:
        prefix = re.sub(r"[*?\[\\]", r"\\\g<0>", self._prefix)
        below = "/**/*.md" if (self._folder / pattern).is_dir() else ""
        path = f"/{prefix}{pattern.removeprefix('./').rstrip('/')}{below}"
        quoted = '"' + re.sub(r'["\\]', r"\\\g<0>", path) + '"'
        return f"{quoted if len(path.split()) > 1 else path}{_ATTRIBUTE}\n"

    def _change(self, block: str) -> Change:
        before = read_exactly(self._attributes, str(self._attributes))
        text = before or ""
        title = re.escape(self._title.rstrip())
        found = re.search(rf"(?m)^{title}\r?\n(?:.*{_ATTRIBUTE}\r?\n)*", text)
        # A new block comes first, so that the user's own lines outrank it and keep their ends.
        start, end = found.span() if found else (0, 0)
        after = text[:start] + block + text[end:]
        return Change(self._attributes, before, after or (None if found else before))


def _known_places() -> dict[str, list[str]]:
    """Wherever a plan may turn up after `init`: each pattern, with paths that stand for it."""
    places = {place: [place] for known in FORMATS if not known.names for place in known.places}
    for known in FORMATS:
        for name in known.names:
            any_case = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", name)
            spellings = (name, name.upper().replace(".MD", ".md"))
            folders = (place.rpartition("*")[0] for place in known.places)
            places[f"**/{any_case}"] = [folder + one for folder in folders for one in spellings]
    return places


def merging(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    if (setup := MergeSetup.find(project)) is None:
        return
    if setup.works(env) and not setup.plan_install(project.config(env).plan.path).needed:
        yield Finding("merging", "ok", "Merging: git joins ticks in the plan and bullets in the notes.")
    else:
        message = "Merging: in this clone, ticks on neighbouring lines of the plan will conflict."
        outdated = setup.command is not None
        yield Finding("merging", "warning" if outdated else "note", message, "Run `swarmhooks init`.")
