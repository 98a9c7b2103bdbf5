"""A host's AgentHook publisher manifest, made from its adapter's capabilities so that it cannot drift."""

from typing import Any

from swarmhooks.core.envelope import CORE_EVENTS, PUBLISHER, published_types
from swarmhooks.hosts.adapter import Capabilities
from swarmhooks.hosts.registry import wirings

LAST_TESTED = "2026-12-25"
BRONZE_SHARE = 0.8
"""The standard passes a tier at this share, which we apply to the ten core events."""
_PARTIAL = {
    "PreLLMCall": "PreLLMCall has only the system prompt's size and hash, and proves no authorisation.",
    "PostLLMCall": "PostLLMCall lacks provider, token counts and reasoning, and pairs with no PreLLMCall.",
    "ModelResponse": "ModelResponse marks the end of a turn, with text only where the host passes it on.",
    "ErrorOccurred": "ErrorOccurred covers our own faults, fail modes, and failed runs where announced.",
}


def manifest_of(host: Capabilities) -> dict[str, Any]:
    published, wiring = published_types(host.kinds), wirings().get(host.name)
    absent = [name for name in CORE_EVENTS if name not in published]
    events = {name: "partial" if name in _PARTIAL else "supported" for name in CORE_EVENTS}
    events |= dict.fromkeys(absent, "not_exposed")
    return {
        "schema": "https://agenthook.org/schemas/publisher-manifest.v1.json",
        "schema_version": "1.0",
        "publisher_id": f"{PUBLISHER}.{host.name}",
        "display_name": f"{PUBLISHER} for {host.title}",
        "maintainer": {"name": PUBLISHER, "url": f"urn:{PUBLISHER}:maintainers"},
        "runtime": {
            "vendor": host.title,
            "name": host.title,
            "versions_tested": list(filter(None, [host.tested])),
        },
        "agenthook": {"version": "0.2", "source": host.name, "events": events},
        "entrypoints": {
            "command": f"swarmhooks hook {host.name}",
            "installer": f"swarmhooks init --host {host.name}" if wiring else "swarmhooks serve",
        },
        "config": {"files": [*([f"{wiring.folder}/{wiring.file}"] if wiring else []), ".swarm/config.toml"]},
        "limitations": [
            *([f"No hook that we wire exposes {', '.join(absent)}."] if absent else []),
            *(limit for name, limit in _PARTIAL.items() if name in published),
            *host.cannot,
        ],
        "verification": {
            "self_attested": True,
            "conformance": "bronze"
            if len(CORE_EVENTS) - len(absent) >= BRONZE_SHARE * len(CORE_EVENTS)
            else "not_claimed",
            "last_tested": LAST_TESTED,
            "commands": ["swarmhooks log --verify"],
        },
    }
