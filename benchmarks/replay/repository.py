"""Replays one repository's sessions in order, in one scratch checkout with a home folder of its own."""

import os
import tempfile
from collections import Counter
from pathlib import Path

from . import clones, figures
from .edits import Files
from .player import Played, play


def replay(clone: Path, sources: list[dict]) -> tuple[Counter, list[dict]]:
    """The figures, and a log entry for each session. Replaces this process's environment."""
    totals, entries = Counter(), []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch).resolve()
        kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=str(home), TIKTOKEN_CACHE_DIR="", SWARMHOOKS_NO_SERVICE="1")
        root = home / "work" / sources[0]["repo"].replace("/", "_")
        clones.create_checkout(root, clone)
        for source in sources:
            recording = clones.load(clone, source)
            clones.check_out(root, clone, source, recording)
            played = play(f"s{source['number']}", recording.events, Files(home, root, recording.root))
            totals.update(figures.count(source, played))
            entries.append(_log_entry(source, played))
    totals["lessons"] = len(played.lessons)
    return totals, entries


def _log_entry(source: dict, played: Played) -> dict:
    said = [
        {"event": index, "told": event.told, "notices": event.notices, "rule": event.rule}
        for index, event in enumerate(played.events)
        if event.told or event.notices or event.rule
    ]
    about = {name: value for name, value in vars(played).items() if name != "events"}
    return {"repo": source["repo"], "path": source["path"], **about, "said": said}
