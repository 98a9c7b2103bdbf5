"""`swarmhooks hook HOST --stream`: many events through one process, a JSON line each way."""

import json
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from swarmhooks.service.client import exchange
from swarmhooks.service.wire import HEARTBEAT_SECONDS
from swarmhooks.system.worker import keep_isolated
from swarmhooks.text.display import one_line

_CONCURRENT_EVENTS = 16
_output = threading.Lock()
_unanswered: set[Future[tuple[Any, str]]] = set()


def serve(host: str, root: str | None) -> None:
    """Reads {"id", "event", "payload"} and writes {"id", "reply"}, until stdin closes.

    The reply is null where we failed. Empty lines show that a slow one is still being worked on.
    """
    keep_isolated()
    threading.Thread(target=_beat, daemon=True).start()
    with ThreadPoolExecutor(_CONCURRENT_EVENTS) as pool:
        for line in sys.stdin.buffer:
            try:
                request = json.loads(line)
                answer = pool.submit(_answer, host, root, request["id"], request["event"], request["payload"])
            except (ValueError, LookupError, TypeError, RecursionError):
                _write("", "swarmhooks: a line was no JSON object with id, event and payload\n")
                continue
            _unanswered.add(answer)
            answer.add_done_callback(partial(_reply, request["id"]))


def _answer(host: str, root: str | None, request_id: object, event: str, payload: object) -> tuple[Any, str]:
    stdout, stderr, _ = exchange(host, event, json.dumps(payload).encode(), str(request_id), root)
    return json.loads(stdout or "{}"), stderr


def _reply(request_id: object, answer: Future[tuple[Any, str]]) -> None:
    error = answer.exception()
    reply, stderr = (None, f"swarmhooks: {one_line(repr(error))}\n") if error else answer.result()
    _unanswered.discard(answer)
    _write(json.dumps({"id": request_id, "reply": reply}) + "\n", stderr)


def _beat() -> None:
    while True:
        time.sleep(HEARTBEAT_SECONDS)
        if _unanswered:
            _write("\n", "")


def _write(stdout: str, stderr: str) -> None:
    with _output, suppress(OSError):
        for stream, text in ((sys.stderr, stderr), (sys.stdout, stdout)):
            stream.write(text)
            stream.flush()
