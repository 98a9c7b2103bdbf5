"""How well `overlap` foresees the conflicts of real merges.

    python benchmarks/overlap.py CLONE... [--merges 60]

Each merge's parents are checked out in two worktrees. One agent is live in the second; another writes the
first parent's version of each file that both sides changed, through the Python API. Then the sides swap.
`git merge-tree` says which files really conflict. Merges with no such file are left out, as too easy.
"""

import argparse
import subprocess
from collections import Counter
from pathlib import Path

from scratch import serial, workspace

from swarmhooks import Swarm

MAX_FILES = 30


def git(root, *args):
    return subprocess.run(["git", *args], cwd=root, capture_output=True).stdout.decode(errors="replace")


def merges(root):
    """The parents, their base, the files that both changed, and those of them that conflict."""
    for line in git(root, "log", "--merges", "--max-parents=2", "--format=%P").splitlines():
        parents = line.split()
        base = git(root, "merge-base", *parents).strip()
        if not base or base in parents:
            continue
        changed = (git(root, "diff", "--name-only", "--no-renames", "-z", base, one) for one in parents)
        both = set.intersection(*(set(names.split("\0")) for names in changed)) - {""}
        if 0 < len(both) <= MAX_FILES:
            answer = git(root, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *parents)
            # Git names a renamed file's conflict by its new path.
            diffs = (
                git(root, "diff", "--name-status", "-M", "--diff-filter=R", base, one) for one in parents
            )
            moves = [row.split("\t") for rows in diffs for row in rows.splitlines()]
            old_names = {new: old for _, old, new in moves if new not in both}
            yield (
                parents,
                base,
                sorted(both),
                {old_names.get(one, one) for one in answer.split("\0")[1:] if one},
            )


def warned(own, other, base, paths):
    """The files that the agent in `own` is warned of, as it redoes its side's work on them."""
    agent, mate = (Swarm(root).session(f"agent-{next(serial)}", role="coder") for root in (own, other))
    mate.system_transform()
    found = set()
    for path in paths:
        file = own / path
        if file.is_dir() or file.is_symlink():
            continue
        content = file.read_bytes() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(git(own, "show", f"{base}:{path}").encode())
        call = ("bash", {"command": f"rm '{path}'"}) if content is None else ("write", {"path": str(file)})
        agent.before_tool(*call)
        file.unlink() if content is None else file.write_bytes(content)
        if f"[overlap] {path}" in agent.after_tool(*call, "ok").context:
            found.add(path)
    agent.close()
    mate.close()
    return found


def measure(clone, folder, most):
    root, trees = folder / "main", (folder / "one", folder / "two")
    git(folder, "clone", "-q", "--shared", "--no-checkout", str(clone), str(root))
    (root / ".swarm").mkdir()
    (root / ".swarm/config.toml").write_text('disable = ["slop", "coupling", "lessons"]\n')
    for tree in trees:
        git(root, "worktree", "add", "-q", "--detach", "--no-checkout", str(tree))
    tally = Counter()
    for _, (parents, base, both, conflicts) in zip(range(most), merges(root), strict=False):
        for tree, parent in zip(trees, parents, strict=True):
            git(tree, "checkout", "-qf", "--detach", parent)
        for own, other in (trees, trees[::-1]):
            found = warned(own, other, base, both)
            for path in {*both, *conflicts}:
                tally["files", path in conflicts, path in found] += 1
                if (path in conflicts) != (path in found):
                    print("  false" if path in found else "  missed", *(one[:8] for one in parents), path)
            tally["merges", bool(conflicts), bool(found)] += 1
    return tally


def show(name, tally):
    for unit in ("files", "merges"):
        counts = [(tally[unit, real, True], tally[unit, real, False]) for real in (True, False)]
        hit, false = (f"{yes} of {yes + no} ({yes / max(yes + no, 1):.1%})" for yes, no in counts)
        print(f"{name}: {unit}: named {hit} conflicting, and {false} clean", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--merges", type=int, default=60, help="the latest of each clone")
    options, total = parser.parse_args(), Counter()
    with workspace() as folder:
        for number, clone in enumerate(options.clones):
            (place := folder / str(number)).mkdir()
            tally = measure(clone, place, options.merges)
            show(clone, tally)
            total += tally
    show("all", total)


if __name__ == "__main__":
    main()
