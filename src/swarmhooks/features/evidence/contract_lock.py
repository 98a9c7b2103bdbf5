"""agenthook.lock.json in both of its layouts: the published example's, and `agenthook.contract.v1`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal

from swarmhooks.errors import SwarmError
from swarmhooks.features.evidence.contract_search import DOCUMENTS

V1_SCHEMA = "agenthook.contract.v1"
MAX_LISTED = 64
_DEFAULT_HOOKS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")

FailMode = Literal["fail_open", "fail_closed"]


@dataclass(frozen=True)
class Lock:
    values: Mapping[str, Any]
    version: str
    hashes: Mapping[str, str]
    """By path from the lock's folder."""
    required_hooks: tuple[str, ...]
    fail_mode: FailMode

    @property
    def is_v1(self) -> bool:
        return self.values.get("schema") == V1_SCHEMA

    @property
    def signed_bytes(self) -> bytes:
        """Canonical JSON, so that a signature survives reformatting and other line ends."""
        unsigned = {key: value for key, value in self.values.items() if key != "signature"}
        text = json.dumps(unsigned, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return text.encode(errors="backslashreplace")


def hash_text(text: str) -> str:
    return f"sha256:{sha256(text.encode()).hexdigest()}"


def parse_lock(text: str) -> Lock:
    try:
        values = json.loads(text, object_pairs_hook=_without_duplicates)
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise SwarmError("must hold a JSON object")
    return read_lock(values)


def read_lock(values: Mapping[str, Any]) -> Lock:
    if "schema" in values and values["schema"] != V1_SCHEMA:
        raise SwarmError(f"`schema` must be {V1_SCHEMA}")
    if "schema" in values:
        version, hashes = values.get("version"), values.get("hashes")
        transport = values.get("transport")
        fail_mode = transport.get("fail_mode") if isinstance(transport, dict) else None
    else:
        version, fail_mode = values.get("contract_version"), values.get("fail_mode")
        hashes = {str(values.get("human_readable_path", DOCUMENTS[0])): values.get("contract_hash")}
    hooks = values.get("required_hooks", [])
    if not isinstance(hashes, dict) or not hashes or not _all_text(list(hashes.values())):
        raise SwarmError("has no hash of the contract (`contract_hash`, or `hashes`)")
    if not _all_text(hooks):
        raise SwarmError("`required_hooks` must be a list of event names")
    if max(len(hashes), len(hooks)) > MAX_LISTED:
        raise SwarmError(f"lists more than {MAX_LISTED} files or hooks")
    if fail_mode not in (None, "fail_open", "fail_closed"):
        raise SwarmError("`fail_mode` must be fail_open or fail_closed")
    return Lock(values, str(version or ""), hashes, tuple(hooks), fail_mode or "fail_closed")


def new_lock(document: str, *, v1_id: str | None) -> dict[str, Any]:
    """With its hash still to be filled in."""
    if v1_id is None:
        return {
            "schema_version": 1,
            "contract_version": "1",
            "human_readable_path": f"./{document}",
            "required_hooks": list(_DEFAULT_HOOKS),
            "fail_mode": "fail_closed",
            "signature_status": "unsigned",
            "contract_hash": "",
        }
    return {
        "schema": V1_SCHEMA,
        "contract_id": v1_id,
        "version": "1",
        "issued_by": v1_id,
        "hashes": {document: ""},
        "required_hooks": list(_DEFAULT_HOOKS),
        "transport": {"fail_mode": "fail_closed"},
        "conformance_mode": "bronze",
    }


def _all_text(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, str) for item in items)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A person would read the first of two equal keys, and the signature would cover the last."""
    values = dict(pairs)
    if len(values) < len(pairs):
        raise ValueError("a key appears twice")
    return values
