"""The merge driver's place in git's config and attributes.

Both are the clone's own and hold in all its worktrees. Nothing is committed, so other clones merge as usual.
"""

import os
import re
import shlex
import shutil
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path

from swarmhooks.core.project import Project
from swarmhooks.core.settings.schema import DEFAULT_PLAN, NOTES_PATH
from swarmhooks.setup.changes import Change, read_exactly
from swarmhooks.setup.finding import Finding
from swarmhooks.system.git import GitError, ask_git, git

_DRIVER = "swarmhooks"
_SETTING = f"merge.{_DRIVER}.driver"
_ATTRIBUTE = f" merge={_DRIVER}"
_DATA_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml")
# Git always has the last word, whatever becomes of our command. Before 2.44 it has no labels to give.
_MERGE = (
    "git merge-file -qp %A %O %B >/dev/null || swarmhooks merge-driver -- %A %O %B %P 2>/dev/null; "
    "case %X in %%X) set -- ours base theirs;; *) set -- %X %S %Y;; esac; "
    'git merge-file --marker-size=%L -L "$1" -L "$2" -L "$3" %A %O %B || exit 1'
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
        patterns = dict.fromkeys((DEFAULT_PLAN, NOTES_PATH, plan))
        ours = [one for one in patterns if not one.endswith(_DATA_SUFFIXES) and not self._users_rule(one)]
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
        return bool(
            folder and shutil.which("swarmhooks", path=os.pathsep.join([env.get("PATH", ""), folder]))
        )

    def _users_rule(self, pattern: str) -> bool:
        """Ours would outrank it."""
        answer = ask_git(str(self._folder), "check-attr", "merge", "--", pattern) or ""
        return answer.rpartition(": ")[2] not in ("", "unspecified", "set", "text", _DRIVER)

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


def merging(project: Project, env: Mapping[str, str]) -> Iterator[Finding]:
    if (setup := MergeSetup.find(project)) is None:
        return
    if setup.works(env) and not setup.plan_install(project.config(env).plan.path).needed:
        yield Finding("merging", "ok", "Merging: git joins ticks in the plan and bullets in the notes.")
    else:
        message = "Merging: in this clone, ticks on neighbouring lines of the plan will conflict."
        outdated = setup.command is not None
        yield Finding("merging", "warning" if outdated else "note", message, "Run `swarmhooks init`.")
