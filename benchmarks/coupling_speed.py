"""Mining time against the `git log` that feeds it, peak memory, and what the hook adds to an event.

python benchmarks/coupling_speed.py [--repository PATH]      (default: a generated history; POSIX only)
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from swarmhooks import Swarm
from swarmhooks.core.project import Project
from swarmhooks.features.coupling import mining
from swarmhooks.features.coupling.git_log import log_arguments
from swarmhooks.features.coupling.history import find_tip, load_index, mine, save_index
from swarmhooks.system.git import git, git_argv, git_env


def file_name(number: int) -> str:
    return f"area{number // 1000}/part{number // 40}/unit{number}.txt"


def generate(root: Path, commits: int, files: int) -> None:
    """Commits of neighbouring files, and now and then a sweep of 200."""
    chance = random.Random(0)
    git(root, "init", "-q", "-b", "main")
    with subprocess.Popen(git_argv("fast-import", "--quiet"), cwd=root, stdin=subprocess.PIPE) as importer:
        for number in range(commits):
            start = int(files * chance.random() ** 2)
            size = (
                files
                if number == 0
                else 200
                if number % 500 == 0
                else chance.choice((1, 1, 2, 2, 3, 4, 6, 12))
            )
            who = f"a{number % 50} <a@example.invalid> {1_500_000_000 + number * 3000} +0000"
            lines = [f"commit refs/heads/main\ncommitter {who}\ndata 0\n"]
            for file in range(start, start + size):
                content = f"{file} {number}\n"
                lines.append(f"M 644 inline {file_name(file % files)}\ndata {len(content)}\n{content}")
            importer.stdin.write("".join(lines).encode())
    git(root, "reset", "-q", "--hard", timeout=300)


def time_git_log(root: Path) -> float:
    started = time.perf_counter()
    subprocess.run(
        git_argv(*log_arguments("HEAD")), cwd=root, env=git_env(), stdout=subprocess.DEVNULL, check=True
    )
    return time.perf_counter() - started


def time_mining(root: Path, index: Path, revision: str = "HEAD") -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of this process and of git."""
    started = time.perf_counter()
    save_index(index, mine(root, find_tip(root, revision), load_index(index)))
    seconds = time.perf_counter() - started
    unit = 2**20 if sys.platform == "darwin" else 2**10
    own, children = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return seconds, own.ru_maxrss / unit, children.ru_maxrss / unit


def report_mining(root: Path, index: Path, runs: int) -> None:
    rows = []
    for _ in range(runs):
        index.unlink(missing_ok=True)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            rows.append((time_git_log(root), *fresh.submit(time_mining, root, index).result()))
    log, mined, own, gits = map(median, zip(*rows, strict=True))
    print(f"git log {log:.2f} s, mining {mined:.2f} s: {mined / log:.2f} x")
    print(f"peak memory: {own:.0f} MB in Python, {gits:.0f} MB in git")
    time_mining(root, index, "HEAD~10")
    print(f"ten more commits: {time_mining(root, index)[0] / log:.2f} x")


def report_hook(root: Path) -> None:
    """Through the Python API, which has no time after the reply in which to hide work."""
    (root / ".swarm").mkdir()
    mining.refresh(Project(root))
    for label, config in (("off", 'disable = ["dark_matter"]'), ("on", "")):
        (root / ".swarm/config.toml").write_text(config)
        session, times = Swarm(root).session(label), []
        for number in range(300):
            arguments = {"path": str(root / file_name(number % 10)), "content": f"{label} {number}\n"}
            session.before_tool("write", arguments)
            Path(arguments["path"]).write_text(arguments["content"])
            started = time.perf_counter()
            session.after_tool("write", arguments, "ok")
            times.append((time.perf_counter() - started) * 1000)
        print(
            f"edit, hook {label}: median {median(times):.2f} ms, p95 {quantiles(times, n=20)[-1]:.2f} ms,"
            f" a file's first edit {median(times[1:10]):.2f} ms, the session's first {times[0]:.0f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path, help="mine this one, which is only read")
    parser.add_argument("--commits", type=int, default=50_000)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        if not options.repository:
            generate(scratch, options.commits, options.files)
        report_mining(options.repository or scratch, scratch / "index.json", options.runs)
        if not options.repository:
            report_hook(scratch)


if __name__ == "__main__":
    main()
