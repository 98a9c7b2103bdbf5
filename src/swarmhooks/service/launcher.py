"""Starts a repository's resident process, one however many hooks race."""

import _socket
import os
import sys
from contextlib import ExitStack, suppress

from swarmhooks.service import wire

LISTENER_FD = 3
LOCK_FD = 4
"""`swarmhooks-hook` knows this number too."""
_BACKLOG = 512
# What one agent's shell exported must not reach the process that serves them all.
_INHERITED = (
    "PATH",
    "HOME",
    "LANG",
    "LC_",
    "TMPDIR",
    "XDG_",
    "TIKTOKEN_",
    "SSL_CERT_",
    "PYTHONUTF8",
    "LD_LIBRARY_PATH",
    *"SYSTEM WINDIR COMSPEC COMPUTERNAME USERNAME USERPROFILE APPDATA LOCALAPPDATA PROGRAM TEMP TMP".split(),
)
# It leaves the host's session by itself: posix_spawn cannot do that in Pythons built for old C libraries.
_BOOT = """import os, sys
if sys.platform != "win32":
    os.setsid()
folder = sys.argv.pop(1)
if folder not in sys.path:
    sys.path.insert(0, folder)
from swarmhooks.service.server import main
main()"""


def start(root: str, path: str, idle_seconds: float = 600) -> bool:
    """Returns at once. A socket is listening by then, so later hooks queue up while the process loads."""
    from swarmhooks.system.locks import acquire
    from swarmhooks.system.processes import detach, hand_over

    with suppress(OSError), ExitStack() as cleanup:
        os.makedirs(wire.runtime_dir(), mode=0o700, exist_ok=True)
        if not wire.is_private(wire.runtime_dir()):
            return False
        lock = acquire(lock_path(path), wait=0)
        if sys.platform == "win32":
            os.close(lock)  # A lock cannot be handed over there. Of those who race, one process gets it.
            detach(*_command([root, path, str(idle_seconds)]))
            return True
        cleanup.callback(os.close, lock)
        # A process that was leaving may have unlinked the file that we have just locked.
        if os.fstat(lock).st_ino != os.stat(lock_path(path)).st_ino:
            return False
        with suppress(FileNotFoundError):
            os.unlink(path)
        listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        cleanup.callback(listener.close)
        listener.bind(path)
        listener.listen(_BACKLOG)
        hand_over(*_command([root, path, str(idle_seconds)]), {LISTENER_FD: listener.fileno(), LOCK_FD: lock})
        return True
    return False


def abandon(path: str) -> None:
    """Frees the name for a successor. The old process sees that, or its own watchdog ends it."""
    for name in (path, lock_path(path)):
        with suppress(OSError):
            os.unlink(name)


def lock_path(path: str) -> str:
    return path.removesuffix(".sock") + ".lock"


def _command(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    env = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    # glibc would keep a heap for each thread that has ever served a request.
    env["MALLOC_ARENA_MAX"] = "1"
    argv = [sys.executable, "-P", "-c", _BOOT, os.path.dirname(os.path.abspath(wire.PACKAGE)), *arguments]
    return argv, env
