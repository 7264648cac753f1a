"""The errors that a user is meant to read."""


class InputError(ValueError):
    """A file, option or graph cannot be used. The message names the cause and the remedy."""


class Cancelled(Exception):
    """The caller asked a run to stop."""
