"""A warm event in a project with many plans or issues, as a ratio to the same with one. Linux only."""

import argparse
import json
import statistics
import time

from latency import PAUSE_SECONDS, Hooks, interleave
from scratch import installed_command, make_project, plan_text, serial, workspace

from swarmhooks import Swarm


def plans(pattern):
    """The last plan is begun, and those before it are untouched."""
    return lambda count: {
        pattern.format(number): plan_text(20, done=0.5 * (number == count)) for number in range(1, count + 1)
    }


def beads(count):
    issue = {"status": "open", "issue_type": "task", "priority": 2}
    issues = (issue | {"id": f"bd-{number}", "title": f"Work {number}"} for number in range(count))
    return {".beads/issues.jsonl": "".join(json.dumps(one) + "\n" for one in issues)}


def backlog(count):
    card = "---\nid: task-{0}\ntitle: Work {0}\nstatus: To Do\n---\n"
    return {f"backlog/tasks/task-{number}.md": card.format(number) for number in range(count)}


SHAPES = {
    "200 spec-kit features": (plans("specs/{:03}-work/tasks.md"), 200),
    "200 OpenSpec changes": (plans("openspec/changes/work-{}/tasks.md"), 200),
    "5,000 beads issues": (beads, 5000),
    "5,000 Backlog.md files": (backlog, 5000),
}


def events(root, files):
    make_project(root)
    for name in ("plan.md", "plan.json"):
        (root / ".swarm" / name).unlink(missing_ok=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / ".swarm/config.toml").write_text('plan.lead = "always"\n')
    hooks, session = Hooks(root, installed_command(root)), Swarm(root).session("api")
    assert "Current task" in session.system_transform()
    hooks.send("SessionStart", source="startup")

    def call():
        return {"command": f"ls case_{next(serial)}"}

    def in_process():
        time.sleep(PAUSE_SECONDS)
        start = time.thread_time()
        session.after_tool("bash", call(), "")
        return time.thread_time() - start

    def hook():
        return hooks.send("PostToolUse", tool_name="Bash", tool_input=call(), tool_response={})

    return {"hook": hook, "in process, CPU": in_process}


def main(rounds):
    with workspace() as folder:
        for number, (name, (files, many)) in enumerate(SHAPES.items()):
            sizes = {count: events(folder / f"{number}-{count}", files(count)) for count in (1, many)}
            time.sleep(3)
            cases = {(way, count): event for count, ways in sizes.items() for way, event in ways.items()}
            medians = {case: statistics.median(times) for case, times in interleave(cases, rounds).items()}
            for way in sizes[1]:
                one, crowd = medians[way, 1], medians[way, many]
                print(
                    f"{name:24}{way:16}{one * 1e3:7.2f} ms{crowd * 1e3:7.2f} ms{crowd / one:6.2f}x",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    main(parser.parse_args().rounds)
