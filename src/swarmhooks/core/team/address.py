"""A server's URL, apart from its passwords. Only the part without them is stored, compared or shown."""

import re

VARIABLE = "SWARMHOOKS_TEAM_URL"
UNUSABLE = "(not a URL)"
"""Stands for any other text, since a password could be anywhere in it."""

_SCHEME = r"postgres(?:ql)?://"
_IN_QUERY = r"(?i)(?<=[?&])((?:ssl)?password)=(.*?)(?:&(?=\w+=)|$)"
# Up to the last "@": passwords are pasted without their escapes.
_BEFORE_HOST = rf"(?s)({_SCHEME}[^:/]*):(.*)(@.*)"


def split(url: str) -> tuple[str, dict[str, str]]:
    """The address, and the passwords by their names in libpq, still percent-encoded."""
    url = url.strip()
    if not re.match(_SCHEME, url):
        return url and UNUSABLE, {}
    passwords = {name.lower(): value for name, value in re.findall(_IN_QUERY, url)}
    url = re.sub(_IN_QUERY, "", url).rstrip("?&")
    if found := re.fullmatch(_BEFORE_HOST, url):
        return found[1] + found[3], {"password": found[2], **passwords}
    # With the host left out, libpq would take the password for a port, and quote it.
    if re.match(rf"{_SCHEME}[^:/@\[?]*:(?!\d*(?:[/?,]|$))", url):
        return UNUSABLE, {}
    return url, passwords
