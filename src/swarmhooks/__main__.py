"""The `swarmhooks` command. `hook` runs twice for every tool call, so it bypasses the full command line."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and arguments[1:] and "--help" not in arguments:
        from swarmhooks.service.client import main as hook

        hook(arguments[1:])
    from swarmhooks.cli.app import main as command_line

    return command_line(arguments)


if __name__ == "__main__":
    sys.exit(main())
