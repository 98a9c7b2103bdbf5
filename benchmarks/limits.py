"""Past each limit, a quick refusal under a cap. Below it, time and memory that grow no faster than the input.

python benchmarks/limits.py [refusals] [growth]

Times are processor time, which a busy machine changes least.
"""

import json
import os
import resource
import subprocess
import sys
import time
import tracemalloc
import uuid

from scratch import BIN, payload, plan_text, serial, source, tool_call, workspace

from swarmhooks.core.project import open_project
from swarmhooks.features.lessons.store.index import open_index
from swarmhooks.hosts.dispatch import respond

CAP_BYTES = 1024**3
CAP_SECONDS = 10
LINEAR = 15
"""What ten times the input may cost, with room for noise."""
MIB = 1024**2


def with_file(name, text):
    def prepare(root):
        (root / ".swarm" / name).parent.mkdir(exist_ok=True)
        (root / ".swarm" / name).write_text(text)
        return payload(root, "SessionStart", f"session-{next(serial)}", source="startup")

    return prepare


def before_shell(command):
    return lambda root: payload(root, "PreToolUse", **tool_call("Bash", command=command))


def after_write(text):
    def prepare(root):
        path = root / f"module{next(serial)}.py"
        path.write_text(text)
        return payload(root, "PostToolUse", **tool_call("Write", file_path=str(path), content=text))

    return prepare


def after_output(text):
    return lambda root: payload(root, "PostToolUse", **tool_call("Bash", command="ls"), tool_response=text)


def nested_payload(root):
    return before_shell("DEEP")(root).replace(b'"DEEP"', b'"git push -f", "x":' + b"[" * 10**5 + b"]" * 10**5)


def decisions(count):
    return "## Decisions\n" + "".join(f"- Part {n} keeps its rows in table t{n}.\n" for n in range(count))


def lessons(count):
    texts = (f"Rebuild the cache before importing lib/{uuid.uuid4().hex[:8]}.py" for _ in range(count))
    return "".join(json.dumps({"id": str(uuid.uuid4()), "lesson": text}) + "\n" for text in texts)


