"""`swarmhooks hook`: hands the payload to the resident process, or runs it here when there is none.

This runs twice for every tool call. Until it has to run the event itself, it imports only `os`, `_socket`
and three small modules of ours.
"""

import gc
import os
import sys

from swarmhooks.locate import find_project
from swarmhooks.service import wire
from swarmhooks.switches import is_yes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

MAX_STDIN_BYTES = 64 * 1024 * 1024
"""Above the payload limit, so that whoever refuses a payload can tell that it is too large."""
PATIENCE_SECONDS = 28
"""For a process that is alive but busy. It leaves time to run the event here within a host's 60 s."""
_MAX_FOLDERS = 4
_OPTIONS = ("--root", "--script", "--request")


def main(arguments: list[str]) -> "NoReturn":
    """HOST [EVENT] [--root DIR] [--stream]

    `swarmhooks-hook` adds its own path as --script, or as --request the id of a call that it has begun.
    """
    words = [part for word in arguments for part in (word.split("=", 1) if word[:7] == "--root=" else [word])]
    root, script, begun = (
        words.pop(words.index(option) + 1) if option in words[:-1] else None for option in _OPTIONS
    )
    host, event, *_ = [word for word in words if word not in (*_OPTIONS, "--stream")] + ["", ""]
    if "--stream" in words:
        _use_site()
        from swarmhooks.service.stream import serve

        serve(host, root)
        os._exit(0)
    gc.disable()  # The process ends with this event.
    payload = sys.stdin.buffer.read(MAX_STDIN_BYTES) if sys.stdin else b""
    stdout, stderr, status = exchange(
        host, event or None, payload, begun or os.urandom(8).hex(), root, script
    )
    try:
        for stream, text in ((sys.stdout, stdout), (sys.stderr, stderr)):
            if text and stream:
                stream.buffer.write(text.encode(errors="replace"))
                stream.buffer.flush()
    except OSError:
        pass  # The host has stopped listening.
    if "swarmhooks.core.pipeline" in sys.modules:
        import atexit

        atexit._run_exitfuncs()
    os._exit(status)  # Tearing the interpreter down would cost a tenth of the whole call.


def exchange(
    host: str, event: str | None, payload: bytes, request_id: str, root: str | None, script: str | None = None
) -> tuple[str, str, int]:
    """The reply's stdout, stderr and exit status."""
    env = dict(os.environ)
    if root:
        env["SWARMHOOKS_PROJECT_DIR"] = os.path.abspath(root)
    cwd = os.path.abspath(root) if root else _current_folder()
    project = None if is_yes(env.get("SWARMHOOKS_OFF")) else find_root(payload, env, cwd)
    if project is None:
        return "", "", 0
    request = (host, event, payload, env, cwd, request_id)
    if not is_yes(env.get("SWARMHOOKS_NO_SERVICE")) and (
        reply := _ask_service(project, wire.socket_path(project), request, script)
    ):
        return reply
    _use_site()
    from swarmhooks.hosts.dispatch import respond

    own = respond(host, event, payload, env, cwd, request_id=request_id)
    return own.stdout, own.stderr, own.exit_code


def _ask_service(
    root: str, path: str, request: tuple[object, ...], script: str | None
) -> tuple[str, str, int] | None:
    """None where the process is absent, outdated, dead, hung or in another sandbox."""
    try:
        connection = wire.connect(path)
    except (FileNotFoundError, ConnectionRefusedError):
        from swarmhooks.service.launcher import start

        if start(root, path) and script:
            wire.invite(path, script)
        return None
    except OSError:
        return None
    try:
        wire.send(connection, ("hook", wire.sandbox(), root, *request))
        reply: tuple[str, str, int] | str | None = wire.receive(
            connection, int(PATIENCE_SECONDS / wire.HEARTBEAT_SECONDS)
        )
    except TimeoutError:
        from swarmhooks.service.launcher import abandon

        abandon(path)
        return None
    except OSError:
        return None
    finally:
        connection.close()
    if isinstance(reply, str):
        own = wire.socket_path(root, apart=True)
        return None if own == path else _ask_service(root, own, request, script)
    if reply and script:
        wire.invite(path, script)
    return reply


def find_root(payload: bytes, env: dict[str, str], cwd: str) -> str | None:
    """Any project that this call may be about. The dispatcher has the last word on which."""
    named = [folder for name, folder in env.items() if folder and name.endswith("_PROJECT_DIR")]
    folders = [*_folders_in(payload), cwd, *named]
    for folder in dict.fromkeys(folders):
        if found := find_project(os.path.join(cwd, folder)):
            return found[0]
    return None


def _folders_in(payload: bytes) -> list[str]:
    """The values of "cwd" keys, and Cursor's first root. Importing json would double our start-up."""
    folders = []
    for part in payload.split(b'"cwd"', _MAX_FOLDERS)[1:] + payload.split(b'"workspace_roots"', 1)[1:]:
        value = part[:8192].lstrip(b":[ \t\r\n").decode(errors="replace")
        if not value.startswith('"'):
            continue
        folder = value[1:].partition('"')[0]
        if "\\" in folder:
            from _json import scanstring

            try:
                folder = scanstring(value, 1)[0]
            except (ValueError, ImportError):
                continue
        folders.append(folder.replace("\0", "").encode(errors="replace").decode())
    return folders


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return os.sep  # The agent has deleted the folder it stands in.


def _use_site() -> None:
    """The launcher starts Python without `site`, which only the full program needs."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()
