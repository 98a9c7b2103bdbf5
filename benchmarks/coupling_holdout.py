"""Cuts a repository's history in two: what the ranking may see, and the commits it is asked about."""

import bisect
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from swarmhooks.features.coupling.git_log import log_arguments, read_log
from swarmhooks.features.coupling.history import find_tip, mine
from swarmhooks.features.coupling.ranking import Coupling
from swarmhooks.system.git import git


@dataclass
class Holdout:
    coupling: Coupling
    queries: dict[str, list[set[str]]]
    """For each file, the other files of each held-out commit that changed it."""

    @property
    def size(self) -> int:
        return sum(map(len, self.queries.values()))


def hold_out(repository: Path, commits: int = 200, skip: int = 0, new_files: bool = False) -> Holdout:
    """Holds out about `commits` commits, which end `skip` before HEAD."""
    cut, end = _before_head(repository, skip + commits), _before_head(repository, skip)
    history = mine(repository, find_tip(repository, cut)).history
    known = set(history.tracked)
    queries = defaultdict(list)
    for entry in read_log(repository, log_arguments(f"{cut}..{end}")):
        files = {change.renamed_from or change.path for change in entry.changes}
        asked = files if new_files else files & known
        if len(files) <= 15 and len(asked) >= 2:
            for path in sorted(asked):
                queries[path].append(asked - {path})

    def read(path: str) -> str:
        if path not in known:
            return ""
        return git(repository, "cat-file", "blob", f"{cut}:{path}", timeout=60).decode(errors="replace")

    return Holdout(Coupling(history, read, known.__contains__), queries)


def _before_head(repository: Path, commits: int) -> str:
    """The newest commit of the main line that lacks at least that many of HEAD's."""
    line = git(repository, "rev-list", "--first-parent", "HEAD", timeout=60).decode().split()

    def missing(commit: str) -> int:
        return int(git(repository, "rev-list", "--count", "--no-merges", f"{commit}..HEAD", timeout=60))

    return line[min(bisect.bisect_left(line, commits, key=missing), len(line) - 1)]
