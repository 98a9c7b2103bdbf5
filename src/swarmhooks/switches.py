"""On/off environment variables. The thin client uses this, so it imports nothing."""

_NO = ("", "0", "no", "n", "false", "f", "off", "none", "null", "never", "disable", "disabled")


def is_yes(value: str | None) -> bool:
    # cmd.exe keeps the quotes and the trailing space of `set NAME="no" && ...`, and so do some env files.
    return (value or "").strip(" \t\r\n\"'").lower() not in _NO
