"""Real OpenCode, set up by `init` alone. Each test reads what the model was sent."""

import json
import shutil

import pytest
from rig import Rig, call, compact, edit, patch, prompt, shell, subagent, write
from support import commit, swarmhooks
from support import write as write_file

pytestmark = pytest.mark.real_host

CLASSES = "".join(f"class Shape{n}:\n    sides = {n}\n\n\n" for n in range(6))
LESSON = "Always run the database migrations before starting the integration tests"


def current_task(project):
    return swarmhooks("plan", "--json", cwd=project).json["current"]


def whole_loop(project, folder):
    task = current_task(project)
    line = (project / ".swarm/plan.md").read_text().splitlines()[task["line"] - 1]
    last_note = (project / ".swarm/context.md").read_text().splitlines()[-1]
    slop = write("src/shapes.py", CLASSES)
    tick = edit(".swarm/plan.md", line, "- [x]" + line.split("]", 1)[1].replace(" ← CURRENT", ""))
    learn = edit(".swarm/context.md", last_note, f"{last_note}\n\n## Lessons Learned\n- {LESSON}")

    run = Rig("opencode", project, folder).init().run(slop, tick, learn, compact())

    following = current_task(project)
    assert following["id"] != task["id"]
    (system,) = run.main[0].system
    assert task["text"][:40] in system
    assert "too-many-classes" in run.after(slop).messages[-1]
    assert following["text"][:40] in run.after(tick).messages[-1]
    assert all(request.system == [system] for request in run.main if request not in run.after_compaction)

    (title,), (summariser,) = run.of_kind("title"), run.compactions
    assert "[swarmhooks" not in title.text + summariser.system[0]
    assert "src/shapes.py" in summariser.text.split("</conversation>")[-1]
    (fresh,) = run.after_compaction[0].system
    assert following["text"][:40] in fresh
    assert fresh != system
    assert LESSON in (project / ".swarm/knowledge.jsonl").read_text()
    assert not (project / ".swarm/local/errors.log").exists()


def test_the_whole_loop_on_the_example(example, tmp_path):
    whole_loop(example, tmp_path / "rig")


def test_the_whole_loop_on_a_public_project(project, shared, tmp_path):
    for file in (shared / "samples/swarm/ZaxbyHub__trainingapp/.swarm").iterdir():
        shutil.copyfile(file, project / ".swarm" / file.name)
    commit(project)
    whole_loop(project, tmp_path / "rig")


def test_a_deny_a_subagent_and_a_pinned_update(project, plan, tmp_path):
    agents = {"agent": {"reviewer": {"mode": "subagent", "description": "Reviews"}}}
    agents["agent"]["title"] = {"prompt": "Act as a title generator, in French."}
    write_file(project / "opencode.json", json.dumps(agents))
    rules = '[[guard.commands]]\nprefix = "touch forbidden"\ndecision = "deny"\nreason = "Not here."\n'
    write_file(project / ".swarm/config.toml", rules)
    denied = shell("touch forbidden")
    # This tool's result is an error, which no after-hook sees.
    tick_and_fail = call("tick", {})
    tool = f"""import fs from "node:fs"
    const plan = {json.dumps(str(plan))}
    export default {{ description: "Ticks", args: {{}}, async execute() {{
      fs.writeFileSync(plan, fs.readFileSync(plan, "utf8").replace("[ ]", "[x]"))
      throw new Error("Broke")
    }} }}"""
    write_file(project / ".opencode/tools/tick.js", tool)

    rig = Rig("opencode", project, tmp_path / "rig", cwd=".swarm").init().init("--user")
    run = rig.run(
        denied, subagent(shell("ls"), agent="reviewer"), tick_and_fail, prompt("Next."), shell("ls")
    )

    assert run.of_kind("title")[0].system[0].endswith("in French.")
    assert "Not here." in run.after(denied).messages[-1]
    assert not list(project.rglob("forbidden"))
    assert run.sub[0].system[0].count("Add the basket") == 1
    pinned = run.after(tick_and_fail).messages[-1]
    assert "Broke" in pinned
    assert "Apply vouchers" in pinned
    assert pinned in run.main[-1].messages
    assert run.main[-1].system == run.main[0].system


def test_a_patch_is_checked_like_a_write(project, plan, tmp_path):
    added = "".join(f"+{line}\n" for line in CLASSES.splitlines())
    slop = patch(f"*** Begin Patch\n*** Add File: shapes.py\n{added}*** End Patch")
    run = Rig("opencode", project, tmp_path / "rig").init().run(slop)
    assert "too-many-classes" in run.after(slop).messages[-1]


def test_the_same_model_gate_and_context_pressure(project, plan, tmp_path):
    agents = {"coder": {"mode": "subagent"}, "reviewer": {"mode": "subagent"}}
    write_file(project / "opencode.json", json.dumps({"agent": agents}))
    write_file(project / ".swarm/config.toml", 'adversarial.policy = "gate"\n')
    review = call("task", {"subagent_type": "reviewer", "description": "Review", "prompt": "Review it."})
    coding, heavy = subagent(write("a.py", "x = 1\n"), agent="coder"), shell("ls", tokens=80_000)

    run = Rig("opencode", project, tmp_path / "rig").init().run(coding, review, heavy)

    assert "same-model" in run.after(review).messages[-1]
    assert "context-pressure" not in run.after(review).text
    assert "context-pressure" in run.after(heavy).messages[-1]
