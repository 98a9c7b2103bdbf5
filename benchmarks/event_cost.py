"""What an event costs over the replayed sessions, through the Python API, work after the reply included.

    MIRROR=clones python -m benchmarks.event_cost [--every N] [--only REPO]

`python -c pass` is timed between the events, as the baseline. See docs/figures.md for the clones.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from swarmhooks import Session

from .replay.__main__ import SESSIONS, positive, select
from .replay.repository import replay

BASELINE = "python -c pass"
BASELINE_EVERY = 50
EVENTS = ("before_tool", "after_tool", "prompt", "system_transform", "run_end")


def measure(clone, sources):
    samples = defaultdict(list)

    def clock(name, work):
        def clocked(*arguments, **options):
            start = time.perf_counter()
            result = work(*arguments, **options)
            samples[name].append(time.perf_counter() - start)
            if name == "before_tool" and len(samples[name]) % BASELINE_EVERY == 1:
                clock(BASELINE, subprocess.run)([sys.executable, "-c", "pass"], check=True)
            return result

        return clocked

    for name in EVENTS:
        setattr(Session, name, clock(name, getattr(Session, name)))
    replay(clone, sources)
    return dict(samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mirror", type=Path, default=os.environ.get("MIRROR"))
    parser.add_argument("--sessions", type=Path, default=SESSIONS)
    parser.add_argument("--only", action="append", metavar="REPO")
    parser.add_argument("--every", type=positive, default=1, metavar="N")
    options = parser.parse_args()
    if options.mirror is None:
        parser.error("give --mirror, or set MIRROR")
    by_clone, samples = select(options), {name: [] for name in (BASELINE, *EVENTS)}
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for measured in pool.map(measure, by_clone, by_clone.values()):
            for name, times in measured.items():
                samples[name] += times
    base = statistics.median(samples[BASELINE])
    print(f"{'':<20}{'events':>8}{'median ms':>11}{'p99 ms':>10}{'median':>9}{'p99':>9}")
    for name, times in samples.items():
        median, p99 = statistics.median(times), sorted(times)[len(times) * 99 // 100]
        print(
            f"{name:<20}{len(times):>8}{median * 1e3:>11.2f}{p99 * 1e3:>10.2f}"
            f"{median / base:>8.2f}x{p99 / base:>8.2f}x"
        )


if __name__ == "__main__":
    main()
