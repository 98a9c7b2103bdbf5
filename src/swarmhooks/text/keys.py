"""Short names for what a session must recognise later."""

import hashlib


def key_of(value: object) -> str:
    """The same in every process, for text, numbers and sequences of them."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
