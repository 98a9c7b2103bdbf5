"""A real PostgreSQL on loopback, in a scratch folder, and a line to it that can be cut."""

import glob
import os
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

PASSWORD = "t0p/s3cret@W0rd"


def find_programs():
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found and find_spec("psycopg") else None


class Postgres:
    def __init__(self, **settings):
        self.programs, self.settings = find_programs(), settings
        self.folder = Path(tempfile.mkdtemp(prefix="swarmhooks-pg-"))
        # It refuses to run as root.
        self._user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        (self.folder / "password").write_text(PASSWORD)
        for path in (self.folder, self.folder / "password") if self._user else ():
            os.chown(path, 65534, 65534)
        options = "-D data -U team -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        assert self._run("initdb", *options.split()).wait() == 0, (self.folder / "log").read_text()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.start()

    def _run(self, program, *arguments):
        with open(self.folder / "log", "ab") as log:
            argv = [self.programs / program, *arguments]
            return subprocess.Popen(argv, cwd=self.folder, stdout=log, stderr=log, env={}, **self._user)

    def start(self):
        import psycopg

        settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        words = [f"--{name}={value}" for name, value in (settings | self.settings).items()]
        deadline, self.process = time.monotonic() + 60, None
        while True:
            # After a kill, it refuses to start until the last of its children has gone.
            if self.process is None or self.process.poll() is not None:
                self.process = self._run("postgres", "-D", "data", *words)
            with suppress(psycopg.OperationalError):
                return self.sql("postgres", "SELECT 1")
            assert time.monotonic() < deadline, (self.folder / "log").read_text()
            time.sleep(0.1)

    def kill(self):
        """As a power cut would: the server and each of its children."""
        pid = self.process.pid
        os.kill(pid, signal.SIGSTOP)
        for child in self.children():
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    def children(self):
        found = []
        for path in glob.glob("/proc/[0-9]*/stat"):
            with suppress(OSError):
                if int(Path(path).read_text().rpartition(")")[2].split()[1]) == self.process.pid:
                    found.append(int(path.split("/")[2]))
        return found

    def remove(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)

    def sql(self, database, text):
        import psycopg

        place = {"host": "127.0.0.1", "port": self.port, "dbname": database, "user": "team"}
        with psycopg.connect(**place, password=PASSWORD, autocommit=True) as connection:
            cursor = connection.execute(text)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        self.sql("postgres", f"CREATE DATABASE {(name := f'd{uuid.uuid4().hex}')}")
        return name

    def url(self, database, port=None):
        return f"postgresql://team:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"


class Line:
    """Passes bytes to the server's port. While `silent`, it swallows them, as a dead network does."""

    def __init__(self, target):
        self._target, self._listener = target, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.silent = self._is_closed = False
        self._thread = threading.Thread(target=self._pass_on, daemon=True)
        self._thread.start()

    def _pass_on(self):
        peers, spoilt = {}, set()

        def hang_up(end):
            other = peers.pop(end)
            del peers[other]
            end.close(), other.close()

        while not self._is_closed:
            for end in () if self.silent else [end for end in spoilt if end in peers]:
                if end in peers:
                    hang_up(end)
            for end in select.select([self._listener, *peers], [], [], 0.05)[0]:
                if end is self._listener:
                    near, far = end.accept()[0], socket.create_connection(("127.0.0.1", self._target))
                    peers |= {near: far, far: near}
                elif end in peers:
                    try:
                        data = end.recv(65536)
                        if not data:
                            hang_up(end)
                        elif self.silent:
                            spoilt.add(end)
                        else:
                            peers[end].sendall(data)
                    except OSError:
                        hang_up(end)
        for end in (self._listener, *peers):
            end.close()

    def close(self):
        self._is_closed = True
        self._thread.join()


def stop_couriers(folder):
    """Each leaves once its turn is gone."""
    from swarmhooks.system.locks import locked

    for turn in Path(folder).glob("*/.git/swarmhooks/*.turn"):
        turn.unlink(missing_ok=True)
    for lock in Path(folder).glob("*/.git/swarmhooks/*.courier"):
        with locked(lock, wait=30):
            pass
