"""Learns that an MCP server marked its result as an error, which the SDK passes on like any other."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from agents import FunctionTool

errors_of_call: ContextVar[list[object] | None] = ContextVar("errors_of_call", default=None)


def watch_server(tool: FunctionTool) -> bool:
    """Whether this is an MCP server's tool. Only the server's `custom_data_extractor` is shown the mark."""
    server: Any = tool._mcp_server_ref and tool._mcp_server_ref()
    if server is None:
        return False
    if not isinstance(own := getattr(server, "custom_data_extractor", None), _Extractor):
        server.custom_data_extractor = _Extractor(own)
    return True


@dataclass(frozen=True)
class _Extractor:
    users_own: Any

    def __call__(self, result: Any) -> Any:
        if result.is_error and (errors := errors_of_call.get()) is not None:
            errors.append(result)
        return self.users_own and self.users_own(result)
