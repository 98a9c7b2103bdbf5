"""What large and untidy projects cost: `python benchmarks/weight.py [--size 0.1] [--only ROW]`.

Hooks run as the command that `init` writes. Each time is a ratio to a baseline that takes turns with it.
"""

import argparse
import json
import os
import resource
import shutil
import sqlite3
import statistics
import subprocess
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from scratch import BIN, installed_command, make_project, payload, serial, source, tool_call, workspace

from swarmhooks import Swarm
from swarmhooks.core.log_files import rotated_files
from swarmhooks.features.evidence.chain import Chain
from swarmhooks.features.evidence.reader import read_records

MEGABYTE = 1_000_000
IDENTITY = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]


class Agent:
    def __init__(self, root, name, **fields):
        self.root, self.name, self.fields, self.command = root, name, fields, installed_command(root)

    def send(self, event, **fields):
        """The seconds that the hook took."""
        sent = payload(self.root, event, self.name, **self.fields, **fields)
        start = time.perf_counter()
        subprocess.run(self.command, shell=True, cwd=self.root, input=sent, capture_output=True, check=True)
        return time.perf_counter() - start

    def start(self):
        self.send("SessionStart", source="startup")
        self.send("UserPromptSubmit", prompt="Work on the next task of the plan")
        settle()
        return self

    def use(self, call, effect):
        self.send("PreToolUse", **call)
        effect()
        return self.send("PostToolUse", **call, tool_response={})

    def run(self, effect=lambda: None):
        self.use(tool_call("Bash", command=f"python make_{next(serial)}.py"), effect)

    def tick(self, meanwhile=lambda: None):
        plan = self.root / ".swarm/plan.md"
        text = plan.read_text().replace("- [ ]", "- [x]", 1)
        call = tool_call("Write", file_path=str(plan), content=text)
        return self.use(call, lambda: (plan.write_text(text), meanwhile()))

    def ask(self):
        return self.send("PreToolUse", **tool_call("Bash", command=f"ls dir{next(serial)}"))


def settle():
    """Waits for work after the reply, and for this run's background jobs."""
    time.sleep(0.3)
    while any(map(is_our_job, Path("/proc").glob("[0-9]*"))):
        time.sleep(0.1)


def is_our_job(process):
    with suppress(OSError):
        arguments = (process / "cmdline").read_bytes()
        return b"system.jobs" in arguments and os.fsencode(Path.home().parent) in arguments
    return False


def report(name, times, baseline):
    usual, high = statistics.median(baseline), sorted(times)[round(0.99 * (len(times) - 1))]
    median = statistics.median(times)
    print(
        f"{name:58} median {median / usual:5.2f}x  p99 {high / usual:5.2f}x"
        f"  ({median * 1000:.1f} ms against {usual * 1000:.1f} ms, n={len(times)})",
        flush=True,
    )


def kept(root, where="1"):
    """Megabytes in .swarm/local/, and in the values of state.db."""
    local = root / ".swarm/local"
    with closing(sqlite3.connect(local / "state.db")) as database:
        (values,) = database.execute(f"SELECT total(length(value)) FROM state WHERE {where}").fetchone()
    return sum(
        path.stat().st_size for path in local.rglob("*") if path.is_file()
    ) / MEGABYTE, values / MEGABYTE


