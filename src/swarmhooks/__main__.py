"""The `swarmhooks` command. `hook` runs twice for every tool call, so it bypasses the full command line."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    from swarmhooks.cli.app import main as command_line

    return command_line(arguments)


if __name__ == "__main__":
    sys.exit(main())
