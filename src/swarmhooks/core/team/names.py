"""Keeps clones apart. Containers share host names and paths, and scripts give their agents the same ids.

On the server a machine is `host#clone` and an agent is `id@machine`. Here, our own have their plain names,
and so has another clone's agent unless its id is taken.
"""

from __future__ import annotations

import sqlite3
import zlib

from swarmhooks.core.team.presence import machine
from swarmhooks.core.team.store import Agent

BY_AGENT = ("files", "checks", "doing")
"""The kinds of post whose key is an agent's id."""


def clone_id(seed: str) -> str:
    """With the host's name in it, since a clone's files may be copied to many containers."""
    return f"{zlib.crc32(f'{seed} {machine()}'.encode(errors='replace')):08x}" if seed else ""


def own_machine(seed: str) -> str:
    return f"{machine().replace('@', '')}#{clone_id(seed)}"


def clone_of(machine_name: str) -> str:
    """Empty for an agent of this clone."""
    return machine_name.partition("#")[2]


class Names:
    """Inside a transaction on the copy."""

    def __init__(self, copy: sqlite3.Connection, seed: str) -> None:
        self._copy = copy
        self._ours = own_machine(seed)

    def machine_there(self, name: str) -> str:
        return self._ours if name == machine() else name

    def machine_here(self, name: str) -> str:
        return machine() if name == self._ours else name

    def enrol(self, agent: Agent) -> str:
        """Its name on the server. Another clone's agent that had its id here gives that up."""
        place = self.machine_there(agent.machine)
        known = self._find("there", "here", agent.id)
        if known and known.endswith(f"@{place}"):
            return known
        there = f"{agent.id}@{place}"
        if known:
            self._rename(agent.id, known)
        self._rename(there, agent.id)
        self._copy.execute("REPLACE INTO names VALUES (?,?)", (agent.id, there))
        return there

    def there(self, agent_id: str) -> str:
        return self._find("there", "here", agent_id) or f"{agent_id}@{self._ours}"

    def here(self, there: str) -> str:
        from swarmhooks.core.team.arrival import name_from

        if not there or (known := self._find("here", "there", there)):
            return there and known
        plain = name_from(there.rpartition("@")[0])
        for here in (plain, name_from(there), f"agent-{zlib.crc32(there.encode()):08x}"):
            if here and not self._find("there", "here", here):
                break
        self._copy.execute("REPLACE INTO names VALUES (?,?)", (here, there))
        return here

    def _find(self, wanted: str, by: str, name: str) -> str:
        row = self._copy.execute(f"SELECT {wanted} FROM names WHERE {by}=?", (name,)).fetchone()
        return str(row[0]) if row else ""

    def _rename(self, old: str, new: str) -> None:
        for table, column in (("names", "here"), ("agents", "id"), ("claims", "holder")):
            self._copy.execute(f"UPDATE OR REPLACE {table} SET {column}=? WHERE {column}=?", (new, old))
        for kind in BY_AGENT:
            self._copy.execute("UPDATE OR REPLACE posts SET key=? WHERE kind=? AND key=?", (new, kind, old))
