"""A server's URL, apart from its passwords. Only the part without them is stored, compared or shown."""

import re

VARIABLE = "SWARMHOOKS_TEAM_URL"
UNUSABLE = "(not a URL)"
"""Stands for any other text, since a password could be anywhere in it."""

_SCHEME = r"postgres(?:ql)?://"
_IN_QUERY = r"(?i)(?<=[?&])((?:ssl)?password)=(.*?)(?:&(?=\w+=)|$)"
_MAY_HOLD_AT = r"(?<=[?&])(?:user|application_name|options|passfile|service|ssl\w+)=[^&]*"
# Up to the last "@": passwords are pasted without their escapes.
_BEFORE_HOST = rf"(?s)({_SCHEME}[^:/]*):(.*)(@.*)"


def split(url: str) -> tuple[str, dict[str, str]]:
    """The address, and the passwords by their names in libpq, still percent-encoded."""
    url = url.strip()
    if not re.match(_SCHEME, url):
        return url and UNUSABLE, {}
    passwords = {name.lower(): value for name, value in re.findall(_IN_QUERY, url)}
    url = re.sub(_IN_QUERY, "", url).rstrip("?&")
    url = re.sub(_MAY_HOLD_AT, lambda value: _escaped(value[0]), url)
    if found := re.fullmatch(_BEFORE_HOST, url):
        return _escaped(found[1]) + found[3], {"password": found[2], **passwords}
    # With the host left out, libpq would take the password for a port, and quote it.
    if re.match(rf"{_SCHEME}[^:/@\[?]*:(?!\d*(?:[/?,]|$))", url):
        return UNUSABLE, {}
    return re.sub(rf"^{_SCHEME}[^/?]*(?=@)", lambda user: _escaped(user[0]), url), passwords


def _escaped(text: str) -> str:
    """Cloud servers have users such as ann@corp, and libpq takes what follows the first "@" for the host."""
    return text.replace("@", "%40")
