"""The exception of the checker."""


class CheckError(Exception):
    """A claim failed its check. The message gives the reason."""
