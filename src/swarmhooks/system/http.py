"""HTTP requests. A socket's timeout bounds neither a name lookup nor a dripping reply, so `within` does."""

import ssl
import time
from base64 import b64encode
from collections.abc import Mapping
from contextlib import closing
from functools import cache, partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, IncompleteRead
from urllib.parse import quote, unquote, urlsplit

from swarmhooks import __version__
from swarmhooks.system.waiting import within

_CHUNK_BYTES = 64 * 1024
_USUAL_HEADERS = {"Content-Type": "application/json", "User-Agent": f"swarmhooks/{__version__}"}
_tls = cache(ssl.create_default_context)


def request(
    method: str, url: str, headers: Mapping[str, str], body: str, seconds: float, max_bytes: int
) -> tuple[int, bytes]:
    """Sends JSON to that URL alone: through no proxy, and after no redirect.

    Returns the status and up to `max_bytes` of a success. An error never quotes the URL or a header.
    """
    deadline = time.monotonic() + seconds

    def exchange() -> tuple[int, bytes]:
        parts = urlsplit(url)
        login, _, host = parts.netloc.rpartition("@")
        if not host:
            raise ValueError
        sent = [*_USUAL_HEADERS.items(), *headers.items(), ("Accept-Encoding", "identity")]
        if login:
            user, _, password = unquote(login).partition(":")
            sent.append(("Authorization", f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"))
        last_of_each = dict({name.lower(): (name, value) for name, value in sent}.values())
        target = quote((parts.path or "/") + (parts.query and f"?{parts.query}"), "!$%&'()*+,/:;=?@[]")
        connect = partial(HTTPSConnection, context=_tls()) if parts.scheme == "https" else HTTPConnection
        with closing(connect(host, timeout=seconds)) as connection:
            connection.request(method.upper(), target, body.encode(), last_of_each)
            with connection.getresponse() as reply:
                return reply.status, _read(reply, max_bytes, deadline) if reply.status < 300 else b""

    try:
        return within(seconds, exchange)
    except TimeoutError:
        raise
    except OSError as error:
        raise ConnectionError(f"no connection: {error.strerror or 'it was closed'}") from None
    except (HTTPException, ValueError):
        raise ConnectionError("the URL, a header or the reply is malformed") from None


def download(url: str, *, connect_seconds: float, seconds: float) -> bytes:
    """A public file, through the user's proxy and any redirect. Raises OSError."""
    from urllib.request import urlopen

    try:
        reply: HTTPResponse = within(connect_seconds, lambda: urlopen(url, timeout=connect_seconds))
        return within(seconds, reply.read)
    except HTTPException as error:
        raise OSError(str(error)) from None


def _read(reply: HTTPResponse, max_bytes: int, deadline: float) -> bytes:
    content = bytearray()
    while len(content) < max_bytes and (chunk := reply.read1(_CHUNK_BYTES)):
        content += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
    if reply.length and len(content) < max_bytes:
        raise IncompleteRead(b"")
    return bytes(content[:max_bytes])
