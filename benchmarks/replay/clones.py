"""Takes transcripts, and the code that each session began with, out of a repository's clone."""

import json
import os
import subprocess
from pathlib import Path

from .readers import READERS
from .recording import Recording


def git(folder: Path, *words: str) -> str:
    """Empty where git fails."""
    command = ["git", "-c", "safe.directory=*", "-C", folder, *words]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"GIT_NO_LAZY_FETCH": "1"})
    return done.stdout.decode(errors="replace")


def clone_of(mirror: Path, repo: str) -> Path:
    return mirror / repo.replace("/", "+") / "repo"


def load(clone: Path, source: dict) -> Recording:
    transcript = git(clone, "show", f"{source['commit']}:{source['path']}")
    if not transcript:
        raise FileNotFoundError(f"{clone} lacks {source['path']} at {source['commit']}")
    return READERS[source["format"]](transcript)


def create_checkout(root: Path, clone: Path) -> None:
    """An empty repository that borrows the clone's objects. The clone is never written."""
    root.mkdir(parents=True)
    git(root, "init", "-q")
    git(root, "config", "core.symlinks", "false")
    objects = clone / git(clone, "rev-parse", "--git-path", "objects").strip()
    (root / ".git/objects/info/alternates").write_text(f"{objects}\n")
    (root / ".git/info/exclude").write_text(".swarm/\n")


def check_out(root: Path, clone: Path, source: dict, recording: Recording) -> None:
    """Keeps .swarm/ but for its config, so what an earlier session taught is still there."""
    about = git(clone, "show", f"{source['commit']}:{source['path'].replace('full.jsonl', 'metadata.json')}")
    git(root, "clean", "-fdxq", "-e", ".swarm")
    git(root, "checkout", "-qf", "--detach", _base_commit(clone, source, recording))
    git(root, "checkout", "-qB", json.loads(about).get("branch") or "main")
    (root / ".swarm/config.toml").unlink(missing_ok=True)


def _base_commit(clone: Path, source: dict, recording: Recording) -> str:
    """The recorded one, else the last before the session on the way to the commit that it made."""
    if recording.base_commit and git(clone, "cat-file", "-t", recording.base_commit).startswith("commit"):
        return recording.base_commit
    trailer = "Entire-Checkpoint: " + "".join(source["path"].split("/")[:2])
    everywhere = ("--exclude=refs/heads/entire/*", "--all")
    parents = git(clone, "log", *everywhere, "--no-merges", "--format=%P", "--grep", trailer).split()
    last = git(clone, "rev-list", "-1", "--before", recording.started, parents[-1] if parents else "HEAD")
    return last.strip() or git(clone, "rev-list", "--max-parents=0", "HEAD").split()[0]
