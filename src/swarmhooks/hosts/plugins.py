"""What the hosts share that load a JavaScript plugin, which talks to `swarmhooks hook HOST --stream`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from swarmhooks.core.delivery import prompts
from swarmhooks.hosts.adapter import Call
from swarmhooks.hosts.wiring import Launch


def source(hooks_file: str) -> Callable[[Launch], str]:
    """One file, since a host would load a second as another plugin: the connection, then the host's hooks."""

    def render(launch: Launch) -> str:
        wiring = launch.wiring
        parts = (Path(__file__).with_name(name) for name in ("plugin_connection.js", hooks_file))
        text = "\n".join(part.read_text("utf-8") for part in parts)
        constants = {
            "HOST": wiring.host,
            "OWN_FILE": f"{wiring.folder}/{wiring.file}",
            "USER_INSTALL": launch.user_install,
        }
        for name, value in constants.items():
            text = text.replace(f"const {name} = null", f"const {name} = {json.dumps(value)}", 1)
        return text

    return render


def if_lost(call: Call) -> dict[str, Any]:
    """For a prompt's reply: what stands in for any later reply that does not come."""
    if not call.project.config(call.env).fails_closed:
        return {}
    return {"ifLost": {"deny": prompts.render("hosts.no_answer", {}, call.project, call.project.log_error)}}
