"""Runs the command's real entry point in a fork of a process that has done the imports already.

Each call is still a process of its own, with the caller's arguments, folder, environment and pipes.
"""

import atexit
import gc
import os
import pkgutil
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

IMPORTED_LATE = ("markdown_it", "pathspec", "platformdirs", "pydantic.type_adapter", "regex", "tiktoken")
IMPORTED_LATE += ("rich.table", "tomlkit", "yaml")
READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")


class ForkServer:
    def __init__(self):
        self._start_settings = _start_settings(os.environ)
        self._free = threading.Lock()
        self._process = None

    def run(self, command, cwd, stdin, env, timeout):
        """Like `subprocess.run`. None where only a fresh interpreter will do, or another call is running."""
        if _start_settings(env) != self._start_settings or not self._free.acquire(blocking=False):
            return None
        try:
            if self._process is None:
                self._start(env)
            return self._fork(command, os.path.abspath(cwd or os.getcwd()), stdin, env, timeout)
        finally:
            self._free.release()

    def _start(self, env):
        self._socket, theirs = socket.socketpair()
        self._messages = Connection(os.dup(self._socket.fileno()))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, __file__, str(theirs.fileno())],
                # Python sets up its streams by what they are at the start, and each call's are pipes.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=os.sep,
                env=env,
                pass_fds=[theirs.fileno()],
            )
        try:
            self._messages.recv()
        except EOFError:
            failed, self._process = self._process, None
            raise RuntimeError(failed.communicate()[1].decode()) from None
        atexit.register(self._stop)

    def _stop(self):
        self._socket.shutdown(socket.SHUT_RDWR)
        self._process.communicate()

    def _fork(self, command, cwd, stdin, env, timeout):
        umask = os.umask(0o022)
        os.umask(umask)
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        socket.send_fds(self._socket, [b"."], [their_in, their_out, their_err])
        for descriptor in (their_in, their_out, their_err):
            os.close(descriptor)
        self._messages.send((command, cwd, env, umask))
        child, deadline = self._messages.recv(), time.monotonic() + timeout
        ended = False
        try:
            output = _communicate(our_in, stdin, (our_out, our_err), deadline)
            ended = output is not None and self._messages.poll(max(0, deadline - time.monotonic()))
        finally:
            if not ended and not self._messages.poll():
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
            status = self._messages.recv()
        if not ended:
            raise subprocess.TimeoutExpired(command, timeout)
        return subprocess.CompletedProcess(command, status, *output)


def _start_settings(env):
    return {name: value for name, value in env.items() if name.startswith(READ_AT_START)}


def _communicate(sink, data, sources, deadline):
    """All that each source gave, or None at the deadline. Closes every descriptor."""
    unsent, received = memoryview(data), {source: bytearray() for source in sources}
    os.set_blocking(sink, False)
    with selectors.DefaultSelector() as selector:
        selector.register(sink, selectors.EVENT_WRITE)
        for source in sources:
            selector.register(source, selectors.EVENT_READ)
        while selector.get_map() and time.monotonic() < deadline:
            for key, _ in selector.select(deadline - time.monotonic()):
                if key.fd == sink:
                    try:
                        more = unsent = unsent[os.write(sink, unsent) :]
                    except BrokenPipeError:
                        more = b""
                else:
                    received[key.fd] += (more := os.read(key.fd, 65536))
                if not more:
                    selector.unregister(key.fd)
                    os.close(key.fd)
        still_open = list(selector.get_map())
    for descriptor in still_open:
        os.close(descriptor)
    return None if still_open else [bytes(output) for output in received.values()]


def _import_ahead():
    import idle_miner

    import swarmhooks

    del sys.path[0]  # This folder.
    idle_miner.install()
    ours = [module.name for module in pkgutil.walk_packages(swarmhooks.__path__, "swarmhooks.")]
    for name in (*IMPORTED_LATE, *ours):
        if not name.startswith("swarmhooks.frameworks"):
            with suppress(ImportError):  # An optional extra. The call that needs it will say so.
                import_module(name)


def _compile_ahead():
    """Every test has a new HOME, so an empty cache. The product still reads and fills that cache."""
    import jinja2

    from swarmhooks.core.delivery import templates
    from swarmhooks.core.settings.validation import find_problems
    from swarmhooks.resources import PROMPTS

    find_problems({})
    compile_anew, compiled = jinja2.Environment.compile, {}

    def compile_once(environment, source, name=None, filename=None, **options):
        if not (filename or "").startswith(str(PROMPTS)):
            return compile_anew(environment, source, name, filename, **options)
        if (source, name) not in compiled:
            compiled[source, name] = compile_anew(environment, source, name, filename, **options)
        return compiled[source, name]

    jinja2.Environment.compile = compile_once
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        for path in PROMPTS.glob("*.j2"):
            templates._environment().get_template(path.name)
    templates._environment.cache_clear()
    tempfile.tempdir = None  # Each call has its own TMPDIR.


def _serve(descriptor):
    """Returns in each child, once that has become the requested process."""
    with socket.socket(fileno=descriptor) as caller, Connection(os.dup(descriptor)) as messages:
        messages.send("ready")
        while pipes := socket.recv_fds(caller, 1, 3)[1]:
            request = messages.recv()
            if (child := os.fork()) == 0:
                return _become(pipes, *request)
            for pipe in pipes:
                os.close(pipe)
            messages.send(child)
            messages.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    return os._exit(0)


def _become(pipes, command, cwd, env, umask):
    for number, pipe in enumerate(pipes):
        os.dup2(pipe, number)
        os.close(pipe)
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[:] = command


def _exit(status):
    """Ends as Python does, but for taking the modules apart, which would cost half of the call."""
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    _import_ahead()
    _compile_ahead()
    gc.freeze()  # Or each child's collector would touch, and so copy, every page.
    _serve(int(sys.argv[1]))
    from swarmhooks.__main__ import main

    _exit(main())
