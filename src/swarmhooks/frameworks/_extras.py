"""The message for a framework that is not installed."""

from importlib.util import find_spec


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise ModuleNotFoundError(
            f'this integration needs: pip install ".[{extra}]" in a clone of swarmhooks', name=module
        )
