"""Two different real hosts, each in its own worktree and with its own home."""

import html
from concurrent.futures import ThreadPoolExecutor

import pytest
import support
from rig import Rig, edit, prompt, read, shell

pytestmark = pytest.mark.real_host

LESSON = "Round the totals in rates.py only once, after the tax is added."
TAKE = prompt("Take the next task.")


def test_they_get_different_tasks_and_hear_of_each_others_lesson_and_overlap(project, tmp_path):
    support.write(project / ".swarm/plan.md", "- [ ] 1.1: Add the tax\n- [ ] 1.2: Add the discount\n")
    support.write(project / ".swarm/context.md", "# Notes\n\n## Lessons Learned\n")
    support.write(project / "rates.py", "RATE = 1\n")
    support.commit(project)
    rigs = []
    for host in ("opencode", "claude-code"):
        support.git(project, "worktree", "add", "-qb", f"{host}-work", tree := tmp_path / host)
        rigs.append(Rig(host, tree, tmp_path / f"rig-{host}").init())

    learn = edit(".swarm/context.md", "## Lessons Learned\n", f"## Lessons Learned\n\n- {LESSON}\n")
    waiting, finished = (tmp_path / "opencode" / name for name in ("waiting", "finished"))
    one = shell("touch waiting; for n in $(seq 220); do [ -e finished ] && break; sleep 0.5; done")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(rigs[0].run, TAKE, edit("rates.py", "RATE = 1", "RATE = 2"), learn, one)
        try:
            support.eventually(lambda: waiting.exists() or running.done())
            clash = edit("rates.py", "RATE = 1", "RATE = 3")
            second = rigs[1].run(TAKE, read("rates.py"), clash, two := shell("echo two"))
        finally:
            finished.touch()
    first = running.result()

    assert "Current task: 1.1" in first.after(one).text
    heard = html.unescape(second.after(two).text)
    assert "Current task: 1.2" in heard and "Current task: 1.1" not in heard
    assert "1.1 (held by agent" in heard and LESSON in heard
    assert "[overlap] rates.py" in heard and "opencode-work" in heard