ASK, DENY = '"permissionDecision":"ask"', '"permissionDecision":"deny"'
REFUSALS = {
    "plan of 64 MiB": (lambda: with_file("plan.md", "- [ ] a\n" * 8 * MIB), "plan.md"),
    "plan of 100,001 lines": (lambda: with_file("plan.md", "a\n" * 100_001), "plan.md"),
    "plan of 25,001 tasks": (lambda: with_file("plan.md", plan_text(25_001)), "25,000"),
    "line of 1 MiB": (lambda: with_file("plan.md", "- [ ] " + "*a[" * (MIB // 3)), "plan.md"),
    "lists 1,000 deep": (
        lambda: with_file("plan.md", "".join("  " * n + "- [ ] a\n" for n in range(1000))),
        "plan.md",
    ),
    "quotes 50,000 deep": (lambda: with_file("context.md", ">" * 50_000), "context.md"),
    "plan.json 100,000 deep": (lambda: with_file("plan.json", "[" * 100_000), "plan.json"),
    "notes of 64 MiB": (lambda: with_file("context.md", "- note\n" * 10 * MIB), "context.md"),
    "config of 1 MiB": (lambda: with_file("config.toml", "#" * MIB), "config.toml"),
    "config 100,000 deep": (lambda: with_file("config.toml", "a = " + "[" * 100_000), "config.toml"),
    "config key of 100,000 parts": (lambda: with_file("config.toml", "a." * 100_000 + "a=1"), "config.toml"),
    "store of 33 MiB": (lambda: with_file("knowledge.jsonl", "{}\n" * 11 * MIB + "{}"), "knowledge.jsonl"),
    "template of 1 MiB": (lambda: with_file("prompts/position.j2", "{" * MIB), "position.j2"),
    "payload of 32 MiB": (lambda: before_shell("a" * 32 * MIB), DENY),
    "payload 100,000 deep": (lambda: nested_payload, DENY),
    "command of 2 MiB": (lambda: before_shell("ls; " * (MIB // 2)), ASK),
    "command 5,000 deep": (lambda: before_shell("$(" * 5000 + "ls" + ")" * 5000), ASK),
    "unfinished pipeline of 90 KB": (lambda: before_shell("a |" * 30_000), ASK),
    "braces for a billion words": (lambda: before_shell("rm -r " + "{a,b}" * 30), ASK),
}
GROWTH = {
    "plan, tasks": (200, lambda n: with_file("plan.md", plan_text(n) + f"- [ ] Turn {next(serial)}\n")),
    "notes, decisions": (50, lambda n: with_file("context.md", decisions(n) + f"- Turn {next(serial)}\n")),
    "store, lessons": (100, lambda n: with_file("knowledge.jsonl", lessons(n))),
    "command, statements": (20, lambda n: before_shell(f"cat {next(serial)} | sort > b; " * n)),
    "edit, lines": (500, lambda n: after_write(source(next(serial), n // 10))),
    "tool output, KiB": (100, lambda n: after_output(("a line of text. " * 64) * n)),
}


def new_project(folder):
    (root := folder / f"project{next(serial)}" / ".swarm").mkdir(parents=True)
    (root / "plan.md").write_text(plan_text(5))
    return root.parent


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))


def capped_hook(root, body):
    """What the real command said, and its processor time with that of its workers."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [BIN / "swarmhooks", "hook", "claude-code"],
        cwd=root,
        input=body,
        env=os.environ | {"SWARMHOOKS_NO_SERVICE": "1"},
        capture_output=True,
        preexec_fn=cap,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done.returncode, done.stdout.decode().replace('": "', '":"'), done.stderr.decode(), seconds


def refusals(folder):
    root = new_project(folder)
    usual = min(capped_hook(root, with_file("context.md", "")(root))[-1] for _ in range(3))
    print(f"A usual session start takes {usual:.2f} s. Cap: {CAP_BYTES // MIB} MiB and {CAP_SECONDS} s.")
    failures = 0
    for name, (make, expected) in REFUSALS.items():
        root = new_project(folder)
        code, out, err, seconds = capped_hook(root, make()(root))
        refused = code == 0 and "failed:" not in err and expected in (out if expected in (ASK, DENY) else err)
        failures += not refused
        said = expected.split('"')[3] if refused and expected in (ASK, DENY) else (err or out).strip()[:110]
        print(
            f"{name:30} {seconds:5.2f} s {seconds / usual:4.1f}x  {'' if refused else 'NOT REFUSED '}{said}"
        )
    return failures


def cost(folder, prepare, traced):
    root = new_project(folder)
    respond("claude-code", None, payload(root, "SessionStart", source="startup"), os.environ, str(root))
    body = prepare(root)
    if traced:
        tracemalloc.start()
    started = time.process_time()
    reply = respond("claude-code", None, body, os.environ, str(root))
    open_index(open_project(root), os.environ)  # What the event left for later ones.
    seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (
        not reply.stderr or "being indexed" in reply.stderr
    ) and "permissionDecision" not in reply.stdout, reply
    return peak / MIB if traced else seconds * 1000


def growth(folder):
    failures = 0
    for name, (usual, make) in GROWTH.items():
        cost(folder, make(usual), False)  # Imports.
        sizes = usual, 10 * usual
        times = [min(cost(folder, make(size), False) for _ in range(3)) for size in sizes]
        peaks = [cost(folder, make(size), True) for size in sizes]
        ratios = times[1] / times[0], peaks[1] / peaks[0]
        failures += max(ratios) > LINEAR
        print(
            f"{name:20} {sizes[0]:4} -> {sizes[1]:5}:"
            f" {times[0]:5.1f} -> {times[1]:6.1f} ms ({ratios[0]:.1f}x),"
            f" {peaks[0]:.2f} -> {peaks[1]:.2f} MiB ({ratios[1]:.1f}x)"
        )
    return failures


if __name__ == "__main__":
    with workspace() as scratch:
        parts = [part for part in (refusals, growth) if part.__name__ in sys.argv or not sys.argv[1:]]
        sys.exit(bool(sum(part(scratch) for part in parts)))
