"""What the evidence log costs an event: `python benchmarks/evidence.py`.

Two copies of the example take the same events in turn, one of them with the log switched off.
"""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from swarmhooks import Swarm
from swarmhooks.features.evidence.chain import Chain
from swarmhooks.features.evidence.reader import read_records
from swarmhooks.features.evidence.verify import verify

ROUNDS = 2000
EXAMPLE = Path(__file__).parent.parent / ".swarm-example"
SYSTEM = "You are a careful engineer. " * 300
EVENTS = {
    "system transform": lambda session, n: session.system_transform(SYSTEM),
    "before a read": lambda session, n: session.before_tool("read", {"path": f"src/{n}.py"}),
    "before a command": lambda session, n: session.before_tool("bash", {"command": "pytest -q"}),
    "after a command": lambda session, n: session.after_tool("bash", {"command": "pytest -q"}, "ok\n" * 500),
}


def microseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1e6


def session_in(root, config):
    shutil.copytree(EXAMPLE, root / ".swarm")
    (root / "home/.config/swarmhooks").mkdir(parents=True)
    (root / "home/.config/swarmhooks/config.toml").write_text(config)
    return str(root / "home"), Swarm(root).session("run")


def compare_events(scratch):
    sides = [session_in(scratch / "off", 'disable = ["evidence"]'), session_in(scratch / "on", "")]
    for name, event in EVENTS.items():
        times = ([], [])
        for number in range(ROUNDS):
            for (home, session), taken in zip(sides, times, strict=True):
                os.environ["HOME"] = home
                taken.append(microseconds(event, session, number))
        off, on = map(statistics.median, times)
        print(f"{name:18} off {off:4.0f} us  on {on:4.0f} us  {on - off:+4.0f} us  {on / off:.2f} x")


def compare_appends(local):
    record = next(one for one in read_records(local) if one["event_type"] == "PreToolUse")
    del record["annotations"]
    line, chain, times = repr(record).encode(), Chain(local), ([], [])

    def plain():
        with (local / "plain").open("ab") as file:
            file.write(line)

    for _ in range(ROUNDS * 20):
        times[0].append(microseconds(plain))
        times[1].append(microseconds(chain.append, [record], 64 * 2**20))
    bare, chained = map(statistics.median, times)
    print(f"append one record  plain file {bare:.0f} us  chained {chained:.0f} us  {chained / bare:.1f} x")
    start = time.perf_counter()
    verdict = verify(local)
    print(f"verify             {verdict.records:,} records in {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    for variable in [name for name in os.environ if name.startswith("XDG_")]:
        del os.environ[variable]
    with tempfile.TemporaryDirectory() as folder:
        compare_events(Path(folder))
        compare_appends(Path(folder) / "on/.swarm/local")
