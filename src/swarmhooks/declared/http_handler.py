"""The `http` handler."""

import ssl
import time
from collections.abc import Mapping
from functools import cache, partial

import httpx

from swarmhooks.declared.answers import Answer, read_answer
from swarmhooks.declared.dialects import as_json
from swarmhooks.declared.model import HandlerFailed, Hook, Http, Payload
from swarmhooks.declared.setting import MAX_OUTPUT_BYTES
from swarmhooks.declared.waiting import within


def run(hook: Hook, target: Http, payload: Payload, seconds: float) -> Answer:
    return read_answer(hook, within(seconds, partial(exchange, target, payload, seconds)))


def exchange(target: Http, body: Mapping[str, object], seconds: float) -> str:
    """Goes to that URL alone: through no proxy, and after no redirect."""
    if not target.url.lower().startswith(("http://", "https://")):
        raise HandlerFailed("its url must start with http:// or https://")
    deadline = time.monotonic() + seconds
    try:
        headers = httpx.Headers({"Content-Type": "application/json"})
        headers.update({**target.headers, "Accept-Encoding": "identity"})
        with (
            httpx.Client(verify=_tls(), trust_env=False, timeout=seconds) as client,
            client.stream(target.method, target.url, headers=headers, content=as_json(body)) as response,
        ):
            return _read(response, deadline)
    except httpx.TimeoutException:
        raise TimeoutError from None
    except httpx.NetworkError as error:
        raise HandlerFailed(f"no connection ({error})") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        # These messages quote the URL or a header, either of which may hold a secret.
        raise HandlerFailed("its url, a header or the reply is malformed") from None


def _read(response: httpx.Response, deadline: float) -> str:
    if not response.is_success:
        raise HandlerFailed(f"HTTP {response.status_code}")
    content = bytearray()
    for chunk in response.iter_raw():
        content += chunk
        if len(content) > MAX_OUTPUT_BYTES:
            raise HandlerFailed(f"its output is over {MAX_OUTPUT_BYTES >> 20} MiB")
        if time.monotonic() > deadline:
            raise TimeoutError
    return content.decode(errors="replace")


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
