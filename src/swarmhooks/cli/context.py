"""`swarmhooks context`: what a model would be told now."""

import os
from dataclasses import replace
from typing import Annotated, Any

import typer

from swarmhooks.core import pipeline
from swarmhooks.core.cli import JsonOption, RootOption, print_json, require_config, require_project, show
from swarmhooks.core.delivery.budget import Item
from swarmhooks.core.delivery.tokens import Counter
from swarmhooks.core.settings.schema import MAX_BUDGET, MIN_BUDGET, ContextConfig
from swarmhooks.events import Channel, Event, Kind
from swarmhooks.text.display import one_line


def command(
    role: Annotated[str | None, typer.Option(help="The agent's role, such as coder or reviewer.")] = None,
    budget: Annotated[
        int | None, typer.Option(min=MIN_BUDGET, max=MAX_BUDGET, help="Tokens to fit in.")
    ] = None,
    compaction: Annotated[
        bool, typer.Option("--compaction", help="Show what the summariser is given.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each candidate's score, tokens and fate.")
    ] = False,
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the brief, consuming nothing."""
    project = require_project(root)
    config = require_config(project)
    if budget is not None:
        config = replace(config, context=ContextConfig(budget))
    env = {**os.environ, "SWARMHOOKS_ROLE": role} if role else os.environ
    kind = Kind.COMPACTING if compaction else Kind.SYSTEM_TRANSFORM
    scope = pipeline.preview(
        Event(kind, "preview", channel=Channel(brief_in="system"), env=env), project, config
    )
    for problem in scope.problems:
        show(f"swarmhooks: {problem.splitlines()[0]}", error=True)
    counter = Counter(env)
    text = scope.outcome.context
    items = [_describe(item, counter) for item in (scope.delivery.items if scope.delivery else ())]
    summary = {
        "tokens": counter.count(text),
        "budget": config.context.max_injection_tokens,
        "tokenizer": counter.name,
    }
    if as_json:
        print_json({"text": text, **summary, "items": items})
        return
    show(text)
    if explain:
        _explain(items)
    show(f"\n{summary['tokens']} of {summary['budget']} tokens, {_counted_with(counter)}", error=not explain)


def _describe(item: Item, counter: Counter) -> dict[str, Any]:
    text = item.text or item.forms[0]
    return {
        "kind": item.candidate.kind,
        "score": item.score,
        "tokens": counter.count(text[:100_000]),
        "included": item.included,
        "fate": item.fate,
        "text": text,
    }


def _explain(items: list[dict[str, Any]]) -> None:
    show(f"\n{'score':>6} {'tokens':>6}  {'fate':<8}{'kind':<12}text")
    for item in sorted(items, key=lambda item: -item["score"]):
        start = one_line(item["text"][:200])[:60]
        show(f"{item['score']:>6.1f} {item['tokens']:>6}  {item['fate']:<8}{item['kind']:<12}{start}")


def _counted_with(counter: Counter) -> str:
    if counter.name == "estimate":
        return "by an estimate that errs high (`swarmhooks init` fetches the tokenizer when online)"
    return f"counted with {counter.name}"
