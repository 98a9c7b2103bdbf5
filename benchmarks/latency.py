"""What a hook costs, as a ratio to `python -c pass` from the same interleaved run. Linux only.

Run it from a virtual environment that has a normal (not editable) install with the `test` extra:

    python benchmarks/latency.py --peers path/to/node_modules
"""

import argparse
import os
import platform
import random
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from scratch import (
    add_worktrees,
    installed_command,
    make_project,
    payload,
    plan_text,
    resident_megabytes,
    resident_processes,
    serial,
    source,
    tool_call,
    workspace,
)

from swarmhooks import Swarm
from swarmhooks.service import client, control

BASELINE = "python -c pass"
# Deferred work and a model's turn come between an agent's events; without a pause one would time the last.
PAUSE_SECONDS = 0.03


def timed(argv, cwd, stdin=b"", expect=b"", **env):
    time.sleep(PAUSE_SECONDS)
    env = os.environ | {"CLAUDE_PROJECT_DIR": str(cwd)} | env
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=cwd, input=stdin, env=env, capture_output=True, check=True)
    elapsed = time.perf_counter() - start
    if expect not in done.stdout or b"failed" in done.stderr or b"not installed" in done.stderr:
        raise SystemExit(f"unexpected reply to {stdin[:200]!r}: {done.stdout!r} {done.stderr!r}")
    return elapsed


class Hooks:
    """Each method sends one kind of event through the command that `init` wrote, and returns its time."""

    def __init__(self, root, command):
        self.root = root
        self.argv = ["/bin/sh", "-c", command]
        self.step = 0

    def send(self, event, session="bench", expect=b"", env=None, **fields):
        return timed(
            self.argv, self.root, payload(self.root, event, session, **fields), expect, **(env or {})
        )

    def before_tool(self, **env):
        return self.send("PreToolUse", env=env, **shell_call())

    def prompt(self):
        return self.send(
            "UserPromptSubmit", prompt=f"Carry on with the search ranking, attempt {next(serial)}"
        )

    def session_start(self):
        return self.send("SessionStart", f"s{next(serial)}", b"Current task", source="startup")

    def after_edit(self):
        path = self.root / "src/module.py"
        self.step += 1
        before = path.read_text()
        old = next(line for line in before.splitlines()[250:] if "total +=" in line)
        new = f"        total += row.value * {self.step} - limit"
        call = tool_call("Edit", file_path=str(path), old_string=old, new_string=new)
        self.send("PreToolUse", **call)
        path.write_text(before.replace(old + "\n", new + "\n", 1))
        return self.send("PostToolUse", tool_response={}, **call)

    def write_long_file(self):
        """Heavy work for the resident process and its parsers."""
        path, text = self.root / f"src/long_{next(serial)}.py", source(next(serial), functions=800)
        call = tool_call("Write", file_path=str(path), content=text)
        self.send("PreToolUse", "busy", **call)
        path.write_text(text)
        self.send("PostToolUse", "busy", tool_response={}, **call)
        self.send("Stop", "busy")
        path.unlink()

    def cold_start(self):
        elapsed = self.session_start()
        control.stop(self.root)
        return elapsed


def shell_call():
    """A new command each time, so that no cache answers."""
    return tool_call("Bash", command=f"cd src && python -m pytest -q -k case_{next(serial)} | tail -5")


def interleave(cases, rounds):
    samples = defaultdict(list)
    order = list(cases)
    for round_number in range(-3, rounds):
        random.Random(round_number).shuffle(order)
        for name in order:
            elapsed = cases[name]()
            if round_number >= 0:
                samples[name].append(elapsed)
    return {name: samples[name] for name in cases}


