"""`python terminal.py TEXT PROGRAM...` copies a screen until it has shown TEXT, and then a while."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import sys
import termios
import time

PATIENCE_SECONDS = 75
LINGER_SECONDS = 8
ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}


def words(screen):
    """Without spaces, which a screen may draw by moving the cursor."""
    return re.sub(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\s", "", screen)


def main(awaited, *command):
    pid, terminal = pty.fork()
    if not pid:
        os.execvpe(command[0], command, os.environ | {"TERM": "xterm-256color"})
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    screen, deadline = b"", time.monotonic() + PATIENCE_SECONDS
    try:
        while time.monotonic() < deadline:
            if not select.select([terminal], [], [], 0.5)[0]:
                if "Useexistingmodel" in words(screen.decode(errors="replace"))[-100:]:
                    os.write(terminal, b"2")  # Codex offers a newer one.
                continue
            screen += (chunk := os.read(terminal, 65536))
            os.write(terminal, b"".join(answer for query, answer in ANSWERS.items() if query in chunk))
            if words(awaited) in words(screen.decode(errors="replace")):
                deadline = min(deadline, time.monotonic() + LINGER_SECONDS)
    finally:
        os.killpg(pid, signal.SIGKILL)
        print(words(screen.decode(errors="replace")))


if __name__ == "__main__":
    main(*sys.argv[1:])
