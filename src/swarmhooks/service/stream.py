"""`swarmhooks hook HOST --stream`: many events through one process, a JSON line each way."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from swarmhooks.analysis.worker import keep_isolated
from swarmhooks.service.client import exchange

_CONCURRENT_EVENTS = 16
_output = threading.Lock()


def serve(host: str, root: str | None) -> None:
    """Reads {"id", "event", "payload"} and writes {"id", "reply"}, until stdin closes."""
    keep_isolated()
    with ThreadPoolExecutor(_CONCURRENT_EVENTS) as pool:
        for line in sys.stdin.buffer:
            pool.submit(_answer, host, root, line)


def _answer(host: str, root: str | None, line: bytes) -> None:
    try:
        request = json.loads(line)
        request_id, event, payload = request["id"], request["event"], json.dumps(request["payload"]).encode()
    except (ValueError, LookupError, TypeError, RecursionError):
        _write("", "swarmhooks: a line was no JSON object with id, event and payload\n")
        return
    stdout, stderr, _ = exchange(host, event, payload, str(request_id), root)
    _write(json.dumps({"id": request_id, "reply": json.loads(stdout or "{}")}) + "\n", stderr)


def _write(stdout: str, stderr: str) -> None:
    with _output, suppress(OSError):
        for stream, text in ((sys.stderr, stderr), (sys.stdout, stdout)):
            stream.write(text)
            stream.flush()
