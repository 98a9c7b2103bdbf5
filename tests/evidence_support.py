"""For tests of the evidence log: reading it without the package, and a loopback receiver."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def log_files(project):
    local = project / ".swarm/local"
    return [*sorted(local.glob("events.*.jsonl")), *local.glob("events.jsonl")]


def log_of(project):
    return [json.loads(line) for path in log_files(project) for line in path.read_bytes().splitlines()]


def allow(body):
    return 200, {"event_id": json.loads(body)["event_id"], "decision": "allow", "reason": ""}


class Receiver:
    """Keeps what it is sent and accepts. `answer` maps a body to a status and a reply."""

    def __init__(self):
        self.requests = []
        self.answer = allow
        self.headers = {}
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status, reply = receiver.answer(body)
                if status == 200:
                    receiver.requests.append((self.path, self.headers, body))
                content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                for header in receiver.headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *arguments: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def events(self, *types):
        events = [json.loads(body) for _, _, body in self.requests]
        return [event for event in events if not types or event["event_type"] in types]

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
