"""The command line: one module a command, imported only when it is needed."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from swarmhooks import __version__
from swarmhooks.core.cli import show
from swarmhooks.core.feature import features
from swarmhooks.errors import SwarmError
from swarmhooks.text.display import one_line

# These belong to no feature, or join several.
_OWN = """demo init doctor uninstall status plan context report approve trust run bundle serve service
    hook""".split()
COMMANDS = {name: f"swarmhooks.cli.{name}" for name in _OWN} | {
    name: f"{feature.package}.{module}" for feature in features() for name, module in feature.commands.items()
}


def main(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has a legacy code page. Python already does this for stderr.
        sys.stdout.reconfigure(errors="backslashreplace")
    named = [name for name in COMMANDS if [name] == arguments[:1]]
    app = build(named or list(COMMANDS))
    try:
        status = app(arguments or ["--help"], prog_name="swarmhooks", standalone_mode=False)
    except typer.Abort:
        return 1
    except BrokenPipeError:
        sys.stdout = sys.stderr  # Python would otherwise fail again when it flushes at exit.
        return 0
    except (SwarmError, OSError) as error:
        return _refuse(str(error))
    except _USAGE_ERROR as error:
        return _refuse(error.format_message())
    return status if isinstance(status, int) else 0


# Typer exports only this subclass of its usage error.
_USAGE_ERROR: type[typer.BadParameter] = typer.BadParameter.__base__  # type: ignore[assignment]


def _refuse(message: str) -> int:
    show(f"swarmhooks: {one_line(message)}", error=True)
    return 2


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    for name in names:
        module = import_module(COMMANDS[name])
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        show(__version__)
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Context middleware for coding agents."""