def report(samples, baseline):
    base = statistics.median(samples[baseline])
    print(f"\n{'':<50}{'median ms':>10}{'p99 ms':>10}{'median':>9}{'p99':>9}")
    for name, times in samples.items():
        median, p99 = statistics.median(times), statistics.quantiles(times, n=100, method="inclusive")[-1]
        print(f"{name:<50}{median * 1e3:>10.2f}{p99 * 1e3:>10.2f}{median / base:>8.2f}x{p99 / base:>8.2f}x")


def peers(modules, root):
    """Each is first shown something that it must object to."""
    net = Hooks(root, f"{modules}/.bin/cc-safety-net hook --claude-code")
    net.send("PreToolUse", expect=b"deny", **tool_call("Bash", command="git reset --hard"))
    # The native program itself: the package's own command would start Node first.
    machine = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    program = f"{modules}/@code-yeongyu/comment-checker/vendor/linux-{machine}/comment-checker"
    commented = tool_call("Write", file_path="a.py", content="# Set x to one\nx = 1\n")
    Hooks(root, f"{program} 2>&1; true").send("PostToolUse", expect=b"Set x to one", **commented)
    checker = Hooks(root, program)
    return {
        "cc-safety-net, before tool": net.before_tool,
        "comment-checker, after a one-line write": lambda: checker.send(
            "PostToolUse", **tool_call("Write", file_path="a.py", content=f"x = {next(serial)}\n")
        ),
    }


def whole_process(folder, options):
    example = make_project(folder / "example")
    command = installed_command(example)
    sizes = {
        "example": example,
        "2,000 tasks, 10,000 lessons": make_project(folder / "large", tasks=2000, lessons=10_000),
        f"{options.files:,} files": make_project(folder / "wide", files=options.files),
    }
    (folder / "bare").mkdir()
    cases = {BASELINE: lambda: timed([sys.executable, "-c", "pass"], example)}
    for size, root in sizes.items():
        hooks = Hooks(root, command)
        hooks.send("SessionStart", source="startup")
        hooks.after_edit()
        for event in (hooks.before_tool, hooks.prompt, hooks.session_start, hooks.after_edit):
            cases[f"{event.__name__.replace('_', ' ')}: {size}"] = event
    cold = Hooks(make_project(folder / "cold"), command)
    cases["before tool, no resident process"] = lambda: cold.before_tool(SWARMHOOKS_NO_SERVICE="1")
    cases["cold session start"] = cold.cold_start
    cases["no .swarm/"] = Hooks(folder / "bare", command).before_tool
    cases["before tool, Python client"] = Hooks(example, "swarmhooks hook claude-code").before_tool
    if options.peers:
        cases |= peers(os.path.abspath(options.peers), example)
    time.sleep(options.settle)
    report(interleave(cases, options.rounds), BASELINE)
    for root in sizes.values():
        control.stop(root)


