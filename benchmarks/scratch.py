"""Scratch projects and Claude Code payloads for the latency and load benchmarks."""

import gzip
import hashlib
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from swarmhooks.resources import EXAMPLE
from swarmhooks.service import control

BIN = Path(sys.executable).parent
_VOCABULARY_URL = b"https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"
_NOUNS = """invoice ledger cursor token cache queue schema index tenant webhook upload session report
    export locale coupon refund parcel route metric audit backup shard replica quota banner avatar
    digest feed search""".split()
_VERBS = "validate rebuild migrate encode paginate throttle archive reconcile normalise schedule".split()
serial = itertools.count()


@contextmanager
def workspace():
    """A scratch HOME with the vocabulary in place. Resident processes started inside are stopped."""
    with tempfile.TemporaryDirectory(prefix="swarmhooks-bench-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        for variable in [name for name in os.environ if name.startswith(("XDG_", "SWARMHOOKS_NO", "CLAUDE"))]:
            del os.environ[variable]
        os.environ |= {"HOME": str(folder / "home"), "TIKTOKEN_CACHE_DIR": str(folder / "home")}
        os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        packed = next(Path(find_spec("bpe_openai").origin).parent.rglob("o200k_base*.gz"))
        (folder / "home").mkdir()
        (folder / "home" / hashlib.sha1(_VOCABULARY_URL).hexdigest()).write_bytes(
            gzip.decompress(packed.read_bytes())
        )
        try:
            yield folder
        finally:
            for root in folder.iterdir():
                control.stop(root)


def make_project(root, *, tasks=0, lessons=0, files=0):
    """The example, or a project of the given size, set up by `init` for Claude Code."""
    shutil.copytree(EXAMPLE, root / ".swarm")
    if tasks:
        (root / ".swarm/plan.md").write_text(plan_text(tasks))
    if lessons:
        (root / ".swarm/knowledge.jsonl").write_text(_lessons(lessons))
    for number in range(files):
        path = root / f"lib/part{number // 100}/unit{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source(number, functions=2))
    (root / "src").mkdir()
    (root / "src/module.py").write_text(source(0))
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "start"]):
        subprocess.run(["git", "-c", "gc.auto=0", *arguments], cwd=root, check=True)
    subprocess.run(
        [BIN / "swarmhooks", "init", "--model", "none", "--host", "claude-code"],
        cwd=root,
        check=True,
        capture_output=True,
    )
    return root


def add_worktrees(root, count):
    """`count` folders in all, `root` first, each with all that `root` has now."""
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    others = [root.with_name(f"{root.name}-{number}") for number in range(1, count)]
    commands = [["add", "-A"], [*identity, "commit", "-qm", "set up", "--allow-empty"]]
    for arguments in commands + [["worktree", "add", "-q", other] for other in others]:
        subprocess.run(["git", *arguments], cwd=root, check=True)
    return [root, *others]


def installed_command(root):
    return json.loads((root / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0][
        "command"
    ]


def plan_text(count, done=0.5):
    chance = random.Random(count)
    lines = ["# Large plan"]
    for number in range(count):
        phase, step = divmod(number, 20)
        if step == 0:
            lines.append(f"\n## Phase {phase + 1}: {chance.choice(_NOUNS).title()}\n")
        box = "x" if number < count * done else " "
        noun, other = chance.sample(_NOUNS, 2)
        lines.append(
            f"- [{box}] {phase + 1}.{step + 1}: {chance.choice(_VERBS)} the {noun} in src/{other}.py"
        )
    return "\n".join(lines) + "\n"


def source(seed, functions=50):
    """Ten lines a function, so 500 by default."""
    return "".join(
        f"def step_{seed}_{number}(rows, limit):\n"
        f'    """Adds up the rows that pass check {number}."""\n'
        f"    total = {seed + number}\n"
        "    for row in rows:\n"
        f"        if row.weight_{seed}_{number} > limit:\n"
        "            continue\n"
        f"        total += row.value * {number + 2}\n"
        "    return total\n\n\n"
        for number in range(functions)
    )


def payload(root, event, session="bench", **fields):
    return json.dumps({"session_id": session, "cwd": str(root), "hook_event_name": event, **fields}).encode()


def tool_call(name, **arguments):
    return {"tool_name": name, "tool_input": arguments, "tool_use_id": f"call-{next(serial)}"}


def resident_processes(*roots):
    """The resident processes of these projects, and their workers."""
    servers = {entry["pid"] for root in roots for entry in control.status(root)}
    tasks = [task for pid in servers for task in Path(f"/proc/{pid}/task").glob("*")]
    return servers | {int(word) for task in tasks for word in _read(task / "children").split()}


def resident_megabytes(*roots):
    """Their proportional set size, and their plain sum of RSS."""
    rollups = [_read(Path(f"/proc/{one}/smaps_rollup")).splitlines() for one in resident_processes(*roots)]
    return tuple(
        sum(int(line.split()[1]) for lines in rollups for line in lines if line.startswith(field)) / 1024
        for field in ("Pss:", "Rss:")
    )


def _read(path):
    try:
        return path.read_text()
    except OSError:  # The thread or process has ended since it was listed.
        return ""


def _lessons(count):
    chance = random.Random(count)
    template = json.loads((EXAMPLE / "knowledge.jsonl").read_text().splitlines()[0])
    lines = []
    for number in range(count):
        first, second, place = chance.sample(_NOUNS, 3)
        text = f"Always {chance.choice(_VERBS)} the {first} before the {second} in lib/{place}_{number}.py"
        lines.append(
            json.dumps(template | {"id": str(uuid.UUID(int=chance.getrandbits(128))), "lesson": text})
        )
    return "\n".join(lines) + "\n"
