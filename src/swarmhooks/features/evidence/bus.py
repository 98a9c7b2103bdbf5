"""Posts one envelope to a HookBus and reads its verdict."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from swarmhooks.core.envelope import NORMALISED_FIELDS, Record, present
from swarmhooks.features.evidence.delivery import ABOUT_THE_CONTENT, PASSING, Faulted, Refused, Undelivered
from swarmhooks.features.evidence.settings import BusConfig
from swarmhooks.system.http import request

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
    """`origin` names our log, so that we know our own events when the bus hands them back."""
    repeated = {key: record[key] for key in _DROPPED_BY_HOOKBUS if key in record}
    body = json.dumps(record | {"metadata": record["metadata"] | repeated | present(origin=origin)})
    token = env.get(config.token_env, "").strip()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        status, reply = request("POST", _endpoint(config), headers, body, config.timeout, MAX_REPLY_BYTES)
    except TimeoutError:
        raise Undelivered(f"no answer within {config.timeout:g} s") from None
    except ValueError:
        raise Undelivered("the URL is malformed") from None
    except ConnectionError as error:
        raise Undelivered(str(error)) from None
    if 200 <= status < 300:
        return reply
    if status in (401, 403):
        raise Faulted(f"HTTP {status}; check the token in {config.token_env}")
    failure = Refused if status in ABOUT_THE_CONTENT else Undelivered if status in PASSING else Faulted
    raise failure(f"HTTP {status}")


def _endpoint(config: BusConfig) -> str:
    """Without a login, which would take the token's place."""
    url = urlsplit(config.url or "")
    path = url.path if url.path.strip("/") else "/event"
    return url._replace(netloc=url.netloc.rpartition("@")[2], path=path).geturl()
