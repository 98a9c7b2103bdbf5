"""How well lessons are found and merged, whether any is lost, and what a large store costs.

python benchmarks/lessons.py [recall] [repeats] [kills] [scale] [meaning]
"""

import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

from scratch import BIN, make_project, workspace

from swarmhooks import Swarm
from swarmhooks.core.meaning import model
from swarmhooks.features.lessons.comparison import is_alike
from swarmhooks.features.lessons.sameness import is_same

CASES = Path(__file__).parent.parent / "tests/features/lessons/cases"
WRITERS, LESSONS_EACH, KILLED = 16, 50, 6
ADDER = """
import sys
from swarmhooks.cli.app import main
for number in range(int(sys.argv[2])):
    main(["lessons", "add", f"Writer {sys.argv[1]} learned fact {number}."])
    sys.stdout.flush()
"""
EVENT_COST = """
import json, resource, statistics, sys, time
from swarmhooks import Swarm
def cpu(call, *arguments):
    start = time.process_time()
    call(*arguments)
    return (time.process_time() - start) * 1000
opening = cpu(Swarm, sys.argv[1])
session = Swarm(sys.argv[1]).session("bench")
session.system_transform()
tasks = [task["task"] for task in json.load(open(sys.argv[2]))["tasks"]] * 5
prompt = statistics.median(cpu(session.prompt, f"{task} ({n})") for n, task in enumerate(tasks))
read = statistics.median(cpu(session.after_tool, "read", {"path": f"src/{n}.py"}) for n in range(100))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(f"CPU: opening {opening:.0f} ms, a prompt {prompt:.1f} ms, after a read {read:.1f} ms; {peak:.0f} MiB")
"""


def pair_similarity(first, second):
    """opencode-swarm's measure: Jaccard similarity of adjacent ASCII words."""
    one, other = (
        set(itertools.pairwise(re.findall(r"\w+", text.lower(), re.ASCII))) for text in (first, second)
    )
    return len(one & other) / len(one | other) if one | other else 1.0


def lessons_command(root, *arguments):
    done = subprocess.run(
        [BIN / "swarmhooks", "lessons", *arguments, "--json"], cwd=root, capture_output=True, check=True
    )
    return json.loads(done.stdout)


def load(name):
    return json.loads((CASES / name).read_text(encoding="utf-8"))


def write_store(root, lessons):
    (root / ".swarm").mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"id": lesson["id"], "lesson": lesson["text"]}) + "\n" for lesson in lessons)
    (root / ".swarm/knowledge.jsonl").write_text("".join(lines))


def recall(folder):
    for name in ("lessons.json", "lessons_more.json", "tasks_more.json", "lessons_firmware.json"):
        tasks = load(name)["tasks"]
        lessons = load(load(name).get("store", name))["lessons"]
        write_store(folder / name, lessons)
        found = lessons_command(folder / name, "search", *(task["task"] for task in tasks))
        ours = [[hit["id"] for hit in found[task["task"]]] for task in tasks]
        theirs = [by_word_pairs(task["task"], lessons) for task in tasks]
        for label, results in (("swarmhooks", ours), ("word pairs", theirs)):
            pairs = list(zip(tasks, results, strict=True))
            hits = [wanted in got for task, got in pairs for wanted in task["relevant"]]
            quiet = [not got for task, got in pairs if not task["relevant"]]
            given = sum(map(len, results))
            print(f"{name:22} {label}: recall@5 {share(hits)}, quiet {share(quiet)}, {given} lessons given")


def meaning(folder):
    """Needs the semantic extra, and fetches its model."""
    names = ("lessons", "tasks_more", "lessons_more", "lessons_firmware")
    names += ("meaning_tuning", "meaning_tuning_more", "meaning_unseen")
    os.environ["SWARMHOOKS_NO_SERVICE"] = "1"
    for label in ("words", "meaning"):
        if label == "meaning":
            model.fetch(os.environ)
        for name in names:
            cases = load(f"{name}.json")
            write_store(folder / name, load(cases.get("store", f"{name}.json"))["lessons"])
            found = lessons_command(folder / name, "search", *(task["task"] for task in cases["tasks"]))
            pairs = [
                (task["relevant"], [hit["id"] for hit in found[task["task"]]]) for task in cases["tasks"]
            ]
            hits = [one in got for wanted, got in pairs for one in wanted]
            answered = [bool(got) for wanted, got in pairs if not wanted]
            print(f"{name:20} {label:8} recall@5 {share(hits)}, unrelated answered {share(answered)}")
        subprocess.run(
            [sys.executable, "-c", EVENT_COST, folder / "lessons", CASES / "lessons.json"], check=True
        )


