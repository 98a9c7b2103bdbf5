"""An architect, three coders and a reviewer take 12 dependent tasks from plan to merged branches.

Usage: python team.py NEW_FOLDER. The agents are scripted: yours would call a model where these write a file.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from swarmhooks import Swarm

ROOT = Path(sys.argv[1]).resolve() / "main"
CODERS = ("ann", "bob", "cy")
PLAN = "".join(
    f"- [ ] 1.{n}: Write part_{n}.py" + f" (depends: 1.{n - 3})" * (n > 3) + "\n" for n in range(1, 13)
)


def run(folder, *command):
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def commit(folder, message):
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-qm", message)


def code(name):
    """One coder on one task, in a process and a worktree of its own."""
    tree = ROOT.with_name(name)
    coder = Swarm(ROOT).session(f"{name}-{os.getpid()}", role="coder", parent="lead", cwd=tree)
    with coder:
        if not (task := coder.claim()):
            return
        brief, path = coder.system_transform(), tree / task.files[0]
        if task.id == "1.4":
            coder.compacted("A summary that forgets the task.")
            print("compacted, then told:", "Current task: 1.4" in coder.system_transform())
        is_second_try = path.name in brief.partition("last holder")[2]
        if is_second_try:
            print(
                f"{task.id} goes on from its last holder's work; heard of a rejection:", "rejected" in brief
            )
        text = "VALUE = None\n" if task.id == "1.2" and not is_second_try else "VALUE = 1\n"
        coder.before_tool("write", call := {"path": str(path), "content": text})
        path.write_text(text)
        coder.after_tool("write", call, "ok")
        if task.id == "1.6" and not is_second_try:
            os.kill(os.getpid(), signal.SIGKILL)
        if coder.complete():
            commit(tree, task.name)


def review(swarm, lead, task):
    tree = Path(task.worktree)
    with swarm.session("reviewer", role="reviewer", parent=lead, task=task.id, cwd=tree) as reviewer:
        reviewer.system_transform()
        is_sound = "None" not in (tree / task.files[0]).read_text()
        reviewer.model_reply("APPROVED" if is_sound else "REJECTED: VALUE must be a number.")
    if is_sound:
        run(ROOT, "git", "merge", "-q", "--no-edit", tree.name)


def main():
    (ROOT / ".swarm").mkdir(parents=True)
    (ROOT / ".swarm/plan.md").write_text(PLAN)
    (ROOT / ".swarm/config.toml").write_text("team.lease_seconds = 8\n")
    run(ROOT, "git", "init", "-qb", "main")
    run(ROOT, sys.executable, "-m", "swarmhooks", "init")
    commit(ROOT, "Plan")
    for name in CODERS:
        run(ROOT, "git", "worktree", "add", "-qb", name, ROOT.with_name(name))
    swarm = Swarm(ROOT)
    lead = swarm.session("lead", role="architect")
    while any(task.state != "done" for task in swarm.tasks()):
        coders = [multiprocessing.Process(target=code, args=[name]) for name in CODERS]
        for name, process in zip(CODERS, coders, strict=True):
            # Each try starts from main. What was rejected or cut off never gets there.
            run(ROOT.with_name(name), "git", "reset", "-q", "--hard", "main")
            run(ROOT.with_name(name), "git", "clean", "-qf")
            process.start()
        for process in coders:
            process.join()
        for task in swarm.tasks():
            if task.state == "done" and task.why:  # Ticked on a branch, and not merged yet.
                review(swarm, lead, task)
        print(*(line for line in lead.prompt("How is it going?").context.splitlines() if "rejected" in line))
        time.sleep(0.5)
    subprocess.run([sys.executable, "-m", "swarmhooks", "status"], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
