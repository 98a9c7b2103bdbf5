"""`swarmhooks log`: what agents were told and denied, and whether that record is intact."""

import json
import os
import re
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated

import typer

from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_config, require_project, show
from swarmhooks.core.envelope import Record, timestamp
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.evidence.reader import Follower, listed, project_records
from swarmhooks.features.evidence.spool import destinations
from swarmhooks.features.evidence.summary import rules_of, summarise
from swarmhooks.features.evidence.verify import Verdict, verify_project
from swarmhooks.text.display import one_line

SHOWN_BY_DEFAULT = 50
_POLL_SECONDS = 0.2
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_DECISIONS = ("none", "ask", "deny")


@dataclass(frozen=True)
class _Filter:
    session: str | None
    types: list[str]
    decisions: list[str]
    rule: str | None
    since: str
    text: str | None

    def __call__(self, record: Record) -> bool:
        metadata = record["metadata"]
        lineage = listed(record, "lineage_session_ids") or [record["session_id"]]
        return (
            record["timestamp"] >= self.since
            and (not self.session or any(name.startswith(self.session) for name in lineage))
            and (not self.types or record["event_type"].lower() in self.types)
            and (not self.decisions or ("kind" in metadata and metadata.get("decision") in self.decisions))
            and (not self.rule or self.rule in rules_of(record))
            and (not self.text or self.text.casefold() in json.dumps(record, ensure_ascii=False).casefold())
        )


def command(
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Sessions whose id starts so, and their subagents.")
    ] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="NAME", help="An event type, such as PreToolUse.")
    ] = None,
    decisions: Annotated[
        list[str] | None, typer.Option("--decision", metavar="WORD", help="none, ask or deny.")
    ] = None,
    rule: Annotated[str | None, typer.Option(metavar="ID", help="A rule that decided or warned.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="Such as 15m, 2h, 3d or a date.")] = None,
    grep: Annotated[str | None, typer.Option(metavar="TEXT", help="Records that hold this text.")] = None,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=0, help="The last N; 0 for all. Default: 50, or all with --json."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Also print the text that was injected.")] = False,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing; with --json, one record a line.")
    ] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Check the chain; exit 1 if broken.")] = False,
    anchor: Annotated[
        str | None, typer.Option(metavar="HASH", help="Verify, and require a record with this hash.")
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Forward what the bus or OTLP is still owed.")] = False,
    as_json: JsonOption = False,
    root: RootOption = None,
) -> None:
    """Show, verify or forward the evidence log."""
    project = require_project(root)
    if verify or anchor:
        _show_verdict(verify_project(project, os.environ, anchor), as_json)
    elif send:
        _send(project, as_json)
    else:
        if unknown := [word for word in decisions or () if word not in _DECISIONS]:
            raise SwarmError(f"--decision is none, ask or deny, not {unknown[0]!r}")
        names = [name.lower() for name in types or ()]
        wanted = _Filter(session, names, decisions or [], rule, _moment(since) if since else "", grep)
        last = limit if limit is not None else 0 if as_json else SHOWN_BY_DEFAULT
        (_follow if follow else _list)(project, wanted, last or None, as_json, full)


def _list(project: Project, wanted: _Filter, last: int | None, as_json: bool, full: bool) -> None:
    records: Iterable[Record] = filter(wanted, project_records(project, os.environ))
    records = deque(records, last) if last else records
    if as_json:
        _print_array(records)
        return
    record = None
    for record in records:
        _print(record, as_json, full)
    if record is None:
        show("No records.")


def _print_array(records: Iterable[Record]) -> None:
    """Record by record: a full log is too large to hold as one value."""
    separator = "["
    for record in records:
        print(separator, json.dumps(record), sep="\n", end="")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def _follow(project: Project, wanted: _Filter, last: int | None, as_json: bool, full: bool) -> None:
    follower = Follower(project.local)
    with suppress(KeyboardInterrupt):
        while True:
            records: Iterable[Record] = filter(wanted, follower.fresh())
            for record in deque(records, last) if last else records:
                _print(record, as_json, full)
            last = None
            time.sleep(_POLL_SECONDS)


def _print(record: Record, as_json: bool, full: bool) -> None:
    show(json.dumps(record) if as_json else summarise(record))
    text = record["metadata"].get("text")
    if full and not as_json and isinstance(text, str):
        show("\n".join(f"        | {line}" for line in text.splitlines()))


def _show_verdict(verdict: Verdict, as_json: bool) -> None:
    if as_json:
        print_json({"ok": not verdict.breaks, **asdict(verdict)})
    else:
        for found in verdict.breaks:
            event = f" (event {found.event_id})" if found.event_id else ""
            show(one_line(f"{found.file}:{found.line}: {found.message}{event}"))
        if not verdict.breaks:
            span = f"records {verdict.first} to {verdict.last}, head {verdict.head}"
            show(f"The chain is intact: {span}" if verdict.records else "No records.")
        for note in verdict.notes:
            show(f"note: {note}")
    if verdict.breaks:
        raise typer.Exit(1)


def _send(project: Project, as_json: bool) -> None:
    from swarmhooks.features.evidence.forwarder import forward_now

    if not (names := destinations(require_config(project))):
        raise SwarmError(
            "set evidence.bus.url or evidence.otlp.url in your own config or a trusted project's"
        )
    sent = forward_now(project, names, os.environ)
    if as_json:
        print_json(sent)
    else:
        show("\n".join(f"{name}: {count} record(s) sent, none waiting" for name, count in sent.items()))


def _moment(since: str) -> str:
    """As the log writes it, so that comparing text compares times."""
    if ago := re.fullmatch(r"([0-9]{1,6}) ?([smhd])", since.strip()):
        return timestamp(max(0, time.time() - int(ago[1]) * _UNITS[ago[2]]))
    try:
        return timestamp(datetime.fromisoformat(since.strip()).timestamp())
    except (ValueError, OverflowError):
        raise SwarmError(f"--since takes 15m, 2h, 3d or a date such as 2030-01-31, not {since!r}") from None
