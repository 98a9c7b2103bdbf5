import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import main, write

from swarmhooks import Swarm


@pytest.fixture
def trust(project):
    def run():
        assert main(["trust", "--yes", "--root", str(project)]) == 0

    return run


@pytest.fixture
def declare(project, trust):
    """Writes definitions into .swarm/hooks/, trusts them, and opens a session."""

    def run(*definitions, config="", **options):
        for one in definitions:
            write(project / f".swarm/hooks/{one['name']}.json", json.dumps(one))
        write(project / ".swarm/config.toml", config)
        trust()
        return Swarm(project, **options).session("run-1", role="coder", model="platform/m")

    return run


@pytest.fixture
def server():
    """A loopback server. Set `.status` and `.reply`, or `.drip`; read `.requests`."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            listener.requests.append(
                {"method": self.command, "path": self.path, "headers": self.headers, "body": body}
            )
            self.send_response(listener.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            while listener.drip and not over.wait(0.1):
                self.wfile.write(b" ")
            self.wfile.write(
                (listener.reply if isinstance(listener.reply, str) else json.dumps(listener.reply)).encode()
            )

        do_POST = do_PUT = do_GET = answer

        def log_message(self, *arguments):
            pass

    over = threading.Event()
    listener = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    listener.handle_error = lambda *arguments: None
    listener.requests, listener.status, listener.reply, listener.drip = [], 200, "", False
    listener.url = f"http://127.0.0.1:{listener.server_port}"
    threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
    yield listener
    over.set()
    listener.shutdown()
    listener.server_close()
