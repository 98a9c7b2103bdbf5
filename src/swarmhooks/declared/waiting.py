"""A time limit on work that has no process to end."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from swarmhooks.declared.model import HandlerFailed
from swarmhooks.declared.setting import nested


def within(seconds: float, work: Callable[[], str]) -> str:
    """Raises TimeoutError. Late work runs on unheard, in a thread that keeps no process alive."""
    result: Future[str] = Future()

    def attempt() -> None:
        nested.set(True)
        try:
            result.set_result(work())
        except (HandlerFailed, TimeoutError) as error:
            result.set_exception(error)
        except BaseException as error:  # noqa: BLE001 - handed to the waiting thread
            result.set_exception(HandlerFailed(f"it raised {type(error).__name__}: {error}"))

    threading.Thread(target=attempt, daemon=True).start()
    return result.result(seconds)