def worktrees(folder, options):
    """An agent in each worktree, all at work. Then one's check while another keeps the process busy."""
    roots = add_worktrees(make_project(folder / "team"), options.worktrees)
    notes = "".join(
        f"- Keep store {number} behind its own interface, for testing.\n" for number in range(200)
    )
    team = [Hooks(root, installed_command(root)) for root in roots]

    def work(hooks):
        # Enough to say that the vocabulary gets loaded.
        (hooks.root / ".swarm/context.md").write_text(f"## Decisions\n{notes}")
        for _ in range(5):
            for event in (hooks.session_start, hooks.prompt, hooks.before_tool, hooks.after_edit):
                event()

    team[0].session_start()
    with ThreadPoolExecutor(len(team)) as pool:
        list(pool.map(work, team))
    time.sleep(options.settle)
    processes, pss = len(resident_processes(*roots)), resident_megabytes(*roots)[0]
    print(f"\n{len(roots)} worktrees: {pss:.0f} MB PSS in {processes} processes")

    def beside(busy):
        def check():
            heavy = threading.Thread(target=busy.write_long_file)
            heavy.start()
            waits = [team[0].before_tool()]
            while heavy.is_alive():
                waits.append(team[0].before_tool())
            return max(waits)

        return check

    cases = {
        "before tool, alone": team[0].before_tool,
        "the slowest beside a long write, same worktree": beside(team[0]),
        "the slowest beside a long write, another worktree": beside(team[-1]),
    }
    report(interleave(cases, max(2, options.rounds // 10)), "before tool, alone")
    control.stop(roots[0])


def in_process(folder, options):
    def clock(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def fresh_brief():
        steady.compacted()
        return clock(steady.system_transform)

    def unchanged():
        steady.system_transform()
        return clock(steady.system_transform)

    def changed_plan(root, tasks):
        session = Swarm(root).session("changing")
        session.system_transform()

        def reread():
            (root / ".swarm/plan.md").write_text(plan_text(tasks, done=0.5 + next(serial) % 97 / 250))
            return clock(lambda: session.after_tool("bash", {"command": "ls"}, ""))

        return reread

    root = make_project(folder / "api")
    steady = Swarm(root).session("steady")
    cases = {
        BASELINE: lambda: timed([sys.executable, "-c", "pass"], root),
        "in-process system transform, nothing changed": unchanged,
        "in-process fresh brief on the example": fresh_brief,
    }
    for tasks in (200, 2000):
        sized = make_project(folder / f"plan{tasks}", tasks=tasks, lessons=tasks * 5)
        cases[f"changed plan: {tasks:,} tasks, {tasks * 5:,} lessons"] = changed_plan(sized, tasks)
    report(interleave(cases, options.rounds), BASELINE)


def memory(folder, options):
    root = make_project(folder / "memory", tasks=2000, lessons=10_000)
    # Enough to say that the vocabulary gets loaded, as it would in a project of this size.
    notes = "".join(
        f"- Keep store {number} behind its own interface, for testing.\n" for number in range(200)
    )
    (root / ".swarm/context.md").write_text(f"## Decisions\n{notes}")
    print(f"\n{'events':>10}{'PSS MB':>10}{'RSS MB':>10}   (the resident process and its workers)")
    marks = [options.events * tenth // 10 for tenth in (1, 2, 4, 6, 8, 10)]
    for sent, body in enumerate(agent_events(root), 1):
        client.exchange("claude-code", None, body, f"request-{sent}", None)
        if sent in marks:
            print("{:>10,}{:>10.0f}{:>10.0f}".format(sent, *resident_megabytes(root)), flush=True)
        if sent == options.events:
            return


def agent_events(root):
    """Sessions of 250 tool calls, one in ten an edit, with a tick between them."""
    path = root / "src/module.py"
    while True:
        session = f"agent-{next(serial)}"
        yield payload(root, "SessionStart", session, source="startup")
        for step in range(250):
            text = source(0).replace("> limit", f"> limit + {next(serial)}", 1)
            call = shell_call() if step % 10 else tool_call("Write", file_path=str(path), content=text)
            yield payload(root, "PreToolUse", session, **call)
            if step % 10 == 0:
                path.write_text(text)
            yield payload(root, "PostToolUse", session, tool_response={"stdout": "ok"}, **call)
        (root / ".swarm/plan.md").write_text(plan_text(2000, done=0.5 + next(serial) % 97 / 250))
        yield payload(root, "SessionEnd", session)


def main():
    parts = {"process": whole_process, "worktrees": worktrees, "api": in_process, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", help="a node_modules with cc-safety-net and @code-yeongyu/comment-checker")
    parser.add_argument("--worktrees", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--events", type=int, default=100_000, help="for the memory figure")
    parser.add_argument("--files", type=int, default=20_000, help="in the wide repository")
    parser.add_argument("--settle", type=float, default=20, help="seconds for background indexing to end")
    parser.add_argument("--only", choices=parts, action="append")
    options = parser.parse_args()
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with workspace() as folder:
        for name in options.only or parts:
            parts[name](folder, options)


if __name__ == "__main__":
    main()
