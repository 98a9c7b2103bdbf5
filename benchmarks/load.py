"""Many agents through the resident process while faults strike, then an account of every record.

python benchmarks/load.py [--events 100000] [--agents 32] [--worktrees 8] [--minutes 60]

Each agent is a process. Half run `swarmhooks-hook` and half call the Python client, so they fall back as
real hooks do. The faults strike the worktrees in turn.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import time
import uuid
from collections import Counter

import load_faults
from scratch import BIN, add_worktrees, make_project, payload, resident_megabytes, source, workspace

from swarmhooks.features.evidence.reader import read_records
from swarmhooks.features.evidence.verify import verify
from swarmhooks.service import client, control

HOST_TIMEOUT = 60
LESSON_EVERY = 200
RECORDED_AS = {"Stop": "ModelResponse"}
RULE = '\n[[guard.commands]]\nprefix = "make answers"\ndecision = "deny"\nreason = "Hidden."\n'


class Agent:
    def __init__(self, root, number, progress, deadline):
        self.uses_script = number.bit_count() % 2
        self.deadline = deadline
        self.root, self.name, self.progress = root, f"agent-{number}", progress
        self.sent, self.lessons, self.seconds = [], [], []
        self.tally, self.notices = Counter(), Counter()

    def work(self, events):
        self.send("SessionStart", source="startup")
        steps = itertools.cycle([self.shell, self.read, self.forbidden, self.shell, self.read, self.edit])
        while len(self.sent) < events - 2 and time.monotonic() < self.deadline:
            if len(self.sent) >= LESSON_EVERY * len(self.lessons):
                self.learn()
            elif len(self.sent) % 50 == 0:
                self.send("Stop")
                self.send("UserPromptSubmit", prompt="Carry on", prompt_id=uuid.uuid4().hex)
            else:
                next(steps)()
        self.send("Stop")
        self.send("SessionEnd", reason="other")

    def shell(self):
        self.call("Bash", command="ls src")

    def read(self):
        self.call("Read", file_path=str(self.root / "src/module.py"))

    def forbidden(self):
        reply = self.send("PreToolUse", **self.tool("Bash", command="make answers"))
        self.tally["forbidden"] += 1
        self.tally["let through"] += reply.get("permissionDecision") != "deny"

    def edit(self):
        path, text = self.root / f"src/{self.name}.py", source(len(self.sent), functions=2)
        self.call("Write", lambda: path.write_text(text), file_path=str(path), content=text)

    def learn(self):
        place = f"lib/part_{uuid.uuid5(uuid.NAMESPACE_URL, f'{self.name}/{len(self.lessons)}').hex[:10]}.py"
        self.lessons.append(place)

        def append():
            with (self.root / ".swarm/context.md").open("a") as notes:
                notes.write(f"- Rebuild the cache before importing {place} in a test.\n")

        self.call("Edit", append, file_path=str(self.root / ".swarm/context.md"), new_string=place)

    def call(self, name, effect=lambda: None, **arguments):
        tool = self.tool(name, **arguments)
        self.tally["wrongly stopped"] += "permissionDecision" in self.send("PreToolUse", **tool)
        effect()
        self.send("PostToolUse", **tool, tool_response="ok")

    def tool(self, name, **arguments):
        return {"tool_name": name, "tool_input": arguments, "tool_use_id": f"call-{len(self.sent)}"}

    def send(self, event, **fields):
        body, started = payload(self.root, event, self.name, **fields), time.monotonic()
        out, err, code = self.exchange(body)
        self.seconds.append(time.monotonic() - started)
        self.sent.append((self.name, RECORDED_AS.get(event, event), fields.get("tool_use_id")))
        self.notices.update(re.sub(r"\d+", "N", line) for line in err.splitlines())
        with self.progress.get_lock():
            self.progress.value += 1
        specific = json.loads(out or "{}").get("hookSpecificOutput", {})
        self.tally["invalid"] += code != 0 or specific.get("hookEventName", event) != event
        return specific

    def exchange(self, body):
        if not self.uses_script:
            return client.exchange("claude-code", None, body, uuid.uuid4().hex, str(self.root))
        argv = [BIN / "swarmhooks-hook", "claude-code"]
        done = subprocess.run(argv, cwd=self.root, input=body, capture_output=True)
        return done.stdout.decode(), done.stderr.decode(), done.returncode


def run_agent(root, number, events, progress, deadline, results):
    agent = Agent(root, number, progress, deadline)
    try:
        agent.work(events)
    finally:
        results.put((agent.sent, agent.lessons, agent.seconds, agent.tally, agent.notices, root))


def run(roots, agents, events, deadline, schedule):
    """Spreads the faults evenly over the run. Returns what each agent saw, and the faults that struck."""
    progress, results = multiprocessing.Value("i", 0), multiprocessing.Queue()
    share = -(-events // agents)
    team = [
        multiprocessing.Process(target=run_agent, args=(root, number, share, progress, deadline, results))
        for number, root in zip(range(agents), itertools.cycle(roots))
    ]
    for process in team:
        process.start()
    struck = Counter()
    for number, fault in enumerate(schedule, 1):
        while progress.value < events * number / (len(schedule) + 2) and results.empty():
            time.sleep(0.02)
        if results.empty():
            memory = resident_megabytes(roots[0])[0]
            print(f"{progress.value:,} events, {memory:.0f} MB PSS: {fault.__name__}", file=sys.stderr)
            fault(roots[number % len(roots)])
            struck[fault.__name__.replace("_", " ")] += 1
    seen = [results.get() for _ in team]
    assert not any(process.join() or process.exitcode for process in team), "an agent crashed"
    return seen, struck


def account_for_events(folder, sent):
    recorded, admitted, total = Counter(), 0, 0
    for record in read_records(folder):
        total += 1
        admitted += record["metadata"].get("records_lost", 0)
        recorded[record.get("session_id"), record["event_type"], record["metadata"].get("tool_call_id")] += 1
    sent = Counter(sent)
    missing = (sent - recorded).total()
    twice = sum(count for event, count in (recorded - sent).items() if event in sent)
    breaks = len(verify(folder).breaks)
    print(f"Evidence: {total:,} records, {breaks} breaks in the chain")
    print(f"  events recorded: {sent.total() - missing:,}; twice: {twice}; missing: {missing}")
    print(f"  records that the log's own gap entries admit to: {admitted}")
    return breaks + max(0, missing - admitted)


def account_for_lessons(root, places, tolerance):
    """Who wrote a bullet is kept in state.db. If that is destroyed mid-call, it is told but not stored."""
    lines = (root / ".swarm/knowledge.jsonl").read_text().splitlines()
    texts = {record["id"]: record["lesson"] for record in map(json.loads, lines)}
    stored = Counter(word for text in texts.values() for word in text.split())
    argv = [BIN / "swarmhooks", "lessons", "list", "--json"]
    listed = subprocess.run(argv, cwd=root, check=True, capture_output=True, text=True).stdout
    unstored = [place for place in places if not stored[place]]
    left, twice = sum(place in listed for place in unstored), sum(stored[place] > 1 for place in places)
    lost = len(unstored) - left
    print(f"Lessons: {len(places)} written, {lost} lost, {twice} stored twice, {left} left as bullets")
    return lost + twice + (left > len(places) * tolerance)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--agents", type=int, default=32)
    parser.add_argument("--worktrees", type=int, default=8)
    parser.add_argument("--calm", action="store_true", help="no faults, so that one process's memory shows")
    parser.add_argument("--minutes", type=float, default=60, help="stop early, and account for what was sent")
    options = parser.parse_args()
    with workspace() as folder:
        root = make_project(folder / "project")
        user_config = folder / "home/.config/swarmhooks/config.toml"
        user_config.parent.mkdir(parents=True)
        user_config.write_text("evidence.max_megabytes = 4000\n")  # Nothing may be rotated away.
        with (root / ".swarm/config.toml").open("a") as config:
            config.write(RULE)
        roots = add_worktrees(root, min(options.worktrees, options.agents))
        schedule = [load_faults.no_fault] * 10 if options.calm else load_faults.SCHEDULE
        os.environ["PATH"] = f"{load_faults.prepare(root)}{os.pathsep}{os.environ['PATH']}"
        started = time.monotonic()
        seen, struck = run(roots, options.agents, options.events, started + options.minutes * 60, schedule)
        elapsed, memory = time.monotonic() - started, resident_megabytes(root)[0]
        control.stop(root)
        sent, _, seconds = (list(itertools.chain(*part)) for part in list(zip(*seen, strict=True))[:3])
        tally = sum((one[3] for one in seen), Counter())
        median, p99 = (statistics.quantiles(seconds, n=100)[cut] * 1000 for cut in (49, 98))
        print(
            f"{len(sent):,} events from {options.agents} agents in {elapsed:.0f} s; {memory:.0f} MB resident"
        )
        print("Faults:", ", ".join(f"{name} x{count}" for name, count in struck.items()))
        print(f"Replies: median {median:.0f} ms, p99 {p99:.0f} ms, slowest {max(seconds):.1f} s")
        wrong = {name: tally[name] for name in ("invalid", "let through", "wrongly stopped")}
        print(
            f"  {tally['forbidden']:,} forbidden calls;",
            ", ".join(f"{n} {name}" for name, n in wrong.items()),
        )
        print("Notices (sessions told, most to one session):")
        for line in sorted({line for one in seen for line in one[4]}):
            counts = [one[4][line] for one in seen if line in one[4]]
            print(f"  {len(counts)}, {max(counts)}: {line[:140]}")
        faults = sum(wrong.values()) + (max(seconds) > HOST_TIMEOUT)
        for root in roots:
            here = [one for one in seen if one[5] == root]
            print(f"In {root.name}:")
            places = [place for one in here for place in one[1]]
            faults += account_for_lessons(root, places, 0 if options.calm else 0.25)
            faults += account_for_events(root / ".swarm/local", [event for one in here for event in one[0]])
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
