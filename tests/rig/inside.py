"""Runs inside the network namespace: the scripted model, and beside it the job's commands."""

import os
import pickle
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from rig.model import Model, serve
from rig.programs import PROGRAMS

TIMED_OUT = 124


@dataclass
class Job:
    host: str
    project: Path
    cwd: Path
    env: dict
    commands: list
    steps: list
    edits_by_patch: bool
    timeout: float
    log: Path

    @property
    def program(self):
        return PROGRAMS[self.host]


def execute(command, job):
    process = subprocess.Popen(
        command, cwd=job.cwd, env=job.env, stdin=subprocess.DEVNULL, start_new_session=True
    )
    try:
        return process.wait(job.timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        return TIMED_OUT


def main():
    job = pickle.load(sys.stdin.buffer)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True, env=job.env)
    serve(Model(job))
    codes = [execute(command, job) for command in job.commands]
    sys.exit(next(filter(None, codes), 0))
