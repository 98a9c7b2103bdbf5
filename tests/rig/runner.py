"""Starts a host with an empty environment, a scratch home and no network but loopback."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from rig.inside import Job
from rig.programs import PROGRAMS, installed
from rig.results import Request, Run
from rig.script import prompt, read, say

FIRST_PROMPT = "Work on the project."
_INSIDE = "from rig.inside import main; main()"


class Rig:
    """One host on one project. `folder` gets the home, the requests and the host's output.

    `env` adds variables, `cwd` starts the host elsewhere than in the project's root, and `timeout` is the
    seconds that each host process may take.
    """

    def __init__(self, host, project, folder, *, env=None, cwd=None, model=None, timeout=240):
        self.host, self.program = host, PROGRAMS[host]
        self.project, self.folder = Path(project).resolve(), Path(folder).resolve()
        self.cwd, self.model, self.timeout = self.project / (cwd or ""), model, timeout
        self.home = self.folder / "home"
        for scratch in (self.home, self.folder / "tmp"):
            scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = [installed(), Path(sys.executable).parent, Path(shutil.which("node")).parent]
        self.env = {
            "PATH": os.pathsep.join([*map(str, path), "/usr/bin", "/bin", "/usr/sbin", "/sbin"]),
            "HOME": str(self.home),
            "TMPDIR": str(self.folder / "tmp"),
            "LANG": "C.UTF-8",
            **(env or {}),
        }

    def init(self, *flags):
        """Wires the host with `swarmhooks init`."""
        self.command("swarmhooks", "init", "--model", "none", "--host", self.host, *flags)
        return self

    def hide_swarmhooks(self):
        """From now on the host is on a teammate's machine, where swarmhooks is not installed."""
        folders = self.env["PATH"].split(os.pathsep)
        self.env["PATH"] = os.pathsep.join(f for f in folders if not Path(f, "swarmhooks").exists())

    def command(self, *argv):
        """Runs a command that must succeed, such as a plugin install, where the host would run."""
        run = self._start([list(map(str, argv))], [], self.model or self.program.model)
        assert run.exit_code == 0, run.output
        return run.output

    def run(self, *script, arguments=(), resume=False):
        """Plays a script. `arguments` are more flags for the host; `resume` continues its last session."""
        patches = any(step.do == "patch" for step in script)
        model = self.model or (self.program.patch_model if patches else self.program.model)
        assert model, f"{self.host} has no patch tool"
        opening = [] if script and script[0].do == "prompt" else [prompt(FIRST_PROMPT)]
        steps = self._expand([*opening, *script])
        prompts = [step.values["text"] for step in steps if step.do == "prompt"]
        commands = [
            [self.program.executable, *self.program.arguments(text, model, resume or index > 0, arguments)]
            for index, text in enumerate(prompts)
        ]
        try:
            run = self._start(commands, [step for step in steps if step.do != "prompt"], model)
        finally:
            stop = [sys.executable, "-m", "swarmhooks", "service", "stop"]
            subprocess.run(stop, cwd=self.project, env=self.env, capture_output=True, check=False)
        assert run.requests, f"{self.host} never called the model:\n{run.output[-4000:]}"
        return run

    def _expand(self, script):
        """Spells out what this host needs for each step, and ends every turn."""
        steps = []
        for step in script:
            if step.do == "compact":
                steps += self.program.compaction()
                continue
            if step.do == "prompt" and steps and steps[-1].do not in ("say", "fail"):
                steps.append(say())
            if step.do in ("edit", "write") and self._must_read(step.values["path"]):
                steps.append(read(step.values["path"]))
            steps.append(replace(step, steps=self._expand(step.steps)) if step.do == "subagent" else step)
        return steps

    def _must_read(self, path):
        return self.program.reads_before_edit and (self.project / path).exists()

    def _start(self, commands, steps, model):
        log, output = self.folder / "requests.jsonl", self.folder / "output.txt"
        log.write_text("")
        env = {**self.program.configure(self.home, self.project, model), **self.env}
        by_patch = model == self.program.patch_model or not hasattr(self.program, "write")
        job = Job(self.host, self.project, self.cwd, env, commands, steps, by_patch, self.timeout, log)
        as_root = [] if os.getuid() == 0 else ["--map-root-user"]
        with output.open("wb") as sink:
            done = subprocess.run(
                [shutil.which("unshare"), "--net", *as_root, sys.executable, "-c", _INSIDE],
                input=pickle.dumps(job),
                cwd=Path(__file__).parent.parent,
                env={},
                stdout=sink,
                stderr=sink,
                check=False,
            )
        requests = [Request(**json.loads(line)) for line in log.read_text().splitlines()]
        return Run(requests, output.read_text("utf-8", "replace"), done.returncode)
