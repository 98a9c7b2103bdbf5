"""One place where a host's hooks can be installed: the project's config file, or the user's."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.hosts.launch import Reach
from swarmhooks.hosts.registry import wirings
from swarmhooks.hosts.wiring import Wiring
from swarmhooks.setup.changes import Change, read_exactly
from swarmhooks.setup.formats import format_of
from swarmhooks.setup.jsontext import Location
from swarmhooks.system.files import write_atomically
from swarmhooks.system.folders import home_dir, state_dir
from swarmhooks.system.programs import find_program


@dataclass(frozen=True)
class Receipt:
    """What was there but empty before the install. Without one, uninstalling prunes all that it empties."""

    empties: Mapping[str, str] = field(default_factory=dict)
    folder: str | None = None


@dataclass
class Site:
    wiring: Wiring
    root: Path | None
    """The project's, or None for the user's config."""
    env: Mapping[str, str] = field(repr=False)
    path: Path = field(init=False)

    def __post_init__(self) -> None:
        if self.root:
            self.path = self.root / self.wiring.folder / self.wiring.file
        elif folder := user_folder(self.wiring, self.env):
            self.path = folder / self.wiring.file
        else:
            raise SwarmError(f"{self.wiring.host} has no hooks for all projects; leave out --user")

    @property
    def name(self) -> str:
        return self.path.relative_to(self.root).as_posix() if self.root else str(self.path)

    @property
    def reach(self) -> Reach:
        return "project" if self.root else "user"

    @property
    def init_command(self) -> str:
        return f"swarmhooks init --host {self.wiring.host}{'' if self.root else ' --user'}"

    @property
    def trust_step(self) -> str:
        return self.wiring.trust_step if self.root or self.wiring.trust_covers_user_hooks else ""

    def installed(self) -> bool:
        """A file that never names us is not parsed, so another's mistake there is not ours to report."""
        if not self.path.is_file() or b"swarmhooks" not in self.path.read_bytes():
            return False
        with self._reading() as text:
            return format_of(self.wiring).holds_ours(text or "")

    def handlers(self) -> Mapping[str, Mapping[str, Any]] | None:
        with self._reading() as text:
            return format_of(self.wiring).handlers(text or "")

    def wrapped(self) -> str:
        """Names the user's own commands around ours, if there are any."""
        with self._reading() as text:
            events = format_of(self.wiring).wrapped(text or "")
        return f"the command for {', '.join(events)} in {self.name}" if events else ""

    def placed_handlers(self) -> Mapping[Location, Mapping[str, Any]]:
        with self._reading() as text:
            return format_of(self.wiring).placed_handlers(text or "")

    def plan_install(self) -> Change:
        with self._reading() as text:
            if (blocker := self._file_in_the_way()) and (blocker.is_symlink() or blocker.stat().st_size):
                raise SwarmError(f"{blocker.name} is a file, not a folder; rename it")
            return Change(self.path, text, format_of(self.wiring).add(self.reach, text))

    def is_only_outdated(self) -> bool:
        """Whether it is complete, with the commands of an earlier release."""
        with self._reading() as text:
            form = format_of(self.wiring)
            return text != form.renew(self.reach, text or "") == form.add(self.reach, text)

    def plan_uninstall(self) -> Change:
        with self._reading() as text:
            return Change(self.path, text, format_of(self.wiring).remove(text or "", self._receipt().empties))

    def install(self, change: Change) -> None:
        if leftover := self._file_in_the_way():
            leftover.unlink()  # Codex's sandbox leaves an empty one where its folder would be.
        if not self.installed():
            self._keep_receipt(change.before)
        change.apply()

    def uninstall(self, change: Change) -> None:
        change.apply()
        stops = (self.root or home_dir(self.env), Path(self._receipt().folder or self.path.anchor))
        with suppress(OSError):  # The first folder that holds something else ends this.
            for folder in self.path.parents:
                if folder in stops:
                    break
                folder.rmdir()
        self._receipt_path.unlink(missing_ok=True)

    def _file_in_the_way(self) -> Path | None:
        return next((folder for folder in self.path.parents if folder.is_file()), None)

    @contextmanager
    def _reading(self) -> Iterator[str | None]:
        name = self.name
        try:
            if self.root and not Path(os.path.realpath(self.path)).is_relative_to(self.root):
                raise SwarmError("it leads outside the project; replace the link, or use --user")
            yield read_exactly(self.path, "it")
        except (SwarmError, OSError) as error:
            raise SwarmError(f"{name} was left alone: {error}") from None

    @property
    def _receipt_path(self) -> Path:
        return state_dir(self.env) / "installs" / f"{hashlib.sha256(bytes(self.path)).hexdigest()[:24]}.json"

    def _receipt(self) -> Receipt:
        try:
            return Receipt(**json.loads(self._receipt_path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return Receipt()

    def _keep_receipt(self, text: str | None) -> None:
        nearest = next(folder for folder in self.path.parents if folder.is_dir())
        receipt = Receipt(
            {} if text is None else format_of(self.wiring).empties(text),
            None if any(nearest.iterdir()) else str(nearest),
        )
        with suppress(OSError):  # Without it, uninstalling only prunes a little more.
            if receipt == Receipt():
                self._receipt_path.unlink(missing_ok=True)
            else:
                write_atomically(self._receipt_path, json.dumps(vars(receipt)))


def user_folder(wiring: Wiring, env: Mapping[str, str]) -> Path | None:
    if not wiring.user_folder:
        return None
    variable, default, below = wiring.user_folder
    return Path(env.get(variable) or home_dir(env) / default, below)


def in_use(wiring: Wiring, root: Path | None, env: Mapping[str, str]) -> bool:
    return bool(
        (root and any((root / sign).exists() for sign in wiring.signs))
        or ((folder := user_folder(wiring, env)) and folder.is_dir())
        or (wiring.executable and find_program(wiring.executable, env))
    )


def wiring_for(host: str) -> Wiring:
    if host not in wirings():
        raise SwarmError(f"there is no set-up for a host named {host!r}; choose from {', '.join(wirings())}")
    return wirings()[host]


def all_sites(root: Path | None, env: Mapping[str, str]) -> list[Site]:
    return [Site(wiring, root, env) for wiring in wirings().values() if root or wiring.user_folder]
