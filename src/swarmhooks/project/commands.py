"""Runs a configured command with a bound on its time, its output and what it leaves running."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

MAX_OUTPUT_BYTES = 64 * 1024
RUNAWAY_BYTES = 64 * 1024 * 1024
"""A command that has printed this much is not going to stop."""
_DRAIN_SECONDS = 0.5


@dataclass(frozen=True)
class Finished:
    exit_code: int | None
    """None after a timeout."""
    stdout: str
    stderr: str
    timed_out: bool
    truncated: bool


def run_command(
    argv: Sequence[str],
    *,
    cwd: str | Path,
    env: Mapping[str, str],
    timeout: float,
    stdin: bytes = b"",
    max_output: int = MAX_OUTPUT_BYTES,
) -> Finished:
    """No shell is involved. Raises OSError when the program cannot be started."""
    pipe = subprocess.PIPE
    # Windows would search this process's PATH, and not for .cmd files.
    program = None if os.path.dirname(argv[0]) else shutil.which(argv[0], path=env.get("PATH"))
    process = subprocess.Popen(
        argv,
        executable=program,
        cwd=cwd,
        env=env,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        bufsize=0,
        start_new_session=True,
    )
    outputs = bytearray(), bytearray()
    threads = [
        threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True),
        threading.Thread(target=_drain, args=(process.stdout, outputs[0], max_output), daemon=True),
        threading.Thread(target=_drain, args=(process.stderr, outputs[1], max_output), daemon=True),
    ]
    for thread in threads:
        thread.start()
    exit_code = None
    try:
        with suppress(subprocess.TimeoutExpired):
            exit_code = process.wait(timeout)
    finally:
        _end_group(process)
    for thread in threads:
        thread.join(_DRAIN_SECONDS)
    stdout, stderr = (output[:max_output].decode(errors="replace") for output in outputs)
    return Finished(exit_code, stdout, stderr, exit_code is None, max(map(len, outputs)) > max_output)


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with suppress(OSError), pipe:
        rest = memoryview(content)
        while rest:
            rest = rest[pipe.write(rest) :]


def _drain(pipe: IO[bytes], kept: bytearray, limit: int) -> None:
    """Reads on past the limit, so that the command is never stalled by a full pipe. A runaway's is closed."""
    read = 0
    with pipe:
        while read < RUNAWAY_BYTES and (chunk := pipe.read(MAX_OUTPUT_BYTES)):
            read += len(chunk)
            if len(kept) <= limit:
                kept += chunk


def _end_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