def by_word_pairs(task, lessons):
    scored = [(pair_similarity(task, lesson["text"]), lesson["id"]) for lesson in lessons]
    return [identity for score, identity in sorted(scored, key=lambda pair: -pair[0])[:5] if score]


def repeats(folder):
    judges = {
        "swarmhooks": is_same,
        "seen as alike": is_alike,
        "word pairs": lambda a, b: pair_similarity(a, b) >= 0.6,
    }
    for name, (label, judge) in itertools.product(
        ("dedupe.jsonl", "dedupe_more.jsonl", "dedupe_firmware.jsonl"), judges.items()
    ):
        pairs = [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]
        same, distinct = (
            [judge(one["a"], one["b"]) for one in pairs if one["same"] is kind] for kind in (True, False)
        )
        print(f"{name:22} {label}: repeats {share(same)}, distinct pairs {share(distinct)}")


def kills(folder):
    root = folder / "kills"
    write_store(root, [])
    chance, said = random.Random(1), []

    def run(number, dies_after):
        argv = [sys.executable, "-c", ADDER, str(number), str(LESSONS_EACH)]
        with subprocess.Popen(
            argv, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as writer:
            for count, line in enumerate(writer.stdout, 1):
                said.append(line)
                if count == dies_after:
                    time.sleep(chance.random() * 0.2)
                    writer.kill()

    fates = [chance.randrange(1, LESSONS_EACH - 10) if number < KILLED else None for number in range(WRITERS)]
    threads = [threading.Thread(target=run, args=pair) for pair in enumerate(fates)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    acknowledged = {line.split(None, 3)[3].strip() for line in said if line.endswith("\n")}
    stored = [lesson["lesson"] for lesson in lessons_command(root, "list")]
    print(
        f"{WRITERS} writers, {KILLED} killed: {len(acknowledged)} acknowledged, {len(stored)} stored,"
        f" {len(acknowledged - set(stored))} lost, {len(stored) - len(set(stored))} doubled"
    )


def scale(folder):
    """CPU time in this process, interleaved. Both stores bear on the same prompts and files."""
    os.environ["SWARMHOOKS_NO_SERVICE"] = "1"
    cases = load("lessons.json")
    sessions, times = {}, defaultdict(list)
    for size in (160, 1000, 10_000):
        root = make_project(folder / f"scale{size}")
        write_store(root, grown(cases["lessons"], size))
        start = sum(os.times()[2:4])
        lessons_command(root, "search", "warm")
        megabytes = (root / ".swarm/local/lessons.db").stat().st_size / 1e6
        print(
            f"{size:6} lessons: first search {sum(os.times()[2:4]) - start:.1f} s of CPU, {megabytes:.1f} MB"
        )
        sessions[size] = Swarm(root).session("bench")
        sessions[size].system_transform()
    events = {
        "prompt": lambda session, task, n: session.prompt(f"{task} ({n})"),
        "after a read": lambda session, task, n: session.after_tool(
            "read", {"path": f"web/src/ui/part{n}.ts"}
        ),
        "system transform": lambda session, task, n: session.system_transform(),
    }
    for number, task in enumerate(cases["tasks"] * 10):
        for (name, send), (size, session) in itertools.product(events.items(), sessions.items()):
            start = time.process_time()
            send(session, task["task"], number)
            times[name, size].append(time.process_time() - start)
    for name in events:
        small, *others = (statistics.median(times[name, size]) for size in sessions)
        print(
            f"{name:17} {small * 1000:.2f} ms with 160; x{others[0] / small:.2f} with 1,000;"
            f" x{others[1] / small:.2f} with 10,000"
        )


def grown(lessons, size):
    """Further lessons are spliced from the real ones, so that their words are as common as before."""
    chance = random.Random(size)
    halves = [
        (words[: len(words) // 2], words[len(words) // 2 :])
        for words in (one["text"].split() for one in lessons)
    ]
    made = (
        {"id": f"G{n}", "text": " ".join([*chance.choice(halves)[0], f"unit{n}", *chance.choice(halves)[1]])}
        for n in range(size - len(lessons))
    )
    return [*lessons, *made]


def share(results):
    return f"{sum(results)}/{len(results)} ({sum(results) / len(results):.0%})"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (recall, repeats, kills, scale, meaning)}
    with workspace() as scratch:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](scratch)
