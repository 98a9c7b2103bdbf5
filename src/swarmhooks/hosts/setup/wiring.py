"""Where each host keeps its hooks, in what form, and what the user must still do there."""

import json
import shutil
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from swarmhooks.config.folders import home_dir
from swarmhooks.declared.model import CAPABILITY_OF_PART
from swarmhooks.errors import SwarmError
from swarmhooks.hosts.adapter import load_adapter
from swarmhooks.hosts.launch import Reach, bash_command, powershell_command
from swarmhooks.hosts.setup.formats import MARKER, Format, HooksJson, OwnFile

HOST_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class UserFolder:
    """`below` the folder that `variable` names, which is ~/`default` when it is not set."""

    variable: str
    default: str
    below: str = ""

    def path(self, env: Mapping[str, str]) -> Path:
        return Path(env.get(self.variable) or home_dir(env) / self.default, self.below)


@dataclass(frozen=True)
class Wiring:
    host: str
    format: Format
    folder: str
    """In the project."""
    file: str
    """Below `folder`, or below `user_folder`."""
    user_folder: UserFolder | None
    executable: str | None
    signs: tuple[str, ...]
    """Paths in a project that uses the host."""
    trust_step: str = ""
    """Until this is done, the host skips the hooks."""
    trust_covers_user_hooks: bool = False
    root_only: bool = False
    """The host reads the project's hooks only when it is started in the project's root."""
    local_file: str | None = None
    """Beside `file`: one person's settings for the project, which outrank it."""

    def in_use(self, root: Path | None, env: Mapping[str, str]) -> bool:
        return bool(
            (root and any((root / sign).exists() for sign in self.signs))
            or (self.user_folder and self.user_folder.path(env).is_dir())
            or (self.executable and shutil.which(self.executable, path=env.get("PATH", "")))
        )


def _group(host: str, event: str, reach: Reach, **fields: Any) -> dict[str, Any]:
    handler = {"type": "command", "command": bash_command(host, reach=reach), "timeout": HOST_TIMEOUT_SECONDS}
    return {"hooks": [handler | fields]}


def _codex_group(host: str, event: str, reach: Reach) -> dict[str, Any]:
    # Codex shows an error in every session if this event asks for longer.
    return _group(host, event, reach, timeout=3 if event == "SessionEnd" else HOST_TIMEOUT_SECONDS)


def _gemini_group(host: str, event: str, reach: Reach) -> dict[str, Any]:
    return _group(host, event, reach, name="swarmhooks", timeout=HOST_TIMEOUT_SECONDS * 1000)


def _copilot_handler(host: str, event: str, reach: Reach) -> dict[str, Any]:
    commands = {
        "bash": bash_command(host, event, reach=reach),
        "powershell": powershell_command(host, event, reach=reach),
    }
    return {"type": "command", **commands, "timeoutSec": HOST_TIMEOUT_SECONDS}


def _opencode_plugin(reach: Reach) -> str:
    source = files("swarmhooks.hosts").joinpath("opencode_plugin.js").read_text("utf-8")
    folder = sysconfig.get_path("scripts") if reach == "user" else None
    return source.replace("USER_INSTALL = null", f"USER_INSTALL = {json.dumps(folder)}")


def _harness_hook(reach: Reach) -> str:
    host = "open-agent-harness"
    definition = {
        "name": "swarmhooks",
        "events": list(load_adapter(host).CAPABILITIES.events),
        "capabilities": list(CAPABILITY_OF_PART.values()),
        "handler": {
            "type": "command",
            "command": bash_command(host, reach=reach),
            "timeout_seconds": HOST_TIMEOUT_SECONDS,
        },
    }
    lines = [f"{key}: {json.dumps(value)}" for key, value in definition.items()]
    return "\n".join([f"# {MARKER}, which overwrites changes.", *lines, ""])


_ALL = (
    Wiring(
        "opencode",
        OwnFile(_opencode_plugin),
        ".opencode",
        "plugins/swarmhooks.js",
        UserFolder("XDG_CONFIG_HOME", ".config", "opencode"),
        "opencode",
        (".opencode", "opencode.json", "opencode.jsonc"),
    ),
    Wiring(
        "claude-code",
        HooksJson(_group),
        ".claude",
        "settings.json",
        UserFolder("CLAUDE_CONFIG_DIR", ".claude"),
        "claude",
        (".claude", "CLAUDE.md"),
        trust_step="Trust the folder when Claude Code asks.",
        root_only=True,
        local_file="settings.local.json",
    ),
    Wiring(
        "codex",
        HooksJson(_codex_group),
        ".codex",
        "hooks.json",
        UserFolder("CODEX_HOME", ".codex"),
        "codex",
        (".codex",),
        trust_step="Start codex, trust the folder, then trust the hooks under /hooks. "
        "Until then it skips them without a word.",
        trust_covers_user_hooks=True,
    ),
    Wiring(
        "copilot",
        HooksJson(_copilot_handler, required={"version": 1}),
        ".github",
        "hooks/swarmhooks.json",
        UserFolder("COPILOT_HOME", ".copilot"),
        "copilot",
        (".github/copilot-instructions.md", ".github/hooks", ".github/agents", ".github/prompts"),
        trust_step="Trust the folder when Copilot asks, or pass --trust-folder. "
        "Until then it skips the hooks without a word.",
    ),
    Wiring(
        "gemini",
        HooksJson(_gemini_group, comments=True, off_switch=(("hooksConfig", "enabled"), False)),
        ".gemini",
        "settings.json",
        UserFolder("GEMINI_CLI_HOME", "", ".gemini"),
        "gemini",
        (".gemini", "GEMINI.md"),
        trust_step="Trust the folder when Gemini CLI asks. With --skip-trust it skips the hooks.",
        root_only=True,
    ),
    Wiring(
        "open-agent-harness",
        OwnFile(_harness_hook),
        ".openharness",
        "hooks/swarmhooks.yaml",
        user_folder=None,
        executable=None,
        signs=(".openharness",),
    ),
)
WIRINGS = {wiring.host: wiring for wiring in _ALL}


def wiring_for(host: str) -> Wiring:
    if host not in WIRINGS:
        raise SwarmError(f"there is no set-up for a host named {host!r}; choose from {', '.join(WIRINGS)}")
    return WIRINGS[host]
