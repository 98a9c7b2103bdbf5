"""Posts one envelope to a HookBus and reads its verdict."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from queue import Empty, SimpleQueue
from typing import Literal
from urllib.parse import urlsplit

from swarmhooks.evidence.delivery import ABOUT_THE_CONTENT, PASSING, Faulted, Refused, Undelivered
from swarmhooks.evidence.envelope import NORMALISED_FIELDS, Record, present
from swarmhooks.features.evidence.settings import BusConfig

MAX_REPLY_BYTES = 256 * 1024
_DROPPED_BY_HOOKBUS = ("evidence_phase", "agent_id", *NORMALISED_FIELDS)


@dataclass(frozen=True)
class Answer:
    verdict: Literal["allow", "deny", "ask"]
    reason: str
    context: str


def ask(record: Record, config: BusConfig, env: Mapping[str, str], origin: str) -> Answer:
    try:
        reply = json.loads(post(record, config, env, origin))
    except (ValueError, RecursionError):
        raise Undelivered("the reply is not JSON") from None
    reply = reply if isinstance(reply, dict) else {}
    # The specification spells it both ways.
    verdict = reply.get("decision", reply.get("verdict"))
    if verdict not in ("allow", "deny", "ask"):
        raise Undelivered("the reply has no decision of allow, deny or ask")
    if verdict == "allow" and reply.get("event_id", record["event_id"]) != record["event_id"]:
        raise Undelivered("the reply is about another event")
    context = reply.get("preprompt") or reply.get("additional_context")
    return Answer(verdict, str(reply.get("reason") or ""), context if isinstance(context, str) else "")


def post(record: Record, config: BusConfig, env: Mapping[str, str], origin: str) -> bytes:
    """`origin` names our log, so that we know our own events when the bus hands them back.

    A socket's timeout bounds neither a name lookup nor a reply that drips, so a thread does the waiting.
    """
    repeated = {key: record[key] for key in _DROPPED_BY_HOOKBUS if key in record}
    body = json.dumps(record | {"metadata": record["metadata"] | repeated | present(origin=origin)}).encode()
    results: SimpleQueue[bytes | Undelivered] = SimpleQueue()
    token = env.get(config.token_env, "").strip()
    threading.Thread(target=lambda: results.put(_exchange(body, config, token)), daemon=True).start()
    try:
        result = results.get(timeout=config.timeout)
    except Empty:
        result = _too_slow(config)
    if isinstance(result, Undelivered):
        raise result
    return result


def _exchange(body: bytes, config: BusConfig, token: str) -> bytes | Undelivered:
    try:
        status, reply = _request(body, config, token)
    except TimeoutError:
        return _too_slow(config)
    except OSError as error:
        return Undelivered(error.strerror or "the connection was closed")
    except (HTTPException, ValueError):
        return Undelivered("the URL, the token or the reply is malformed")
    if 200 <= status < 300:
        return reply
    if status in (401, 403):
        return Faulted(f"HTTP {status}; check the token in {config.token_env}")
    failure = Refused if status in ABOUT_THE_CONTENT else Undelivered if status in PASSING else Faulted
    return failure(f"HTTP {status}")


def _request(body: bytes, config: BusConfig, token: str) -> tuple[int, bytes]:
    url = urlsplit(config.url or "")
    connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
    connection = connect(url.netloc.rpartition("@")[2], timeout=config.timeout)
    target = (url.path if url.path.strip("/") else "/event") + (url.query and f"?{url.query}")
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        connection.request("POST", target, body, headers)
        response = connection.getresponse()
        return response.status, response.read(MAX_REPLY_BYTES)
    finally:
        connection.close()


def _too_slow(config: BusConfig) -> Undelivered:
    return Undelivered(f"no answer within {config.timeout:g} s")
