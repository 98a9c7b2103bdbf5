"""Git commands that show lines. Git itself is asked for the files, with only the options that select."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence

from swarmhooks.calls.shell.git import Git
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import is_known
from swarmhooks.calls.site import Site
from swarmhooks.features.guard.searches.folders import real
from swarmhooks.features.guard.searches.model import Enters, Exclusion, Spot

_PATCH = "-p -u -U -c --cc --patch --unified --patch-with-stat --patch-with-raw --word-diff --color-words"
_SUMMARY = "--stat --numstat --shortstat --dirstat --summary --compact-summary --raw"
_NO_PATCH = "-s --no-patch --name-only --name-status --quiet"
_NO_LINES = "-l -L -c -q --name-only --files-with-matches --files-without-match --count --quiet"
# Whether each shows a patch without being asked.
_PATCHERS = {
    **dict.fromkeys(("show", "diff", "format-patch"), True),
    **dict.fromkeys(
        ("log", "whatchanged", "reflog", "stash", "diff-tree", "diff-index", "diff-files"), False
    ),
}
_SELECTS_BY = """-n -S -G --max-count --skip --since --after --until --before --author --committer --grep
    --diff-filter"""
_SELECTS = """--all --branches --tags --remotes --reflog -g --walk-reflogs --first-parent --merges --no-merges
    -m -i -E -F --all-match --invert-grep --pickaxe-regex --pickaxe-all --full-diff --follow --cached --staged
    --merge-base --root -u --include-untracked"""
_VALUED = f"{_SELECTS_BY} -L -O -I --output"
_GREP_VALUED = "-e -f -A -B -C -m --max-depth --max-count --context --after-context --before-context"
_SAFE = ("-z", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative", "--ignore-submodules")
_COUNT = re.compile(r"-\d+")
_COUNTED = re.compile(r"(?!0\t0\t)\d+\t\d+\t(.*)", re.S)
SUBCOMMANDS = ("grep", "ls-files", *_PATCHERS)


class GitSearch:
    excludes_folders = True

    def __init__(self, git: Git, site: Site, earlier: Sequence[Git] = ()) -> None:
        """`earlier` holds the git commands that the same call runs first."""
        self._git, self._site, self._earlier = git, site, earlier
        self._options = options = Options(git.args, _GREP_VALUED if git.subcommand == "grep" else _VALUED)
        self._flags = {name for name, _ in options.given}
        words = options.operands[: len(options.operands) - len(options.after_dashes)]
        if git.subcommand == "grep":
            words = [word for word in words if word not in ("(", ")")][not self._has("-e -f") :]
        is_path = [git.subcommand == "ls-files" or self._is_path(word) for word in words]
        first = is_path.index(True) if True in is_path and "--" not in git.args else len(words)
        self._revisions, self._paths = words[:first], words[first:] + options.after_dashes

    @property
    def shows_lines(self) -> bool:
        subcommand = self._git.subcommand
        if subcommand in ("grep", "ls-files"):
            return subcommand == "grep" and not self._has(_NO_LINES)
        if subcommand == "format-patch":
            return self._has("--stdout")
        only_blobs = self._revisions and all(re.match(r"[^{]*:(?!/)", word) for word in self._revisions)
        if only_blobs or self._has(_NO_PATCH) or (subcommand == "stash" and self._revisions[:1] != ["show"]):
            return False
        asked = self._flags - {"-u"} if subcommand == "stash" else self._flags
        return not asked.isdisjoint(_PATCH.split()) or (_PATCHERS[subcommand] and not self._has(_SUMMARY))

    def files(self, enters: Enters, matters: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        if top := self._ask("rev-parse", "--show-toplevel"):
            top = real(top)
            paths = (f"{top}/{name}" for name in dict.fromkeys(self._names()) if name)
            yield from ((top, path) for path in paths if matters(path))

    def without(self, spots: Sequence[Spot]) -> Exclusion | None:
        if self._git.subcommand == "stash" or self._has("--follow"):
            return None
        names = (f"*{spot.pattern.lstrip('*')}" if spot.pattern else spot.below_place for spot in spots)
        words = [f":(top,exclude){name}" for name in dict.fromkeys(names)]
        # Exclusions alone would confine it to the folder that it starts in.
        in_subfolder = real(self._git.cwd) != spots[0].place
        if in_subfolder and not self._paths and self._git.subcommand in _PATCHERS:
            words.insert(0, ":/")
        if not self._paths and "--" not in self._git.args:
            words.insert(0, "--")
        narrowed = self._git._replace(args=(*self._git.args, *words))
        return Exclusion("pathspec", shlex.join(words), GitSearch(narrowed, self._site, self._earlier))

    def _has(self, names: str) -> bool:
        return not self._flags.isdisjoint(names.split())

    def _is_path(self, word: str) -> bool:
        return bool(re.match(r":[(!^]|:/$|[^{]*[*?]", word)) or os.path.lexists(f"{self._git.cwd}/{word}")

    def _ask(self, *args: str) -> str | None:
        return self._site.git(self._git.cwd, *args) if all(map(is_known, args)) else None

    def _listed(self, *options: str, paths: Sequence[str] | None = None) -> list[str]:
        paths = self._paths if paths is None else paths
        whole = [":/"] if self._git.subcommand in _PATCHERS else []
        known = list(filter(is_known, paths)) or whole
        return (self._ask("ls-files", "-z", "--full-name", *options, "--", *known) or "").split("\0")

    def _names(self) -> list[str]:
        """Where git cannot say, as for a revision that is not known yet, any tracked file may be shown."""
        names = self._changed() if self._git.subcommand in _PATCHERS else self._searched()
        return (self._listed() if names is None else names) + self._about_to_be_added()

    def _searched(self) -> list[str] | None:
        if self._revisions:
            empty = self._ask("hash-object", "-t", "tree", "--stdin") or ""
            paths = self._paths or ["."]
            trees = [
                self._ask("diff-tree", "-r", "--name-only", *_SAFE, empty, revision, "--", *paths)
                for revision in self._revisions[:20]
            ]
            return None if None in trees or self._revisions[20:] else "\0".join(map(str, trees)).split("\0")
        ignores = self._has("--exclude-standard --untracked") and not self._has("--no-exclude-standard")
        others = (
            ["-o", *["--exclude-standard"] * ignores]
            if self._has("--untracked --no-index -o --others")
            else []
        )
        if self._git.subcommand == "grep" and not self._has("--untracked --no-index"):
            others = []  # Its -o is another option.
        return self._listed("-c", *others, *["--recurse-submodules"] * self._has("--recurse-submodules"))

    def _changed(self) -> list[str] | None:
        subcommand, revisions = self._git.subcommand, self._revisions
        chosen = [word for word in self._git.args if _COUNT.fullmatch(word)]
        for name, value in self._options.given:
            if name in _SELECTS_BY.split():
                chosen.append(f"{name}={value}" if name.startswith("--") else name + value)
            elif name in _SELECTS.split() and (name != "-u" or subcommand == "stash"):
                chosen.append(f"{name}={value}" if value else name)
        if subcommand == "stash":
            answer = self._ask("stash", "show", "--name-only", *_SAFE, *chosen, *revisions[1:])
            return None if answer is None else answer.split("\0")
        if subcommand == "format-patch":
            # To it, one revision alone means the commits since.
            since = len(revisions) == 1 and ".." not in revisions[0] and not chosen
            subcommand, revisions = "log", [f"{revisions[0]}.."] if since else revisions
        rest = (*_SAFE, *chosen, *revisions, "--", *self._paths)
        if subcommand in ("diff", "diff-index", "diff-files"):
            # Counts tell a changed file from one that was only touched, without a write to the index.
            answer = self._ask("-c", "diff.autoRefreshIndex=false", subcommand, "--numstat", *rest)
            counted = map(_COUNTED.fullmatch, (answer or "").split("\0"))
            return None if answer is None else [found[1] for found in counted if found]
        deep = ["-r"] if subcommand == "diff-tree" else []
        answer = self._ask(subcommand, "--format=", "--name-only", *deep, *rest)
        return None if answer is None else [name.lstrip("\n") for name in answer.split("\0")]

    def _about_to_be_added(self) -> list[str]:
        added: set[str] = set()
        changed = ("-m", "-o", "--exclude-standard")
        for git in self._earlier:
            if git.subcommand == "add":
                paths = git.paths(git.options.operands) or [":/"]
                added.update(self._listed(*changed[: 1 if git.options.has("-u") else 3], paths=paths))
            elif git.subcommand == "commit" and git.options.has("-a", "--all"):
                added.update(self._listed("-m", paths=[":/"]))
        return [name for name in self._listed(*changed) if name in added] if added else []