def fill(folder, suffix, size, files):
    folder.mkdir(exist_ok=True)
    for number in range(files):
        seed, each = next(serial), int(size / files)
        rows = (f"{seed},{row},{row * 7919 % 10007},item-{row}\n" for row in range(each // 16))
        text = source(seed, each // 200) if suffix == "py" else "".join(rows)
        (folder / f"part{number}.{suffix}").write_text(
            text[: text.rfind("\n\n" if suffix == "py" else "\n", 0, each) + 1]
        )


def output(folder, options):
    """One agent ticks a task after a command wrote 36 MB. Another asks about `ls` until all is quiet."""
    kinds = [("CSV", "csv", 40, False), ("source", "py", 40, False), ("tracked CSV", "csv", 40, True)]
    for name, suffix, files, is_tracked in [*kinds, ("small source files", "py", 2000, False)]:
        root = make_project(folder / f"output-{next(serial)}", tasks=2 * options.rounds + 20)

        def write(root=root, suffix=suffix, files=files):
            fill(root / "out", suffix, 36 * MEGABYTE * options.size, max(int(files * options.size), 1))

        if is_tracked:
            write()
            for arguments in (["add", "out"], [*IDENTITY, "commit", "-qm", "data"]):
                subprocess.run(["git", *arguments], cwd=root, check=True)
        worker, asker = Agent(root, "worker").start(), Agent(root, "asker").start()
        usual, worst = [], []
        for _ in range(options.rounds):
            usual += [asker.ask() for _ in range(5)]
            worker.run(write)
            written = threading.Event()
            ticking = threading.Thread(target=worker.tick, args=[written.set])
            ticking.start()
            written.wait()
            waits = []
            while ticking.is_alive():
                waits.append(asker.ask())
            worst.append(max(*waits, asker.ask(), asker.ask()))
            settle()
        report(f"another agent's longest wait, 36 MB of {name}", worst, usual)
        print(f"  .swarm/local/ then holds {kept(root)[0]:.1f} MB")
        shutil.rmtree(root / "out")


def subagents(folder, options):
    for suffix in ("csv", "py"):
        root = make_project(folder / f"subagents-{suffix}")
        fill(root / "data", suffix, 5 * MEGABYTE * options.size, 50)
        Agent(root, "parent").start().send("Stop")
        settle()
        before = kept(root)[0]
        for number in range(20):
            child = Agent(root, "parent", agent_id=f"child-{number}", agent_type="Explore")
            child.send("SubagentStart")
            child.run()
            child.send("SubagentStop")
        settle()
        size, texts = kept(root, "area LIKE '%child-%' AND key GLOB 'edits:*:s*:*'")
        print(
            f"20 subagents, 5 MB of .{suffix}: {texts:.2f} MB of texts kept, {size - before:+.2f} MB in all"
        )


def tick(folder, options):
    tasks = 2 * options.rounds + 20
    small = make_project(folder / "small", tasks=tasks)
    large = make_project(folder / "large", tasks=tasks, files=int(50_000 * options.size))
    for number in range(int(30_000 * options.size)):
        path = large / f"scratch/{number // 100}/note{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{number}\n")
    agents, times = [Agent(root, "worker").start() for root in (small, large)], ([], [])
    for _ in range(options.rounds):
        for agent, taken in zip(agents, times, strict=True):
            agent.run(lambda root=agent.root: (root / "src/made.py").write_text(f"made = {next(serial)}\n"))
            taken.append(agent.tick())
            settle()
    report("a tick, 50,000 tracked and 30,000 untracked files", times[1], times[0])
    print(f"  .swarm/local/ then holds {kept(large)[0]:.1f} MB")


def status(folder, options):
    """In CPU time. Events arrive between the calls."""
    roots = [make_project(folder / name) for name in ("young", "full")]
    sessions = [Swarm(root).session("worker") for root in roots]
    for session in sessions:
        for number in range(10):
            session.prompt(f"Go on with step {number}")
            session.system_transform("You are a careful engineer.")
            for command in ("ls", "git status", "pytest -q"):
                session.before_tool("bash", {"command": command})
                session.after_tool("bash", {"command": command}, "ok\n" * 50)
    local, limit = roots[1] / ".swarm/local", int(64 * 2**20 * options.size)
    records = [{k: v for k, v in one.items() if k != "annotations"} for one in read_records(local)]
    while len(rotated_files(local)) < 7 or (local / "events.jsonl").stat().st_size < limit / 10:
        Chain(local).append(records, limit)
    first, times = [status_seconds(root) for root in roots], ([], [])
    for _ in range(options.rounds):
        for root, session, taken in zip(roots, sessions, times, strict=True):
            session.prompt(f"Go on with step {next(serial)}")
            taken.append(status_seconds(root))
    report("`status` with a full log", times[1], times[0])
    report("  its first call, with none of the log summed yet", first[1:], times[0])


def status_seconds(root):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([BIN / "swarmhooks", "status"], cwd=root, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def edit(folder, options):
    """In CPU time, through the Python API: one line of a 500-line file, against the event before a read."""
    root = make_project(folder / "edit")
    session, path, times = Swarm(root).session("worker"), root / "src/module.py", ([], [])
    session.prompt("Work on the next task of the plan")
    for number in range(options.rounds * 20):
        old, new = "    total = ", f"    total =  {number} + "
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        start = time.process_time()
        session.before_tool("Read", {"file_path": f"src/{number}.py"})
        times[0].append(time.process_time() - start)
        session.before_tool("Edit", arguments)
        path.write_text(source(0).replace(old, new, 1))
        start = time.process_time()
        session.after_tool("Edit", arguments, "ok")
        times[1].append(time.process_time() - start)
    report("after an edit", times[1], times[0])


ROWS = {row.__name__: row for row in (output, subagents, tick, status, edit)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=ROWS)
    parser.add_argument("--size", type=float, default=1, help="a share of the full sizes")
    parser.add_argument("--rounds", type=int, default=20)
    chosen = parser.parse_args()
    print(json.dumps(vars(chosen)))
    for row in chosen.only or ROWS:
        with workspace() as scratch:
            ROWS[row](scratch, chosen)
