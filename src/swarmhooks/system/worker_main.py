"""The worker's side: answer pickled calls from stdin until the parent goes away."""

from __future__ import annotations

import math
import os
import pickle
import signal
import sys

MEMORY_LIMIT_BYTES = 512 * 1024 * 1024


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not corrupt a reply.
    _limit_resources()
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        seconds, function, args, kwargs = pickle.load(requests)
        # The parent enforces the limit. The alarm ends a stalled parse whose parent was killed.
        _set_alarm(math.ceil(seconds) + 1)
        try:
            reply = pickle.dumps((function(*args, **kwargs), None))
        except Exception as error:  # noqa: BLE001 - raised again in the parent
            reply = pickle.dumps((None, error))
        _set_alarm(0)
        replies.write(reply)
        replies.flush()


def _limit_resources() -> None:
    if sys.platform == "linux":  # Elsewhere the limit is missing or not enforced.
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        unlimited = ceiling == resource.RLIM_INFINITY
        limit = MEMORY_LIMIT_BYTES if unlimited else min(ceiling, MEMORY_LIMIT_BYTES)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _set_alarm(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)
