"""Our next task against the tool's own, on seeded plans. The tools are pinned in tools/package.json."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from support import write

from swarmhooks.core.project import Project
from swarmhooks.plan import load_plan

pytestmark = pytest.mark.real_host
QUIET = {"DO_NOT_TRACK": "1", "OPENSPEC_TELEMETRY": "0", "TASKMASTER_SKIP_AUTO_UPDATE": "1"}


@pytest.fixture
def tool(project, home):
    """Runs a tool with an empty environment, a scratch home and no network, and returns its JSON."""

    def run(name, *arguments):
        folder = Path(os.environ.get("SWARMHOOKS_TEST_PLAN_TOOLS", "nowhere")).resolve()
        program = shutil.which(name, path=f"{folder}/node_modules/.bin")
        if not program:
            pytest.skip(f"SWARMHOOKS_TEST_PLAN_TOOLS does not name a folder with {name}; see .ci/run")
        env = {"PATH": f"{Path(shutil.which('node')).parent}:/usr/bin:/bin", "HOME": str(home), **QUIET}
        as_root = [] if os.getuid() == 0 else ["--map-root-user"]
        command = [shutil.which("unshare"), "--net", *as_root, program, *arguments]
        done = subprocess.run(
            command, cwd=project, env=env, input="", capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        start = min((place for place in map(done.stdout.find, "{[") if place >= 0), default=None)
        return None if start is None else json.JSONDecoder().raw_decode(done.stdout, start)[0]

    return run


def ours(project):
    return load_plan(Project(project), ".swarm/plan.md")


def earlier(chance, number):
    return chance.sample(range(1, number), min(number - 1, chance.choice([0, 0, 1, 1, 2])))


@pytest.mark.parametrize("seed", range(6))
def test_task_master(project, tool, seed):
    chance = random.Random(seed)

    def entries(count, states):
        return [
            {"id": number, "title": f"t{number}", "description": "d", "status": chance.choice(states)}
            | {"dependencies": earlier(chance, number), "priority": chance.choice(["high", "medium", "low"])}
            for number in range(1, count + 1)
        ]

    states = ["pending", "pending", "done", "done", "review", "deferred", "cancelled"]
    tasks = entries(14, states + ["in-progress"] * (seed % 2) * 3)
    for task in tasks:
        task["subtasks"] = entries(chance.randrange(5), [*states, "in-progress"])
    write(
        project / ".taskmaster/tasks/tasks.json",
        json.dumps({"master": {"tasks": []}, "v2": {"tasks": tasks}}),
    )
    write(project / ".taskmaster/state.json", '{"currentTag": "v2"}')
    write(project / ".taskmaster/config.json", '{"global": {"anonymousTelemetry": false}}')
    current = ours(project).current
    theirs = tool("task-master", "next", "--format", "json")["task"]
    assert (current and current.id) == (theirs and str(theirs["id"]))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("field", ["priority", "ordinal"])
def test_backlog(project, tool, seed, field):
    """Its command line sorts by one field at a time, and has no next task of its own."""
    values = {"priority": ["high", "medium", "low"], "ordinal": [500, 1000, 2000]}[field]
    chance = random.Random(seed)
    write(
        project / "backlog/config.yml",
        'project_name: "x"\nremote_operations: false\ncheck_active_branches: false\n',
    )
    for number in range(1, 16):
        fields = [
            f"id: task-{number}",
            f"title: t{number}",
            f"status: {chance.choice(['To Do', 'To Do', 'In Progress', 'Done'])}",
        ]
        fields += [f"dependencies: [{', '.join(f'task-{other}' for other in earlier(chance, number))}]"]
        fields += [f"{field}: {chance.choice(values)}"] * (chance.random() < 0.6)
        write(project / f"backlog/tasks/task-{number} - t.md", "\n".join(["---", *fields, "---", ""]))
    board = tool("backlog", "task", "list", "--ready", "--sort", field, "--json")["tasks"]
    theirs = [
        task["title"] for state in ("In Progress", "To Do") for task in board if task["status"] == state
    ]
    assert theirs
    assert [task.text for task in ours(project).ready()] == theirs


@pytest.mark.parametrize("seed", range(6))
def test_openspec(project, tool, seed):
    chance = random.Random(seed)
    lines = []
    for group in range(1, 4):
        lines.append(f"\n## {group}. Group\n")
        for number in range(1, chance.randrange(2, 6)):
            box = chance.choice("xX ") if group > seed % 3 else "x"
            lines.append(f"{chance.choice('-*')} [{box}] {group}.{number} Work on {chance.randrange(999)}")
    write(project / "openspec/changes/add-x/tasks.md", "\n".join(lines) + "\n")
    theirs, plan = tool("openspec", "instructions", "apply", "--change", "add-x", "--json"), ours(project)
    assert (plan.total, plan.done) == (theirs["progress"]["total"], theirs["progress"]["complete"])
    first_open = next((task["description"] for task in theirs["tasks"] if not task["done"]), None)
    assert (plan.current and plan.current.name) == first_open
