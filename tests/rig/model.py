"""The scripted model: tells requests apart, plays the next step and logs what it was sent."""

import difflib
import itertools
import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.programs import PORT
from rig.results import turns
from rig.script import say
from rig.wire import Answer, Call, encode

SUMMARY = "<summary><state_snapshot>RIG-SUMMARY of earlier work</state_snapshot></summary>"
# Summary requests differ from others only by their wording, which a new host version may change.
SUMMARY_WORDING = (
    "detailed summary of",
    "updated <state_snapshot>",
    "evaluate the <state_snapshot>",
    "CHECKPOINT COMPACTION",
)
SIDE_ANSWERS = {"compaction": SUMMARY, "title": "Scripted title", "other": "{}"}
SUBAGENT_WAIT_SECONDS = 30


def _tag(step):
    return f"RIG-SUBTASK-{step.id}."


def _opening(body):
    """The prompts before the model first spoke. A parent has a subagent's tag only later, in its own call."""
    spoken = ("assistant", "model", None)
    messages = (turn for turn in turns(body) if turn.get("role") != "system")
    opening = itertools.takewhile(
        lambda turn: turn.get("role") not in spoken or turn.get("type") == "agent_message", messages
    )
    return json.dumps(list(opening))


def _as_patch(path, before, after):
    if before is None:
        lines = [f"*** Add File: {path}", *(f"+{line}" for line in after.splitlines())]
    else:
        diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm=""))[2:]
        lines = [f"*** Update File: {path}", *("@@" if line.startswith("@@") else line for line in diff)]
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


class Model:
    def __init__(self, job):
        self.job = job
        self.queues = {None: deque(job.steps)}
        self.subagent = None
        self.subagent_done = threading.Event()
        self.numbers = itertools.count(1)
        self.lock = threading.Lock()

    def answer(self, path, body):
        """Returns the HTTP status and the reply."""
        if "count_tokens" in path or ":countTokens" in path:
            return 200, {"input_tokens": 100, "totalTokens": 100}
        kind = self.classify(body)
        if kind == "main" and self.subagent:
            if self.job.program.subagents_run_in_background:
                self.subagent_done.wait(SUBAGENT_WAIT_SECONDS)
            self.subagent = None
        with self.lock:
            agent = self.subagent.id if kind == "sub" else None
            step = say(SIDE_ANSWERS[kind]) if kind in SIDE_ANSWERS else self.next_step(agent)
            if kind == "compaction":
                step.tokens = self.job.program.summarised_tokens
            number = self.log(kind=kind, agent=agent, step=step.id, body=body)
        if step.do == "fail":
            return step.values["status"], {"error": {"type": "invalid_request_error", "message": "Scripted"}}
        return 200, encode(self.play(step, number, in_subagent=kind == "sub"), path, body)

    def classify(self, body):
        prompts = [turn for turn in turns(body) if turn.get("role") == "user"]
        if any(wording in json.dumps(prompts[-1:]) for wording in SUMMARY_WORDING):
            return "compaction"
        if "single-line task title" in json.dumps(prompts[-1:]):  # Codex, on a terminal
            return "title"
        if body.get("tools") or "input" in body:
            return "sub" if self.subagent and _tag(self.subagent) in _opening(body) else "main"
        if self.job.host in ("opencode", "kilo"):
            return "title" if "title generator" in json.dumps(turns(body)[:1]) else "compaction"
        return "compaction" if self.job.host in ("pi", "qwen") else "other"

    def next_step(self, agent):
        return self.queues[agent].popleft() if self.queues[agent] else say()

    def log(self, **record):
        with self.job.log.open("a") as log:
            print(json.dumps(record), file=log)
        return next(self.numbers)

    def play(self, step, number, in_subagent):
        filler = "".join(f" filler{index}" for index in range(step.filler))
        if step.do != "say":
            calls = [self.call(each) for each in (step.steps if step.do == "parallel" else [step])]
            return Answer(number, filler or None, calls, step.tokens)
        text = step.values["text"] + filler
        if not in_subagent:
            return Answer(number, text, [], step.tokens)
        self.subagent_done.set()
        return Answer(number, text, self.job.program.subagent_answer(text), step.tokens)

    def call(self, step):
        program, values = self.job.program, dict(step.values)
        if step.do == "call":
            return Call(**values)
        if step.do == "subagent":
            self.subagent, self.queues[step.id] = step, deque(step.steps)
            self.subagent_done.clear()
            values["task"] += f" {_tag(step)}"
        if step.do in ("write", "edit") and self.job.edits_by_patch:
            return program.patch(self.patch_for(**values))
        if "path" in values:
            values["path"] = str(self.job.project / values["path"])
        return getattr(program, step.do)(**values)

    def patch_for(self, path, text=None, old=None, new=None):
        file = self.job.project / path
        before = file.read_text("utf-8") if file.exists() else None
        if text is None:
            return _as_patch(file, before or old, (before or old).replace(old, new, 1))
        return _as_patch(file, before, text)


def serve(model):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(404, {})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            self.reply(*model.answer(self.path, body))

        def reply(self, status, content):
            streamed = isinstance(content, str)
            data = (content if streamed else json.dumps(content)).encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
