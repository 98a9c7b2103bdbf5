"""Starts other programs, never through a shell. The thin client loads this, so costly imports wait."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from errno import ENOENT
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from swarmhooks.system.programs import find_program

if TYPE_CHECKING:
    from pathlib import Path
    from subprocess import CompletedProcess, Popen

MAX_OUTPUT_BYTES = 64 * 1024
RUNAWAY_BYTES = 64 * 1024 * 1024
"""A command that has printed this much is not going to stop."""
_DRAIN_SECONDS = 0.5
_POLL_SECONDS = 0.005
_NEW_GROUP, _NO_WINDOW, _LEAVE_JOB = 0x200, 0x8000000, 0x1000000


class Finished(NamedTuple):
    exit_code: int | None
    """None after a timeout."""
    stdout: str
    stderr: str
    timed_out: bool
    truncated: bool


def start(argv: Sequence[str], cwd: str | Path = "", **options: Any) -> Popen[bytes]:
    """A stream is a pipe unless given, and None leads nowhere. Raises OSError."""
    from subprocess import DEVNULL, PIPE, Popen

    for name in ("stdin", "stdout", "stderr"):
        options[name] = options.get(name, PIPE) or DEVNULL
    return Popen(_located(argv, options.get("env")), cwd=cwd or os.path.abspath(os.sep), **options)


def detach(argv: Sequence[str], env: Mapping[str, str] | None) -> Popen[bytes]:
    """Starts a program that outlives the hook and holds none of its streams."""
    options: dict[str, Any] = {"env": env, "stdin": None, "stdout": None, "stderr": None}
    if sys.platform != "win32":
        return start(argv, start_new_session=True, **options)
    try:
        return start(argv, creationflags=_NEW_GROUP | _NO_WINDOW | _LEAVE_JOB, **options)
    except PermissionError:  # The host's job lets nothing leave it.
        return start(argv, creationflags=_NEW_GROUP | _NO_WINDOW, **options)


def _located(argv: Sequence[str], env: Mapping[str, str] | None) -> list[str]:
    program = argv[0] if os.path.dirname(argv[0]) else find_program(argv[0], env)
    if program is None:
        raise FileNotFoundError(ENOENT, os.strerror(ENOENT), argv[0])
    return [program, *argv[1:]]


def hand_over(argv: Sequence[str], env: Mapping[str, str], descriptors: Mapping[int, int]) -> None:
    """POSIX only. The program gets each descriptor under its key's number, and no stream of ours."""
    import fcntl

    with ExitStack() as cleanup:
        actions: list[Any] = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
        for number, descriptor in descriptors.items():
            # A copy well above the numbers to be given, which the originals may occupy.
            copy = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 10)
            cleanup.callback(os.close, copy)
            actions.append((os.POSIX_SPAWN_DUP2, copy, number))
        os.posix_spawn(argv[0], list(argv), env, file_actions=actions)


def capture(argv: Sequence[str], timeout: float, **options: Any) -> CompletedProcess[bytes]:
    """All the output of a program that we trust, at less cost than `run_command`. Raises TimeoutError."""
    import subprocess

    argv = _located(argv, options.get("env"))
    try:
        return subprocess.run(argv, capture_output=True, timeout=timeout, **options)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None


def stream(argv: Sequence[str], cwd: Path, env: Mapping[str, str], max_silence: float) -> Iterator[bytes]:
    """Output as it comes, through a file: Windows cannot time a pipe. Raises TimeoutError."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="swarmhooks-", ignore_cleanup_errors=True) as folder:
        output, errors = Path(folder, "output"), Path(folder, "errors")
        with output.open("wb") as stdout, errors.open("wb") as stderr, output.open("rb") as written:
            process = start(argv, cwd, env=env, stdin=None, stdout=stdout, stderr=stderr)
            try:
                yield from _follow(written, process, max_silence)
            finally:
                process.kill()
                process.wait()
        if process.returncode:
            last_line = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise ChildProcessError(last_line or f"exit {process.returncode}")


def _follow(written: IO[bytes], process: Popen[bytes], max_silence: float) -> Iterator[bytes]:
    heard = time.monotonic()
    while True:
        finished = process.poll() is not None
        if chunk := written.read(1 << 18):
            yield chunk
            heard = time.monotonic()
        elif finished:
            return
        elif time.monotonic() - heard > max_silence:
            raise TimeoutError
        else:
            time.sleep(_POLL_SECONDS)


def run_command(
    argv: Sequence[str],
    *,
    cwd: str | Path,
    env: Mapping[str, str],
    timeout: float,
    stdin: bytes = b"",
    max_output: int = MAX_OUTPUT_BYTES,
) -> Finished:
    """A configured command, with a bound on its time, its output and what it leaves running."""
    from subprocess import TimeoutExpired

    process = start(argv, cwd, env=env, bufsize=0, start_new_session=True)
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
        with suppress(TimeoutExpired):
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


def _end_group(process: Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            with suppress(OSError):
                start(["taskkill", "/T", "/F", "/PID", str(process.pid)]).communicate()
            process.kill()
    else:
        from signal import SIGKILL

        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, SIGKILL)
    process.wait()
