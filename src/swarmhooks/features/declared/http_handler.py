"""The `http` handler."""

from collections.abc import Mapping

from swarmhooks.features.declared.dialects import as_json
from swarmhooks.features.declared.model import HandlerFailed, Http
from swarmhooks.features.declared.setting import MAX_OUTPUT_BYTES
from swarmhooks.system.http import request


def exchange(target: Http, body: Mapping[str, object], seconds: float) -> str:
    if not target.url.lower().startswith(("http://", "https://")):
        raise HandlerFailed("its url must start with http:// or https://")
    try:
        status, reply = request(
            target.method, target.url, target.headers, as_json(body), seconds, MAX_OUTPUT_BYTES + 1
        )
    except ConnectionError as error:
        raise HandlerFailed(str(error)) from None
    if not 200 <= status < 300:
        raise HandlerFailed(f"HTTP {status}")
    if len(reply) > MAX_OUTPUT_BYTES:
        raise HandlerFailed(f"its output is over {MAX_OUTPUT_BYTES >> 20} MiB")
    return reply.decode(errors="replace")
