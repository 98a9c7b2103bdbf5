"""Checks the runtime contract. Only files can be one: no prompt text comes near this."""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Literal

from swarmhooks.core.envelope import Record, present
from swarmhooks.errors import SwarmError
from swarmhooks.features.evidence.contract_lock import FailMode, Lock, hash_text, parse_lock
from swarmhooks.features.evidence.contract_search import DOCUMENTS, LOCK_FILE, SIGNATURE_FILE, repository_top
from swarmhooks.features.evidence.redaction import label, sentence
from swarmhooks.features.evidence.settings import ContractConfig
from swarmhooks.system.files import FileCache

MAX_CONTRACT_BYTES = 1024 * 1024
# The published example requires `Stop`, which no part of the specification defines.
_ALIASES = {"Stop": "ModelResponse", "SubagentStart": "AgentHandoff", "SubagentStop": "SessionEnd"}


@dataclass
class Contract:
    folder: Path
    document: str | None = None
    digest: str | None = None
    lock: Lock | None = None
    signature_status: Literal["signed", "unsigned", "invalid", "unknown"] = "unsigned"
    signature_ref: str | None = None
    fail_mode: FailMode = "fail_open"
    problems: list[str] = field(default_factory=list)

    def describe(self, root: Path) -> Record:
        """The event's metadata: the published layout's key, and the other's beside it for its locks."""

        def place(name: str | None) -> str | None:
            return name and Path(os.path.relpath(self.folder / name, root)).as_posix()

        lock = self.lock
        shared = present(
            human_readable_path=place(self.document),
            required_hooks=[label(hook) for hook in lock.required_hooks] if lock else [],
        )
        described: Record = {"valid": not self.problems, "problems": [sentence(one) for one in self.problems]}
        described["runtime_contract"] = shared | present(
            lock_path=lock and place(LOCK_FILE),
            contract_version=lock and label(lock.version),
            contract_hash=self.digest,
            signature_status=self.signature_status,
            signature_ref=place(self.signature_ref),
            fail_mode=self.fail_mode,
        )
        if lock and lock.is_v1:
            described["contract"] = shared | present(
                id=label(str(lock.values.get("contract_id", ""))),
                version=label(lock.version),
                path=place(LOCK_FILE),
                hash=self.digest,
                signature_valid=self.signature_status == "signed",
                conformance_mode=label(str(lock.values.get("conformance_mode", ""))),
            )
        return described


def check_contract(
    folder: Path, config: ContractConfig, published: Collection[str] | None, *, needs_lock: bool = False
) -> Contract:
    """`published` is the event types that will be recorded, where a host is known."""
    contract = Contract(folder, document_in(folder))
    try:
        if lock := load_lock(folder):
            contract.lock, contract.fail_mode = lock, lock.fail_mode
            _check_signature(contract, lock, config.public_keys)
            contract.problems += _hash_problems(contract, lock)
            contract.problems += _hook_problems(lock, published)
        elif needs_lock or config.required or (folder / SIGNATURE_FILE).exists():
            contract.problems.append(f"{LOCK_FILE} is missing")
        contract.digest = contract.document and file_hash(folder, contract.document)
    except SwarmError as error:
        contract.problems.append(str(error))
    # What a lock says of its own fail mode is worth nothing when it is unreadable or forged.
    unreadable = contract.lock is None and (folder / LOCK_FILE).exists()
    if config.required or unreadable or contract.signature_status == "invalid":
        contract.fail_mode = "fail_closed"
    return contract


def document_in(folder: Path) -> str | None:
    return next((name for name in DOCUMENTS if (folder / name).exists()), None)


def file_hash(folder: Path, name: str) -> str | None:
    """Of the text with LF line ends and no BOM, so that a checkout on Windows agrees."""
    if "\0" in name:
        return None
    return _files(folder).load(folder / name, hash_text, max_bytes=MAX_CONTRACT_BYTES)


def load_lock(folder: Path) -> Lock | None:
    return _files(folder).load(folder / LOCK_FILE, parse_lock, max_bytes=MAX_CONTRACT_BYTES)


def _hook_problems(lock: Lock, published: Collection[str] | None) -> Iterator[str]:
    if published is not None and (
        absent := [hook for hook in lock.required_hooks if _ALIASES.get(hook, hook) not in published]
    ):
        yield f"required hooks are not recorded on this host: {', '.join(absent)}"


def _hash_problems(contract: Contract, lock: Lock) -> Iterator[str]:
    # A lock cannot hold its own hash, although the specification's sample lists one.
    listed = {os.path.normpath(name): digest.lower() for name, digest in lock.hashes.items()}
    listed.pop(LOCK_FILE, None)
    if not listed or (contract.document and not _is_listed(contract.folder, contract.document, listed)):
        yield f"{LOCK_FILE} has no hash of {contract.document or DOCUMENTS[0]}"
    for name, expected in listed.items():
        found = file_hash(contract.folder, name)
        if found is None:
            yield f"{name} is missing"
        elif expected != found and expected != _raw_hash(contract.folder / name):
            yield f"{name} does not match its hash in {LOCK_FILE}"


def _is_listed(folder: Path, document: str, listed: Collection[str]) -> bool:
    """Where file names ignore case, both spellings are one file."""
    spelled = [folder / name for name in DOCUMENTS if name in listed]
    return document in listed or any(path.exists() and path.samefile(folder / document) for path in spelled)


def _raw_hash(path: Path) -> str:
    """What sha256sum gives, for a lock that another tool made of a file with CRLF."""
    return f"sha256:{sha256(path.read_bytes()).hexdigest()}"


def _check_signature(contract: Contract, lock: Lock, public_keys: tuple[str, ...]) -> None:
    folder = contract.folder
    signature = _files(folder).load(folder / SIGNATURE_FILE, str, max_bytes=MAX_CONTRACT_BYTES)
    if signature is not None:
        contract.signature_ref = SIGNATURE_FILE
    elif embedded := lock.values.get("signature"):
        signature, contract.signature_ref = json.dumps(embedded), LOCK_FILE
    if signature is None:
        if public_keys or lock.values.get("signature_status") == "signed":
            contract.problems.append(f"{SIGNATURE_FILE} is missing")
    elif not public_keys:
        contract.signature_status = "unknown"
    else:
        from swarmhooks.features.evidence.signing import is_signed_by

        contract.signature_status = "invalid"
        if is_signed_by(public_keys, signature, lock.signed_bytes):
            contract.signature_status = "signed"
        else:
            contract.problems.append(f"{LOCK_FILE} is not signed by a key in evidence.contract.public_keys")


@lru_cache(maxsize=64)
def _files(folder: Path) -> FileCache:
    return FileCache(repository_top(folder.resolve()))
