"""The errors that are the user's to fix."""


class SwarmError(Exception):
    """A problem with the user's files or arguments. The message is one line that says what to do."""
