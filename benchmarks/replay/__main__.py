"""Replays recorded sessions and prints the figures as JSON. Exits with 1 if the product reported an error."""

import argparse
import json
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .clones import clone_of
from .repository import replay

SESSIONS = Path(__file__).with_name("sessions.jsonl")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.replay", description=__doc__)
    add = parser.add_argument
    add("--mirror", type=Path, default=os.environ.get("MIRROR"), help="holds owner+name/repo; or set MIRROR")
    add("--sessions", type=Path, default=SESSIONS, help="another list of sessions")
    add("--only", action="append", metavar="REPO", help="repositories whose name contains this; repeatable")
    add("--every", type=positive, default=1, metavar="N", help="every Nth session")
    add("--jobs", type=positive, default=1, metavar="N", help="repositories at a time")
    add(
        "--log", type=Path, default=os.devnull, help="all that was said; it quotes people, so keep it private"
    )
    options = parser.parse_args()
    if options.mirror is None:
        parser.error("give --mirror, or set MIRROR")
    by_clone = select(options)
    if not by_clone:
        parser.error("no session is selected")
    if missing := [str(clone) for clone in by_clone if not clone.is_dir()]:
        parser.error(f"clones are missing: {', '.join(missing)}")

    totals = Counter()
    # A new process for each repository, so that --jobs and --only change no repository's figures.
    with options.log.open("w") as log, ProcessPoolExecutor(options.jobs, max_tasks_per_child=1) as pool:
        for figures, entries in pool.map(replay, by_clone, by_clone.values()):
            totals.update(figures)
            for entry in entries:
                print(json.dumps(entry), file=log, flush=True)
                for error in entry["errors"]:
                    print(f"{entry['repo']} {entry['path']}: {error}", file=sys.stderr)
    print(json.dumps(totals, indent=1, sort_keys=True))
    if totals["errors"]:
        print(f"Errors that the product reported: {totals['errors']}", file=sys.stderr)
    return 1 if totals["errors"] else 0


def select(options: argparse.Namespace) -> dict[Path, list[dict]]:
    lines = options.sessions.read_text("utf-8").splitlines()
    sources = [json.loads(line) | {"number": number} for number, line in enumerate(lines)]
    if options.only:
        sources = [
            one for one in sources if any(name.lower() in one["repo"].lower() for name in options.only)
        ]
    by_clone = {}
    for source in sources[:: options.every]:
        by_clone.setdefault(clone_of(options.mirror.resolve(), source["repo"]), []).append(source)
    return by_clone


if __name__ == "__main__":
    sys.exit(main())
