"""Loads the runtime contract when an agent starts, and holds each tool call to its fail mode."""

from pathlib import Path
from typing import Any

from swarmhooks.core.envelope import published_types
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.features.evidence.contract_search import find_contract
from swarmhooks.features.evidence.entry import Entry
from swarmhooks.features.evidence.settings import EVIDENCE

RULE = "runtime-contract"

_LOADED = Key("contract", dict[str, Any], SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    # A session stays under the contract it began with, wherever it goes and whatever it does to the files.
    loaded = {} if event.kind is Kind.SESSION_START else scope.session.state[_LOADED]
    folder = Path(loaded["folder"]) if loaded else find_contract(scope.project.worktree, event.cwd)
    config = scope.config[EVIDENCE].contract
    if folder is None and not config.required:
        if event.kind is Kind.SESSION_START:
            del scope.session.state[_LOADED]
        return None
    from swarmhooks.features.evidence.contract import check_contract

    published = published_types(event.channel.exposes) if scope.enabled("evidence") else set()
    was_locked = loaded.get("locked", False)
    contract = check_contract(folder or scope.project.worktree, config, published, needs_lock=was_locked)
    if contract.problems and loaded.get("closed"):
        contract.fail_mode = "fail_closed"
    closed = contract.fail_mode == "fail_closed"
    entry, described = Entry.of(event, scope), contract.describe(scope.project.worktree)
    if is_news := described != loaded.get("described"):
        entry.followers.append(("RuntimeContractLoaded", described))
        locked = contract.lock is not None or was_locked
        state = {"folder": str(contract.folder), "described": described, "closed": closed, "locked": locked}
        scope.session.state[_LOADED] = state
    if not contract.problems:
        return None
    cause = "; ".join(contract.problems)
    denied = closed and event.kind is Kind.BEFORE_TOOL and scope.enabled(RULE)
    if denied or (is_news and not closed):
        entry.fail_mode_fired("contract", cause, closed=closed)
    effect = "tool calls are denied" if closed else "agents go on without it"
    scope.report(f"the runtime contract does not hold: {cause}; {effect}. See `swarmhooks contract verify`")
    return Outcome("deny", scope.say("evidence.contract_broken", cause=cause), RULE) if denied else None
