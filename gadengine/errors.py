"""The errors that a user is meant to read."""


class InputError(ValueError):
    """A file, option or graph cannot be used. The message names the cause and the remedy.

    Example:
        >>> gadengine.sample_graph().positions("nobody")
        Traceback (most recent call last):
        gadengine.errors.InputError: Sample payment network has no node 'nobody'.
    """


class Cancelled(Exception):
    """The caller asked a run to stop.

    Example:
        >>> import threading
        >>> (stop := threading.Event()).set()
        >>> gadengine.detect(gadengine.sample_graph(), cancel=stop)
        Traceback (most recent call last):
        gadengine.errors.Cancelled
    """
