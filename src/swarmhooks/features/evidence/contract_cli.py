"""`swarmhooks contract`: write, sign and check the AgentHook runtime contract."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from swarmhooks.core.cli import JsonOption, RootOption, any_project, print_json, require_config, show
from swarmhooks.core.envelope import published_types
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.events import Kind
from swarmhooks.features.evidence import signing
from swarmhooks.features.evidence.contract import check_contract, document_in, file_hash, load_lock
from swarmhooks.features.evidence.contract_lock import FailMode, Lock, new_lock, read_lock
from swarmhooks.features.evidence.contract_search import DOCUMENTS, LOCK_FILE, SIGNATURE_FILE, find_contract
from swarmhooks.features.evidence.publisher import manifest_of
from swarmhooks.features.evidence.settings import EVIDENCE
from swarmhooks.hosts.registry import load_adapter
from swarmhooks.system.files import open_private, write_atomically

_MAX_KEY_BYTES = 16 * 1024

app = typer.Typer(help="Write, sign and check the AgentHook runtime contract.", rich_markup_mode=None)


@app.command()
def keygen(file: Annotated[Path, typer.Argument(help="For the private key, outside any project.")]) -> None:
    """Create an Ed25519 key pair."""
    pem = signing.new_private_key()
    try:
        with open(file, "xb", opener=open_private) as stream:
            stream.write(pem)
    except FileExistsError:
        raise SwarmError(f"{file} exists, and a key is never overwritten") from None
    show(f"Wrote {file}. Those who check its signatures add this to their own config.toml:")
    show(f'evidence.contract.public_keys = ["{signing.public_key_of(pem)}"]')


@app.command()
def lock(
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Sign with this private key.")] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="EVENT", help="An event that the host must record.")
    ] = None,
    fail_mode: Annotated[
        FailMode | None, typer.Option(help="When the contract does not hold. A new lock fails closed.")
    ] = None,
    v1: Annotated[bool, typer.Option("--v1", help="Start in the agenthook.contract.v1 layout.")] = False,
    root: RootOption = None,
) -> None:
    """Write agenthook.lock.json for AgentHook.md, or bring its hashes up to date, and sign it."""
    project = any_project(root)
    folder = _folder(project, root)
    known = published_types(Kind)
    if unknown := [name for name in require or () if name not in known]:
        raise SwarmError(f"no host records {unknown[0]!r}; choose from {', '.join(sorted(known))}")
    first = new_lock(document_in(folder) or DOCUMENTS[0], v1_id=project.root.name if v1 else None)
    old = load_lock(folder) or read_lock(first)
    if v1 and not old.is_v1:
        raise SwarmError(f"{LOCK_FILE} is in the other layout; move it away to start again")
    new = read_lock(_revised(old, folder, require, fail_mode, signed=key is not None))
    signature = signing.sign(_read_key(key), new.signed_bytes) if key else None
    was_signed = (folder / SIGNATURE_FILE).exists() or old.values.get("signature")
    if was_signed and signature is None:
        raise SwarmError(f"{LOCK_FILE} is signed; pass --key to sign it again")
    _write_json(folder / LOCK_FILE, new.values)
    if signature:
        _write_json(folder / SIGNATURE_FILE, signature)


@app.command()
def verify(
    host: Annotated[str | None, typer.Option(help="Also check that it records the required hooks.")] = None,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Check the contract as a session start would; exit 1 if it does not hold."""
    project = any_project(root)
    published = published_types(load_adapter(host).CAPABILITIES.kinds) if host else None
    contract = check_contract(_folder(project, root), require_config(project)[EVIDENCE].contract, published)
    if as_json:
        print_json(contract.describe(project.worktree))
    elif contract.problems:
        show("\n".join(contract.problems))
    elif contract.lock is None:
        show(f"{contract.document} has no lock, so nothing is enforced; run `swarmhooks contract lock`.")
    elif contract.signature_status == "unknown":
        show("The hashes match. The signature was not checked: evidence.contract.public_keys is empty.")
    else:
        show(f"The contract holds ({contract.signature_status}, {contract.fail_mode}).")
    if contract.problems:
        raise typer.Exit(1)


@app.command()
def manifest(host: str) -> None:
    """Print a host's publisher manifest, the content of agenthook.publisher.json."""
    print_json(manifest_of(load_adapter(host).CAPABILITIES))


def _folder(project: Project, root: Path | None) -> Path:
    folder = find_contract(project.worktree, "" if root else os.getcwd())
    if folder is None:
        raise SwarmError(f"no {DOCUMENTS[0]} in {project.worktree}; write the contract there first")
    return folder


def _revised(
    old: Lock, folder: Path, hooks: list[str] | None, fail_mode: FailMode | None, *, signed: bool
) -> dict[str, Any]:
    """Keeps whatever else the lock holds."""
    values = {name: value for name, value in old.values.items() if name != "signature"}
    values["required_hooks"] = list(dict.fromkeys(hooks or old.required_hooks))
    document, mode = document_in(folder), {"fail_mode": fail_mode or old.fail_mode}
    if old.is_v1:
        names = [name for name in (*old.hashes, document) if name and name != LOCK_FILE]
        transport = given if isinstance(given := values.get("transport"), dict) else {}
        return values | {
            "hashes": {name: _hash(folder, name) for name in names},
            "transport": transport | mode,
        }
    name = f"./{document}" if document else next(iter(old.hashes))
    hashed = {"human_readable_path": name, "contract_hash": _hash(folder, name)}
    return values | hashed | mode | {"signature_status": "signed" if signed else "unsigned"}


def _hash(folder: Path, name: str) -> str:
    if (digest := file_hash(folder, name)) is None:
        raise SwarmError(f"{LOCK_FILE} lists {name}, which is missing")
    return digest


def _read_key(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_MAX_KEY_BYTES)


def _write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, indent=2) + "\n")
    show(f"Wrote {path}")
