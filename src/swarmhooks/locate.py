"""Finds the project that a folder belongs to. The thin client uses this, so it imports only `os`."""

import os

# Other tools have a .swarm/ too. Ours holds one of these, or nothing to speak of.
_OURS = """config.toml plan.md plan.json context.md hooks prompts dark-matter.md handoff.md link.json
    knowledge.jsonl knowledge-quarantined.jsonl knowledge-retractions.jsonl .gitattributes""".split()
_NOBODYS = "local .gitkeep .keep .gitignore readme.md .ds_store thumbs.db desktop.ini".split()


def find_project(start: str) -> tuple[str, str] | None:
    """(the folder that holds .swarm/, the folder the agent works in). They differ in a git worktree."""
    folder = os.path.realpath(start)
    below: list[str] = []
    while True:
        if is_project(folder):
            return folder, folder
        below.append(folder)
        if common := _common_git_folder(folder):
            main = os.path.dirname(common)
            for candidate in below:
                twin = os.path.normpath(os.path.join(main, os.path.relpath(candidate, folder)))
                if is_project(twin):
                    return twin, candidate
        if has_rules(folder):
            return folder, folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def is_project(folder: str | os.PathLike[str]) -> bool:
    """Whether it has a .swarm/ that is not just another tool's."""
    swarm = os.path.join(folder, ".swarm")
    try:
        names = {name.lower() for name in os.listdir(swarm)}
    except (OSError, ValueError):
        return os.path.isdir(swarm)
    if not names.isdisjoint(_OURS) or names.issubset(_NOBODYS):
        return True
    # A stash can leave only local/ in a folder that we share. Elsewhere, 0.1.0 put it there by mistake.
    return "local" in names and os.path.exists(os.path.join(folder, ".git"))


def has_rules(folder: str | os.PathLike[str]) -> bool:
    """Whether its config forbade something when last read. That holds when git takes all of .swarm/ away."""
    return os.path.isfile(rules_mark(folder))


def rules_mark(folder: str | os.PathLike[str]) -> str:
    """Named by the path itself, since a hash would cost the client an import."""
    state = os.environ.get("XDG_STATE_HOME", "")
    state = state if os.path.isabs(state) else os.path.expanduser("~/.local/state")
    below = os.fspath(folder).replace(":", "").lstrip(os.sep)
    return os.path.join(state, "swarmhooks", "guarded", below, ".has-rules")


def place_in_repository(root: str) -> str:
    """One path for this folder and its twins in the repository's other worktrees."""
    folder = root
    while not os.path.lexists(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    if (common := _common_git_folder(folder)) is None:
        return root
    # Bare repositories may lie side by side, so theirs is not the folder above.
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else common
    return os.path.normpath(os.path.join(main, os.path.relpath(root, folder)))


def repository_of(root: str) -> tuple[str, str] | None:
    """(the git folder that all the worktrees share, the path of `root` below its own worktree's top)."""
    folder = root
    while not os.path.lexists(marker := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    common = _common_git_folder(folder) or _own_git_folder(marker)
    return (common, os.path.relpath(root, folder)) if common else None


def twins(root: str) -> list[str]:
    """This folder in each worktree of the repository that has it, the main checkout first."""
    found = repository_of(root)
    if found is None:
        return [root]
    common, below = found
    tops = [os.path.dirname(common)] if os.path.basename(common) == ".git" else []
    linked = os.path.join(common, "worktrees")
    for name in sorted(os.listdir(linked)) if os.path.isdir(linked) else ():
        try:
            marker = os.path.join(linked, name, _first_line(os.path.join(linked, name, "gitdir")))
        except OSError:
            continue
        if _common_git_folder(top := os.path.realpath(os.path.dirname(marker))) == common:
            tops.append(top)
    folders = (os.path.normpath(os.path.join(top, below)) for top in tops)
    return list(dict.fromkeys((*filter(os.path.isdir, folders), root)))


def _own_git_folder(marker: str) -> str | None:
    """A submodule's .git is a file that names it."""
    try:
        named = _first_line(marker).removeprefix("gitdir:").strip() if os.path.isfile(marker) else marker
        folder = os.path.realpath(os.path.join(os.path.dirname(marker), named))
    except (OSError, ValueError):
        return None
    return folder if os.path.isdir(os.path.join(folder, "objects")) else None


def _common_git_folder(folder: str) -> str | None:
    """Follows a linked worktree's .git file, provided that the repository points back at it."""
    marker = os.path.join(folder, ".git")
    if not os.path.isfile(marker):
        return None
    try:
        private = os.path.join(folder, _first_line(marker).removeprefix("gitdir:").strip())
        back = os.path.join(private, _first_line(os.path.join(private, "gitdir")))
        common = os.path.realpath(os.path.join(private, _first_line(os.path.join(private, "commondir"))))
        genuine = os.path.samefile(back, marker) and os.path.realpath(private).startswith(common + os.sep)
    except (OSError, ValueError):
        return None
    return common if genuine else None


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(8192)).strip()
