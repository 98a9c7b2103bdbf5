"""The ways in which sending a record fails."""

ABOUT_THE_CONTENT = (400, 413, 422)
PASSING = (429, 502, 503, 504)
"""The statuses that OTLP/HTTP lets a client retry."""


class Undelivered(Exception):
    """The message holds no URL and no token, so it is safe to show and to store."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Refused(Undelivered):
    """The receiver will never take what was sent, so sending it again is pointless."""


class Faulted(Undelivered):
    """Either the receiver turns everything down, or what was sent breaks it."""
