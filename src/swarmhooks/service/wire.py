"""Where a repository's resident process listens, and how to talk to it. Imports nothing that costs time."""

import marshal
import os
import sys

from swarmhooks.locate import place_in_repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Connection(Protocol):
        def settimeout(self, seconds: float, /) -> None: ...
        def send(self, data: bytes, /) -> int: ...
        def sendall(self, data: bytes, /) -> None: ...
        def recv(self, size: int, /) -> bytes: ...
        def close(self) -> None: ...

    class Listener(Protocol):
        def accept(self) -> tuple[Connection, Any]: ...


HEARTBEAT = b"."
HEARTBEAT_SECONDS = 0.5
SILENCE_SECONDS = 4.0
"""A process that sends no heartbeat for this long is taken to hang."""
PACKAGE = os.path.dirname(os.path.dirname(__file__))
ELSEWHERE = "elsewhere"
"""The reply to a hook from a worktree that the process does not serve, in a sandbox that it is not in."""
_FRAME = b"="
_PRIME = 2**89 - 1


def runtime_dir() -> str:
    """Fixed, because hosts pass their hooks different variables, and short, because socket paths must be."""
    if sys.platform == "win32":
        from swarmhooks.service.pipes import owner

        return os.path.join(os.path.expanduser("~"), "AppData", "Local", "swarmhooks", "run", owner())
    return f"/tmp/swarmhooks-{os.getuid()}"


def is_private(folder: str) -> bool:
    """Ours, closed to everyone else, and no link. The socket has no other protection, nor needs one."""
    if sys.platform == "win32":
        return True  # There the pipe itself is closed to others.
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and status.st_mode & 0o170077 == 0o040000


def project_prefix(root: str) -> str:
    """The same in all worktrees of a repository."""
    return f"{_digest(place_in_repository(root))}-"


def socket_path(root: str, *, apart: bool = False) -> str:
    """Two installs each get their own process, so that neither runs the other's code.

    So does a worktree that is `apart`, in a sandbox of its own, for as long as that process lasts.
    """
    shared = f"{runtime_dir()}/{project_prefix(root)}{os.stat(PACKAGE).st_ino:x}"
    own = f"{shared}-{_digest(root)}.sock"
    return own if apart or os.path.exists(own) else f"{shared}.sock"


def slots_folder(path: str) -> str:
    return path.removesuffix(".sock") + ".slots"


def invite(path: str, script: str) -> None:
    """From now on that script, run in this folder, asks this process without starting Python."""
    if sys.platform == "win32":
        return
    try:
        folder = slots_folder(path) + "/for" + os.path.normpath(os.path.join(os.sep, os.environ["PWD"]))
        if is_private(runtime_dir()):
            os.makedirs(folder, exist_ok=True)
            # uv hard-links one script into every install, so only its folder tells them apart.
            with_script = os.path.realpath(os.path.dirname(script))
            for name, target in ((".hook", os.path.realpath(script)), (".hook-bin", with_script)):
                if not os.path.islink(f"{folder}/{name}"):
                    os.symlink(target, f"{folder}/{name}")
    except (OSError, KeyError):
        pass  # It keeps to this client.


def _digest(text: str) -> str:
    return f"{int.from_bytes(os.fsencode(text)) % _PRIME:x}"


def sandbox(process: int | str = "self") -> list[int]:
    """Which network and file system a process sees. One that sees others cannot stand in for it."""
    try:
        return [os.stat(f"/proc/{process}/ns/{name}").st_ino for name in ("net", "mnt")]
    except OSError:
        return []


def connect(path: str) -> "Connection":
    if sys.platform == "win32":
        from swarmhooks.service import pipes

        return pipes.connect(path, SILENCE_SECONDS)
    import _socket

    if not is_private(os.path.dirname(path)):
        raise PermissionError(f"{os.path.dirname(path)} is not private")
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.settimeout(SILENCE_SECONDS)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


def send(connection: "Connection", message: "Any") -> None:
    body = marshal.dumps(message)
    connection.sendall(_FRAME + len(body).to_bytes(4) + body)


def receive(connection: "Connection", patience: int = 0) -> "Any":
    """One message, after at most `patience` heartbeats."""
    data = bytearray()
    while len(data) < 5 or len(data) < 5 + int.from_bytes(data[1:5]):
        chunk = connection.recv(65536)
        if not chunk:
            raise ConnectionResetError("the connection closed early")
        if not data:
            patience -= len(chunk)
            chunk = chunk.lstrip(HEARTBEAT)
            patience += len(chunk)
            if patience < 0 and not chunk:
                raise TimeoutError("the request is taking too long")
        data += chunk
    return marshal.loads(data[5:])
