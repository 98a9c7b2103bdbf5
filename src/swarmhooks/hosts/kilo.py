"""Kilo. It has OpenCode's plugin interface, and folders and a few tools of its own."""

from dataclasses import replace
from functools import partial

from swarmhooks.hosts import opencode
from swarmhooks.hosts.wiring import Variable

CAPABILITIES = replace(
    opencode.CAPABILITIES,
    name="kilo",
    title="Kilo",
    tested="7.7.9",
    tools={"shell": "background_process", "other": "suggest kilo_local_recall codebase_search"},
    work=replace(opencode.CAPABILITIES.work, plan_files=r"kilo/plans/"),
    guarded=""".kilo/plugin .kilo/plugins .kilocode/plugin .kilocode/plugins .kilo/kilo.json .kilo/kilo.jsonc
        kilo.json kilo.jsonc kilo/plugin kilo/plugins kilo/kilo.json kilo/kilo.jsonc""",
)
WIRING = replace(
    opencode.WIRING,
    host=CAPABILITIES.name,
    folder=".kilo",
    file="plugin/swarmhooks.js",
    signs=(".kilo", ".kilocode", "kilo.json", "kilo.jsonc"),
    user_folder=("XDG_CONFIG_HOME", ".config", "kilo"),
    executable="kilo",
    switches=(Variable("KILO_PURE"), Variable("KILO_DISABLE_PROJECT_CONFIG", project_only=True)),
)

event_name = opencode.event_name
deny = opencode.deny
answer = partial(opencode.answer, source=CAPABILITIES.name)
